// Running and timing whole processes.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A program and its arguments. */
export type Command = readonly string[];

/** What one run cost. */
export interface Cost {
  readonly seconds: number;
  /** It includes what the resident compiler spent meanwhile. */
  readonly cpuSeconds: number;
  readonly megabytes: number;
}

const folder = mkdtempSync(join(tmpdir(), "ordo-bench-"));
process.on("exit", () => {
  run(residentOrdo("server", "stop"));
  rmSync(folder, { recursive: true, force: true });
});
// The resident compilers are this run's own.
Object.assign(process.env, { ORDO_SERVER: "1", XDG_RUNTIME_DIR: folder });
// Node parses these certificates at every start, which would be charged to the compiler.
delete process.env.NODE_EXTRA_CA_CERTS;

/** A path in a folder that is removed at exit. */
export const scratch = (name: string): string => join(folder, name);

/** A path from the root of this package. */
export const asset = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** The `ordo` command of this checkout, as it is by default. */
export const residentOrdo = (...args: string[]): Command => [
  process.execPath,
  asset("../../packages/toolchain/bin/ordo.js"),
  ...args,
];

/** The same, as a cold process. */
export const ordo = (...args: string[]): Command => ["env", "ORDO_SERVER=0", ...residentOrdo(...args)];

/** What a command that must succeed prints. */
export function run([program, ...args]: Command): string {
  const { status, error, stdout, stderr } = spawnSync(program, args, { encoding: "latin1", maxBuffer: 2 ** 30 });
  if (status !== 0) throw new Error(`${[program, ...args].join(" ")} failed: ${error?.message ?? stderr}`);
  return stdout;
}

/** The resident compilers that are running. */
export function servers(): { jobs: number; cpuSeconds: number; megabytes: number; peakMegabytes: number }[] {
  return JSON.parse(run(residentOrdo("server", "status", "--json")));
}

/** Runs a command once. */
export function measure(command: Command): Cost {
  const serversTime = (): number => (command[0] === process.execPath ? sum(servers().map((one) => one.cpuSeconds)) : 0);
  const before = serversTime();
  const start = performance.now();
  run(["/usr/bin/time", "-f", "%U %S %M", "-o", scratch("usage"), ...command]);
  const seconds = (performance.now() - start) / 1000;
  const [user, system, kilobytes] = readFileSync(scratch("usage"), "utf8").split(" ").map(Number);
  return { seconds, cpuSeconds: user + system + serversTime() - before, megabytes: kilobytes / 1024 };
}

/** The fastest run of each command. They take turns, so that noise falls on all alike. */
export function race(commands: readonly Command[], rounds: number): Cost[] {
  const samples = Array.from({ length: rounds }, () => commands.map(measure));
  return commands.map((_, i) =>
    samples.map((round) => round[i]).reduce((best, cost) => (cost.seconds < best.seconds ? cost : best)),
  );
}

/** The total. */
export const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

/** The mean for ratios: no one program can carry it. */
export const geometricMean = (ratios: readonly number[]): number => Math.exp(sum(ratios.map(Math.log)) / ratios.length);

/** A ratio, as the tables show it. */
export const times = (ratio: number): string => `${ratio.toFixed(2)}x`;

/** Prints a row of a Markdown table; with `isHeading`, the rule below it too. */
export function row(cells: readonly string[], isHeading = false): void {
  console.log(`| ${cells.join(" | ")} |${isHeading ? `\n|${" --- |".repeat(cells.length)}` : ""}`);
}
