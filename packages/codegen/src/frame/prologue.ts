// Inserts the prologue and the epilogues, and keeps the unwind information true across the final order of blocks.
import type { Frame } from "../machine/frame.ts";
import type { MachineFunction } from "../machine/function.ts";
import { type CfiDirective, cfi } from "../machine/instruction.ts";
import type { FrameHooks } from "../machine/model.ts";
import { OpcodeTrait } from "../machine/opcode.ts";

/** Builds the frame at the top of the blocks that say so, and takes it down at each exit that has it. */
export function insertPrologueAndEpilogues(fn: MachineFunction, hooks: FrameHooks): void {
  if (fn.frame.isNaked) return;
  for (let index = 0; index < fn.blocks.length; index++) {
    const block = fn.blocks[index];
    const { first } = block;
    if (block.frameState === "builds") for (const instruction of hooks.prologue(fn)) block.insert(instruction, first);
    const exit = block.last!;
    if (block.frameState === "absent" || !exit.has(OpcodeTrait.Exit)) continue;
    for (const instruction of hooks.epilogue(fn, exit)) {
      instruction.location = exit.location;
      block.insert(instruction, exit);
    }
  }
}

/** Directives hold for the addresses after them, so a block says again what differs from the end of the one before. */
export function restateUnwindRules(fn: MachineFunction, hooks: FrameHooks): void {
  const { frame } = fn;
  if (frame.size === hooks.returnAddressSize) return;
  const { blocks } = fn;
  // The state that the directives so far describe. An epilogue leaves neither.
  let current: "present" | "absent" | null = "absent";
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    const { first, frameState } = block;
    const wanted = frameState === "present" ? "present" : "absent";
    if (wanted !== current) {
      const rules = wanted === "present" ? rulesWithFrame(frame, hooks) : rulesWithoutFrame(frame, hooks);
      for (const directive of rules) block.insert(cfi(directive), first);
    }
    if (frameState === "absent") current = "absent";
    else current = block.last?.has(OpcodeTrait.Exit) ? null : "present";
  }
}

function rulesWithFrame(frame: Frame, hooks: FrameHooks): CfiDirective[] {
  const base: CfiDirective = frame.usesFramePointer
    ? { kind: "cfa", register: hooks.framePointer, offset: -frame.savedRegisters[0].offset }
    : { kind: "cfa", register: hooks.stackPointer, offset: frame.size };
  return [
    base,
    ...frame.savedRegisters.map(({ register, offset }): CfiDirective => ({ kind: "saved", register, offset })),
  ];
}

function rulesWithoutFrame(frame: Frame, hooks: FrameHooks): CfiDirective[] {
  return [
    { kind: "cfa", register: hooks.stackPointer, offset: hooks.returnAddressSize },
    ...frame.savedRegisters.map(({ register }): CfiDirective => ({ kind: "restored", register })),
  ];
}
