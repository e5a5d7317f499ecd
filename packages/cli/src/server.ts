// The resident compiler: `node server.cjs SOCKET INODE`. This thread performs one job at a time, in the client's
// working directory and environment, and with its standard streams. The doorkeeper's thread has the socket.
import { deserialize, getHeapSpaceStatistics, serialize, setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import { remoteObserver } from "./jobs/job.ts";
import { LoadedCode } from "./resident/loaded-code.ts";
import type { Relayed, Surroundings } from "./resident/protocol.ts";

/** A process that a job has left larger than this makes way for a new one. */
const MOST_BYTES_KEPT = 1.5 * 2 ** 30;
/** Even an empty collection takes as long as a small job, so this much garbage may wait for the next. */
const MOST_YOUNG_BYTES_KEPT = 24 * 2 ** 20;

/**
 * The compiler is thousands of small functions, none of them very hot. With its usual inlining V8's optimizing compiler
 * takes as long over them as a first build does, and every change of shape or of a pretenuring decision repeats that.
 * Parallel commands have the other cores. A V8 that lacks one of these flags complains where nobody hears it.
 */
const TUNING = [
  "--max-inlined-bytecode-size=60",
  "--max-inlined-bytecode-size-cumulative=60",
  "--max-inlined-bytecode-size-absolute=300",
  // A value of the IR has one of six shapes, and V8 stops telling them apart at four.
  "--max-valid-polymorphic-map-count=10",
  "--no-turbo-loop-peeling",
  "--no-allocation-site-pretenuring",
  "--no-parallel-scavenge",
  "--no-flush-bytecode",
];

const [path, inode] = process.argv.slice(2);
const doorkeeper = new Worker(new URL("doorkeeper.cjs", import.meta.url), {
  workerData: { path, inode: Number(inode) },
  resourceLimits: { maxYoungGenerationSizeMb: 2 },
});
const relay = (message: Relayed): void => doorkeeper.postMessage(message);

/** Whether a plugin does something once in a process that a user would expect once in a command. */
let needsOwnProcess = false;

function relayOutput(code: LoadedCode, stream: "stdout" | "stderr"): void {
  process[stream].write = (data: string | Uint8Array, ...rest: unknown[]): boolean => {
    needsOwnProcess ||= code.isLoading;
    const encoding = typeof rest[0] === "string" ? (rest[0] as BufferEncoding) : undefined;
    // A copy, because a thread is sent all of the memory that a view lies in.
    const body = new Uint8Array(typeof data === "string" ? Buffer.from(data, encoding) : data);
    relay({ answer: { kind: "output", stream }, body });
    const done = rest.at(-1);
    if (typeof done === "function") process.nextTick(done);
    return true;
  };
}

function enter({ folder, environment, umask }: Surroundings, own: NodeJS.ProcessEnv): void {
  process.chdir(folder);
  process.umask(umask);
  // A plugin that runs `ordo` must not wait for the turn that it has itself.
  const wanted: NodeJS.ProcessEnv = { ...environment, ORDO_SERVER: "0" };
  for (const name of Object.keys(own)) if (wanted[name] === undefined) delete own[name];
  for (const [name, value] of Object.entries(wanted)) if (own[name] !== value) own[name] = value;
}

const exitListeners = (): number => process.listenerCount("exit") + process.listenerCount("beforeExit");

async function serve(code: LoadedCode, surroundings: Surroundings, job: Uint8Array): Promise<Relayed> {
  enter(surroundings, code.environment);
  if (!code.isCurrent()) return { answer: { kind: "stale" }, retires: true };
  if (needsOwnProcess) return { answer: { kind: "declined" } };
  const listeners = exitListeners();
  const observer = remoteObserver((progress) => relay({ answer: { kind: "progress", progress } }));
  const outcome = await code.perform(deserialize(job), observer);
  if (code.hasOtherPlugins) return { answer: { kind: "stale" }, retires: true };
  needsOwnProcess ||= exitListeners() > listeners;
  const retires = outcome.hasCrashed || process.memoryUsage.rss() > MOST_BYTES_KEPT;
  if (needsOwnProcess) return { answer: { kind: "declined" }, retires };
  return { answer: { kind: "outcome" }, body: serialize(outcome), retires };
}

/** Between jobs nearly all is dead, and a collection copies nothing. During one it would copy the whole module. */
function collectYoungGarbage(): void {
  const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space");
  if (young !== undefined && young.space_used_size > MOST_YOUNG_BYTES_KEPT) gc!({ type: "minor" });
}

const starting = LoadedCode.start().then((code) => {
  for (const flag of TUNING) setFlagsFromString(flag);
  relayOutput(code, "stdout");
  relayOutput(code, "stderr");
  return code;
});

// Whatever is thrown here ends the process, and the client then does without it.
doorkeeper.on("message", async ({ surroundings, job }: { surroundings: Surroundings; job: Uint8Array }) => {
  relay(await serve(await starting, surroundings, job));
  process.chdir("/");
  collectYoungGarbage();
});
