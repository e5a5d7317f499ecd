// The loop connectedness of a graph: the most back edges on any path that visits no node twice. A back edge leads to a
// node that is not later in the visiting order. The problem is hard in general, so the search is bounded.
import type { DataFlowNode } from "./solver.ts";

const MAX_STEPS = 20_000;

/**
 * The loop connectedness of one cycle. It is exact if a bounded search finishes, as on ordinary loop nests. Otherwise
 * it is the number of nodes that back edges lead to, which no path can exceed.
 */
export function loopConnectedness<Node extends DataFlowNode<Node>>(cycle: readonly Node[]): number {
  const members = new Set(cycle);
  const heads = cycle.filter((node) => node.inputs.some((input) => input.index > node.index && members.has(input)));
  let best = 0;
  let steps = 0;
  // Paths are followed against the flow, from a node that a back edge leads to.
  for (const head of heads) {
    const path = [{ node: head, nextInput: 0, backEdges: 0 }];
    members.delete(head);
    while (path.length > 0) {
      if (best === heads.length || ++steps > MAX_STEPS) return heads.length;
      const top = path[path.length - 1];
      const input = top.node.inputs[top.nextInput++];
      if (input === undefined) members.add(path.pop()!.node);
      else if (members.delete(input)) {
        const backEdges = top.backEdges + (input.index > top.node.index ? 1 : 0);
        best = Math.max(best, backEdges);
        path.push({ node: input, nextInput: 0, backEdges });
      }
    }
  }
  return best;
}
