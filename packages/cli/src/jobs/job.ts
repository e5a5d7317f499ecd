// A command is split in two. The client reads the command line, reads and writes every file that it names, and runs
// other programs. Whatever needs the compiler or a plugin is a job: plain data that can be performed in this process,
// in one that is started for it, or in the resident compiler, with the same outcome.
import type { Linkable, Options, OutputKind, Progress } from "@ordo/driver";

/** What is asked of the compiler. */
export type Task =
  | {
      readonly kind: "compile";
      readonly inputs: readonly Linkable[];
      readonly emit: OutputKind;
      readonly makesPage: boolean;
    }
  | { readonly kind: "describe-pipeline"; readonly emit: OutputKind }
  | { readonly kind: "list-plugins"; readonly asJson: boolean }
  /** Digests all that decides the output, besides the command line and the input. */
  | { readonly kind: "fingerprint" };

/** A task, with its surroundings. The working directory's project applies. */
export interface Job {
  readonly task: Task;
  /** The folder of the package that supplies the command. */
  readonly host: string;
  /** Further plugins. */
  readonly load: readonly string[];
  /** They hold no functions. */
  readonly options: Options;
  readonly reportsProgress: boolean;
  readonly showsStacks: boolean;
}

/** How a job ended. */
export interface Outcome {
  readonly result?: string | Uint8Array;
  /** The page of `-print-html`. */
  readonly page?: string;
  readonly statistics?: Map<string, number>;
  readonly timings?: Map<string, number>;
  /** The report of what went wrong, if anything did. */
  readonly failure?: string;
  /** Whether code threw where it should not have, which leaves its state in doubt. */
  readonly hasCrashed?: boolean;
}

/** Who is told of a job while it runs. */
export interface Observer {
  log(text: string): void;
  showProgress(progress: Progress): void;
}

/** Performs a job in this process. */
export type Perform = (job: Job, observer: Observer) => Promise<Outcome>;

const MILLISECONDS_BETWEEN_UPDATES = 100;

/** The observer in a process that works for a client, which passes on its standard error. */
export function remoteObserver(sendProgress: (progress: Progress) => void): Observer {
  let nextUpdate = 0;
  return {
    log: (text) => process.stderr.write(`${text}\n`),
    showProgress(progress) {
      if (Date.now() < nextUpdate) return;
      nextUpdate = Date.now() + MILLISECONDS_BETWEEN_UPDATES;
      sendProgress(progress);
    },
  };
}
