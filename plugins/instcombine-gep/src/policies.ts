// When merging two address steps is worth it. Every policy is correct; they differ in the work that they leave.
import { createsLoopCarriedDependence, movesWorkIntoLoop } from "@ordo/analysis";
import type { Pair } from "./pair.ts";

/** The values of the option `merge`. */
export type MergePolicy = "always" | "constant" | "constant-or-single-use" | "folds" | "loop-aware";

const isConstant = ({ innerIndex, outerIndex }: Pair): boolean =>
  innerIndex.kind === "int" && outerIndex.kind === "int";
const folds = ({ foldedSum }: Pair): boolean => foldedSum !== undefined;

/** Whether the add that merging makes takes the place of the inner step, at no further cost. */
function isEvenTrade({ inner, outer, innerIndex, outerIndex }: Pair): boolean {
  // An addressing mode adds a constant for nothing.
  if (!inner.hasOneUse || innerIndex.isConstant() || outerIndex.isConstant()) return false;
  return !movesWorkIntoLoop(inner, outer) && !createsLoopCarriedDependence(outerIndex, outer);
}

/** For each policy, whether it merges a pair. */
export const POLICIES: Readonly<Record<MergePolicy, (pair: Pair) => boolean>> = {
  always: () => true,
  constant: isConstant,
  "constant-or-single-use": (pair) => isConstant(pair) || pair.inner.hasOneUse,
  folds,
  "loop-aware": (pair) => folds(pair) || isEvenTrade(pair),
};
