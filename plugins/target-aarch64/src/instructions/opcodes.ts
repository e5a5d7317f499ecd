// Makes an opcode of each row of the table at each of its sizes. One opcode both encodes and spells its instructions.
import { Constraint, Opcode, type Register } from "@ordo/codegen";
import { registerName } from "../registers.ts";
import { FIELDS, type Field } from "./fields.ts";
import { FAMILIES, type Family, type Name } from "./table.ts";

/** A register in an instruction's text. */
export interface RegisterOperand {
  readonly bank: string;
  readonly allowsStackPointer: boolean;
  /** Where it is among the instruction's registers, and in its word. */
  readonly position: number;
  readonly shift: number;
}

/** A piece of an instruction's text. */
export type Piece = string | RegisterOperand | { readonly field: Field; readonly name: string };

const SHIFTS: Readonly<Record<string, number>> = { d: 0, x: 0, t: 0, n: 5, a: 10, m: 16, s: 16 };
const [DEF, TIED, USE] = [Constraint.def(), Constraint.def({ tiedTo: 1 }), Constraint.use()];

/** The bank of the scalars of `bits` in a vector register. */
export const floatBank = (bits: number): string => "BHSDQ"[Math.log2(bits / 8)];

function withSize(text: string, size: number): string {
  const lane = (bits: number): string => floatBank(bits).toLowerCase();
  return text.replace("%", size < 32 ? lane(size || 8) : "").replace(/\.([TELU])/g, (_, letter) => {
    const bits = letter === "U" ? 2 * size : size;
    return `.${letter === "E" ? "" : (letter === "L" ? 64 : 128) / bits}${lane(bits)}`;
  });
}

/** An instruction of the machine. */
export class RealOpcode extends Opcode {
  /** The name of its row in the table. */
  readonly row: Name;
  readonly size: number;
  readonly pieces: readonly Piece[];
  /** One for each register, so that a tied pair has the same twice. */
  readonly operands: readonly RegisterOperand[];
  private readonly fields: readonly Field[];
  private readonly bits: number;

  constructor(name: string, size: number, text: string, bits: number, traits: number) {
    const constraints: Constraint[] = [];
    const operands: RegisterOperand[] = [];
    const fields: Field[] = [];
    const pieceOf = (word: string): Piece => {
      if (word[0] === "<") {
        const name = word.slice(1, -1);
        fields.push(FIELDS[name]);
        return { name, field: FIELDS[name] };
      }
      if (!/^[A-Z]/.test(word)) return word;
      const [letter, place] = word;
      const general = size === 64 ? "X" : "W";
      const bank = { R: general, P: general, A: "X", F: floatBank(size) }[letter] ?? letter;
      const operand = {
        bank,
        allowsStackPointer: "PA".includes(letter),
        position: operands.length,
        shift: SHIFTS[place],
      };
      for (const constraint of place === "x" ? [TIED, USE] : ["ds".includes(place) ? DEF : USE]) {
        constraints.push(constraint);
        operands.push(operand);
      }
      return operand;
    };
    const pieces = withSize(text, size)
      .split(/([A-Z][a-z]|<\w+>|@)/)
      .map(pieceOf);
    super(size === 0 ? name : `${name}.${size}`, traits, constraints);
    this.row = name as Name;
    this.size = size;
    this.pieces = pieces;
    this.operands = operands;
    this.fields = fields;
    this.bits = bits;
  }

  /** The word. Only a mask can be a `bigint`, and its field takes one. */
  encode(registers: readonly Register[], immediate: number | bigint, condition: number): number {
    const { operands, fields } = this;
    let word = this.bits;
    for (let i = 0; i < operands.length; i++) word |= (registers[i] & 31) << operands[i].shift;
    for (let i = 0; i < fields.length; i++) word |= fields[i][0](immediate as number, condition, this.size);
    return word;
  }

  spell(registers: readonly Register[], immediate: number | bigint, condition: number, symbol: string): string {
    const textOf = (piece: Piece): string => {
      if (typeof piece === "string") return piece === "@" ? symbol : piece;
      if ("field" in piece) return piece.field[1](immediate as number, condition, this.size);
      return registerName(piece.bank, registers[piece.position], piece.allowsStackPointer);
    };
    return this.pieces.map(textOf).join("");
  }
}

/** The opcodes of each row of some families, at each size. */
export function opcodesOf(families: readonly Family[]): RealOpcode[] {
  return families.flatMap(({ rows, sizes, sizeBits }) =>
    Object.entries(rows).flatMap(([name, [text, bits, traits = 0]]) =>
      sizes.map(
        (size) =>
          new RealOpcode(name, size, text, typeof bits === "number" ? bits | sizeBits(size) : bits(size), traits),
      ),
    ),
  );
}

/** By name, and then by the size in bytes. */
const OPCODES = new Map<string, RealOpcode[]>();
for (const opcode of opcodesOf(FAMILIES))
  OPCODES.set(opcode.row, Object.assign(OPCODES.get(opcode.row) ?? [], { [opcode.size / 8]: opcode }));

/** The opcode of a row at a size in bits, which is 0 for a row without sizes. */
export function opcodeOf(name: Name, size: number): RealOpcode {
  const opcode = OPCODES.get(name)?.[size / 8];
  if (opcode === undefined) throw new Error(`AArch64 has no instruction ${name} of ${size} bits`);
  return opcode;
}
