import { loadPlugin, optimize } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { interpret, runDifference, UndefinedBehaviour } from "@ordo/testkit";
import { expect, test } from "vitest";
import { randomNest } from "./random-nests.ts";

const plugins = ["polly-scop", "sroa", "instcombine", "simplifycfg", "loops", "gvn"].map((name) =>
  loadPlugin(new URL(`../../${name}`, import.meta.url)),
);
const SEEDS = Number(process.env.ORDO_SEEDS ?? 40);
const FIRST = Number(process.env.ORDO_FIRST_SEED ?? 1);
const POLLY = "polly-scop<process-unprofitable=true;tile-bytes=64>";

/** A run may turn out to need what it was given a null pointer for. */
function runIfDefined(module, entry) {
  try {
    return interpret(module, { entry });
  } catch (error) {
    if (error instanceof UndefinedBehaviour) return undefined;
    throw error;
  }
}

test.each([
  ["as written", "sroa", "e-p:64:64"],
  [
    "after scalar optimization",
    "sroa,instcombine,simplifycfg,licm,indvars,gvn,licm,instcombine,simplifycfg",
    "e-p:64:64",
  ],
  ["with 32-bit pointers", "sroa,early-cse,licm,gvn", "e-p:32:32"],
])("random nests keep their meaning %s", { timeout: 1000 * SEEDS }, async (_, before, layout) => {
  const statistics = new Map();
  let compared = 0;
  for (let seed = FIRST; seed < FIRST + SEEDS; seed++) {
    const { text, entries } = randomNest(seed, `i${layout.slice(-2)}`);
    const read = () => parseModule(`target datalayout = "${layout}"\n${text}`);
    const original = read();
    const after = await optimize(read(), { plugins, passes: `${before},${POLLY}`, verifyEach: true, statistics });
    for (const entry of entries) {
      const expected = runIfDefined(original, entry);
      if (expected === undefined) continue;
      compared++;
      expect(
        runDifference(expected, runIfDefined(after, entry) ?? expect.fail(`seed ${seed}`)),
        `seed ${seed}`,
      ).toBeUndefined();
    }
  }
  expect(compared).toBeGreaterThan(2.5 * SEEDS);
  expect(statistics.get("polly-scop.illegal-schedules")).toBeUndefined();
  expect(statistics.get("polly-scop.optimized")).toBeGreaterThan(SEEDS * 0.6);
  for (const gain of ["interchanged", "jammed", "tiled", "fused", "packed"])
    expect(statistics.get(`polly-scop.${gain}`), gain).toBeGreaterThan(0);
});
