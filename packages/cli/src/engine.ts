// Performs jobs. This is the only part of the command that loads the compiler.
import { CompileError } from "@ordo/core";
import { compile, describePipeline, type Options } from "@ordo/driver";
import { loadProject, type Project, readConfiguration, withProject } from "@ordo/driver/node";
import { describeFailure } from "./jobs/failure.ts";
import type { Job, Observer, Outcome, Task } from "./jobs/job.ts";
import { listPlugins } from "./jobs/list-plugins.ts";

export type { Job, Observer, Outcome, Task } from "./jobs/job.ts";

/** The project that a job is performed in. */
export function projectOf({ host, load }: Job): Promise<Project> {
  return loadProject({ host, load });
}

/** Loads every plugin, so that its imports can be seen, and describes what is not in those. */
async function describeProject({ plugins }: Project): Promise<string> {
  for (const plugin of plugins) {
    for (const { module = "./dist/index.js" } of Object.values(plugin.manifest).flat()) {
      // A plugin that cannot be loaded is reported if a compilation needs it.
      await Promise.allSettled([plugin.load(module)]);
    }
  }
  const manifests = plugins.map(({ name, version, manifest }) => [name, version, manifest]);
  return JSON.stringify([manifests, { ...readConfiguration(process.cwd()), load: undefined }]);
}

function resultOf(task: Task, options: Project): Promise<string | Uint8Array> | string {
  switch (task.kind) {
    case "compile":
      return compile(task.inputs, { ...options, emit: task.emit });
    case "describe-pipeline":
      return `${describePipeline({ ...options, emit: task.emit })}\n`;
    case "list-plugins":
      return listPlugins(options.plugins, task.asJson);
    case "fingerprint":
      return describeProject(options);
  }
}

/** Performs a job in this process. What goes wrong is part of the outcome. */
export async function perform(job: Job, observer: Observer, findProject = projectOf): Promise<Outcome> {
  const { task } = job;
  let page: string | undefined;
  try {
    const options = withProject<Options>(await findProject(job), {
      ...job.options,
      log: (text) => observer.log(text),
      onProgress: job.reportsProgress ? (progress) => observer.showProgress(progress) : undefined,
    }) as Project;
    if (task.kind === "compile" && task.makesPage) {
      const { describeCompilation } = await import("./html/page.ts");
      page = await describeCompilation(task.inputs, options, task.emit !== "ir");
    }
    return { result: await resultOf(task, options), page, statistics: options.statistics, timings: options.timings };
  } catch (error) {
    const hasCrashed = !(error instanceof CompileError) || error.cause !== undefined;
    return { page, failure: describeFailure(error, job.showsStacks), hasCrashed };
  }
}
