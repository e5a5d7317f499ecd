// Writes instructions, as words or as text. A number that does not fit its field is built in the scratch register.
import type { AssemblySymbol, Expression, Output } from "@ordo/assembler";
import { OpcodeTrait, type Register } from "@ordo/codegen";
import { EXTENSIONS, encodeMask, isArithmeticImmediate } from "../instructions/fields.ts";
import { opcodeOf, type RealOpcode } from "../instructions/opcodes.ts";
import type { Name } from "../instructions/table.ts";
import { Indexing, type PairOpcode, type TransferOpcode } from "../instructions/transfers.ts";
import { registerName, SCRATCH, ZERO } from "../registers.ts";
import { usualSpelling } from "./aliases.ts";
import { LOW_BITS, RELOCATIONS, type Relocation } from "./relocations.ts";

const WHOLE_REGISTER = EXTENSIONS.indexOf("uxtx");
const baseName = (register: Register): string => registerName("X", register, true);

const spellOffset = (offset: number, mode: number): string =>
  mode === Indexing.After ? `], #${offset}` : `, #${offset}]${mode === Indexing.Before ? "!" : ""}`;

/** The relocation for the target of a branch, a jump or a call. */
export function relocationOfJump({ name, traits }: RealOpcode): Relocation {
  if (traits & OpcodeTrait.Branch) return name.startsWith("tbz") ? RELOCATIONS.TSTBR14 : RELOCATIONS.CONDBR19;
  return traits & OpcodeTrait.Call ? RELOCATIONS.CALL26 : RELOCATIONS.JUMP26;
}

/** Writes to one output. No method but `put` and `write` can change the flags. */
export class Assembler {
  readonly output: Output;

  constructor(output: Output) {
    this.output = output;
  }

  write(
    opcode: RealOpcode,
    registers: readonly Register[],
    immediate: number | bigint,
    condition: number,
    symbol = "",
  ): void {
    const { output } = this;
    if (output.kind === "object") output.code.integer(opcode.encode(registers, immediate, condition), 4);
    else
      output.line(
        usualSpelling(opcode, registers, Number(immediate)) ?? opcode.spell(registers, immediate, condition, symbol),
      );
  }

  put(name: Name, size: number, registers: readonly Register[], immediate: number | bigint = 0, condition = 0): void {
    this.write(opcodeOf(name, size), registers, immediate, condition);
  }

  /** Gives the next instruction a relocation, and returns its text. */
  relocate(relocation: Relocation, value: Expression): string {
    const { output } = this;
    if (output.kind === "assembly") return relocation.prefix + output.expression(value);
    output.fixup(relocation, value);
    return "";
  }

  putSymbol(name: Name, registers: readonly Register[], relocation: Relocation, value: Expression): void {
    this.write(opcodeOf(name, 0), registers, 0, 0, this.relocate(relocation, value));
  }

  /** Writes a branch to a label that it reaches. */
  branch(
    opcode: RealOpcode,
    registers: readonly Register[],
    bit: number,
    condition: number,
    symbol: AssemblySymbol,
  ): void {
    this.write(
      opcode,
      registers,
      bit,
      condition,
      this.relocate(relocationOfJump(opcode), { symbol, addend: 0, modifier: "" }),
    );
  }

  /** Sets a register to the unsigned `value` of `width` bits. */
  constant(target: Register, value: bigint, width: number): void {
    const halfwords = Array.from({ length: width / 16 }, (_, i) => Number((value >> BigInt(16 * i)) & 0xffffn));
    const differing = (filler: number): number[] => halfwords.flatMap((each, i) => (each === filler ? [] : [i]));
    const [notZeros, notOnes] = [differing(0), differing(0xffff)];
    const isInverted = notOnes.length < notZeros.length;
    const [first = 0, ...rest] = isInverted ? notOnes : notZeros;
    if (rest.length > 0 && encodeMask(value, width) >= 0) {
      this.put("orr#", width, [target, ZERO], value);
      return;
    }
    this.put(
      isInverted ? "movn" : "movz",
      width,
      [target],
      (first << 16) | (halfwords[first] ^ (isInverted ? 0xffff : 0)),
    );
    for (const i of rest) this.put("movk", width, [target, target], (i << 16) | halfwords[i]);
  }

  /** `target = base + offset`. Either may be the stack pointer, which then never passes the place that it goes to. */
  sum(target: Register, base: Register, offset: number): void {
    const name = offset < 0 ? "sub#" : "add#";
    const magnitude = Math.abs(offset);
    if (isArithmeticImmediate(magnitude)) this.put(name, 64, [target, base], magnitude);
    else if (magnitude < 2 ** 24) {
      this.put(name, 64, [SCRATCH, base], magnitude & ~0xfff);
      this.put(name, 64, [target, SCRATCH], magnitude & 0xfff);
    } else {
      this.constant(SCRATCH, BigInt.asUintN(64, BigInt(offset)), 64);
      this.put("add-to-stack", 0, [target, base, SCRATCH]);
    }
  }

  private access(
    opcode: TransferOpcode,
    register: Register,
    base: Register,
    bits: number,
    rest: string,
    name = opcode.name,
  ): void {
    const { output } = this;
    if (output.kind === "object") output.code.integer(opcode.bits | bits | (base << 5) | (register & 31), 4);
    else output.line(`${name} ${registerName(opcode.bank, register)}, [${baseName(base)}${rest}`);
  }

  accessAt(opcode: TransferOpcode, register: Register, base: Register, offset: number): void {
    if (opcode.fitsScaled(offset)) {
      this.access(
        opcode,
        register,
        base,
        (1 << 24) | ((offset / opcode.bytes) << 10),
        offset === 0 ? "]" : `, #${offset}]`,
      );
    } else if (opcode.fits(offset)) this.accessUnscaled(opcode, register, base, offset);
    else {
      const rest = opcode.fits(offset & 0xfff) ? offset & 0xfff : 0;
      this.sum(SCRATCH, base, offset - rest);
      this.accessAt(opcode, register, SCRATCH, rest);
    }
  }

  accessUnscaled(opcode: TransferOpcode, register: Register, base: Register, offset: number): void {
    this.access(opcode, register, base, (offset & 0x1ff) << 12, `, #${offset}]`, opcode.name.replace("r", "ur"));
  }

  /** An access that also adds `step` to its base, before or after. */
  accessStepping(opcode: TransferOpcode, register: Register, base: Register, step: number, mode: number): void {
    this.access(opcode, register, base, ((step & 0x1ff) << 12) | (mode << 10), spellOffset(step, mode));
  }

  /** An `extension` of 0 takes the whole of `index`. */
  accessIndexed(
    opcode: TransferOpcode,
    register: Register,
    base: Register,
    index: Register,
    extension: number,
    isScaled: boolean,
  ): void {
    const amount = isScaled ? ` #${Math.log2(opcode.bytes)}` : "";
    const text =
      extension === 0 ? `x${index}${amount && `, lsl${amount}`}` : `w${index}, ${EXTENSIONS[extension]}${amount}`;
    const bits = 0x200800 | (index << 16) | ((extension || WHOLE_REGISTER) << 13) | (isScaled ? 1 << 12 : 0);
    this.access(opcode, register, base, bits, `, ${text}]`);
  }

  /** The address must be a multiple of the size. */
  accessSymbol(opcode: TransferOpcode, register: Register, value: Expression): void {
    this.putSymbol("adrp", [SCRATCH], RELOCATIONS.ADR_PREL_PG_HI21, value);
    this.accessInPage(opcode, register, SCRATCH, value);
  }

  accessInPage(opcode: TransferOpcode, register: Register, page: Register, value: Expression): void {
    this.access(opcode, register, page, 1 << 24, `, ${this.relocate(LOW_BITS[opcode.bytes], value)}]`);
  }

  accessPair(
    opcode: PairOpcode,
    [first, second]: readonly Register[],
    base: Register,
    offset: number,
    mode: number,
  ): void {
    const { output } = this;
    const { bank, bytes } = opcode.single;
    if (output.kind === "object") {
      const operands = (((offset / bytes) & 0x7f) << 15) | ((second & 31) << 10) | (base << 5) | (first & 31);
      output.code.integer(opcode.bits | (mode << 23) | operands, 4);
      return;
    }
    const rest = spellOffset(offset, mode);
    output.line(
      `${opcode.name} ${registerName(bank, first)}, ${registerName(bank, second)}, [${baseName(base)}${rest}`,
    );
  }
}
