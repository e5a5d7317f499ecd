// Starting a resident compiler. The client makes the listening socket and the server inherits it, so clients can
// connect at once, and of several that find no server only one starts one.
import { spawn } from "node:child_process";
import { closeSync, linkSync, lstatSync, openSync, readdirSync, rmSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { LISTENING_DESCRIPTOR } from "./protocol.ts";

/** What V8 reads only as it starts. */
const HEAP_FLAGS = [
  // Most jobs allocate less than this, and the server collects between jobs, so their IR is never copied. Only as much
  // of it is touched as the largest job needs.
  "--min-semi-space-size=128",
  "--max-semi-space-size=128",
  "--expose-gc",
  // In an idle process V8 would drop the shapes that have no live object, and with them half its optimized code.
  "--no-memory-reducer",
];

function startProcess(listener: Server, path: string): void {
  const nothing = openSync("/dev/null", "r+");
  // Any descriptor that is not replaced may be inherited, and would hold the pipe or lock of some caller for minutes.
  const open = readdirSync("/dev/fd").map(Number);
  const stdio = new Array<number>(Math.max(...open) + 1).fill(nothing);
  stdio[LISTENING_DESCRIPTOR] = (listener as Server & { _handle: { fd: number } })._handle.fd;
  const script = fileURLToPath(new URL("server.cjs", import.meta.url));
  const args = [...HEAP_FLAGS, ...process.execArgv, script, path, `${lstatSync(path).ino}`];
  // A client sees a server that fails to start as one that has closed its socket.
  spawn(process.execPath, args, { cwd: "/", detached: true, stdio })
    .on("error", () => {})
    .unref();
  closeSync(nothing);
}

/** Sees to it that a server listens at `path`. `deadInode` is the socket there that refused, if one did. */
export function launchServer(path: string, deadInode: number | undefined): void {
  // Closing a listener removes the name that it was made under, so that is not the one to keep.
  const temporary = `${dirname(path)}/${process.pid}.new`;
  rmSync(temporary, { force: true });
  const listener = createServer().on("error", () => {});
  try {
    listener.listen(temporary);
    if (deadInode !== undefined && lstatSync(path, { throwIfNoEntry: false })?.ino === deadInode) {
      rmSync(path, { force: true });
    }
    linkSync(temporary, path);
    startProcess(listener, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    listener.close();
  }
}
