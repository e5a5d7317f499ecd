// Encodes instructions: prefixes, REX, opcode, ModRM, SIB, displacement, immediate. Where there is a choice of
// encodings it makes the one that GNU as makes, so that the two can be compared byte for byte.
import type { AssemblySymbol, BranchForm, Expression, FixupKind, ObjectOutput, RelaxableBranch } from "@ordo/assembler";
import { CompileError } from "@ordo/core";
import { type Instruction, MODRM_REGISTER, NO_MODRM } from "../instructions/instruction.ts";
import { HIGH_BYTE, NO_REGISTER, RIP } from "../instructions/registers.ts";
import { INSTRUCTIONS, op } from "../instructions/table.ts";
import { type Fixups, fixupsOf } from "./fixups.ts";
import { type Address, displacementOf, type Immediate, SEGMENT_PREFIXES, signedImmediate } from "./operands.ts";
import { GLOBAL_OFFSET_TABLE, InstructionWriter } from "./writer.ts";

const REX = 0x40;
const REX_W = 0x48;
const REX_R = 0x44;
const REX_X = 0x42;
const REX_B = 0x41;
/** The r/m value that announces a SIB byte, which is also the index that means none. */
const SIB = 4;
/** The base that means none when the mode is 0. */
const NO_BASE = 5;
const MOV_LOAD = 0x8b;
const LONGEST_INSTRUCTION = 15;
/** The prefixes and the last escape bytes, by the numbers that stand for them in a VEX prefix. */
const VEX_PREFIXES = [0, 0x66, 0xf3, 0xf2];
const VEX_MAPS = [0, 0x0f, 0x38, 0x3a];

/** Writes machine code to an object. */
export class Encoder extends InstructionWriter {
  declare readonly output: ObjectOutput;
  private readonly fixups: Fixups;
  /** By twice the opcode, plus one through the PLT. */
  private readonly branches = new Map<number, RelaxableBranch>();

  constructor(output: ObjectOutput) {
    super(output);
    this.fixups = fixupsOf(this.bits);
  }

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
    if (instruction.isVex) {
      this.emitVex(instruction, [first, second, third, fourth], instruction.hasMemory ? address! : null, immediate);
      return;
    }
    const memory = instruction.hasMemory ? address! : null;
    const rm = instruction.rmRegister < 0 ? 0 : instruction.rmRegister === 0 ? first : second;
    const middle = instruction.middleRegister < 0 ? 0 : instruction.middleRegister === 0 ? first : second;
    let { last, modrm, immediateSize } = instruction;
    let value = immediate;

    if (immediateSize > 0) {
      if (typeof value !== "object") value = signedImmediate(instruction, value);
      if (typeof value === "bigint" && immediateSize < 8) {
        this.emit(op("movabs", 64, "ri"), first, 0, null, value);
        return;
      }
      if (instruction.lastForSmallImmediate >= 0 && typeof value === "number" && value >= -128 && value < 128) {
        last = instruction.lastForSmallImmediate;
        immediateSize = 1;
      } else if (instruction.lastForAccumulator >= 0 && memory === null && rm === 0) {
        last = instruction.lastForAccumulator;
        modrm = NO_MODRM;
      } else if (instruction.lastForCountOfOne >= 0 && value === 1) {
        last = instruction.lastForCountOfOne;
        immediateSize = 0;
      }
    } else if (this.bits === 32 && this.writeLegacyForm(instruction, rm, middle, memory)) return;

    const { code } = this.output;
    const { prefixes, escapes, byteRegisters } = instruction;
    let rex = instruction.hasRexW ? REX_W : 0;
    if ((rm & 8) !== 0 || (memory !== null && memory.base >= 8)) rex |= REX_B;
    if ((middle & 8) !== 0) rex |= REX_R;
    if (memory !== null && memory.index >= 8) rex |= REX_X;
    if (byteRegisters !== 0 || (rex !== 0 && this.bits === 32)) rex = this.checkedRex(instruction, rex, first, second);
    const bytes = code.room(LONGEST_INSTRUCTION);
    let at = code.length;
    if (memory !== null && memory.segment !== "") bytes[at++] = SEGMENT_PREFIXES[memory.segment];
    for (let i = 0; i < prefixes.length; i++) bytes[at++] = prefixes[i];
    if (rex !== 0) bytes[at++] = rex;
    for (let i = 0; i < escapes.length; i++) bytes[at++] = escapes[i];
    const field = (modrm === MODRM_REGISTER ? middle & 7 : modrm) << 3;
    if (modrm === NO_MODRM) bytes[at++] = last + (rm & 7);
    else {
      bytes[at++] = last;
      if (memory === null) bytes[at++] = 0xc0 | field | (rm & 7);
    }
    code.length = at;
    if (memory !== null && modrm !== NO_MODRM) this.writeAddress(instruction, field, memory, immediateSize, rex);
    if (immediateSize === 0) return;
    if (typeof value === "object") this.writeSymbolicImmediate(instruction, value);
    else code.integer(value, immediateSize);
  }

  private emitVex(instruction: Instruction, registers: number[], memory: Address | null, immediate: Immediate): void {
    const { code } = this.output;
    const { escapes, modrm, hasRexW, lastForStore, trailingRegister, immediateSize } = instruction;
    let { last } = instruction;
    let prefix = instruction.prefixes[0] ?? 0;
    let rm = memory === null ? (registers[instruction.rmRegister] ?? 0) : Math.max(memory.base, 0);
    let middle = registers[instruction.middleRegister] ?? 0;
    const inPrefix = registers[instruction.vexRegister] ?? 0;
    const index = Math.max(memory?.index ?? 0, 0);
    if (this.bits === 32 && (rm | middle | inPrefix | index | (registers[trailingRegister] ?? 0)) >= 8)
      throw new CompileError(`${instruction.mnemonic} has an operand that exists only in 64-bit mode`);
    // The prefix of two bytes can extend only the middle field.
    if (lastForStore >= 0 && memory === null && rm >= 8 && middle < 8) {
      [rm, middle] = [middle, rm];
      last = lastForStore & 0xff;
      prefix = lastForStore >> 8 || prefix;
    }
    const extensions = ((middle & 8) << 4) | ((index & 8) << 3) | ((rm & 8) << 2);
    const map = VEX_MAPS.indexOf(escapes.at(-1)!);
    const tail = ((15 - inPrefix) << 3) | (instruction.width === 256 ? 4 : 0) | VEX_PREFIXES.indexOf(prefix);
    if (memory !== null && memory.segment !== "") code.byte(SEGMENT_PREFIXES[memory.segment]);
    if (map === 1 && !hasRexW && (extensions & 0x60) === 0) code.append([0xc5, (extensions ^ 0x80) | tail, last]);
    else code.append([0xc4, (extensions ^ 0xe0) | map, (hasRexW ? 0x80 : 0) | tail, last]);
    if (modrm === NO_MODRM) return;
    const field = (modrm === MODRM_REGISTER ? middle & 7 : modrm) << 3;
    if (memory === null) code.byte(0xc0 | field | (rm & 7));
    else this.writeAddress(instruction, field, memory, trailingRegister >= 0 ? 1 : immediateSize, 0);
    if (trailingRegister >= 0) code.byte(registers[trailingRegister] << 4);
    else if (immediateSize === 0) return;
    else if (typeof immediate === "object") this.writeSymbolicImmediate(instruction, immediate);
    else code.integer(signedImmediate(instruction, immediate), immediateSize);
  }

  branchTo(opcode: number, target: AssemblySymbol, usesPlt: boolean): void {
    const { output, branches } = this;
    const key = 2 * opcode + (usesPlt ? 1 : 0);
    let branch = branches.get(key);
    if (branch === undefined) {
      branch = this.describeBranch(INSTRUCTIONS[opcode], usesPlt);
      branches.set(key, branch);
    }
    if (branch.short !== branch.long) {
      output.branch(branch, target);
      return;
    }
    const { bytes, fieldOffset, fixup, addend } = branch.long;
    output.code.copy(bytes, 0, fieldOffset);
    output.fixup(fixup, { symbol: target, addend, modifier: "", minus: undefined });
    output.code.zeros(bytes.length - fieldOffset);
  }

  protected addDistanceToTable(register: number): void {
    // The field is two bytes into the instruction, or one for the accumulator.
    const addend = register === 0 ? 2 : 3;
    const symbol = this.output.symbol(GLOBAL_OFFSET_TABLE);
    this.emit(op("add", 32, "ri"), register, 0, null, { symbol, addend, modifier: "GOTPC" });
  }

  private describeBranch(
    { escapes, last, lastForNearLabel, operands }: Instruction,
    usesPlt: boolean,
  ): RelaxableBranch {
    const form = (opcode: readonly number[], size: number): BranchForm => ({
      bytes: opcode.concat(new Array(size).fill(0)),
      fixup: this.fixups.relative[usesPlt && size === 4 ? "PLT" : ""]![size],
      fieldOffset: opcode.length,
      addend: -size,
    });
    const long = form([...escapes, last], operands[0].size);
    return { short: lastForNearLabel < 0 ? long : form([lastForNearLabel], 1), long, reach: 128 };
  }

  /** Writes one of the short forms that 64-bit mode lacks, if one applies. */
  private writeLegacyForm(instruction: Instruction, rm: number, middle: number, memory: Address | null): boolean {
    const { last, modrm, escapes } = instruction;
    if ((last !== 0xff && (last & 0xfc) !== 0x88) || escapes.length > 0) return false;
    const isIncrement = memory === null && last === 0xff && modrm <= 1;
    const isAbsolute = memory !== null && memory.base === NO_REGISTER && memory.index === NO_REGISTER;
    const isAccumulatorMove = isAbsolute && middle === 0 && (last & 0xfc) === 0x88 && memory.modifier !== "GOT";
    if (!isIncrement && !isAccumulatorMove) return false;
    const { code } = this.output;
    if (memory !== null && memory.segment !== "") code.byte(SEGMENT_PREFIXES[memory.segment]);
    code.copy(instruction.prefixes, 0, instruction.prefixes.length);
    code.byte(isIncrement ? 0x40 | (modrm << 3) | (rm & 7) : 0xa0 | ((last & 3) ^ 2));
    if (memory !== null) this.writeDisplacement(instruction, memory, 0, 0);
    return true;
  }

  /** Completes a REX prefix, which is 0 if there is none so far, and refuses one that the instruction cannot have. */
  private checkedRex({ mnemonic, byteRegisters }: Instruction, prefix: number, first: number, second: number): number {
    const firstByte = (byteRegisters & 1) !== 0 ? first : 0;
    const secondByte = (byteRegisters & 2) !== 0 ? second : 0;
    // Without the prefix, the byte registers 4 to 7 are the high bytes of the first four.
    const needsPrefix = (firstByte >= 4 && firstByte < HIGH_BYTE) || (secondByte >= 4 && secondByte < HIGH_BYTE);
    if (prefix === 0 && !needsPrefix) return 0;
    if (this.bits === 32) throw new CompileError(`${mnemonic} has an operand that exists only in 64-bit mode`);
    if (firstByte >= HIGH_BYTE || secondByte >= HIGH_BYTE) {
      throw new CompileError(`${mnemonic} cannot have a high byte register beside an operand that needs a REX prefix`);
    }
    return prefix | REX;
  }

  private writeAddress(
    instruction: Instruction,
    field: number,
    address: Address,
    immediateSize: number,
    rex: number,
  ): void {
    const { code } = this.output;
    const { base, index } = address;
    const displacement = displacementOf(address, this.bits);
    let mode = 0x80;
    if (base < 0) mode = 0;
    else if (address.symbol === undefined && displacement === 0 && (base & 7) !== NO_BASE) mode = 0;
    else if (address.symbol === undefined && displacement >= -128 && displacement < 128) mode = 0x40;

    // In 64-bit mode, the short way to say "no base" means "relative to the next instruction".
    const baseField = base < 0 ? NO_BASE : base & 7;
    if (index !== NO_REGISTER || baseField === SIB || (base === NO_REGISTER && this.bits === 64)) {
      code.byte(mode | field | SIB);
      code.byte(
        (index === NO_REGISTER ? SIB << 3 : ((31 - Math.clz32(address.scale)) << 6) | ((index & 7) << 3)) | baseField,
      );
    } else code.byte(mode | field | baseField);

    if (mode === 0x40) code.byte(displacement);
    else if (mode === 0x80 || base < 0) this.writeDisplacement(instruction, address, immediateSize, rex);
  }

  private writeDisplacement(instruction: Instruction, address: Address, immediateSize: number, rex: number): void {
    const { symbol, modifier } = address;
    const displacement = displacementOf(address, this.bits);
    if (symbol !== undefined) {
      const isRelative = address.base === RIP;
      const isTableEntry =
        modifier === (isRelative ? "GOTPCREL" : this.bits === 32 ? "GOT" : undefined) && displacement === 0;
      const isExtended = instruction.stem !== "lea" || instruction.width === 64;
      const isRelaxable = isTableEntry && instruction.width >= 32 && isLoadOrJump(instruction);
      const kind = isRelaxable
        ? this.fixups.relaxable[rex === 0 ? 0 : 1]
        : this.fixupFor(modifier, 4, isRelative, isExtended);
      const addend = isRelative ? displacement - 4 - immediateSize : displacement;
      this.output.fixup(kind, { symbol, addend, modifier, minus: undefined });
    }
    this.output.code.integer(symbol === undefined ? displacement : 0, 4);
  }

  private writeSymbolicImmediate({ immediateSize, width }: Instruction, value: Expression): void {
    if (value.minus !== undefined) {
      this.output.value(value, immediateSize);
      return;
    }
    this.output.fixup(this.fixupFor(value.modifier, immediateSize, false, width === 64), value);
    this.output.code.zeros(immediateSize);
  }

  private fixupFor(modifier: string, size: number, isRelative: boolean, isExtended: boolean): FixupKind {
    if (modifier === "" && size === 4 && isExtended && !isRelative) return this.fixups.extended;
    const kind = (isRelative ? this.fixups.relative : this.fixups.absolute)[modifier]?.[size];
    if (kind === undefined) throw new CompileError(`no relocation can express @${modifier} in this operand`);
    return kind;
  }
}

function isLoadOrJump({ escapes, last, stem }: Instruction): boolean {
  return (escapes.length === 0 && last === MOV_LOAD) || stem === "call" || stem === "jmp";
}
