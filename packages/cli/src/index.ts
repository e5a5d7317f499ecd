// The `ordo` command, as a function.
import { fileURLToPath } from "node:url";
import { runCommand } from "./dispatch.ts";
import { performHere } from "./jobs/here.ts";

/** Where the command comes from. */
export interface Host {
  /** The folder of the package that supplies it. The plugins among its dependencies count as installed. */
  readonly folder: string | URL;
}

/** Runs `ordo ARGS` in this process, and resolves to its exit status. */
export function main(args: readonly string[], { folder }: Host): Promise<number> {
  return runCommand(args, { folder: folder instanceof URL ? fileURLToPath(folder) : folder, perform: performHere });
}
