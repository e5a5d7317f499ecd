// Loop unrolling. Full unrolling goes from the inside out, round after round, since a loop may qualify once those
// within it are gone, and the loops within it once it is gone itself.
import { type Loop, loopProperty, scalarEvolution, ValueFacts } from "@ordo/analysis";
import { defineFunctionPass, type FunctionPass, type PassContext } from "@ordo/core";
import { canonicalizeLoops, Expander, removeDeadCode } from "@ordo/transform";
import { type Change, changeLoops, loopsOf } from "../rounds.ts";
import { prefersSmallCode } from "../size.ts";
import { planFullUnrolling } from "./full.ts";
import { planPartialUnrolling } from "./partial.ts";
import { planPeeling } from "./peel.ts";

const MAX_ROUNDS = 5;
/** The largest loop that is peeled, as a share of the threshold. */
const PEELED_SHARE = 0.25;
const MAX_REMAINDERS = 6;
const SMALL_CODE_THRESHOLD = 6;

/** The options of `loop-unroll`. */
export interface UnrollOptions {
  readonly threshold: number;
  readonly partial: boolean;
  readonly "partial-threshold": number;
}

const isForbidden = (loop: Loop): boolean =>
  loopProperty(loop, "llvm.loop.unroll.disable") !== undefined ||
  loopProperty(loop, "llvm.loop.unroll.count")?.number(1) === 1;

function reported(
  change: Change | undefined,
  loop: Loop,
  counter: string,
  context: PassContext<UnrollOptions>,
): Change | undefined {
  if (change === undefined) return undefined;
  context.count(counter);
  context.remark(loop.header.terminator, counter === "peeled" ? "peeled a loop" : `unrolled a loop ${counter}`);
  return change;
}

/** The `loop-unroll` pass. */
export const loopUnroll: FunctionPass<UnrollOptions> = defineFunctionPass((fn, context) => {
  const { options, level } = context;
  if (loopsOf(fn) === undefined) return;
  const facts = new ValueFacts(fn);
  const isSmall = prefersSmallCode(fn);
  const threshold = isSmall ? SMALL_CODE_THRESHOLD : options.threshold * 2 ** (level - 2);
  let hasChanged = changeLoops(fn, MAX_ROUNDS, () => {
    const evolution = fn.analysis(scalarEvolution);
    return (loop) => {
      if (isForbidden(loop)) return undefined;
      const unrolling = reported(planFullUnrolling(loop, evolution, facts, threshold), loop, "fully", context);
      // The first stage has peeled what there is to peel.
      if (unrolling !== undefined || context.stage === "vectorize") return unrolling;
      return reported(planPeeling(loop, evolution, threshold * PEELED_SHARE), loop, "peeled", context);
    };
  });
  if (options.partial && !isSmall) {
    canonicalizeLoops(fn);
    const hasUnrolled = changeLoops(fn, 1, () => {
      const evolution = fn.analysis(scalarEvolution);
      const expander = new Expander(evolution);
      const allowance = { remainders: MAX_REMAINDERS };
      const plan = (loop: Loop): Change | undefined =>
        planPartialUnrolling(loop, evolution, expander, facts, options["partial-threshold"], allowance);
      return (loop) => (isForbidden(loop) ? undefined : reported(plan(loop), loop, "partially", context));
    });
    hasChanged ||= hasUnrolled;
  }
  if (hasChanged) removeDeadCode(fn);
});
