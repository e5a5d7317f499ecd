// A rough guess at how often each block runs, from one sweep in reverse postorder.
import { BlockMap, type IrFunction, reversePostorder } from "@ordo/core";
import { branchWeights } from "@ordo/transform";

/** `cold` if only an exception or an unlikely branch leads there, and `hot` if it is in a loop. */
export type Frequency = "cold" | "ordinary" | "hot";

/** An edge is unlikely if it is taken less than once in this many times. */
const UNLIKELY_RATIO = 50;

/** The frequency of each reachable block. One counts as in a loop if some retreating edge spans it. */
export function blockFrequencies(fn: IrFunction): BlockMap<Frequency> {
  const order = fn.analysis(reversePostorder);
  const frequencies = new BlockMap<Frequency>(fn);
  const positions = new BlockMap<number>(fn);
  for (let i = 0; i < order.length; i++) positions.set(order[i], i);
  frequencies.set(fn.entry, "ordinary");
  let loopEnd = -1;
  for (let i = 0; i < order.length; i++) {
    const block = order[i];
    for (const predecessor of block.predecessors) loopEnd = Math.max(loopEnd, positions.get(predecessor) ?? -1);
    const isWarm = frequencies.has(block);
    frequencies.set(block, !isWarm ? "cold" : i <= loopEnd ? "hot" : "ordinary");
    const { terminator, successors } = block;
    const weights = branchWeights(terminator);
    const total = weights?.reduce((sum, weight) => sum + weight, 0) ?? 0;
    for (let edge = 0; isWarm && edge < (terminator.kind === "invoke" ? 1 : successors.length); edge++) {
      const isLikely = weights === undefined || weights[edge] * UNLIKELY_RATIO >= total;
      if (isLikely && !frequencies.has(successors[edge])) frequencies.set(successors[edge], "ordinary");
    }
  }
  return frequencies;
}
