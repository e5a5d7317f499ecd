import type { Project } from "@ordo/driver/node";
import type { Flag } from "./flags.ts";

/** Where the command comes from. */
export interface Host {
  /** The folder of the package that supplies it. The plugins among its dependencies count as installed. */
  readonly folder: string | URL;
  /** The project, if the host has loaded it already. */
  readonly project?: Project;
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
