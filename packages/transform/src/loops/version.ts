// Copying a whole loop, and choosing between it and its copy at run time. Neither needs dominators, so many disjoint
// loops can be copied with one loop forest.
import { everyInstruction, type Loop } from "@ordo/analysis";
import { type Block, Builder, type Value } from "@ordo/core";
import { splitBlock } from "../cfg/split.ts";
import { CloneMap, cloneBlocks, isDuplicable } from "../clone/region.ts";
import { closeLoop } from "./closed.ts";

/** Whether a loop is canonical and holds nothing that forbids copying it. */
export function canCopyLoop(loop: Loop): boolean {
  return (
    loop.isCanonical && loop.blocks.every((block) => !block.isAddressTaken) && everyInstruction(loop, isDuplicable)
  );
}

/** Gives the phis of a closed loop's exit blocks their entries for the edges from a copy of the loop. */
export function joinExits(loop: Loop, exits: readonly Block[], copy: CloneMap): void {
  for (const exit of exits) {
    for (let phi = exit.first; phi?.kind === "phi"; phi = phi.next) {
      for (let i = 0, count = phi.operandCount; i < count; i++) {
        const source = phi.incomingBlocks[i];
        if (loop.contains(source)) phi.addIncoming(copy.value(phi.operand(i)), copy.block(source));
      }
    }
  }
}

/**
 * Makes the loop run when `condition` is true, and a copy of it otherwise. The condition must be available at the end
 * of the preheader, and be neither poison nor undef. Each version gets a new, empty preheader, and they share their
 * exit blocks. Returns the map to the copy, which knows the new preheader too. The loop must pass {@link canCopyLoop}.
 */
export function versionLoop(loop: Loop, condition: Value): CloneMap {
  closeLoop(loop);
  const exits = loop.exitBlocks;
  const fork = loop.preheader!;
  const preheader = splitBlock(fork.terminator, "loop.preheader");
  const copy = new CloneMap();
  cloneBlocks([preheader, ...loop.blocks], copy, loop.latch!.next);
  joinExits(loop, exits, copy);
  const jump = fork.terminator;
  new Builder(jump).condBr(condition, preheader, copy.block(preheader));
  jump.erase();
  return copy;
}
