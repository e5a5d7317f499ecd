// Runs strength reduction for a machine whose addresses are base + index * 1, 2, 4 or 8 + displacement.
import { neutralCosts, verifyModule } from "@ordo/core";
import { canonicalizeLoops } from "@ordo/transform";
import { loopReduce } from "../src/index.ts";

export function reduceForScaledAddresses(module, integerRegisters, statistics = new Map()) {
  const costs = { ...neutralCosts, integerRegisters, isLegalAddress: ({ scale }) => [0, 1, 2, 4, 8].includes(scale) };
  const count = (name, amount = 1) =>
    statistics.set(`loop-reduce.${name}`, (statistics.get(`loop-reduce.${name}`) ?? 0) + amount);
  const fn = module.getFunction("f");
  canonicalizeLoops(fn);
  loopReduce.run(fn, { costs, count });
  verifyModule(module);
  return module;
}
