// What every compiling command does around its own work: it makes jobs of the command line, shows their progress,
// and reports counters and times at the end.
import type { Linkable, Options, OutputKind } from "@ordo/driver";
import { writeExecutable, writeOutput } from "@ordo/driver/node";
import type { Host } from "./command.ts";
import { Exit } from "./exit.ts";
import type { Request } from "./flags.ts";
import type { Task } from "./jobs/job.ts";
import { writeReports } from "./reports.ts";
import { mayBeTerminal, Terminal } from "./terminal.ts";

/** One run of a command that needs the compiler. */
export class Session {
  private readonly request: Request;
  private readonly host: Host;
  private readonly start = Date.now();

  constructor(request: Request, host: Host) {
    this.request = request;
    this.host = host;
  }

  /** Does a command's work, unless only the pipeline that leads to `emit` is asked for. */
  static async run(
    request: Request,
    host: Host,
    emit: OutputKind,
    work: (session: Session) => Promise<unknown>,
  ): Promise<void> {
    const session = new Session(request, host);
    if (request.printsPipeline) return writeOutput("-", await session.perform({ kind: "describe-pipeline", emit }));
    if (request.statistics !== undefined) request.options.statistics = new Map();
    await work(session);
    writeReports(request);
  }

  /** The result of a task. `defaults` are options that those of the command line outrank. */
  async perform(task: Task, defaults: Options = {}): Promise<string | Uint8Array> {
    const { request, host } = this;
    const terminal = new Terminal(this.start);
    const job = {
      task,
      host: host.folder,
      load: request.load,
      options: { ...defaults, ...request.options },
      reportsProgress: mayBeTerminal(),
      showsStacks: Boolean(process.env.ORDO_STACK_TRACE),
    };
    const { result, page, statistics, timings, failure } = await host
      .perform(job, terminal)
      .finally(() => terminal.clear());
    if (page !== undefined) writeOutput(request.htmlFile!, page);
    if (failure !== undefined) {
      terminal.log(failure);
      throw new Exit(1);
    }
    Object.assign(request.options, { statistics, timings });
    return result!;
  }

  translate(inputs: readonly Linkable[], emit: OutputKind, defaults?: Options): Promise<string | Uint8Array> {
    return this.perform({ kind: "compile", inputs, emit, makesPage: this.request.htmlFile !== undefined }, defaults);
  }

  async compile(inputs: readonly Linkable[], emit: OutputKind, output: string, defaults?: Options): Promise<void> {
    const result = await this.translate(inputs, emit, defaults);
    if (emit === "executable") writeExecutable(output, result as Uint8Array, this.request.options.triple);
    else writeOutput(output, result);
  }
}
