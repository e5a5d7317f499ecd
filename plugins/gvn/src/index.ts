// Global value numbering: one optimistic fixed point over values, constants, reachability and memory.
//
// The blocks are taken in dependency order, and a cycle is finished before what follows it. Outside cycles the number
// of an instruction is final when it is found, so one visit numbers it and eliminates it. A cycle is then numbered
// again under guesses about what comes round its back edges, until they are refuted or confirm themselves.
import { defineFunctionPass, type FunctionPass } from "@ordo/core";
import { removeUnreachableBlocks } from "@ordo/transform";
import { Congruence } from "./congruence.ts";
import { relateCounters } from "./counters.ts";
import { Elimination } from "./eliminate.ts";
import { FixedPoint } from "./fixed-point.ts";

export { earlyCse } from "./early-cse.ts";

/** The options of `gvn`. */
export interface GvnOptions {
  readonly guess: "always" | "promising";
  readonly order: "ssa" | "blocks";
  readonly pre: boolean;
  readonly carry: boolean;
}

/** How often code is numbered anew, because what was eliminated may have uncovered more. */
const MAX_PASSES = 4;

/** The pass. */
export const gvn: FunctionPass<GvnOptions> = defineFunctionPass((fn, context) => {
  removeUnreachableBlocks(fn);
  const related = relateCounters(fn);
  if (related > 0) context.count("counters-related", related);
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const congruence = new Congruence(fn, context);
    const elimination = new Elimination(congruence, context);
    const fixedPoint = new FixedPoint(congruence, elimination, context);
    for (const { blocks, cycle } of congruence.reachability.regions) {
      elimination.visit(blocks, false);
      for (let again = 0; cycle !== undefined && again < MAX_PASSES && fixedPoint.solve(cycle); again++)
        elimination.visit(blocks, true);
    }
    // Without its dead edges, a block may dominate more. A pipeline leaves that to the passes that follow.
    if (!elimination.finish() || context.stage !== undefined) break;
  }
});
