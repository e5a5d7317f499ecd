// ccache knows a compiler only by its one file, and an object by the preprocessed source. So under ccache that source
// ends in line markers that stand for the configuration, the plugins and the front end. Where ccache has run no
// preprocessor it must store nothing. A compiler that succeeds and leaves no object makes it do just that: it runs the
// command again in its own place, uncached.
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, realpathSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { findProjectFiles, writeOutput } from "@ordo/driver/node";
import type { Fingerprint } from "../resident/loaded-code.ts";
import type { Session } from "../session.ts";
import { type Plan, wordAfter } from "./clang.ts";

/** ccache leaves this variable for all that it starts. */
const isBelowCcache = (): boolean => "UNCACHED_ERR_FD" in process.env;

/** Whether a plan is the preprocessing that ccache asks for. */
export function preprocessesForCcache({ steps }: Plan): boolean {
  const has = (option: string): boolean => steps[0].includes(option);
  return isBelowCcache() && steps.length === 1 && has("-E") && !["-P", "-dM"].some(has);
}

/** Whether ccache is waiting to store the result of a plan under a key that has none of the markers. */
export function wouldBeCachedBlindly({ steps }: Plan): boolean {
  const parent = `/proc/${process.ppid}/exe`;
  if (!isBelowCcache() || !existsSync(parent)) return false;
  const ccache = realpathSync.native(parent);
  if (basename(ccache) !== "ccache") return false;
  const [step] = steps;
  // Without `run_second_cpp`, ccache hands over what it had preprocessed itself.
  if (wordAfter(step, "-x")?.endsWith("cpp-output")) return !basename(step.at(-1)!).includes("cpp_stdout");
  if (!step.includes("-dependency-file")) return false;
  return spawnSync(ccache, ["--get-config", "depend_mode"], { encoding: "utf8" }).stdout?.trim() === "true";
}

/** Appends the markers to what a plan has written. */
export async function markPreprocessed({ steps: [step], remarks: [version] }: Plan, session: Session): Promise<void> {
  const { digest, files }: Fingerprint = JSON.parse((await session.perform({ kind: "fingerprint" })) as string);
  const names = [
    fileURLToPath(new URL("../no-direct-mode.h", import.meta.url)),
    // These serve whoever has told ccache to overlook time macros.
    ...Object.values(findProjectFiles(process.cwd())).filter((path) => path !== undefined),
    ...files,
    `<ordo ${digest} with ${version}>`,
  ];
  const markers = names.map((name) => `# 1 ${JSON.stringify(name)}\n`).join("");
  const output = wordAfter(step, "-o") ?? "-";
  if (output === "-") writeOutput("-", markers);
  else appendFileSync(output, markers);
}
