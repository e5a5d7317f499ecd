// Reads the instructions of inline and module assembly. A statement is matched against the text of each row of the
// instruction table, so the parser knows what the code generator does, and some rows more. It refuses anything else.
import {
  type Expression,
  type ExpressionReader,
  type InstructionParser,
  type ObjectOutput,
  type Statement,
  toExpression,
} from "@ordo/assembler";
import { OpcodeTrait, type Register } from "@ordo/codegen";
import { CompileError } from "@ordo/core";
import { ASSEMBLY_FAMILIES } from "../instructions/assembly-rows.ts";
import {
  Condition,
  EXTENSIONS,
  encodeMask,
  isArithmeticImmediate,
  NAMED_CONDITIONS,
  OPTIONS,
  shiftedBy,
} from "../instructions/fields.ts";
import { opcodesOf, type Piece, type RealOpcode } from "../instructions/opcodes.ts";
import { FAMILIES } from "../instructions/table.ts";
import { dwarfNumber, registerNamed } from "../registers.ts";
import { DIGITS, tableSpelling } from "./aliases.ts";
import { Assembler, relocationOfJump } from "./assembler.ts";
import { parseAccess } from "./parse-access.ts";
import { RELOCATIONS as R, type Relocation } from "./relocations.ts";

/** What has been read of an instruction. */
interface Parsed {
  readonly registers: Register[];
  immediate: number | bigint;
  condition: number;
}

const NUMBER = `#?(${DIGITS})`;
const CONDITION = "([a-z]{2})";

const below = (text: string, limit: number): number => (Number(text) < limit ? Number(text) : Number.NaN);
const bounded = (limit: (size: number) => number): Reader => [NUMBER, (size, value) => below(value, limit(size))];
const oneOf = (names: readonly string[]): Reader => [
  "(\\w+)",
  (_, name) => (names.includes(name) ? names.indexOf(name) : Number.NaN),
];

/** A field's pattern, and the immediate for its groups, which is NaN if they are out of range. */
type Reader = readonly [pattern: string, read: (size: number, ...groups: string[]) => number | bigint];

// biome-ignore format: one field a line
const READERS: Readonly<Record<string, Reader>> = {
  shift: [`(?:,(lsl|lsr|asr|ror)${NUMBER})?`, (size, kind = "lsl", amount = "0") => shiftedBy(kind as "lsl", 0) + below(amount, size)],
  extend: [`([us]xt[bhw])(?:${NUMBER})?`, (_, kind, amount = "0") => 8 * EXTENSIONS.indexOf(kind as "uxtb") + below(amount, 5)],
  number: [`${NUMBER}(,lsl#?12)?`, (_, text, shift) => (shift ? 0x1000 * below(text, 0x1000) : isArithmeticImmediate(Number(text)) ? Number(text) : Number.NaN)],
  mask: [NUMBER, (size, text) => (BigInt(text) >> BigInt(size) === 0n && encodeMask(BigInt(text), size) >= 0 ? BigInt(text) : Number.NaN)],
  halfword: [`${NUMBER}(?:,lsl#?(0|16|32|48))?`, (size, text, shift = "0") => below(text, 0x10000) + 0x1000 * below(shift, size)],
  bitfield: [`${NUMBER},${NUMBER}`, (size, rotation, top) => 64 * below(rotation, size) + below(top, size)],
  position: bounded((size) => size),
  left: bounded((size) => size),
  byte: bounded(() => 16),
  octet: bounded(() => 256),
  flags: bounded(() => 16),
  code: bounded(() => 0x10000),
  lane: bounded((size) => 128 / size),
  right: [NUMBER, (size, text) => below(text, size + 1) || Number.NaN],
  small: [NUMBER, (_, text) => 16 * below(text, 32)],
  hint: bounded(() => 128),
  barrier: oneOf(OPTIONS.barrier),
  prefetch: oneOf(OPTIONS.prefetch),
  system: ["s([23])_([0-7])_c(\\d+)_c(\\d+)_([0-7])", (_, ...parts) => [4, 8, 16, 16, 8].reduce((sum, limit, i) => sum * limit + below(parts[i], limit), 0)],
  bit: [NUMBER, (size, text) => (Number(text) >= size - 32 ? below(text, size) : Number.NaN)],
};

/** Reads one piece from the start of `text`, and gives the rest. */
function readPiece(piece: Piece, text: string, size: number, parsed: Parsed): string | undefined {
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
  if (piece.name in READERS) {
    const value = READERS[piece.name][1](size, ...match.slice(1));
    parsed.immediate = typeof value === "bigint" ? value : Number(parsed.immediate) + value;
  } else
    parsed.condition = isCondition ? NAMED_CONDITIONS.get(match[1])! : match[1] === "z" ? Condition.eq : Condition.ne;
  return Number.isNaN(parsed.immediate) || parsed.condition === undefined ? undefined : text.slice(match[0].length);
}

function match({ pieces, size, row }: RealOpcode, text: string): Parsed | undefined {
  // Only the logical instructions rotate an operand.
  if (/^(?:adds?|subs?|cmp|cmn)$/.test(row) && text.includes(",ror")) return undefined;
  const parsed: Parsed = { registers: [], immediate: 0, condition: 0 };
  let rest: string | undefined = text;
  for (const piece of pieces) if (rest !== undefined) rest = readPiece(piece, rest, size, parsed);
  return rest === "" ? parsed : undefined;
}

/** By the row, and what stands between colons before its symbol. */
const SYMBOL_RELOCATIONS = new Map<string, Relocation>([
  ["adr:", R.ADR_PREL_LO21],
  ["adrp:", R.ADR_PREL_PG_HI21],
  ["adrp:got", R.GOT_PAGE],
  ["add@:lo12", R.ADD_LO12],
  ["ldr@:got_lo12", R.GOT_LO12],
]);
const ENDS_IN_SYMBOL = new RegExp(`^(?:bl?|b\\.?(?:${[...NAMED_CONDITIONS.keys()].join("|")})|[ct]bn?z|adrp?)$`);
/** These say which instructions to allow, and all are. */
const ARCHITECTURE_DIRECTIVES = [".arch", ".arch_extension", ".cpu"];
const OTHER_NAMES: Readonly<Record<string, string>> = { fp: "x29", lr: "x30" };

/** A statement's text has `@` in place of its symbol. */
interface Spelled {
  readonly text: string;
  readonly symbol?: Expression;
  readonly modifier?: string;
}

/** The parser of one module. */
export class Parser implements InstructionParser {
  readonly synonyms = { ".inst": ".long", ".xword": ".quad", ".dword": ".quad" };
  private readonly assembler: Assembler;
  private readonly expressions: ExpressionReader;
  /** By the first two letters of their text. */
  private readonly opcodes = new Map<string, RealOpcode[]>();

  constructor(output: ObjectOutput, expressions: ExpressionReader) {
    this.assembler = new Assembler(output);
    this.expressions = expressions;
    for (const opcode of opcodesOf([...FAMILIES, ...ASSEMBLY_FAMILIES])) {
      const key = (opcode.pieces[0] as string).slice(0, 2);
      if (!this.opcodes.get(key)?.push(opcode)) this.opcodes.set(key, [opcode]);
    }
  }

  parse(name: string, statement: Statement): boolean {
    if (ARCHITECTURE_DIRECTIVES.includes(name)) return statement.rawText() !== "";
    if (name[0] === ".") return false;
    const spelled = this.read(name, statement);
    const { text, symbol, modifier } = spelled;
    if (this.opcodes.get(text.slice(0, 2))?.some((opcode) => this.write(opcode, spelled))) return true;
    if (parseAccess(this.assembler, text, modifier === "lo12" ? symbol : undefined)) return true;
    throw new CompileError(`the instruction '${name}' is not supported with these operands`, {
      notes: ["write assembly text with -S, and give it to an assembler"],
    });
  }

  private read(name: string, statement: Statement): Spelled {
    let commas = 0;
    for (let i = 0; statement.peek(i) !== ""; i++) if (statement.peek(i) === ",") commas++;
    let text = `${name} `;
    let symbol: Expression | undefined;
    let modifier = "";
    while (!statement.isAtEnd) {
      if (symbol === undefined && (statement.peek() === ":" || (commas === 0 && ENDS_IN_SYMBOL.test(name)))) {
        if (statement.accept(":")) {
          modifier = statement.next().toLowerCase();
          statement.expect(":");
        }
        symbol = toExpression(this.expressions.sum(statement));
        if (symbol.modifier !== "") throw new CompileError(`the modifier @${symbol.modifier} is not supported`);
        text = `${text.replace(/#$/, "")}@`;
      } else if (statement.peek() === "(" && /[#, ]$/.test(text)) text += this.expressions.constant(statement);
      else {
        const token = statement.next().toLowerCase();
        if (token === ",") commas--;
        text += Object.hasOwn(OTHER_NAMES, token) ? OTHER_NAMES[token] : token;
      }
    }
    return { text: tableSpelling(text.trim()), symbol, modifier };
  }

  /** Says whether the statement is of this opcode. */
  private write(opcode: RealOpcode, { text, symbol, modifier }: Spelled): boolean {
    const { assembler } = this;
    const { output } = assembler;
    const parsed = match(opcode, text);
    if (parsed === undefined) return false;
    if (opcode.pieces.includes("@")) {
      const isJump = (opcode.traits & (OpcodeTrait.Terminator | OpcodeTrait.Call)) !== 0 && modifier === "";
      const relocation = isJump ? relocationOfJump(opcode) : SYMBOL_RELOCATIONS.get(`${opcode.row}:${modifier}`);
      if (relocation === undefined || symbol === undefined) return false;
      // Other linkers look for erratum 843419 only after such a symbol.
      if (opcode.row === "adrp") output.label(output.symbol(`$x.${output.newLabel().id}`));
      assembler.relocate(relocation, symbol);
    }
    assembler.write(opcode, parsed.registers, parsed.immediate, parsed.condition);
    return true;
  }

  frameRegister(statement: Statement): number | undefined {
    const name = statement.peek().toLowerCase();
    const register = registerNamed(name, "X", true) ?? registerNamed(name, "W", true) ?? registerNamed(name, "D");
    if (register !== undefined) statement.next();
    return register === undefined ? undefined : dwarfNumber(register);
  }
}
