// Finding and running clang, which is the front end and drives the system's linker.
import { spawnSync } from "node:child_process";
import { accessSync, constants, readFileSync, writeFileSync } from "node:fs";
import { delimiter, extname, join, parse } from "node:path";
import { CompileError } from "@ordo/core";
import { Exit } from "../exit.ts";
import { type InputFile, type Invocation, isInput } from "./invocation.ts";
import { quoteResponseFile } from "./response-files.ts";

/** Newest first, among the versions whose IR the reader takes. */
const CLANG_NAMES = ["clang-22", "clang", ...[21, 20, 19, 18, 17, 16, 15, 14].map((version) => `clang-${version}`)];

/** Past this many characters the arguments go through a response file, well inside any system's limit. */
const LONGEST_COMMAND_LINE = 100_000;

const INSTALL_NOTES = [
  "ordo cc uses clang as its front end; on Debian or Ubuntu, install it with: sudo apt-get install clang",
  'to use one that is not on PATH, name it in ORDO_CLANG, or as "clang" in ordo.config.json',
];

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function findClang(): string {
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => folder !== "");
  const found = CLANG_NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(isExecutable);
  if (found === undefined) throw new CompileError("cannot find clang on PATH", { notes: INSTALL_NOTES });
  return found;
}

/** Whether an object or archive has a mangled C++ name or uses C++ exceptions. */
function mentionsCpp(path: string): boolean {
  if (![".o", ".obj", ".a"].includes(extname(path))) return false;
  try {
    const bytes = readFileSync(path);
    return bytes.includes("\0_Z") || bytes.includes("__gxx_personality");
  } catch {
    // The linker reports a file that cannot be read.
    return false;
  }
}

/** The clang that serves one command line. When it fails, it has said why, and the command ends with its status. */
export class Clang {
  private readonly command: string;
  private readonly invocation: Invocation;
  private readonly scratch: string;
  private isCppDriver: boolean;

  constructor(invocation: Invocation, setting: string | undefined, scratch: string, isCppDriver: boolean) {
    this.command = process.env.ORDO_CLANG || setting || findClang();
    this.invocation = invocation;
    this.scratch = scratch;
    this.isCppDriver = isCppDriver;
  }

  /** Hands over a whole command line that needs no code generation. */
  delegate(): void {
    const { words, output } = this.invocation;
    const args = words.flatMap((word) => (isInput(word) ? ["-x", word.language ?? "none", word.path] : [word]));
    this.run([...args, ...(output === undefined ? [] : ["-o", output])]);
  }

  /** The IR of a source, before any of LLVM's passes. `target` is what its dependency file gives the rule for. */
  emitIr(input: InputFile, target: string): Uint8Array {
    const path = join(this.scratch, "front-end.ll");
    const debug = this.invocation.flags.findLast((flag) => /^-g(gdb|lldb|dwarf(-\d)?)?\d?$/.test(flag));
    // Line tables are all the debugging information that reaches an object, and the rest is most of the text.
    const lines = debug === undefined || debug.endsWith("0") ? [] : ["-gline-tables-only"];
    this.translate(input, target, [...lines, "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", path]);
    return readFileSync(path);
  }

  /** Runs clang on one input, with the flags that choose its last step and output. */
  translate(input: InputFile, target: string, step: readonly string[]): void {
    const flags = this.invocation.words.filter((word) => typeof word === "string");
    const language = this.isCppDriver && input.language === "c" ? "c++" : input.language!;
    this.run([...flags, ...this.dependencyFlags(target), ...step, "-x", language, input.path]);
  }

  /** Links, with each source replaced by its object. */
  link(objects: ReadonlyMap<InputFile, string>, output: string): void {
    const { words } = this.invocation;
    // One command serves as both CC and CXX, so only the inputs tell whether the C++ library is needed.
    this.isCppDriver ||= words
      .filter(isInput)
      .some(({ path, language }) => language?.startsWith("c++") ?? mentionsCpp(path));
    this.run([...words.map((word) => (isInput(word) ? (objects.get(word) ?? word.path) : word)), "-o", output]);
  }

  /** Clang would name the dependency file and its rule after the scratch file that it writes. */
  private dependencyFlags(target: string): string[] {
    const has = (pattern: RegExp): boolean => this.invocation.flags.some((flag) => pattern.test(flag));
    if (!has(/^(-MM?D$|-Wp,-MM?D,)/)) return [];
    const { dir, name } = parse(target);
    return [
      ...(has(/^(-MF|-Wp,-MM?D,)/) ? [] : ["-MF", join(dir, `${name}.d`)]),
      ...(has(/^-M[TQ]/) ? [] : ["-MQ", target]),
    ];
  }

  private run(request: readonly string[]): void {
    let args = [
      // Ordo computes in SSE registers on i386 too, and the predefined macros must say so.
      ...(this.invocation.flags.includes("-m32") ? ["-msse2", "-mfpmath=sse"] : []),
      "-Qunused-arguments",
      ...request,
    ];
    if (args.join(" ").length > LONGEST_COMMAND_LINE) {
      const file = join(this.scratch, "arguments");
      writeFileSync(file, quoteResponseFile(args));
      args = [`@${file}`];
    }
    const mode = this.isCppDriver ? ["--driver-mode=g++"] : [];
    const { error, status, signal } = spawnSync(this.command, [...mode, ...args], { stdio: "inherit" });
    if (error) throw new CompileError(`cannot run ${this.command}: ${error.message}`, { notes: INSTALL_NOTES });
    if (status === null) throw new CompileError(`${this.command} was ended by ${signal}`);
    if (status !== 0) throw new Exit(status);
  }
}
