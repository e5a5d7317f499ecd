// Expands a row of the table into the instructions that it stands for: one for each size, form and condition.
import { REGISTER_STEMS } from "./registers.ts";
import type { Row } from "./row.ts";

/** A general, SSE or x87 register, memory, an immediate, a label, `%cl`, `%dx`, the accumulator or the x87 top. */
export type OperandKind = "r" | "x" | "s" | "m" | "i" | "l" | "c" | "d" | "a" | "t";

/** An operand that an instruction names. */
export interface Operand {
  readonly kind: OperandKind;
  /** In bytes; 0 for an address that is not accessed. */
  readonly size: number;
  readonly isRead: boolean;
  readonly isWritten: boolean;
  /** Whether the table puts it in the r/m field. */
  readonly isRm: boolean;
}

/** The conditions, by their hardware numbers. */
export const CONDITIONS: readonly string[] = "o no b ae e ne be a s ns p np l ge le g".split(" ");

/** What `modrm` holds when there is no such byte, and when its middle field is a register. */
export const NO_MODRM = -1;
export const MODRM_REGISTER = 8;

const SUFFIX_WIDTHS: Readonly<Record<string, number>> = { b: 8, w: 16, l: 32, q: 64 };

/** One mnemonic at one size, with one kind for each operand. */
export class Instruction {
  /** Its index in `INSTRUCTIONS`. */
  opcode = 0;
  /** The index of its row in the table. */
  row = 0;
  /** The mnemonic with its condition, and without its suffix. */
  readonly stem: string;
  /** The mnemonic as it is printed. */
  readonly mnemonic: string;
  /** In bits; 0 if the mnemonic takes no suffix. */
  readonly width: number;
  /** Destination first. */
  readonly operands: readonly Operand[];
  /** The kinds of the operands, a letter each. */
  readonly form: string;
  /** The only mode that has it, or 0 for both. */
  readonly mode: 0 | 32 | 64;

  readonly readsFlags: boolean;
  /** Whether it may change any flag. */
  readonly writesFlags: boolean;
  /** Masks of the general registers that it uses without naming them. */
  implicitReads = 0;
  implicitWrites = 0;
  readonly isCommutative: boolean;
  readonly hasMemory: boolean;
  /** The bytes of memory that its `m` operand covers. */
  memorySize = 0;
  readonly needsAlignedMemory: boolean;
  /** Whether its register and memory forms mean the same. */
  readonly isFoldable: boolean;
  /** For each operand, the opcode that has memory in its place, or -1. */
  readonly memoryTwins: number[] = [];
  /** The opcode that has a register in place of the memory operand, or -1. */
  registerTwin = -1;

  /** The bytes that come before any REX prefix. */
  readonly prefixes: number[] = [];
  /** The bytes of the opcode before the last. */
  readonly escapes: number[] = [];
  last = -1;
  hasRexW = false;
  /** `NO_MODRM`, `MODRM_REGISTER` or the digit that extends the opcode. */
  modrm = NO_MODRM;
  /** Which of its registers, 0 or 1, is in the r/m field or the last byte; -1 for neither. */
  rmRegister = -1;
  /** Which of its registers is in the middle field of the ModRM byte; -1 for neither. */
  middleRegister = -1;
  /** A mask of those of its registers that are a byte wide. */
  byteRegisters = 0;
  immediateSize = 0;
  /** The last bytes of the shorter forms; -1 where there is none. */
  lastForSmallImmediate = -1;
  lastForAccumulator = -1;
  lastForCountOfOne = -1;
  lastForNearLabel = -1;

  constructor(row: Row, suffix: string, operands: readonly Operand[], effects: readonly string[], condition: number) {
    this.stem = condition < 0 ? row[0] : row[0] + CONDITIONS[condition];
    this.mnemonic = effects.includes("bare") ? this.stem : this.stem + suffix;
    this.width = SUFFIX_WIDTHS[suffix] ?? 0;
    this.operands = operands;
    this.form = operands.reduce((form, operand) => form + operand.kind, "");
    this.hasMemory = this.form.includes("m");
    this.readEncoding(row[3], Math.max(condition, 0));
    this.placeOperands();

    const isStackSized = effects.includes("stack");
    if (this.width === 64 && !isStackSized) this.hasRexW = true;
    const isOnly32 = effects.includes("only32") || (isStackSized && this.width === 32);
    this.mode = this.hasRexW || this.width === 64 || effects.includes("only64") ? 64 : isOnly32 ? 32 : 0;
    this.readsFlags = effects.includes("<flags");
    this.writesFlags = effects.includes(">flags");
    this.isCommutative = effects.includes("commutes");
    this.needsAlignedMemory = this.memorySize === 16 && !effects.includes("unaligned");
    this.isFoldable = !effects.includes("nofold");
    for (const effect of effects) {
      const register = REGISTER_STEMS.indexOf(effect.slice(1));
      if (register >= 0 && effect[0] === "<") this.implicitReads |= 1 << register;
      if (register >= 0 && effect[0] === ">") this.implicitWrites |= 1 << register;
    }
  }

  private readEncoding(encoding: string, condition: number): void {
    const isByte = this.width === 8;
    const widthBit = !isByte ? 0 : encoding.endsWith("+r") ? 8 : 1;
    if (this.width === 16) this.prefixes.push(0x66);
    for (const word of encoding.split(" ")) {
      const byte = Number.parseInt(word.slice(-2), 16) + condition - widthBit;
      if (word === "W") this.hasRexW = true;
      else if (word[0] === "/") this.modrm = word === "/r" ? MODRM_REGISTER : Number(word[1]);
      else if (word.startsWith("imm8=")) this.lastForSmallImmediate = isByte ? -1 : byte;
      else if (word.startsWith("acc=")) this.lastForAccumulator = byte;
      else if (word.startsWith("one=")) this.lastForCountOfOne = byte;
      else if (word.startsWith("short=")) this.lastForNearLabel = byte;
      else if (word[0] !== "+") this.escapes.push(Number.parseInt(word, 16));
    }
    this.last = this.escapes.pop()! + condition - widthBit;
    if (this.escapes[0] === 0x66 || this.escapes[0] >= 0xf2) this.prefixes.push(this.escapes.shift()!);
  }

  private placeOperands(): void {
    let registers = 0;
    for (const { kind, size, isRm } of this.operands) {
      this.memoryTwins.push(-1);
      if (kind === "m") this.memorySize = size;
      else if (kind === "i") this.immediateSize = size;
      else if (kind === "r" || kind === "x" || kind === "s") {
        if (kind === "r" && size === 1) this.byteRegisters |= 1 << registers;
        if (isRm || this.modrm !== MODRM_REGISTER) this.rmRegister = registers++;
        else this.middleRegister = registers++;
      }
    }
  }
}

const FIXED_SIZES: Readonly<Record<string, number>> = { cl: 1, dx: 2, l: 4, s: 10, top: 10, x: 16, xr: 16 };

function parseOperand(text: string, width: number, usesMemory: boolean): Operand {
  const { 1: role, 2: name, 3: bits } = /^([=+]?)([a-z]+)(\d*)$/.exec(text)!;
  const isEither = name === "rm" || name === "xm";
  const kind = (isEither && usesMemory ? "m" : name[0]) as OperandKind;
  const size = bits !== "" ? Number(bits) / 8 : (FIXED_SIZES[name] ?? Math.min(width / 8, kind === "i" ? 4 : 8));
  return { kind, size, isRead: role !== "=", isWritten: role !== "", isRm: isEither || name === "xr" };
}

/** The instructions of a row at a width. Those that differ only in their condition are adjacent, in hardware order. */
export function expandRow(row: Row, width: number): Instruction[] {
  const instructions: Instruction[] = [];
  const suffix = width === 0 ? "" : "bwlq"[Math.log2(width / 8)];
  if (suffix === "" ? row[1] !== "" : !row[1].includes(suffix)) return instructions;
  const conditions = row[3].includes("+cc") ? CONDITIONS.map((_, condition) => condition) : [-1];
  const operandTexts = row[2] === "" ? [] : row[2].split(" ");
  const effects = row[4]?.split(" ") ?? [];
  for (const usesMemory of /[rx]m/.test(row[2]) ? [false, true] : [false]) {
    const operands = operandTexts.map((text) => parseOperand(text, width, usesMemory));
    for (const condition of conditions) instructions.push(new Instruction(row, suffix, operands, effects, condition));
  }
  return instructions;
}
