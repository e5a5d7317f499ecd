// Moving an instruction down into the one successor that uses it, so that the other paths do not compute it. The
// successor has no other way in, so nothing runs more often than it did, and nothing enters a loop.
import { type Block, dominators, type Instruction, type IrFunction, reversePostorder } from "@ordo/core";
import { blockOfUse } from "@ordo/transform";

/** Sinking a long expression past a long chain of branches would take time in the product of the two. */
const MAX_MOVES = 6;

/** The successor of `block` that leads to `at` on every path, if only `block` leads to it. */
function armToward(block: Block, at: Block): Block | undefined {
  if (at.singlePredecessor === block) return at;
  const { successors } = block;
  if (successors.length > 2) return undefined;
  for (let i = 0; i < successors.length; i++) {
    const arm = successors[i];
    if (arm.singlePredecessor === block && block.function.analysis(dominators).dominates(arm, at)) return arm;
  }
  return undefined;
}

/** The successor of the instruction's block that dominates all its uses, and that only this block leads to. */
function destinationOf(instruction: Instruction): Block | undefined {
  const { block, firstUse } = instruction;
  for (let use = firstUse; use !== null; use = use.next) if (blockOfUse(use) === block) return undefined;
  const destination = firstUse === null ? undefined : armToward(block, blockOfUse(firstUse));
  if (destination === undefined) return undefined;
  for (let use = firstUse!.next; use !== null; use = use.next) {
    const at = blockOfUse(use);
    if (at !== destination && !block.function.analysis(dominators).dominates(destination, at)) return undefined;
  }
  return destination;
}

/** Sinks what can be sunk, and returns how many moves that took. */
export function sinkInstructions(fn: IrFunction): number {
  const blocks = fn.analysis(reversePostorder);
  const moves = new Map<Instruction, number>();
  let count = 0;
  for (let i = 0; i < blocks.length; i++) {
    const { terminator } = blocks[i];
    if (terminator.kind !== "condbr" && terminator.kind !== "switch") continue;
    let isMemoryUnchanged = true;
    for (let instruction = terminator.previous; instruction !== null; ) {
      const current: Instruction = instruction;
      instruction = current.previous;
      if (!current.isPure && !(current.kind === "load" && current.isSimple && isMemoryUnchanged)) {
        isMemoryUnchanged &&= !current.mayWriteMemory;
        continue;
      }
      const destination = destinationOf(current);
      if (destination === undefined || moves.get(current) === MAX_MOVES) continue;
      current.moveBefore(destination.firstInsertionPoint);
      moves.set(current, (moves.get(current) ?? 0) + 1);
      count++;
    }
  }
  return count;
}
