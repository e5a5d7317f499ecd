// ccache knows a compiler only by its one file, and an object by the preprocessed source. So under ccache that source
// ends in line markers that stand for the configuration, the plugins and the front end.
import { appendFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { findProjectFiles, writeOutput } from "@ordo/driver/node";
import type { Fingerprint } from "../resident/loaded-code.ts";
import type { Session } from "../session.ts";
import { type Plan, wordAfter } from "./clang.ts";

/** Whether a plan is the preprocessing that ccache asks for. It leaves a variable for its own children. */
export function preprocessesForCcache({ steps }: Plan): boolean {
  const has = (option: string): boolean => steps[0].includes(option);
  return "UNCACHED_ERR_FD" in process.env && steps.length === 1 && has("-E") && !["-P", "-dM"].some(has);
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
