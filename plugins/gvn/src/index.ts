// Global value numbering. One walk removes every redundancy that needs no guess, which in most functions is all that
// there is. The optimistic fixed point runs where a loop invites a guess, or where the walk gave up on a load.
import { defineFunctionPass, type FunctionPass } from "@ordo/core";
import { removeUnreachableBlocks } from "@ordo/transform";
import { relateCounters } from "./counters.ts";
import { numberOptimistically } from "./fixed-point/index.ts";
import { mayGainByGuessing } from "./promise.ts";
import { walk } from "./walk/index.ts";

export { earlyCse } from "./early-cse.ts";

/** The options of `gvn`. */
export interface GvnOptions {
  readonly guess: "always" | "promising";
  readonly order: "ssa" | "blocks";
  readonly pre: boolean;
}

/** The pass. */
export const gvn: FunctionPass<GvnOptions> = defineFunctionPass((fn, context) => {
  const { guess, order, pre } = context.options;
  removeUnreachableBlocks(fn);
  // A pipeline simplifies instructions anyway, so there only those that this pass changes need it.
  const simplifiedUpTo = context.stage === undefined ? -1 : fn.version;
  const related = relateCounters(fn);
  if (related > 0) context.count("counters-related", related);
  if (guess === "promising") {
    // The walk is one round over a graph with no cycle.
    context.recordMaximum("max-iterations", 1);
    context.recordMaximum("loop-connectedness", 0);
    context.count("unsettled-cycles", 0);
    const isComplete = walk(fn, pre, simplifiedUpTo, context);
    if (!isComplete) context.count("searches-given-up");
    if (isComplete && !mayGainByGuessing(fn)) return;
  }
  const { version } = fn;
  context.count("fixed-points");
  numberOptimistically(fn, order, context);
  if (guess === "always" || fn.version !== version) walk(fn, pre, version, context);
});
