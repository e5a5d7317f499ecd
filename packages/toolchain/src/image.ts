// The entry of the image that `bin/image.js` describes. It serves a compilation only if every plugin of the project is
// one that it holds: any other would import its own copy of the libraries.
import { existsSync, realpathSync } from "node:fs";
import { main } from "@ordo/cli";
import type { Plugin } from "@ordo/driver";
import { loadProject } from "@ordo/driver/node";

/** For each plugin in the image: its version, and what loads each of its modules. */
export type Contents = Readonly<
  Record<string, { version: string; modules: Readonly<Record<string, () => Promise<object>>> }>
>;

const COMPILING_COMMANDS = ["build", "run", "opt", "llc", "cc", "c++"];

/** Flags that load modules which the image lacks. A response file may hold them too. */
const NEEDS_MODULES = /load-pass-plugin|print-html|^@/;

function fromImage(plugin: Plugin, contents: Contents, folder: string): Plugin | undefined {
  const held = contents[plugin.name];
  const own = [`${folder}/node_modules/${plugin.name}`, `${folder}/../../${plugin.name}`].find(existsSync);
  const isOwn = own !== undefined && held?.version === plugin.version && realpathSync.native(own) === plugin.folder;
  return isOwn ? { ...plugin, load: (module) => held.modules[module]() } : undefined;
}

/** Runs `ordo ARGS` for the toolchain in `folder`. It resolves to `undefined`, having done nothing, if it cannot. */
export async function runFromImage(
  contents: Contents,
  args: readonly string[],
  folder: string,
): Promise<number | undefined> {
  if (!COMPILING_COMMANDS.includes(args[0]) || args.some((argument) => NEEDS_MODULES.test(argument))) return undefined;
  // What is wrong with a project is reported by the ordinary command.
  const project = await loadProject({ host: folder }).catch(() => undefined);
  const plugins = project?.plugins.map((plugin) => fromImage(plugin, contents, folder));
  if (!plugins?.every((plugin) => plugin !== undefined)) return undefined;
  return main(args, { folder, project: { ...project, plugins } });
}
