// What every kind of unrolling does: chaining copies of a loop's body, and tidying them once their exits are decided.
import { type Loop, simplifyInstruction, type ValueFacts } from "@ordo/analysis";
import type { Block } from "@ordo/core";
import {
  branchOnlyTo,
  CloneMap,
  cloneBlocks,
  eraseBlocks,
  foldTerminator,
  joinExits,
  mergeIntoPredecessor,
} from "@ordo/transform";

/**
 * Makes one trip round a closed loop do `count` iterations, each with all its exits. Returns a map for each iteration;
 * the first is the original, and the last holds the back edge.
 */
export function replicate(loop: Loop, count: number): CloneMap[] {
  const { header, blocks, exitBlocks } = loop;
  const latch = loop.latch!;
  const phis = [...header.phis];
  const nextValues = phis.map((phi) => phi.incomingFor(latch));
  const following = latch.next;
  const iterations = [new CloneMap()];
  while (iterations.length < count) {
    const previous = iterations[iterations.length - 1];
    const map = new CloneMap();
    for (let i = 0; i < phis.length; i++) map.setValue(phis[i], previous.value(nextValues[i]));
    cloneBlocks(blocks, map, following);
    joinExits(loop, exitBlocks, map);
    iterations.push(map);
  }
  for (let i = 0; i < count; i++) {
    const { terminator } = iterations[i].block(latch);
    terminator.replaceSuccessor(iterations[i].block(header), iterations[(i + 1) % count].block(header));
    if (i < count - 1) terminator.setMetadata("llvm.loop", undefined);
  }
  const last = iterations[count - 1];
  for (let i = 0; i < phis.length; i++) {
    const index = phis[i].incomingBlocks.indexOf(latch);
    phis[i].setOperand(index, last.value(nextValues[i]));
    phis[i].setIncomingBlock(index, last.block(latch));
  }
  return iterations;
}

/** Which successor of an exiting block's conditional branch leaves the loop. Ask before the loop is replicated. */
export function exitIndex(loop: Loop, { successors }: Block): number {
  return loop.contains(successors[0]) ? 1 : 0;
}

/** Makes a conditional branch go one way. */
export function decideBranch({ terminator }: Block, index: number): void {
  branchOnlyTo(terminator, terminator.successors[index]);
}

/** Folds the copies in order, so that constants flow from each iteration into the next, and joins their blocks. */
export function tidy(loop: Loop, iterations: readonly CloneMap[], facts: ValueFacts): void {
  for (const map of iterations) {
    for (const original of loop.blocks) {
      const block = map.block(original);
      if (block.predecessors.length === 0) {
        eraseBlocks([block]);
        continue;
      }
      for (let instruction = block.first!; instruction.next !== null; ) {
        const current = instruction;
        instruction = instruction.next;
        const simpler = current.hasSideEffects ? undefined : simplifyInstruction(current, facts);
        if (simpler !== undefined) current.replaceWith(simpler);
      }
      foldTerminator(block);
      // The preheader is not the loop's to change: it may be the exit of another.
      if (block !== loop.header) mergeIntoPredecessor(block);
    }
  }
}
