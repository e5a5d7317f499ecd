import { loadPlugin, optimize } from "@ordo/driver/node";
import { interpret, randomModule, runDifference } from "@ordo/testkit";
import { expect, test } from "vitest";

const plugins = [loadPlugin(new URL("..", import.meta.url))];
const SEEDS = Number(process.env.ORDO_SEEDS ?? 300);

test.each(["order=ssa", "order=blocks", "guess=promising"])(
  "random functions keep their meaning with %s, and settle",
  async (option) => {
    let eliminated = 0;
    for (let seed = 1; seed <= SEEDS; seed++) {
      const make = () => randomModule(seed, { blocks: 20, hasUnusualTypes: seed % 5 === 0 });
      const statistics = new Map();
      const after = await optimize(make(), { plugins, passes: `gvn<${option}>`, verifyEach: true, statistics });
      expect(runDifference(interpret(make()), interpret(after)), `seed ${seed}`).toBeUndefined();
      expect(statistics.get("gvn.unsettled-cycles") ?? 0, `seed ${seed}`).toBe(0);
      if (option === "order=ssa") {
        const bound = (statistics.get("gvn.loop-connectedness") ?? 0) + 3;
        expect(statistics.get("gvn.max-iterations") ?? 0, `seed ${seed}`).toBeLessThanOrEqual(bound);
      }
      eliminated += statistics.get("gvn.loads-eliminated") ?? 0;
    }
    expect(eliminated).toBeGreaterThan(SEEDS);
  },
);
