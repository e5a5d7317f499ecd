// A job in a process of its own. V8 aborts when its heap is full, so only another process can explain that.
import { spawn } from "node:child_process";
import { readSync, writeFileSync } from "node:fs";
import type { Duplex } from "node:stream";
import { deserialize, serialize } from "node:v8";
import { CompileError } from "@ordo/core";
import type { Progress } from "@ordo/driver";
import { Exit } from "../exit.ts";
import { interruptibly } from "../interrupts.ts";
import type { Terminal } from "../terminal.ts";
import { frameReader, frameStart } from "./frames.ts";
import { type Job, type Outcome, type Perform, remoteObserver } from "./job.ts";

/** The descriptor on which the job goes out, and progress and the outcome come back. */
const CHANNEL = 3;
const START_OF_ABORT = /\n?<--- Last few GCs|FATAL ERROR: |\n?#\n# Fatal /;

function outOfMemory(): CompileError {
  return new CompileError("out of memory: the input does not fit in Node's heap", {
    notes: ["NODE_OPTIONS=--max-old-space-size=MEGABYTES sets the size of the heap; a lower -O level needs less"],
  });
}

/** Performs a job in a new process, which this command's script starts with `flag` and the job's length. */
export async function performSupervised(job: Job, flag: string, terminal: Terminal): Promise<Outcome> {
  const bytes = serialize(job);
  const child = spawn(process.execPath, [...process.execArgv, process.argv[1], flag, `${bytes.length}`], {
    stdio: ["inherit", "pipe", "pipe", "pipe"],
  });
  let outcome: Outcome | undefined;
  let lastWords = "";
  child.stdout!.on("data", (chunk: Buffer) => terminal.relay("stdout", chunk));
  child.stderr!.on("data", (chunk: Buffer) => {
    const start = lastWords === "" ? chunk.toString("latin1").search(START_OF_ABORT) : 0;
    terminal.relay("stderr", start < 0 ? chunk : chunk.subarray(0, start));
    if (start >= 0) lastWords += chunk.toString("latin1", start);
  });
  const channel = child.stdio[CHANNEL] as Duplex;
  // How the process ended says more than a broken pipe does.
  channel.on("error", () => {}).write(bytes);
  channel.on(
    "data",
    frameReader<{ progress?: Progress }>(({ progress }, body) => {
      if (progress === undefined) outcome = deserialize(body);
      else terminal.showProgress(progress);
    }),
  );
  const ended = new Promise((resolve, reject) => child.on("close", resolve).on("error", reject));
  await interruptibly(ended, () => child.kill("SIGKILL"));
  if (outcome === undefined && /out of memory|Allocation failed|invalid (size|array length)/i.test(lastWords)) {
    throw outOfMemory();
  }
  terminal.relay("stderr", Buffer.from(lastWords, "latin1"));
  if (child.exitCode === null) {
    const notes = child.signalCode === "SIGKILL" ? ["the system does that when it runs out of memory"] : [];
    throw new CompileError(`the compiler was ended by ${child.signalCode}`, { notes });
  }
  // A plugin has called `process.exit`.
  if (outcome === undefined) throw new Exit(child.exitCode);
  return outcome;
}

/** The work of that process. */
export async function serveSupervisor(length: number, perform: Perform): Promise<void> {
  const bytes = Buffer.allocUnsafeSlow(length);
  for (let done = 0, read = 1; done < length && read > 0; done += read) {
    read = readSync(CHANNEL, bytes, done, length - done, null);
  }
  const observer = remoteObserver((progress) => writeFileSync(CHANNEL, frameStart({ progress })));
  const outcome = serialize(await perform(deserialize(bytes), observer));
  writeFileSync(CHANNEL, frameStart({}, outcome));
  writeFileSync(CHANNEL, outcome);
}
