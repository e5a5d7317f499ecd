// `ordo run`: builds into a temporary folder, runs the program and passes on how it ended.
import { type ChildProcess, spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { constants } from "node:os";
import { join, parse } from "node:path";
import { CompileError } from "@ordo/core";
import { isWebAssembly, runWebAssembly, writeOutput } from "@ordo/driver/node";
import type { Host } from "../command.ts";
import type { Request } from "../flags.ts";
import { inputPaths, readLinkable } from "../inputs.ts";
import { INTERRUPTS } from "../interrupts.ts";
import { makeScratchFolder } from "../scratch.ts";
import { Session } from "../session.ts";

/** Runs a program to its end. One that a signal ends gives 128 plus the signal's number, as in a shell. */
function awaitEnd(child: ChildProcess): Promise<number> {
  return new Promise((resolve, reject) => {
    child.on("error", (error) => {
      const notes = ["it needs its target's dynamic loader and C library, and a TMPDIR where programs may run"];
      reject(new CompileError(`cannot start the compiled program: ${error.message}`, { notes }));
    });
    child.on("exit", (status, signal) => {
      if (signal !== null && signal !== "SIGINT" && signal !== "SIGPIPE")
        console.error(`the program was ended by ${signal}`);
      resolve(status ?? 128 + constants.signals[signal!]);
    });
  });
}

async function execute(name: string, program: string | Uint8Array, args: readonly string[]): Promise<number> {
  let folder: string | undefined;
  let child: ChildProcess | undefined;
  // Outliving the program lets the temporary folder be removed.
  const forward = (signal: NodeJS.Signals): unknown => child?.kill(signal);
  for (const signal of INTERRUPTS) process.on(signal, forward);
  try {
    folder = makeScratchFolder();
    writeOutput(join(folder, name), program, { executable: true });
    child = spawn(join(folder, name), args, { stdio: "inherit" });
    return await awaitEnd(child);
  } finally {
    if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
    for (const signal of INTERRUPTS) process.off(signal, forward);
  }
}

/** Builds and runs, and resolves to the program's exit status. */
export async function buildAndRun(request: Request, host: Host): Promise<number> {
  const paths = inputPaths(request);
  const inputs = paths.map(readLinkable);
  // An object that was compiled without AVX passes wide vectors in another way.
  if (!inputs.some((input) => typeof input === "object" && "bytes" in input)) request.options.cpu ??= "native";
  let program: string | Uint8Array | undefined;
  await Session.run(request, host, "executable", async (session) => {
    program = await session.translate(inputs, "executable");
  });
  const name = paths[0] === "-" ? "a.out" : parse(paths[0]).name;
  if (program instanceof Uint8Array && isWebAssembly(program)) return runWebAssembly(program, [name, ...request.rest]);
  return program === undefined ? 0 : execute(name, program, request.rest);
}
