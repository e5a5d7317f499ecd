// `ordo server`: listing and ending this user's resident compilers, whichever project and version they belong to.
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeOutput } from "@ordo/driver/node";
import { Connection, type Received } from "../resident/connection.ts";
import type { ServerStatus } from "../resident/protocol.ts";
import { socketFolder } from "../resident/sockets.ts";

async function ask(path: string, kind: "status" | "stop"): Promise<Received> {
  const server = new Connection(path, { kind });
  const answer = await server.next();
  server.close();
  if (kind === "stop" && answer.kind === "absent") rmSync(path, { force: true });
  return answer;
}

function askAll(kind: "status" | "stop"): Promise<Received[]> {
  const folder = socketFolder({ makes: false });
  const names = folder === undefined ? [] : readdirSync(folder).filter((name) => /-\d+$/.test(name));
  return Promise.all(names.sort().map((name) => ask(join(folder!, name), kind)));
}

function describe({ pid, isBusy, jobs, cpuSeconds, megabytes }: ServerStatus): string {
  return `${pid}: ${isBusy ? "busy" : "idle"}, ${jobs} jobs, ${cpuSeconds.toFixed(1)} s of CPU, ${megabytes} MB\n`;
}

/** Prints the servers. */
export async function listServers(asJson: boolean): Promise<void> {
  const servers = (await askAll("status")).flatMap((answer) => (answer.kind === "status" ? answer.status : []));
  if (asJson) writeOutput("-", `${JSON.stringify(servers, undefined, 2)}\n`);
  else writeOutput("-", servers.map(describe).join("") || "No resident compiler is running.\n");
}

/** Ends the servers. Each socket closes when its process has gone. */
export async function stopServers(): Promise<void> {
  await askAll("stop");
}
