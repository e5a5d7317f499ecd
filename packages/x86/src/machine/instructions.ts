// The few instructions that the machine-independent passes make or change.
import {
  type Address,
  type InstructionHooks,
  type MachineBlock,
  type MachineFunction,
  MachineInstruction,
  type Register,
} from "@ordo/codegen";
import { XMM0 } from "../description/registers.ts";
import { negate } from "./conditions.ts";
import { shieldFramePointer } from "./frame.ts";
import { clearRegistersAtExits, harden } from "./hardening.ts";
import { keepCarryRoundLoop } from "./loop-carry.ts";
import { exchangesSources, type InstructionSet, isX86, type X86Opcode } from "./opcodes.ts";
import { applyPeepholes } from "./peephole.ts";
import { pushArguments } from "./pushes.ts";
import { Sequence } from "./sequence.ts";
import { clearUpperHalves } from "./upper-halves.ts";

const integerWidth = (size: number): 32 | 64 => (size === 8 ? 64 : 32);

/** The instruction that loads or stores `size` bytes of a register. A spill slot is not aligned if the stack is not. */
function transfer(
  set: InstructionSet,
  register: Register,
  size: number,
  { frameObject }: Address,
  isLoad: boolean,
): X86Opcode {
  if (register < XMM0) return set.get("mov", isLoad ? "rm" : "mr", integerWidth(size));
  const form = isLoad ? "xm" : "mx";
  if (size < 16) return set.get(size === 8 ? "movsd" : "movss", form, 0);
  const isAligned = frameObject?.kind !== "spill" || frameObject.align >= size;
  return set.get(isAligned ? "movaps" : "movups", form, size === 32 ? 256 : 0);
}

/** Moves, spills and branches. Four bytes always move as 32 bits, so the upper half of the target becomes zero. */
export class X86Instructions implements InstructionHooks {
  readonly loopAlignment = 16;
  private readonly set: InstructionSet;

  constructor(set: InstructionSet) {
    this.set = set;
  }

  move(target: Register, source: Register, size: number): MachineInstruction {
    const opcode =
      target >= XMM0
        ? this.set.get("movaps", "xx", size === 32 ? 256 : 0)
        : this.set.get("mov", "rr", integerWidth(size));
    return new MachineInstruction(opcode, [target, source]);
  }

  swap(first: Register, second: Register): MachineInstruction {
    return new MachineInstruction(this.set.get("xchg", "rr", this.set.wordBits), [first, first, second, second]);
  }

  load(target: Register, address: Address, size: number): MachineInstruction {
    return new MachineInstruction(transfer(this.set, target, size, address, true), [target], address);
  }

  store(address: Address, source: Register, size: number): MachineInstruction {
    return new MachineInstruction(transfer(this.set, source, size, address, false), [source], address);
  }

  foldOperand(instruction: MachineInstruction, position: number, address: Address): void {
    const opcode = instruction.opcode as X86Opcode;
    const { positions, constraints } = opcode;
    const isTied = position <= 1 && constraints[0].tiedTo === 1;
    const isExchanged = position === 1 && exchangesSources(opcode.entry!);
    if (isExchanged) instruction.registers[1] = instruction.registers[2];
    const index = isTied ? 0 : positions.indexOf(isExchanged ? 2 : position);
    instruction.registers.splice(positions[index], isTied ? 2 : 1);
    instruction.become(this.set.withMemory(opcode, index));
    instruction.address = address;
  }

  commute(instruction: MachineInstruction): void {
    if ((instruction.opcode as X86Opcode).isConditional) instruction.condition = negate(instruction.condition);
  }

  jump(target: MachineBlock): MachineInstruction {
    const jump = new MachineInstruction(this.set.get("jmp", "l", 0));
    jump.target = target;
    return jump;
  }

  invertBranch(branch: MachineInstruction): void {
    branch.condition = negate(branch.condition);
  }

  finish(fn: MachineFunction): void {
    clearRegistersAtExits(this.set, fn);
    clearUpperHalves(this.set, fn);
    if (fn.frame.usesFramePointer) shieldFramePointer(this.set, fn);
    const expanding = fn.options.level === 0 ? fn.blocks : this.improve(fn);
    // Expansions do not list the registers that they use implicitly, so they come after every search for uses.
    for (const block of expanding) {
      for (let at = block.first; at !== null; at = at.next) {
        if (isX86(at.opcode) && at.opcode.expand !== null) this.expand(fn, block, at);
      }
    }
    harden(this.set, fn);
  }

  /** Returns the blocks that have an instruction to expand. */
  private improve(fn: MachineFunction): MachineBlock[] {
    const pushes = this.set.wordBits === 32 && fn.frame.outgoingSize > 0;
    const expanding: MachineBlock[] = [];
    for (const block of fn.blocks) {
      if (applyPeepholes(this.set, block)) expanding.push(block);
      keepCarryRoundLoop(this.set, fn, block);
      if (pushes) pushArguments(this.set, fn, block);
    }
    return expanding;
  }

  private expand(fn: MachineFunction, block: MachineBlock, instruction: MachineInstruction): void {
    const code = new Sequence(this.set, fn);
    (instruction.opcode as X86Opcode).expand!(code, instruction);
    for (const part of code.instructions) {
      part.location = instruction.location;
      block.insert(part, instruction);
    }
    block.remove(instruction);
  }
}
