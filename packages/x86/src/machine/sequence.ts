// Builds runs of instructions over physical registers: prologues, epilogues and the expansions of pseudo-instructions.
import {
  type Address,
  type CfiDirective,
  cfi,
  type Label,
  type MachineFunction,
  MachineInstruction,
  Pseudo,
  type Register,
} from "@ordo/codegen";
import type { Form, Mnemonic, Width } from "../instructions/index.ts";
import type { InstructionSet } from "./opcodes.ts";

/** A list of instructions under construction. */
export class Sequence {
  readonly instructions: MachineInstruction[] = [];
  readonly set: InstructionSet;
  readonly function: MachineFunction;

  constructor(set: InstructionSet, fn: MachineFunction) {
    this.set = set;
    this.function = fn;
  }

  /** Appends an instruction, given its named registers once each, destination first. */
  emit<M extends Mnemonic>(
    stem: M,
    form: Form<M>,
    width: Width<M>,
    named: Register[] = [],
    address: Address | null = null,
    immediate: number | bigint = 0,
  ): MachineInstruction {
    const opcode = this.set.get(stem, form, width);
    const registers = opcode.isUpdate ? [named[0]].concat(named) : named;
    const instruction = new MachineInstruction(opcode, registers, address, immediate);
    this.instructions.push(instruction);
    return instruction;
  }

  /** Appends an instruction on a whole register and an immediate. */
  withImmediate(stem: "add" | "sub" | "and", register: Register, immediate: number): void {
    this.emit(stem, "ri", this.set.wordBits, [register], null, immediate);
  }

  branch(condition: number, target: Label): void {
    const branch = this.emit("j", "l", 0);
    branch.condition = condition;
    branch.target = target;
  }

  /** Marks this place with a label, a new one by default. */
  place(label: Label = this.function.newLabel()): Label {
    const mark = new MachineInstruction(Pseudo.label);
    mark.target = label;
    this.instructions.push(mark);
    return label;
  }

  unwind(directive: CfiDirective): void {
    this.instructions.push(cfi(directive));
  }
}
