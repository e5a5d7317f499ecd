import { loadPlugin, optimize } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { interpret, runDifference } from "@ordo/testkit";
import { expect, test } from "vitest";
import { randomNest } from "./random-nests.ts";

const plugins = ["polly-scop", "sroa", "instcombine", "simplifycfg", "loops", "gvn"].map((name) =>
  loadPlugin(new URL(`../../${name}`, import.meta.url)),
);
const SEEDS = Number(process.env.ORDO_SEEDS ?? 40);
const FIRST = Number(process.env.ORDO_FIRST_SEED ?? 1);
const POLLY = "polly-scop<process-unprofitable=true;tile-bytes=64>";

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
  for (let seed = FIRST; seed < FIRST + SEEDS; seed++) {
    const { text, entries } = randomNest(seed);
    const read = () => parseModule(`target datalayout = "${layout}"\n${text}`);
    const original = read();
    const after = await optimize(read(), { plugins, passes: `${before},${POLLY}`, verifyEach: true, statistics });
    for (const entry of entries) {
      expect(
        runDifference(interpret(original, { entry }), interpret(after, { entry })),
        `seed ${seed}`,
      ).toBeUndefined();
    }
  }
  expect(statistics.get("polly-scop.illegal-schedules")).toBeUndefined();
  expect(statistics.get("polly-scop.optimized")).toBeGreaterThan(SEEDS * 0.8);
  for (const gain of ["interchanged", "jammed", "tiled"])
    expect(statistics.get(`polly-scop.${gain}`), gain).toBeGreaterThan(0);
});
