// Reads the instructions of inline and module assembly. A statement is matched against the text of each row of the
// instruction table that has its mnemonic, so the parser knows what the code generator does. It refuses anything else.
import {
  type ExpressionReader,
  type InstructionParser,
  type ObjectOutput,
  type Statement,
  toExpression,
} from "@ordo/assembler";
import { OpcodeTrait, type Register } from "@ordo/codegen";
import { CompileError } from "@ordo/core";
import { Condition, EXTENSIONS, encodeMask, isArithmeticImmediate, shiftedBy } from "../instructions/fields.ts";
import { allOpcodes, type Piece, type RealOpcode } from "../instructions/opcodes.ts";
import { TRANSFERS } from "../instructions/transfers.ts";
import { dwarfNumber, registerName, SP, V0 } from "../registers.ts";
import { Assembler, relocationOfJump } from "./assembler.ts";

/** What has been read of an instruction. */
interface Parsed {
  readonly registers: Register[];
  immediate: number | bigint;
  condition: number;
}

const NUMBER = "#?(0x[\\da-f]+|0|[1-9]\\d*)";
const CONDITION = "([a-z]{2})";
const CONDITIONS: Readonly<Record<string, number>> = { ...Condition, cs: Condition.hs, cc: Condition.lo };

const below = (text: string, limit: number): number => (Number(text) < limit ? Number(text) : Number.NaN);
const bounded = (limit: (size: number) => number): Reader => [NUMBER, (size, value) => below(value, limit(size))];

/** A field's pattern, and the immediate for its groups, which is NaN if they are out of range. */
type Reader = readonly [pattern: string, read: (size: number, ...groups: string[]) => number | bigint];

// biome-ignore format: one field a line
const READERS: Readonly<Record<string, Reader>> = {
  shift: [`(?:,(lsl|lsr|asr)${NUMBER})?`, (size, kind = "lsl", amount = "0") => shiftedBy(kind as "lsl", 0) + below(amount, size)],
  extend: [`([us]xt[bhw])(?:${NUMBER})?`, (_, kind, amount = "0") => 8 * EXTENSIONS.indexOf(kind as "uxtb") + below(amount, 5)],
  number: [`${NUMBER}(,lsl#?12)?`, (_, text, shift) => (shift ? 0x1000 * below(text, 0x1000) : isArithmeticImmediate(Number(text)) ? Number(text) : Number.NaN)],
  mask: [NUMBER, (size, text) => (BigInt(text) >> BigInt(size) === 0n && encodeMask(BigInt(text), size) >= 0 ? BigInt(text) : Number.NaN)],
  halfword: [`${NUMBER}(?:,lsl#?(0|16|32|48))?`, (size, text, shift = "0") => below(text, 0x10000) + 0x1000 * below(shift, size)],
  bitfield: [`${NUMBER},${NUMBER}`, (size, rotation, top) => 64 * below(rotation, size) + below(top, size)],
  position: bounded((size) => size),
  left: bounded((size) => size),
  byte: bounded(() => 16),
  flags: bounded(() => 16),
  code: bounded(() => 0x10000),
  lane: bounded((size) => 128 / size),
  right: [NUMBER, (size, text) => below(text, size + 1) || Number.NaN],
  bit: [NUMBER, (size, text) => (Number(text) >= size - 32 ? below(text, size) : Number.NaN)],
};

/** Other spellings, as those of the table. A register's bank says how wide a shift is. */
const ALIASES: readonly (readonly [RegExp, (...groups: string[]) => string])[] = [
  [/^mov (sp,\w+|\w+,sp)$/, (_, operands) => `add ${operands},#0`],
  [/^mov ([wx]\d+,#?\d\w*)$/, (_, operands) => `movz ${operands}`],
  [
    /^(neg|mvn) (([wx])\w+),(.*)$/,
    (_, name, target, bank, rest) => `${name === "neg" ? "sub" : "orn"} ${target},${bank}zr,${rest}`,
  ],
  [/^(lsl|lsr|asr|ror) (([wx])\w+),(\w+),#?(0|[1-9]\d*)$/, shiftByConstant],
  [/^b([a-z]{2}) /, (whole, condition) => (condition in CONDITIONS ? `b.${condition} ` : whole)],
];

function shiftByConstant(
  whole: string,
  name: string,
  target: string,
  bank: string,
  source: string,
  text: string,
): string {
  const [size, amount] = [bank === "x" ? 64 : 32, Number(text)];
  if (amount >= size) return whole;
  if (name === "ror") return `extr ${target},${source},${source},#${amount}`;
  const field = name === "lsl" ? [(size - amount) % size, size - 1 - amount] : [amount, size - 1];
  return `${name === "asr" ? "sbfm" : "ubfm"} ${target},${source},${field}`;
}

function registerNamed(name: string | undefined, bank: string, allowsStackPointer: boolean): Register | undefined {
  const isGeneral = bank === "W" || bank === "X";
  const index = Number(/\d+$/.exec(name ?? "")?.[0] ?? SP);
  const register = isGeneral ? index : V0 + index;
  return index <= 31 && registerName(bank, register, allowsStackPointer) === name ? register : undefined;
}

/** Reads one piece from the start of `text`, and gives the rest. */
function readPiece(piece: Piece, text: string, size: number, parsed: Parsed): string | undefined {
  if (piece === "@") return text === "" ? undefined : "";
  if (typeof piece === "string") {
    const literal = piece.replaceAll(", ", ",");
    return text.startsWith(literal) ? text.slice(literal.length) : undefined;
  }
  if ("bank" in piece) {
    const name = /^(?:[a-z]\d+|[wx]zr|w?sp)/.exec(text)?.[0];
    const register = registerNamed(name, piece.bank, piece.allowsStackPointer);
    if (register === undefined) return undefined;
    parsed.registers[piece.position] = parsed.registers[piece.position + 1] = register;
    return text.slice(name!.length);
  }
  const isCondition = ["if", "unless", "when"].includes(piece.name);
  const pattern = isCondition ? CONDITION : piece.name === "zero" ? "(n?z)" : READERS[piece.name]?.[0];
  const match = pattern === undefined ? null : new RegExp(`^${pattern}`).exec(text);
  if (match === null) return undefined;
  if (piece.name in READERS) parsed.immediate = READERS[piece.name][1](size, ...match.slice(1));
  else parsed.condition = isCondition ? CONDITIONS[match[1]] : match[1] === "z" ? Condition.eq : Condition.ne;
  return Number.isNaN(parsed.immediate) || parsed.condition === undefined ? undefined : text.slice(match[0].length);
}

function match({ pieces, size }: RealOpcode, text: string): Parsed | undefined {
  const parsed: Parsed = { registers: [], immediate: 0, condition: 0 };
  let rest: string | undefined = text;
  for (const piece of pieces) if (rest !== undefined) rest = readPiece(piece, rest, size, parsed);
  return rest === "" ? parsed : undefined;
}

const LEAVES = OpcodeTrait.Terminator | OpcodeTrait.Call;

/** The parser of one module. */
export class Parser implements InstructionParser {
  private readonly assembler: Assembler;
  private readonly expressions: ExpressionReader;
  /** A symbol can be read only as the target of a jump. */
  private readonly opcodes = allOpcodes().filter(
    ({ pieces, traits }) => !pieces.includes("@") || (traits & LEAVES) !== 0,
  );

  constructor(output: ObjectOutput, expressions: ExpressionReader) {
    this.assembler = new Assembler(output);
    this.expressions = expressions;
  }

  parse(name: string, statement: Statement): boolean {
    if (name[0] === ".") return false;
    let text = `${name} `;
    for (let i = 0; statement.peek(i) !== ""; i++) text += statement.peek(i).toLowerCase();
    text = ALIASES.reduce((spelled, [pattern, replace]) => spelled.replace(pattern, replace), text.trim());
    for (const opcode of this.opcodes) {
      const parsed = match(opcode, text);
      if (parsed === undefined) continue;
      if (opcode.pieces.includes("@")) this.writeJump(opcode, parsed, text.split(",").length - 1, statement);
      else {
        this.assembler.write(opcode, parsed.registers, parsed.immediate, parsed.condition);
        statement.rawText();
      }
      return true;
    }
    if (!this.parseTransfer(text)) {
      throw new CompileError(`the instruction '${name}' is not supported with these operands`, {
        notes: ["write assembly text with -S, and give it to an assembler"],
      });
    }
    statement.rawText();
    return true;
  }

  private writeJump(
    opcode: RealOpcode,
    { registers, immediate, condition }: Parsed,
    commas: number,
    statement: Statement,
  ): void {
    for (let i = 0; i < commas; i++) {
      statement.rawText(",");
      statement.next();
    }
    const { assembler } = this;
    const target = toExpression(this.expressions.sum(statement));
    if (target.modifier !== "") throw new CompileError(`the modifier @${target.modifier} is not supported`);
    assembler.relocate(relocationOfJump(opcode), target);
    assembler.write(opcode, registers, immediate, condition);
  }

  private parseTransfer(text: string): boolean {
    const [, name, target, baseName, sign, digits = "0"] =
      /^(\w+) (\w+),\[(\w+)(?:,#?(-?)(0x[\da-f]+|0|[1-9]\d*))?\]$/.exec(text) ?? [];
    const base = registerNamed(baseName, "X", true);
    const offset = sign ? -Number(digits) : Number(digits);
    for (const opcode of TRANSFERS) {
      const register = registerNamed(target, opcode.bank, false);
      if (opcode.name !== name || register === undefined || base === undefined || !opcode.fits(offset)) continue;
      this.assembler.accessAt(opcode, register, base, offset);
      return true;
    }
    return false;
  }

  frameRegister(statement: Statement): number | undefined {
    const name = statement.peek().toLowerCase();
    const register =
      registerNamed(name, "X", true) ?? registerNamed(name, "W", true) ?? registerNamed(name, "D", false);
    if (register !== undefined) statement.next();
    return register === undefined ? undefined : dwarfNumber(register);
  }
}
