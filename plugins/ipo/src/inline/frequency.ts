// A rough guess at how often each block runs, from one sweep in reverse postorder. The first header of a nest marks
// all that leads back to it, so each block is marked once and no loop forest is needed.
import { type Block, type IrFunction, reversePostorder } from "@ordo/core";
import { branchWeights } from "@ordo/transform";

/** `cold` if only an exception or an unlikely branch leads there, and `hot` if it is in a loop. */
export type Frequency = "cold" | "ordinary" | "hot";

/** An edge is unlikely if it is taken less than once in this many times. */
const UNLIKELY_RATIO = 50;

/** By block id, whether a block is in a loop. */
function blocksInLoops(fn: IrFunction, order: readonly Block[]): boolean[] {
  const positions: number[] = new Array(fn.blockIdLimit).fill(-1);
  for (let i = 0; i < order.length; i++) positions[order[i].id] = i;
  const isInLoop: boolean[] = new Array(fn.blockIdLimit).fill(false);
  const pending: Block[] = [];
  for (let header = 1; header < order.length; header++) {
    for (let block: Block | undefined = order[header]; block !== undefined; block = pending.pop()) {
      const { predecessors } = block;
      for (let i = 0; i < predecessors.length; i++) {
        const { id } = predecessors[i];
        if (positions[id] < header || isInLoop[id]) continue;
        isInLoop[id] = true;
        pending.push(predecessors[i]);
      }
    }
  }
  return isInLoop;
}

/** The frequency of each block, by its id. */
export function blockFrequencies(fn: IrFunction): Frequency[] {
  if (fn.entry.next === null) return new Array(fn.blockIdLimit).fill("ordinary");
  const order = fn.analysis(reversePostorder);
  const isInLoop = blocksInLoops(fn, order);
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
      frequencies[successors[edge].id] = isInLoop[successors[edge].id] ? "hot" : "ordinary";
    }
  }
  return frequencies;
}
