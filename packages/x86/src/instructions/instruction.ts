// Expands a row of the table into the instructions that it stands for: one for each size, form and condition.
import { REGISTER_STEMS } from "./registers.ts";
import { OPERAND_KINDS, type OperandKind, type OperandName, type Row } from "./row.ts";

/** An operand that an instruction names. */
export interface Operand {
  readonly kind: OperandKind;
  /** In bytes; 0 for an address that is not accessed. */
  readonly size: number;
  readonly isRead: boolean;
  readonly isWritten: boolean;
  readonly name: OperandName;
}

/** The conditions, by their hardware numbers. */
export const CONDITIONS: readonly string[] = "o no b ae e ne be a s ns p np l ge le g".split(" ");

/** What `modrm` holds when there is no such byte, and when its middle field is a register. */
export const NO_MODRM = -1;
export const MODRM_REGISTER = 8;

const SIZE_LETTERS: Readonly<Record<number, string>> = { 8: "b", 16: "w", 32: "l", 64: "q", 256: "y" };

/** One mnemonic at one size, with one kind for each operand. */
export class Instruction {
  /** Its index in `INSTRUCTIONS`. */
  opcode = 0;
  /** The index of its row among those of its mnemonic. */
  row = 0;
  /** The mnemonic with its condition, and without its suffix. */
  readonly stem: string;
  /** The mnemonic as it is printed. */
  readonly mnemonic: string;
  /** In bits; 0 if the mnemonic takes no suffix, unless it is on 256-bit vectors. */
  readonly width: number;
  /** Destination first. */
  readonly operands: readonly Operand[];
  /** The kinds of the operands, a letter each. */
  readonly form: string;
  /** The only mode that has it, or 0 for both. */
  readonly mode: 0 | 32 | 64;
  /** The features that the processor must have, beyond the baseline. */
  readonly needs: readonly string[];

  readonly readsFlags: boolean;
  /** Whether it may change any flag. */
  readonly writesFlags: boolean;
  /** Masks of the general registers that it uses without naming them. */
  implicitReads = 0;
  implicitWrites = 0;
  readonly writesXmm0: boolean;
  /** Whether the lanes that it does not compute are the destination's, or with VEX the second operand's. */
  readonly merges: boolean;
  readonly isCommutative: boolean;
  readonly hasMemory: boolean;
  /** The bytes of memory that its `m` operand covers. */
  memorySize = 0;
  /** The bytes in the vector register that indexes that operand; 0 if the index is a general register. */
  vectorIndexSize = 0;
  readonly needsAlignedMemory: boolean;
  /** Whether its register and memory forms mean the same. */
  readonly isFoldable: boolean;
  /** For each operand, the opcode that has memory in its place, or -1. */
  readonly memoryTwins: number[] = [];

  /** The bytes that come before any REX prefix. */
  readonly prefixes: number[] = [];
  /** The bytes of the opcode before the last. */
  readonly escapes: number[] = [];
  last = -1;
  /** With VEX, the prefixes, escapes and REX bits are fields of that. */
  isVex = false;
  hasRexW = false;
  /** `NO_MODRM`, `MODRM_REGISTER` or the digit that extends the opcode. */
  modrm = NO_MODRM;
  /** Which of its registers, counted from 0, is in the r/m field or the last byte; -1 for neither. */
  rmRegister = -1;
  /** Which of its registers is in the middle field of the ModRM byte; -1 for neither. */
  middleRegister = -1;
  /** Which is in the VEX prefix, and which in a byte at the end; -1 for none. */
  vexRegister = -1;
  trailingRegister = -1;
  /** A mask of those of its registers that are a byte wide. */
  byteRegisters = 0;
  immediateSize = 0;
  /** The last bytes of the shorter forms; -1 where there is none. */
  lastForSmallImmediate = -1;
  lastForAccumulator = -1;
  lastForCountOfOne = -1;
  lastForNearLabel = -1;
  /** That of the move with its fields exchanged. Above the byte is its prefix, if that is another. */
  lastForStore = -1;

  constructor(name: string, row: Row, width: number, operands: readonly Operand[], condition: number) {
    const effects = row[3]?.split(" ") ?? [];
    this.stem = condition < 0 ? name : name + CONDITIONS[condition];
    this.width = width;
    this.operands = operands;
    this.form = operands.reduce((form, operand) => form + operand.kind, "");
    this.hasMemory = this.form.includes("m");
    this.readEncoding(row[2], Math.max(condition, 0));
    this.placeOperands();
    const isSized = effects.includes("sized") && this.isVex && this.hasMemory;
    const hasSuffix = isSized || (width > 0 && width <= 64 && !effects.includes("bare"));
    this.mnemonic = hasSuffix ? this.stem + (SIZE_LETTERS[width] ?? "x") : this.stem;

    const isStackSized = effects.includes("stack");
    if (width === 64 && !isStackSized) this.hasRexW = true;
    const isOnly64 = width === 64 || (this.hasRexW && !row[2].includes("W1")) || effects.includes("only64");
    this.mode = isOnly64 ? 64 : effects.includes("only32") || (isStackSized && width === 32) ? 32 : 0;
    this.needs = effects.filter((effect) => effect[0] === "@").map((effect) => effect.slice(1));
    this.readsFlags = effects.includes("<flags");
    this.writesFlags = effects.includes(">flags");
    this.writesXmm0 = effects.includes(">xmm0");
    this.merges = effects.includes("merges");
    this.isCommutative = effects.includes("commutes");
    this.needsAlignedMemory = this.memorySize === 16 && !this.isVex && !effects.includes("unaligned");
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
      if (word[0] === "W") this.hasRexW = true;
      else if (word === "vex") this.isVex = true;
      else if (word.startsWith("store=")) this.lastForStore = Number.parseInt(word.slice("store=".length), 16);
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
    for (const { kind, size, name } of this.operands) {
      this.memoryTwins.push(-1);
      if (name === "mx" || name === "mh") this.vectorIndexSize = name === "mx" && this.width === 256 ? 32 : 16;
      if (kind === "m") this.memorySize = size;
      else if (kind === "i") this.immediateSize = size;
      else if (kind === "r" || kind === "x" || kind === "s") {
        if (kind === "r" && size === 1) this.byteRegisters |= 1 << registers;
        if (name === "g" || name === "v" || name === "u") this.vexRegister = registers++;
        else if (name === "xi") this.trailingRegister = registers++;
        else if (name.length === 2 || this.modrm !== MODRM_REGISTER) this.rmRegister = registers++;
        else this.middleRegister = registers++;
      }
    }
  }
}

const FIXED_SIZES: Readonly<Record<string, number>> = { cl: 1, dx: 2, l: 4, s: 10, top: 10, xz: 16 };

function parseOperand(text: string, width: number, usesMemory: boolean): Operand {
  const { 1: role, 2: word, 3: bits } = /^([=+]?)([a-z]+)(\d*)$/.exec(text)!;
  const name = word as OperandName;
  const kind = OPERAND_KINDS[name].at(usesMemory ? -1 : 0)!;
  const written = bits !== "" ? Number(bits) / 8 : (FIXED_SIZES[name] ?? Math.min(width / 8, kind === "i" ? 4 : 8));
  const doubles = width === 256 && (kind === "x" ? /^[xv]/ : /^[xh]?m$/).test(name);
  const size = (kind === "x" ? 16 : written) * (doubles ? 2 : 1);
  return { kind, size, isRead: role !== "=", isWritten: role !== "", name };
}

/** The instructions of a row at a width. Those that differ only in their condition are adjacent, in hardware order. */
export function expandRow(name: string, row: Row, width: number): Instruction[] {
  const instructions: Instruction[] = [];
  const [sizes, operandList, encoding] = row;
  if (width === 0 ? sizes !== "" && sizes !== "xy" : !sizes.includes(SIZE_LETTERS[width])) return instructions;
  if (width === 256 && !encoding.startsWith("vex")) return instructions;
  const conditions = encoding.includes("+cc") ? CONDITIONS.map((_, condition) => condition) : [-1];
  const operandTexts = operandList === "" ? [] : operandList.split(" ");
  for (const usesMemory of /[rxhe]m/.test(operandList) ? [false, true] : [false]) {
    const operands = operandTexts.map((text) => parseOperand(text, width, usesMemory));
    for (const condition of conditions) instructions.push(new Instruction(name, row, width, operands, condition));
  }
  return instructions;
}
