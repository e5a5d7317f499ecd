// Inserts the prologue and the epilogues, and keeps the unwind information true across the final order of blocks.
import type { Frame } from "../machine/frame.ts";
import type { MachineFunction } from "../machine/function.ts";
import { type CfiDirective, cfi } from "../machine/instruction.ts";
import type { FrameHooks } from "../machine/model.ts";
import { OpcodeTrait } from "../machine/opcode.ts";

/** Builds the frame at the top of the blocks that say so, and takes it down at each exit that has it. */
export function insertPrologueAndEpilogues(fn: MachineFunction, hooks: FrameHooks): void {
  for (const block of fn.blocks) {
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
  const built = rulesWithFrame(frame, hooks);
  const absent = rulesWithoutFrame(frame, hooks);
  let current: readonly CfiDirective[] | null = absent;
  for (const block of fn.blocks) {
    const wanted = block.frameState === "present" ? built : absent;
    const { first } = block;
    if (wanted !== current) for (const directive of wanted) block.insert(cfi(directive), first);
    if (block.frameState === "absent") current = absent;
    else current = block.last?.has(OpcodeTrait.Exit) ? null : built;
  }
}

function rulesWithFrame(frame: Frame, hooks: FrameHooks): CfiDirective[] {
  const base: CfiDirective = frame.usesFramePointer
    ? { kind: "cfa", register: hooks.framePointer, offset: -frame.savedRegisters[0].offset }
    : { kind: "cfa", register: hooks.stackPointer, offset: frame.size };
  return [base, ...frame.savedRegisters.map((saved): CfiDirective => ({ kind: "saved", ...saved }))];
}

function rulesWithoutFrame(frame: Frame, hooks: FrameHooks): CfiDirective[] {
  return [
    { kind: "cfa", register: hooks.stackPointer, offset: hooks.returnAddressSize },
    ...frame.savedRegisters.map(({ register }): CfiDirective => ({ kind: "restored", register })),
  ];
}
