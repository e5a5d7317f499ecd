// What every compiling command does around its own work: it joins the command line to the project, shows progress,
// and reports counters and times at the end.
import { describePipeline, type Linkable, type Options, type Output, type OutputKind } from "@ordo/driver";
import { compile, loadProject, type Project, withProject, writeOutput } from "@ordo/driver/node";
import type { Host } from "./command.ts";
import type { Request } from "./flags.ts";
import { writeReports } from "./reports.ts";
import { mayBeTerminal, Terminal } from "./terminal.ts";

/** One run of a compiling command. */
export class Session {
  readonly project: Project;
  private readonly options: Options;
  private readonly htmlFile: string | undefined;
  private readonly terminal = new Terminal();

  private constructor(request: Request, project: Project) {
    if (request.statistics !== undefined) request.options.statistics = new Map();
    this.project = project;
    this.htmlFile = request.htmlFile;
    this.options = withProject(project, {
      ...request.options,
      log: (text) => this.terminal.log(text),
      onProgress: mayBeTerminal() ? (progress) => this.terminal.showProgress(progress) : undefined,
    });
  }

  /** Does a command's work, unless only the pipeline that leads to `emit` is asked for. */
  static async run(
    request: Request,
    host: Host,
    emit: OutputKind,
    work: (session: Session) => Promise<unknown>,
  ): Promise<void> {
    const known = request.load.length === 0 ? host.project : undefined;
    const session = new Session(request, known ?? (await loadProject({ host: host.folder, load: request.load })));
    if (request.printsPipeline) return writeOutput("-", `${describePipeline({ ...session.options, emit })}\n`);
    await work(session);
    writeReports(request);
  }

  async compile<Kind extends OutputKind>(inputs: readonly Linkable[], emit: Kind, output: string): Promise<void> {
    let result: Output<Kind>;
    try {
      if (this.htmlFile !== undefined) {
        const { describeCompilation } = await import("./html/page.ts");
        writeOutput(this.htmlFile, await describeCompilation(inputs, this.options, emit !== "ir"));
      }
      result = await compile(inputs, { ...this.options, emit });
    } finally {
      this.terminal.clear();
    }
    writeOutput(output, result, { executable: emit === "executable" });
  }
}
