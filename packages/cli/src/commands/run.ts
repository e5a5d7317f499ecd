// `ordo run`: builds into a temporary folder, runs the program and passes on how it ended.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { join, parse } from "node:path";
import { CompileError } from "@ordo/core";
import type { Host } from "../command.ts";
import type { Request } from "../flags.ts";
import { inputPaths, readLinkable } from "../inputs.ts";
import { withScratchFolder } from "../scratch.ts";
import { Session } from "../session.ts";

const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs a program to its end. One that a signal ends gives 128 plus the signal's number, as in a shell. */
function execute(program: string, args: readonly string[]): Promise<number> {
  const child = spawn(program, args, { stdio: "inherit" });
  // Outliving the program lets the temporary folder be removed.
  const forward = (signal: NodeJS.Signals): boolean => child.kill(signal);
  for (const signal of FORWARDED_SIGNALS) process.on(signal, forward);
  return new Promise<number>((resolve, reject) => {
    child.on("error", (error) => {
      const notes = ["it needs its target's dynamic loader and C library, and a TMPDIR where programs may run"];
      reject(new CompileError(`cannot start the compiled program: ${error.message}`, { notes }));
    });
    child.on("exit", (status, signal) => {
      if (signal !== null && signal !== "SIGINT" && signal !== "SIGPIPE")
        console.error(`the program was ended by ${signal}`);
      resolve(status ?? 128 + constants.signals[signal!]);
    });
  }).finally(() => {
    for (const signal of FORWARDED_SIGNALS) process.off(signal, forward);
  });
}

/** Builds and runs, and resolves to the program's exit status. */
export function buildAndRun(request: Request, host: Host): Promise<number> {
  const paths = inputPaths(request);
  return withScratchFolder(async (folder) => {
    const program = join(folder, paths[0] === "-" ? "a.out" : parse(paths[0]).name);
    await Session.run(request, host, "executable", (session) =>
      session.compile(paths.map(readLinkable), "executable", program),
    );
    return request.printsPipeline ? 0 : execute(program, request.rest);
  });
}
