// Reading inputs and writing outputs. An output appears whole or not at all: it is written beside its place and
// renamed, so a failure never damages what was there.
import {
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { CompileError, type LinkInput } from "@ordo/core";
import { messageOf } from "../plugins/registry.ts";
import type { Options, Source } from "../settings.ts";

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: "no such file or folder",
  EISDIR: "it is a folder",
  ENOTDIR: "part of its path is not a folder",
  EACCES: "permission denied",
  ENOSPC: "no space is left on the device",
  EROFS: "the file system is read-only",
  ELOOP: "its links form a loop",
};

/** Objects and archives begin with these. */
const BINARY_SIGNATURES = ["\x7fELF", "\0asm", "!<arch>\n"];
const STANDARD_INPUT = 0;
const STANDARD_OUTPUT = 1;

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? "";

function fileError(deed: string, path: string, error: unknown): CompileError {
  return new CompileError(`cannot ${deed} ${path}: ${REASONS[codeOf(error)] ?? messageOf(error)}`);
}

/** Repeats a transfer while a pipe that does not block is not ready for it. */
function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (codeOf(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

function readStandardInput(): Buffer {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(1 << 16);
    const length = whenReady(() => readSync(STANDARD_INPUT, chunk));
    if (length === 0) return Buffer.concat(chunks);
    chunks.push(chunk.subarray(0, length));
  }
}

function writeStandardOutput(bytes: Uint8Array): void {
  try {
    for (let done = 0; done < bytes.length; ) done += whenReady(() => writeSync(STANDARD_OUTPUT, bytes, done));
  } catch (error) {
    // A reader such as `head` has seen enough.
    if (codeOf(error) !== "EPIPE") throw error;
  }
}

/** The IR, object or archive in a file. `-` is standard input. */
export function readInput(path: string): Source | LinkInput {
  try {
    const bytes = path === "-" ? readStandardInput() : readFileSync(path);
    const name = path === "-" ? "<stdin>" : path;
    const start = bytes.toString("latin1", 0, 8);
    return BINARY_SIGNATURES.some((signature) => start.startsWith(signature)) ? { name, bytes } : { name, text: bytes };
  } catch (error) {
    throw fileError("read", path, error);
  }
}

/** The file that writing to `path` would reach, even if a link leads to one that is not there yet. */
function followLinks(path: string): string {
  let file = path;
  while (lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) {
    file = resolve(realpathSync.native(dirname(file)), readlinkSync(file));
  }
  return file;
}

function replaceFile(path: string, contents: string | Uint8Array, mode: number): void {
  const temporary = join(dirname(path), `.ordo-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    writeFileSync(temporary, contents, { mode, flag: "wx" });
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Writes a file, whole or not at all. `-` is standard output, and a device or pipe is written in place. */
export function writeOutput(path: string, contents: string | Uint8Array, { executable = false } = {}): void {
  try {
    if (path === "-" || path === "/dev/stdout") {
      writeStandardOutput(typeof contents === "string" ? Buffer.from(contents) : contents);
    } else if (process.platform === "win32" && /^nul$/i.test(path)) {
      // Node would make a file of that name, which Windows' own programs cannot delete.
      writeFileSync("\\\\.\\nul", contents);
    } else if (statSync(path, { throwIfNoEntry: false, bigint: true })?.isFile() === false)
      writeFileSync(path, contents);
    else replaceFile(followLinks(path), contents, executable ? 0o777 : 0o666);
  } catch (error) {
    throw fileError("write", path, error);
  }
}

function unlessAbsent<Result>(path: string, read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(codeOf(error))) return undefined;
    throw fileError("read", path, error);
  }
}

/** The file system, as a linker sees it. */
export const hostFiles: NonNullable<Options["files"]> = {
  readFile: (path) => unlessAbsent(path, () => readFileSync(path)),
  listFolder: (path) => unlessAbsent(path, () => readdirSync(path).sort()) ?? [],
};
