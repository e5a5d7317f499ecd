// Loop-closed SSA form, one loop at a time: a value of the loop is used outside it only by phis of its exit blocks.
// Whoever copies the loop then has only those phis to extend. No dominator tree is needed, since a walk back from a
// use meets only exits that the definition dominates.
import type { Loop } from "@ordo/analysis";
import type { Block, Instruction, PhiInstruction, Use } from "@ordo/core";
import { addPhi } from "../cfg/split.ts";
import { SsaUpdater } from "../ssa/updater.ts";

/** The block in which a use reads its value. A phi reads at the end of the incoming block. */
export function blockOfUse({ user, index }: Use): Block {
  return user.kind === "phi" ? user.incomingBlocks[index] : user.block;
}

function exitPhi(exit: Block, instruction: Instruction): PhiInstruction {
  const phi = addPhi(exit, instruction.type, instruction.name);
  for (const predecessor of exit.predecessors) phi.addIncoming(instruction, predecessor);
  return phi;
}

function closeValue(instruction: Instruction, uses: readonly Use[], exits: readonly Block[]): void {
  const phis = exits.map((exit) => exitPhi(exit, instruction));
  const updater = new SsaUpdater(instruction.type, instruction.name);
  for (const phi of phis) updater.define(phi.block, phi);
  for (const use of uses) use.set(phis.length === 1 ? phis[0] : updater.valueAtEnd(blockOfUse(use)));
  for (const phi of phis) if (!phi.hasUses) phi.erase();
}

/** Makes a canonical loop's values reach the rest of the function only through phis of its exit blocks. */
export function closeLoop(loop: Loop): void {
  let exits: Block[] | undefined;
  for (const block of loop.blocks) {
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      let outside: Use[] | undefined;
      for (let use = instruction.firstUse; use !== null; use = use.next) {
        if (loop.contains(blockOfUse(use))) continue;
        outside ??= [];
        outside.push(use);
      }
      if (outside === undefined) continue;
      exits ??= loop.exitBlocks;
      closeValue(instruction, outside, exits);
    }
  }
}
