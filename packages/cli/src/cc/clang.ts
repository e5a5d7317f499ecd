// Finding clang, and asking it what a command line means. With `-###` its driver prints the programs that it would
// run, with every option in one spelling, so Ordo needs no copy of its grammar.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { CompileError } from "@ordo/core";
import { readConfiguration } from "@ordo/driver/node";
import { Exit } from "../exit.ts";
import { interruptibly } from "../interrupts.ts";
import { withScratchFolder } from "../scratch.ts";
import { quoteResponseFile } from "./response-files.ts";

/** A program and its arguments. */
export type Step = readonly string[];

/** What clang would do. */
export interface Plan {
  readonly steps: readonly Step[];
  /** The lines that it prints besides: its version first, and any diagnostics. */
  readonly remarks: readonly string[];
  readonly hasFailed: boolean;
}

/** Newest first, among the versions whose IR the reader takes. */
const CLANG_NAMES = ["clang-22", "clang", ...[21, 20, 19, 18, 17, 16, 15, 14].map((version) => `clang-${version}`)];
const PROGRAM_SUFFIX = process.platform === "win32" ? ".exe" : "";

/** Past this many characters the arguments go through a response file. Windows allows 32,767. */
const LONGEST_COMMAND_LINE = 30_000;

const WORD = /"(?:[^"\\]|\\.)*"/gs;
const STEP = /^(?: "(?:[^"\\]|\\.)*")+\r?$/gms;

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

/** The clang to use. */
export function findClang(): string {
  const named = process.env.ORDO_CLANG || readConfiguration(process.cwd()).clang;
  if (named) return named;
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => folder !== "");
  for (const name of CLANG_NAMES) {
    const found = folders.map((folder) => join(folder, name + PROGRAM_SUFFIX)).find(isExecutable);
    if (found !== undefined) return found;
  }
  throw new CompileError("cannot find clang on PATH", { notes: INSTALL_NOTES });
}

/** Uses a step in a form that the system will start. The first argument stays, since it may choose clang's mode. */
function withinLimits<Result>(step: Step, use: (step: Step) => Result | Promise<Result>): Promise<Result> {
  return withScratchFolder(async (folder) => {
    if (step.join(" ").length <= LONGEST_COMMAND_LINE) return use(step);
    const file = join(folder(), "arguments");
    writeFileSync(file, quoteResponseFile(step.slice(2)));
    return use([step[0], step[1], `@${file}`]);
  });
}

/** What a clang command line would do. */
export async function planOf([clang, ...args]: Step): Promise<Plan> {
  const { error, status, stderr } = await withinLimits([clang, "-###", ...args], ([, ...words]) =>
    spawnSync(clang, words, { stdio: ["ignore", "ignore", "pipe"], encoding: "utf8", maxBuffer: Infinity }),
  );
  if (error) throw new CompileError(`cannot run ${clang}: ${error.message}`, { notes: INSTALL_NOTES });
  const unquote = (word: string): string => word.slice(1, -1).replace(/\\(.)/gs, "$1");
  const steps = (stderr.match(STEP) ?? []).map((line) => line.match(WORD)!.map(unquote));
  const remarks = stderr
    .replace(STEP, "")
    .split(/\r?\n/)
    .filter((line) => line !== "");
  // Before version 18, clang's status with `-###` is 0 even after an error.
  return { steps, remarks, hasFailed: status !== 0 || remarks.some((line) => line.includes("error: ")) };
}

/** Runs a step. One that fails has said why, and the command ends with its status. */
export function runStep(step: Step): Promise<void> {
  return withinLimits(step, async ([program, ...args]) => {
    const child = spawn(program, args, { stdio: "inherit" });
    const [status, signal] = await interruptibly(once(child, "exit"), () => child.kill()).catch((error) => {
      throw new CompileError(`cannot run ${program}: ${error.message}`);
    });
    if (status === null) throw new CompileError(`${program} was ended by ${signal}`);
    if (status !== 0) throw new Exit(status);
  });
}

/** The word that follows an option of a step. */
export function wordAfter(step: Step, option: string): string | undefined {
  const index = step.lastIndexOf(option);
  return index < 0 ? undefined : step[index + 1];
}
