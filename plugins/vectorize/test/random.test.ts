import { loadPlugin, optimize } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { interpret, runDifference } from "@ordo/testkit";
import { expect, test } from "vitest";
import { randomLoopProgram } from "./random-loops.ts";

const plugins = [loadPlugin(new URL("..", import.meta.url))];
const SEEDS = Number(process.env.ORDO_SEEDS ?? 120);
const CHANGES = ["loop-vectorize.vectorized", "slp-vectorizer.packed-stores", "slp-vectorizer.packed-sums"];
const TIME_LIMIT = 600_000;

/** Compares each program before and after, and returns in how many of them each counter rose. */
async function compare(hasRecords, passesFor) {
  const programs = {};
  for (let seed = 1; seed <= SEEDS; seed++) {
    const text = randomLoopProgram(seed, hasRecords);
    const statistics = new Map();
    const after = await optimize(parseModule(text), { plugins, passes: passesFor(seed), verifyEach: true, statistics });
    if (!CHANGES.some((counter) => statistics.has(counter))) continue;
    expect(runDifference(interpret(parseModule(text)), interpret(after)), `seed ${seed}`).toBeUndefined();
    for (const counter of statistics.keys()) programs[counter] = (programs[counter] ?? 0) + 1;
  }
  return programs;
}

const atSomeLanes = (seed) => `loop-vectorize<lanes=${2 << (seed % 4)}>`;

test("random loops over overlapping arrays keep their meaning at every number of lanes", {
  timeout: TIME_LIMIT,
}, async () => {
  const programs = await compare(false, atSomeLanes);
  expect(programs["loop-vectorize.vectorized"]).toBeGreaterThan(SEEDS / 2);
  expect(programs["loop-vectorize.overlap-checks"]).toBeGreaterThan(SEEDS / 5);
  expect(programs["loop-vectorize.with-assumptions"]).toBeGreaterThan(SEEDS / 10);
  expect(programs["loop-vectorize.with-masks"]).toBeGreaterThan(SEEDS / 10);
});

test("random loops over records keep their meaning when the channels are joined", { timeout: TIME_LIMIT }, async () => {
  const programs = await compare(true, atSomeLanes);
  expect(programs["loop-vectorize.with-joined-channels"]).toBeGreaterThan(SEEDS / 10);
});

test("random stores to records keep their meaning when they are packed", { timeout: TIME_LIMIT }, async () => {
  const programs = await compare(true, () => "slp-vectorizer<force=true>");
  expect(programs["slp-vectorizer.packed-stores"]).toBeGreaterThan(SEEDS / 5);
  expect(programs["slp-vectorizer.packed-sums"]).toBeGreaterThan(SEEDS / 10);
});
