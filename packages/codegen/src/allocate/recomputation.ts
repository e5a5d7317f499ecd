// Which values the allocator need not spill, because they can be had again for the price of a reload or less.
import type { MachineInstruction } from "../machine/instruction.ts";
import { OpcodeTrait, Pseudo } from "../machine/opcode.ts";
import { isVirtual } from "../machine/register.ts";

/** Whether the instruction computes one virtual register from nothing that can change, so that it may run anywhere. */
export function isRecomputable(instruction: MachineInstruction): boolean {
  const { registers, address, opcode } = instruction;
  if (registers.length !== 1 || !isVirtual(registers[0]) || instruction.clobbers.length > 0) return false;
  const constraint = instruction.constraints[0];
  if (!constraint.isDef || constraint.mask !== -1 || opcode === Pseudo.arrive) return false;
  if (address === null) return opcode.traits === 0;
  if (address.base >= 0 || address.index >= 0 || address.frameObject?.kind === "dynamic") return false;
  return (opcode.traits & ~(address.isInvariant ? OpcodeTrait.Loads | OpcodeTrait.PlainLoad : 0)) === 0;
}
