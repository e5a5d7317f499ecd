// Global value numbering. The optimistic fixed point finds every full redundancy. In most functions one walk and two
// short proofs about loops find the same, so a pipeline runs those first, and the fixed point only if they give up.
import { defineFunctionPass, type FunctionPass } from "@ordo/core";
import { removeUnreachableBlocks } from "@ordo/transform";
import { relateCounters } from "./counters.ts";
import { numberOptimistically } from "./fixed-point/index.ts";
import { proveGuesses } from "./guesses.ts";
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
    const wasSettled = proveGuesses(fn, context);
    const before = fn.version;
    const isComplete = walk(fn, pre, simplifiedUpTo, context) && wasSettled;
    // The walk makes phis of loads, and shows values of the back edge to be equal.
    if (isComplete && (fn.version === before || proveGuesses(fn, context))) return;
  }
  const { version } = fn;
  context.count("fixed-points");
  numberOptimistically(fn, order, context);
  if (guess === "always" || fn.version !== version) walk(fn, pre, version, context);
});
