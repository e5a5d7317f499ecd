import { loadPlugin, optimize } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { interpret, runDifference } from "@ordo/testkit";
import { expect, test } from "vitest";
import { randomLoopProgram } from "./random-loops.ts";

const plugins = [loadPlugin(new URL("..", import.meta.url))];
const SEEDS = Number(process.env.ORDO_SEEDS ?? 300);

test("random loops over overlapping arrays keep their meaning at every number of lanes", async () => {
  let vectorized = 0;
  let checked = 0;
  for (let seed = 1; seed <= SEEDS; seed++) {
    const text = randomLoopProgram(seed);
    const statistics = new Map();
    const passes = `loop-vectorize<lanes=${2 << (seed % 4)}>`;
    const after = await optimize(parseModule(text), { plugins, passes, verifyEach: true, statistics });
    if (!statistics.has("loop-vectorize.vectorized")) continue;
    expect(runDifference(interpret(parseModule(text)), interpret(after)), `seed ${seed}`).toBeUndefined();
    vectorized++;
    if (statistics.has("loop-vectorize.overlap-checks")) checked++;
  }
  expect(vectorized).toBeGreaterThan(SEEDS / 2);
  expect(checked).toBeGreaterThan(SEEDS / 5);
}, 600_000);
