// A process keeps nothing of a compilation: its memory stays level, and one compilation cannot affect another's bytes.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { compile } from "@ordo/driver/node";
import { printModule } from "@ordo/llvm-ir";
import { randomModule } from "@ordo/testkit";
import { expect, test } from "vitest";
import { run, TARGETS, toolchain } from "./native.ts";

const script = fileURLToPath(new URL("process-state/compile-many.mjs", import.meta.url));

test("memory stays level over many modules with constants and types of their own", () => {
  const [early, late] = JSON.parse(run(process.execPath, ["--expose-gc", script, "grow"]));
  // Keeping the constants alone would take 15 MB.
  expect(late - early).toBeLessThan(3e6);
});

test("interleaved compilations give the bytes that each gives in a process of its own", async () => {
  const jobs = [1, 2, 3, 4].map((seed) => ({
    text: printModule(randomModule(seed, { blocks: 30, hasUnusualTypes: seed > 2 })),
    options: { emit: "assembly", triple: TARGETS[seed % 2].triple, level: seed === 3 ? 0 : 2 },
  }));
  const together = await Promise.all(jobs.map(({ text, options }) => compile(text, { ...toolchain, ...options })));
  // The last two have had the most before them.
  for (const index of [2, 3]) {
    const alone = execFileSync(process.execPath, [script, "once"], { input: JSON.stringify(jobs[index]) });
    expect(together[index]).toBe(alone.toString());
  }
  const backwards = jobs.toReversed().map(({ text, options }) => compile(text, { ...toolchain, ...options }));
  expect((await Promise.all(backwards)).reverse()).toEqual(together);
});
