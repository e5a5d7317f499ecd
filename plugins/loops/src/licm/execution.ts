// Which instructions of a loop run whenever the loop is entered. Those may be hoisted even if they can trap.
import { type Loop, type LoopForest, mustTerminate } from "@ordo/analysis";
import type { Block, DominatorTree, Instruction } from "@ordo/core";

/**
 * Walks the loop in order up to the first point where an iteration may end or stall: an exit, a call that may not
 * return, or a cycle that may not end. Until there, a block that dominates the latch is sure to be reached.
 */
export function certainInstructions(loop: Loop, forest: LoopForest, tree: DominatorTree): Set<Instruction> {
  const certain = new Set<Instruction>();
  const passed = new Set<Block>();
  const latch = loop.latch!;
  for (const block of loop.blocks) {
    const home = forest.loopOf(block)!;
    const isReached = tree.dominates(block, latch);
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      if (isReached) certain.add(instruction);
      if (!instruction.isPure && (instruction.mayThrow || !instruction.willReturn)) return certain;
    }
    if (home !== loop && home.header === block && !mustTerminate(home)) break;
    passed.add(block);
    const isIrreducible = block.successors.some(
      (successor) => passed.has(successor) && !tree.dominates(successor, block),
    );
    if (isIrreducible || loop.isExiting(block)) break;
  }
  return certain;
}
