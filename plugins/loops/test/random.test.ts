import { loadPlugin, optimize } from "@ordo/driver/node";
import { interpret, OutOfSteps, randomModule, runDifference, UndefinedBehaviour } from "@ordo/testkit";
import { expect, test } from "vitest";
import { randomLoops } from "./random-loops.ts";
import { reduceForScaledAddresses } from "./scaled-addresses.ts";

const plugins = [loadPlugin(new URL("..", import.meta.url))];
const FIRST_SEED = Number(process.env.ORDO_FIRST_SEED ?? 1);
const SEEDS = Number(process.env.ORDO_SEEDS ?? 100);
const ALL = "loop-rotate,licm,simple-loop-unswitch,indvars,loop-unroll,loop-idiom,loop-deletion,licm";
const PARTIAL = "loop-unroll<partial=true;partial-threshold=200>";
const PIPELINES = [
  `dce,${ALL},${PARTIAL},loop-reduce`,
  `dce,${ALL},loop-load-elim`,
  "dce,loop-rotate,indvars,loop-load-elim,loop-idiom,loop-deletion",
  `dce,indvars,licm,loop-rotate,${PARTIAL},loop-deletion`,
];
const ARGUMENTS = [
  [0, 0, 1, "x", "y"],
  [5, 17, 3, "x", "x"],
  [22, 3, 40, "y", "x"],
  [-3, 127, 0, "y", "y"],
  [255, -1, 2, "x", "y"],
];

/** The run of a call, unless it is undefined or long. */
function definedRun(module, call) {
  try {
    return interpret(module, { ...call, maxSteps: 20_000 });
  } catch (error) {
    if (error instanceof UndefinedBehaviour || error instanceof OutOfSteps) return undefined;
    throw error;
  }
}

test("random counted loops keep their meaning", { timeout: 1000 * SEEDS }, async () => {
  const statistics = new Map();
  let compared = 0;
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
    const passes = PIPELINES[seed % PIPELINES.length];
    const module = randomLoops(seed);
    const calls = ARGUMENTS.map((args) => ({ entry: "f", args, maxSteps: 200_000 }));
    const runs = calls.map((call) => definedRun(module, call));
    const check = async () => {
      await optimize(module, { plugins, passes, verifyEach: true, statistics });
      if (seed % 5 > 1) reduceForScaledAddresses(module, seed % 2 === 0 ? 7 : 15, statistics);
      return runs.map((run, i) => run && runDifference(run, interpret(module, calls[i]))).find(Boolean);
    };
    expect((await check().catch(String))?.slice(0, 300), `seed ${seed}, ${passes}`).toBeUndefined();
    compared += runs.filter(Boolean).length;
  }
  expect(compared).toBeGreaterThan(2 * SEEDS);
  for (const counter of [
    "loop-rotate.rotated",
    "licm.hoisted",
    "licm.promoted",
    "indvars.widened",
    "loop-unroll.fully",
    "loop-unroll.partially",
    "loop-reduce.counted-to-zero",
  ]) {
    expect(statistics.get(counter), counter).toBeGreaterThan(0);
  }
});

test("random control flow, irreducible graphs included, keeps its meaning", { timeout: 1000 * SEEDS }, async () => {
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
    const module = randomModule(seed, { blocks: 12 });
    const before = interpret(module);
    const check = async () =>
      runDifference(before, interpret(await optimize(module, { plugins, passes: PIPELINES[0], verifyEach: true })));
    expect(await check().catch(String), `seed ${seed}`).toBeUndefined();
  }
});
