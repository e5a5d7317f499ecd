// The edges out of a machine block, from the terminator of its DAG and the branch weights in the IR.
import type { Block, DagNode, Terminator } from "@ordo/core";
import type { EdgeKind, MachineBlock } from "../machine/block.ts";

/** Adds one edge for each distinct target of `terminator`. `blocks` holds the machine block of each IR block, by id. */
export function addEdges(block: MachineBlock, terminator: DagNode, blocks: readonly MachineBlock[]): void {
  const { kind } = terminator;
  if (kind === "ret" || kind === "tailcall" || kind === "unreachable") return;
  const { targets } = terminator;
  const branch = block.source!.terminator;
  const weights = targets.length > 1 && branch.attachments.length > 0 ? branchWeights(branch) : null;
  for (let i = 0; i < targets.length; i++) {
    const target = blocks[targets[i].id];
    const { predecessors } = target;
    if (i > 0 && predecessors.length > 0 && predecessors[predecessors.length - 1].source === block) continue;
    const edgeKind: EdgeKind = kind === "indirectbr" ? "computed" : kind === "invoke" && i === 1 ? "unwind" : "branch";
    block.addEdge(target, weights?.get(targets[i]) ?? 0, edgeKind);
  }
}

function branchWeights(terminator: Terminator): Map<Block, number> | null {
  const profile = terminator.getMetadata("prof");
  if (profile?.text(0) !== "branch_weights") return null;
  const { successors } = terminator;
  // A word may follow the name, to say where the weights came from.
  const first = profile.operands.length - successors.length;
  if (first < 1) return null;
  const weights = new Map<Block, number>();
  successors.forEach((successor, i) => {
    weights.set(successor, (weights.get(successor) ?? 0) + Math.max(profile.number(first + i) ?? 1, 1));
  });
  return weights;
}
