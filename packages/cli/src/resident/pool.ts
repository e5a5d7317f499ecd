// The client's side of a job in the resident compiler. A pool has a socket for each core. The client takes the first
// server that is free, and starts one at the first socket that has none; when all are busy it queues at all of them.
import { lstatSync } from "node:fs";
import { deserialize, serialize } from "node:v8";
import { interruptibly } from "../interrupts.ts";
import type { Job, Outcome } from "../jobs/job.ts";
import type { Terminal } from "../terminal.ts";
import { Connection, type Received } from "./connection.ts";
import { poolName, socketFolder } from "./sockets.ts";

/** Servers that are stale or ending are replaced, but files that never hold still must not keep a command waiting. */
const MOST_ATTEMPTS = 4;
/** Jobs that never end must not stop everybody else's. */
const MOST_MILLISECONDS_IN_QUEUE = 60_000;

/** Waits in a server's queue. */
async function awaitTurn(server: Connection): Promise<Connection | "closed" | "stuck"> {
  for (const deadline = Date.now() + MOST_MILLISECONDS_IN_QUEUE; Date.now() < deadline; ) {
    const { kind } = await server.next();
    if (kind !== "busy") return kind === "ready" ? server : kind === "silent" ? "stuck" : "closed";
  }
  return "stuck";
}

/** Asks for a turn at a socket, and starts its server if need be. */
async function askTurn(path: string): Promise<[Connection, Received["kind"]]> {
  const inode = lstatSync(path, { throwIfNoEntry: false })?.ino;
  const found = new Connection(path, { kind: "turn" });
  const { kind } = await found.next();
  if (kind !== "absent") return [found, kind];
  (await import("./launch.ts")).launchServer(path, inode);
  const started = new Connection(path, { kind: "turn" });
  return [started, (await started.next()).kind];
}

async function takeTurn(pool: string): Promise<Connection | "closed" | "stuck"> {
  const asked: Connection[] = [];
  let turn: Connection | "closed" | "stuck" | undefined;
  try {
    do {
      const [server, kind] = await askTurn(`${pool}-${asked.length}`);
      asked.push(server);
      if (kind !== "busy") turn = kind === "ready" ? server : kind === "silent" ? "stuck" : "closed";
    } while (turn === undefined && asked.length < (await import("node:os")).availableParallelism());
    turn ??= await Promise.race(asked.map(awaitTurn));
    return turn;
  } finally {
    for (const server of asked) if (server !== turn) server.close();
  }
}

async function follow(server: Connection, terminal: Terminal): Promise<Outcome | "stale" | "failed"> {
  for (;;) {
    const answer = await server.next();
    if (answer.kind === "output") terminal.relay(answer.stream, answer.body);
    else if (answer.kind === "progress") terminal.showProgress(answer.progress);
    else if (answer.kind === "outcome") return deserialize(answer.body);
    else if (answer.kind !== "busy") return answer.kind === "stale" ? "stale" : "failed";
  }
}

async function turnFor(job: Job): Promise<Connection | "closed" | "stuck"> {
  try {
    const folder = socketFolder({ makes: true });
    return folder === undefined ? "stuck" : await takeTurn(`${folder}/${poolName(job)}`);
  } catch (error) {
    // A server that ends takes an empty folder with it.
    return (error as NodeJS.ErrnoException).code === "ENOENT" ? "closed" : "stuck";
  }
}

async function perform(job: Job, terminal: Terminal): Promise<Outcome | "unavailable" | "failed"> {
  let result: "unavailable" | "failed" = "unavailable";
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const server = await turnFor(job);
    if (server === "stuck") break;
    if (server === "closed") continue;
    const surroundings = { folder: process.cwd(), environment: process.env, umask: process.umask() };
    server.send({ kind: "job", surroundings }, serialize(job));
    terminal.startAttempt();
    const outcome = await follow(server, terminal).finally(() => server.release());
    if (outcome !== "stale") return outcome;
    result = "failed";
  }
  return result;
}

/** Has a resident compiler perform a job. It has `failed` if one began the job and gave no outcome. */
export function performResident(job: Job, terminal: Terminal): Promise<Outcome | "unavailable" | "failed"> {
  return interruptibly(perform(job, terminal), () => terminal.clear());
}
