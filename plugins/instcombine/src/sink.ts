// Moving an instruction down into the one successor that uses it, so that the other paths do not compute it. The
// successor has no other way in, so nothing runs more often than it did, and nothing enters a loop.
import { type Block, type DominatorTree, dominators, type Instruction, type IrFunction } from "@ordo/core";

/** Sinking a long expression past a long chain of branches would take time in the product of the two. */
const MAX_MOVES = 6;

/** The successor of the instruction's block that dominates all its uses, and that only this block leads to. */
function destinationOf(instruction: Instruction, tree: DominatorTree): Block | undefined {
  const { block } = instruction;
  let destination: Block | undefined;
  for (let use = instruction.firstUse; use !== null; use = use.next) {
    const { user } = use;
    const at = user.kind === "phi" ? user.incomingBlocks[use.index] : user.block;
    if (at === block) return undefined;
    destination ??=
      at.singlePredecessor === block
        ? at
        : block.successors.length <= 2
          ? block.successors.find((arm) => tree.dominates(arm, at))
          : undefined;
    if (destination?.singlePredecessor !== block || !tree.dominates(destination, at)) return undefined;
  }
  return destination;
}

/** Sinks what can be sunk, and returns how many moves that took. */
export function sinkInstructions(fn: IrFunction): number {
  const tree = fn.analysis(dominators);
  const moves = new Uint8Array(fn.valueIdLimit);
  let count = 0;
  for (const block of tree.preorder) {
    const { terminator } = block;
    if (terminator.kind !== "condbr" && terminator.kind !== "switch") continue;
    let isMemoryUnchanged = true;
    for (let instruction = terminator.previous; instruction !== null; ) {
      const current: Instruction = instruction;
      instruction = current.previous;
      if (!current.isPure && !(current.kind === "load" && current.isSimple && isMemoryUnchanged)) {
        isMemoryUnchanged &&= !current.mayWriteMemory;
        continue;
      }
      const destination = moves[current.id] < MAX_MOVES ? destinationOf(current, tree) : undefined;
      if (destination === undefined) continue;
      current.moveBefore(destination.firstInsertionPoint);
      moves[current.id]++;
      count++;
    }
  }
  return count;
}
