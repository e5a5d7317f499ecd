import { loadPlugin, optimize } from "@ordo/driver/node";
import { interpret, randomModule, runDifference } from "@ordo/testkit";
import { expect, test } from "vitest";

const plugins = [loadPlugin(new URL("..", import.meta.url))];
const SEEDS = Number(process.env.ORDO_SEEDS ?? 40);

test("random programs keep their meaning", async () => {
  const statistics = new Map();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const make = () => randomModule(seed, { blocks: 20, hasUnusualTypes: seed % 3 === 0 });
    const after = await optimize(make(), { plugins, level: 2, verifyEach: true, statistics });
    expect(runDifference(interpret(make()), interpret(after)), `seed ${seed}`).toBeUndefined();
  }
  expect(statistics.get("instcombine.rewrites")).toBeGreaterThan(0);
}, 120_000);
