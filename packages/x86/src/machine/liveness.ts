// Which physical registers an instruction touches, and whether one is still wanted. Peepholes ask that seldom, and the
// answer is nearly always close by, so a short search replaces an analysis of the whole function.
import { type MachineBlock, type MachineInstruction, OpcodeTrait, type Register } from "@ordo/codegen";
import type { X86Opcode } from "./opcodes.ts";

/** The most instructions that one search looks at. */
const SEARCH_LIMIT = 80;

/** Whether `instruction` may change a general register. */
export function writes(instruction: MachineInstruction, register: Register): boolean {
  const { registers, constraints, clobbers } = instruction;
  for (let i = 0; i < registers.length; i++) if (registers[i] === register && constraints[i].isDef) return true;
  return clobbers.length > 0 && (clobbers[0] & (1 << register)) !== 0;
}

/** Whether the address of `instruction`, if it has one, depends on a register. */
export function isInAddress({ address }: MachineInstruction, register: Register): boolean {
  return address !== null && (address.base === register || address.index === register);
}

/** Whether what `instruction` does depends on a register. */
export function reads(instruction: MachineInstruction, register: Register): boolean {
  const { registers, constraints } = instruction;
  const { stem, form } = instruction.opcode as X86Opcode;
  if (stem === "xor" && form === "rr" && registers[1] === registers[2]) return false;
  for (let i = 0; i < registers.length; i++) if (registers[i] === register && !constraints[i].isDef) return true;
  return isInAddress(instruction, register);
}

/** Whether nothing reads what a general register holds after `instruction`. In doubt, something does. */
export function isDeadAfter(block: MachineBlock, instruction: MachineInstruction, register: Register): boolean {
  const reached: MachineBlock[] = [];
  let budget = SEARCH_LIMIT;
  for (let next = 0, at = instruction.next, within = block; ; within = reached[next++], at = within.first) {
    for (; at !== null; at = at.next) {
      if (--budget < 0 || reads(at, register)) return false;
      if (writes(at, register) || at.has(OpcodeTrait.Exit)) break;
    }
    budget -= within.successors.length;
    if (budget < 0) return false;
    if (at === null) for (const { target } of within.successors) if (!reached.includes(target)) reached.push(target);
    if (next === reached.length) return true;
  }
}
