// Where resident compilers listen: in a folder that only their user can enter, under a name that stands for all that
// a server cannot take over from a client or check for itself.
import { lstatSync, mkdirSync, readlinkSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { findProjectFiles } from "@ordo/driver/node";
import type { Job } from "../jobs/job.ts";

const OPEN_TO_OTHERS = 0o077;
const WRITABLE_BY_OTHERS = 0o022;
const STICKY = 0o1000;
/** macOS allows 103 bytes in a socket's path, and the name takes the rest. Node would cut a longer one short. */
const LONGEST_FOLDER = 80;

/**
 * The folder of this user's sockets, or `undefined` if there is none that others can neither enter nor replace. Node
 * cannot tell who owns a pipe on Windows, so there is none there.
 */
export function socketFolder({ makes }: { makes: boolean }): string | undefined {
  const user = process.geteuid?.();
  const parent = process.env.XDG_RUNTIME_DIR || process.env.TMPDIR || "/tmp";
  const folder = `${parent}/ordo-${user}`;
  if (user === undefined || !isAbsolute(folder) || Buffer.byteLength(folder) > LONGEST_FOLDER) return undefined;
  try {
    const { uid, mode } = statSync(parent);
    if ((uid !== user && uid !== 0) || (mode & WRITABLE_BY_OTHERS && !(mode & STICKY))) return undefined;
    if (makes && !lstatSync(folder, { throwIfNoEntry: false })) mkdirSync(folder, { mode: 0o700, recursive: true });
    const status = lstatSync(folder);
    return status.isDirectory() && status.uid === user && !(status.mode & OPEN_TO_OTHERS) ? folder : undefined;
  } catch {
    return undefined;
  }
}

/** Two hashes in the manner of FNV-1a. Node's cryptography takes longer to load than the client may run. */
function hash(text: string): string {
  let [first, second] = [0x811c9dc5, 0x9e3779b9];
  for (let i = 0; i < text.length; i++) {
    first = Math.imul(first ^ text.charCodeAt(i), 0x01000193);
    second = Math.imul((second >>> 15) ^ second ^ text.charCodeAt(i), 0x85ebca6b);
  }
  return (first >>> 0).toString(36) + (second >>> 0).toString(36);
}

/** The name of the servers that may perform a job. Projects have their own, so that their plugins never meet. */
export function poolName({ host, load }: Job): string {
  const { NODE_OPTIONS, NODE_PATH } = process.env;
  const { dev, ino } = statSync("/");
  // A container or sandbox may share the folder of sockets, and see other files.
  const view = [dev, ino, process.platform === "linux" && readlinkSync("/proc/self/ns/mnt")];
  const node = [process.execPath, process.version, process.execArgv, NODE_OPTIONS, NODE_PATH];
  const rights = [process.getegid!(), process.getgroups!()];
  return hash(JSON.stringify([view, node, rights, host, load, findProjectFiles(process.cwd())]));
}
