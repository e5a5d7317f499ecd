// The entry of the image that `bin/image.js` describes. It serves a compilation only if every plugin of the project is
// one that it holds: any other would import its own copy of the libraries.
import { existsSync, realpathSync } from "node:fs";
import { type Job, type Observer, type Outcome, perform, projectOf } from "@ordo/cli/engine";
import type { Plugin } from "@ordo/driver";

/** For each plugin in the image: its version, and what loads each of its modules. */
export type Contents = Readonly<
  Record<string, { version: string; modules: Readonly<Record<string, () => Promise<object>>> }>
>;

function fromImage(plugin: Plugin, contents: Contents, folder: string): Plugin | undefined {
  const held = contents[plugin.name];
  const own = [`${folder}/node_modules/${plugin.name}`, `${folder}/../../${plugin.name}`].find(existsSync);
  const isOwn = own !== undefined && held?.version === plugin.version && realpathSync.native(own) === plugin.folder;
  return isOwn ? { ...plugin, load: (module) => held.modules[module]() } : undefined;
}

/** Performs a job of the toolchain's. It resolves to `undefined`, having done nothing, if it cannot. */
export async function performInImage(contents: Contents, job: Job, observer: Observer): Promise<Outcome | undefined> {
  if (job.task.kind !== "compile" || job.task.makesPage || job.load.length > 0) return undefined;
  // What is wrong with a project is reported without the image.
  const project = await projectOf(job).catch(() => undefined);
  const plugins = project?.plugins.map((plugin) => fromImage(plugin, contents, job.host));
  if (!plugins?.every((plugin) => plugin !== undefined)) return undefined;
  return perform(job, observer, async () => ({ ...project, plugins }));
}
