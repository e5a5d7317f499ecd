import type { Flag } from "./flags.ts";
import type { Job, Outcome } from "./jobs/job.ts";
import type { Terminal } from "./terminal.ts";

/** Where the command comes from, and how it reaches the compiler. */
export interface Host {
  /** The folder of the package that supplies it. The plugins among its dependencies count as installed. */
  readonly folder: string;
  perform(job: Job, terminal: Terminal): Promise<Outcome>;
}

/** One of the things that `ordo` does. */
export interface Command {
  readonly name: string;
  /** What follows the name on a command line. */
  readonly usage: string;
  readonly summary: string;
  /** Its own flags. */
  readonly flags: readonly Flag[];
  /** Whether it takes the common flags too. */
  readonly compiles: boolean;
  /** Resolves to the exit status. */
  run(args: readonly string[], host: Host): Promise<number>;
}
