// A rough guess at how often each block runs, from one sweep in reverse postorder.
import { cycles } from "@ordo/analysis";
import { type IrFunction, reversePostorder } from "@ordo/core";
import { branchWeights } from "@ordo/transform";

/** `cold` if only an exception or an unlikely branch leads there, and `hot` if it is in a loop. */
export type Frequency = "cold" | "ordinary" | "hot";

/** An edge is unlikely if it is taken less than once in this many times. */
const UNLIKELY_RATIO = 50;

/** The frequency of each block, by its id. */
export function blockFrequencies(fn: IrFunction): Frequency[] {
  if (fn.entry.next === null) return new Array(fn.blockIdLimit).fill("ordinary");
  const order = fn.analysis(reversePostorder);
  const forest = fn.analysis(cycles);
  const frequencies: Frequency[] = new Array(fn.blockIdLimit).fill("cold");
  frequencies[fn.entry.id] = "ordinary";
  for (let i = 0; i < order.length; i++) {
    const { id, terminator, successors } = order[i];
    if (frequencies[id] === "cold") continue;
    const weights = terminator.attachments.length === 0 ? undefined : branchWeights(terminator);
    const total = weights?.reduce((sum, weight) => sum + weight, 0) ?? 0;
    const edges = terminator.kind === "invoke" ? 1 : successors.length;
    for (let edge = 0; edge < edges; edge++) {
      if (weights !== undefined && weights[edge] * UNLIKELY_RATIO < total) continue;
      frequencies[successors[edge].id] = forest.loopOf(successors[edge]) !== undefined ? "hot" : "ordinary";
    }
  }
  return frequencies;
}
