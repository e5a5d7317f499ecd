// The thread of a resident compiler that has its socket. It stays free while a job runs, so it can tell other clients
// to look elsewhere, and end the process when a job's client has gone.
import { lstatSync, rmdirSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { dirname } from "node:path";
import { parentPort, workerData } from "node:worker_threads";
import { frameReader, sendFrame } from "./jobs/frames.ts";
import {
  type Answer,
  LISTENING_DESCRIPTOR,
  MILLISECONDS_BETWEEN_SIGNS_OF_LIFE,
  MILLISECONDS_OF_SILENCE_ALLOWED,
  type Question,
  type Relayed,
  type ServerStatus,
} from "./resident/protocol.ts";

const IDLE_MILLISECONDS = 5 * 60_000;
/** How long an abandoned job may take to end, before the warm process is given up to stop it. */
const GRACE_MILLISECONDS = 300;

const { path, inode }: { path: string; inode: number } = workerData;
const compiler = parentPort!;
const waiting = new Set<Socket>();
/** The client whose turn it is. It stays that until it has gone and its job has ended. */
let served: Socket | undefined;
let isWorking = false;
let isRetiring = false;
let jobs = 0;
let idleSince = Date.now();
let cancellation: NodeJS.Timeout | undefined;

const send = (client: Socket, answer: Answer, body?: Uint8Array): void => sendFrame(client, answer, body);
const isReachable = (): boolean => lstatSync(path, { throwIfNoEntry: false })?.ino === inode;

function retire(): void {
  isRetiring = true;
  if (isReachable()) rmSync(path, { force: true });
}

function end(): void {
  try {
    retire();
    rmdirSync(dirname(path));
  } finally {
    // Nothing else stops a thread that is in a loop. The folder stays if another server is using it.
    process.kill(process.pid, "SIGKILL");
  }
}

function status(): ServerStatus {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  return {
    pid: process.pid,
    isBusy: isWorking,
    jobs,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: Math.round(process.memoryUsage.rss() / 2 ** 20),
    peakMegabytes: Math.round(maxRSS / 2 ** 10),
  };
}

function giveNextTurn(): void {
  if (isRetiring) end();
  idleSince = Date.now();
  [served] = waiting;
  if (served === undefined) return;
  waiting.delete(served);
  send(served, { kind: "ready" });
}

function answer(client: Socket, question: Question, body: Uint8Array): void {
  if (question.kind === "stop") end();
  else if (question.kind === "status") send(client, { kind: "status", status: status() });
  else if (question.kind === "turn") {
    waiting.add(client);
    if (served === undefined) giveNextTurn();
    else send(client, { kind: "busy" });
  } else if (question.kind === "job" && client === served && !isWorking) {
    isWorking = true;
    jobs++;
    compiler.postMessage({ surroundings: question.surroundings, job: body }, [body.buffer as ArrayBuffer]);
  }
}

function leave(client: Socket): void {
  waiting.delete(client);
  if (client !== served) return;
  if (isWorking) cancellation = setTimeout(end, GRACE_MILLISECONDS);
  else giveNextTurn();
}

compiler.on("message", ({ answer, body, retires }: Relayed) => {
  if (!isWorking) return;
  if (retires) retire();
  if (served!.writable) send(served!, answer, body);
  if (answer.kind === "output" || answer.kind === "progress") return;
  isWorking = false;
  if (cancellation === undefined) return;
  clearTimeout(cancellation);
  cancellation = undefined;
  giveNextTurn();
});

createServer((client) => {
  client.on(
    "data",
    frameReader<Question>((question, body) => answer(client, question, body)),
  );
  // An error is followed by `close`.
  client.on("error", () => {}).on("close", () => leave(client));
  // A client that has been suspended must not keep the turn.
  client.setTimeout(MILLISECONDS_OF_SILENCE_ALLOWED, () => client.destroy());
}).listen({ fd: LISTENING_DESCRIPTOR });

setInterval(() => {
  for (const client of isWorking ? [served!, ...waiting] : waiting) if (client.writable) send(client, { kind: "busy" });
  if (served === undefined && (!isReachable() || Date.now() - idleSince > IDLE_MILLISECONDS)) end();
}, MILLISECONDS_BETWEEN_SIGNS_OF_LIFE);
