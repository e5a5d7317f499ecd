// The blocks that seldom run: those that only an exception or an unlikely branch leads to.
import { type Block, BlockSet, type IrFunction, reversePostorder } from "@ordo/core";
import { branchWeights } from "@ordo/transform";

/** An edge is unlikely if it is taken less than once in this many times. */
const UNLIKELY_RATIO = 50;

/** The reachable blocks that some likely path from the entry leads to. */
export function warmBlocks(fn: IrFunction): BlockSet {
  const warm = new BlockSet(fn);
  warm.add(fn.entry);
  const order: readonly Block[] = fn.analysis(reversePostorder);
  for (const block of order) {
    if (!warm.has(block)) continue;
    const { terminator } = block;
    const { successors } = terminator;
    const weights = branchWeights(terminator);
    const total = weights?.reduce((sum, weight) => sum + weight, 0) ?? 0;
    for (let i = 0; i < (terminator.kind === "invoke" ? 1 : successors.length); i++) {
      if (weights === undefined || weights[i] * UNLIKELY_RATIO >= total) warm.add(successors[i]);
    }
  }
  return warm;
}
