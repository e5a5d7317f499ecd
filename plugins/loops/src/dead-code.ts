// Removing what a change to a loop left unused, without sweeping the whole function.
import type { Loop } from "@ordo/analysis";
import type { Instruction } from "@ordo/core";
import { eraseIfDead } from "@ordo/transform";

/** Whether an instruction of the loop has a user outside it. */
export function isUsedAfter(instruction: Instruction, loop: Loop): boolean {
  const { block } = instruction;
  for (let use = instruction.firstUse; use !== null; use = use.next) {
    const home = use.user.block;
    if (home !== block && !loop.contains(home)) return true;
  }
  return false;
}

/** Erases the instructions of a loop that nothing needs, cycles of phis included, and the operands that die with them. */
export function removeDeadCodeIn(loop: Loop): void {
  const { blocks } = loop;
  /** By id: the instructions without effects that no needed one is yet known to use. */
  const doubtful = new Map<number, Instruction>();
  const needed: Instruction[] = [];
  for (let i = 0; i < blocks.length; i++) {
    for (let instruction = blocks[i].first; instruction !== null; instruction = instruction.next) {
      if (instruction.hasSideEffects || isUsedAfter(instruction, loop)) needed.push(instruction);
      else doubtful.set(instruction.id, instruction);
    }
  }
  for (let user = needed.pop(); user !== undefined; user = needed.pop()) {
    for (let i = 0; i < user.operandCount; i++) {
      const operand = user.operand(i);
      if (doubtful.delete(operand.id)) needed.push(operand as Instruction);
    }
  }
  const dead = [...doubtful.values()];
  for (const instruction of dead) instruction.erase();
  for (const instruction of dead)
    for (let i = 0; i < instruction.operandCount; i++) eraseIfDead(instruction.operand(i));
}
