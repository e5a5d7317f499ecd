// Prints instructions in AT&T syntax: the source before the destination, and the size as a suffix.
import type { AssemblySymbol, TextOutput } from "@ordo/assembler";
import { type Address, displacementOf, type Immediate, signedImmediate } from "../encode/operands.ts";
import { GLOBAL_OFFSET_TABLE, InstructionWriter } from "../encode/writer.ts";
import { INSTRUCTIONS, type Instruction, NO_REGISTER, RIP, registerName, vectorName } from "../instructions/index.ts";

/** Writes assembly text. */
export class Printer extends InstructionWriter {
  declare readonly output: TextOutput;

  emit(
    opcode: number,
    first = 0,
    second = 0,
    address?: Address | null,
    immediate: Immediate = 0,
    third = 0,
    fourth = 0,
  ): void {
    const instruction = INSTRUCTIONS[opcode];
    // GNU as warns of this prefix on a line of its own.
    if (instruction.mnemonic === "data16") {
      this.output.integer(instruction.last, 1);
      return;
    }
    const registers = [first, second, third, fourth];
    let operands = "";
    for (const { kind, size } of instruction.operands) {
      let text: string;
      if (kind === "m") text = this.address(address!, instruction.vectorIndexSize);
      else if (kind === "i") text = `$${this.immediate(instruction, immediate)}`;
      else if (kind === "t") text = "%st";
      else if (kind === "a" || kind === "c" || kind === "d") text = `%${registerName("acd".indexOf(kind), size)}`;
      else if (kind === "z") text = "%xmm0";
      else if (kind === "r") text = `%${registerName(registers.shift()!, size)}`;
      else text = kind === "x" ? `%${vectorName(registers.shift()!, size)}` : `%st(${registers.shift()! & 7})`;
      operands = operands === "" ? text : `${text}, ${operands}`;
    }
    const star = instruction.stem === "jmp" || instruction.stem === "call" ? "*" : "";
    this.output.line(operands === "" ? instruction.mnemonic : `${instruction.mnemonic}\t${star}${operands}`);
  }

  branchTo(opcode: number, target: AssemblySymbol, usesPlt: boolean): void {
    this.output.line(`${INSTRUCTIONS[opcode].mnemonic}\t${this.output.name(target)}${usesPlt ? "@PLT" : ""}`);
  }

  protected addDistanceToTable(register: number, base: AssemblySymbol): void {
    this.output.line(`addl\t$${GLOBAL_OFFSET_TABLE}+(.-${this.output.name(base)}), %${registerName(register, 4)}`);
  }

  private immediate(instruction: Instruction, immediate: Immediate): string {
    if (typeof immediate === "object") return this.output.expression(immediate);
    const value = signedImmediate(instruction, immediate);
    // A count, a mask or a port is unsigned.
    const { immediateSize, width } = instruction;
    const isUnsigned = immediateSize === 1 || width === 0;
    return String(isUnsigned ? Number(value) & ((1 << (8 * immediateSize)) - 1) : value);
  }

  private address(address: Address, vectorIndexSize: number): string {
    const { base, index, scale, segment, symbol, modifier } = address;
    const addend = displacementOf(address, this.bits);
    const wordSize = this.bits / 8;
    const head = (segment === "" ? "" : `%${segment}:`) + this.output.expression({ symbol, addend, modifier });
    if (base === NO_REGISTER && index === NO_REGISTER) return head;
    const baseText = base === RIP ? "%rip" : base === NO_REGISTER ? "" : `%${registerName(base, wordSize)}`;
    const indexName = vectorIndexSize > 0 ? vectorName(index, vectorIndexSize) : registerName(index, wordSize);
    const indexText = index === NO_REGISTER ? "" : `,%${indexName},${scale}`;
    return `${head === "0" ? "" : head}(${baseText}${indexText})`;
  }
}
