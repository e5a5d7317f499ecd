// Building and running native programs, in a folder that is removed at exit.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The machines that are tested, with what clang and gcc need to know of each. */
export const TARGETS = {
  x86_64: { triple: "x86_64-unknown-linux-gnu", flags: ["-m64"] },
  i386: { triple: "i386-unknown-linux-gnu", flags: ["-m32", "-msse2", "-mfpmath=sse"] },
} as const;

/** The name of a machine. */
export type TargetName = keyof typeof TARGETS;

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
export function observe(executable: string, seconds: number): string {
  const script = `ulimit -c 0; ulimit -t ${seconds}; exec "$0"`;
  const { status, signal, stdout } = spawnSync("sh", ["-c", script, executable], {
    encoding: "latin1",
    timeout: 120_000,
  });
  return status === 0 ? stdout : `${stdout}${ABNORMAL_END}${signal ?? status}`;
}

/** What {@link observe} appends to the output of a program that fails. */
export const ABNORMAL_END = "\nended with ";
