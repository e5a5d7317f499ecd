// Hands each machine instruction to the assembler.
import { addressOf, type Expression } from "@ordo/assembler";
import { type Emission, type MachineInstruction, NO_REGISTER, type Reference } from "@ordo/codegen";
import { RealOpcode } from "../instructions/opcodes.ts";
import { SequenceOpcode } from "../instructions/sequences.ts";
import { PairOpcode, TransferOpcode } from "../instructions/transfers.ts";
import { Assembler } from "./assembler.ts";
import { RELOCATIONS } from "./relocations.ts";

/** What the last passes say of an instruction, in its `relocation`. */
export const Marking = {
  /** A conditional branch that may not reach its target, and so skips over a jump instead. */
  Far: 1,
  /** Its payload is written in place of it, and of the absorbed instructions that follow. */
  Fused: 2,
  Absorbed: 3,
} as const;

/** Writes the instructions of one module. */
export class Writer extends Assembler {
  readonly emission: Emission;

  constructor(emission: Emission) {
    super(emission.emitter.output);
    this.emission = emission;
  }

  addressOf(reference: Reference, addend = 0): Expression {
    return addressOf(this.emission.symbolOf(reference), addend);
  }

  writeInstruction(instruction: MachineInstruction): void {
    const { opcode, registers, address, condition, relocation } = instruction;
    if (relocation === Marking.Absorbed) return;
    if (relocation === Marking.Fused) this.writeInstruction(instruction.payload as MachineInstruction);
    else if (opcode instanceof RealOpcode) {
      if (instruction.target === null) this.write(opcode, registers, instruction.immediate, condition);
      else this.writeJump(opcode, instruction, this.addressOf(instruction.target));
    } else if (opcode instanceof TransferOpcode) {
      const { symbol, base, index, scale, displacement } = address!;
      if (symbol !== null) this.accessSymbol(opcode, registers[0], this.addressOf(symbol, displacement));
      else if (index !== NO_REGISTER) this.accessIndexed(opcode, registers[0], base, index, condition, scale > 1);
      else if (condition === 0) this.accessAt(opcode, registers[0], base, displacement);
      else this.accessStepping(opcode, registers[0], base, displacement, condition);
    } else if (opcode instanceof PairOpcode)
      this.accessPair(opcode, registers, address!.base, address!.displacement, condition);
    else if (opcode instanceof SequenceOpcode) opcode.write(this, instruction);
  }

  private writeJump(opcode: RealOpcode, instruction: MachineInstruction, target: Expression): void {
    const { registers, immediate, condition } = instruction;
    if (instruction.relocation === Marking.Far) {
      const next = this.output.newLabel();
      this.branch(opcode, registers, Number(immediate), condition ^ 1, next);
      this.putSymbol("b", [], RELOCATIONS.JUMP26, target);
      this.output.label(next);
    } else this.branch(opcode, registers, Number(immediate), condition, target.symbol!);
  }
}
