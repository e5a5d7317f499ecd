// Building and running programs, in a folder that is removed at exit.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Machine } from "./targets.ts";

/** How much longer a program may take where another one runs it. */
const LAUNCHED_SLOWDOWN = 2;

const folder = mkdtempSync(join(tmpdir(), "ordo-difftest-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

/** A path in the temporary folder. */
export const scratch = (name: string): string => join(folder, name);

/** What a tool that must succeed prints. */
export function tool(program: string, args: readonly string[], input?: string): string {
  const { status, error, stdout, stderr } = spawnSync(program, args, {
    cwd: folder,
    input,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(`${program} failed: ${error?.message ?? stderr}`);
  return stdout;
}

/** What a program prints, followed by how it ended if that was not well. The limit counts processor time. */
export function observe(executable: string, { launcher = [] }: Machine, seconds: number): string {
  const script = `ulimit -c 0; ulimit -t ${launcher.length > 0 ? LAUNCHED_SLOWDOWN * seconds : seconds}; exec "$@"`;
  const { status, signal, stdout } = spawnSync("sh", ["-c", script, "sh", ...launcher, executable], {
    encoding: "latin1",
    timeout: 120_000,
  });
  return status === 0 ? stdout : `${stdout}${ABNORMAL_END}${signal ?? status}`;
}

/** What {@link observe} appends to the output of a program that fails. */
export const ABNORMAL_END = "\nended with ";
