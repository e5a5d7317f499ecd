// The instruction table as the type checker sees it, so that a mnemonic, width, form or operand that the table lacks
// fails the build. Where a mnemonic is one of several, what is given must suit them all.
import type { AVX_ROWS } from "./avx.ts";
import type { INTEGER_ROWS, SYSTEM_ROWS } from "./integer.ts";
import type { OPERAND_KINDS, OperandName, Row } from "./row.ts";
import type { SSE_ROWS } from "./sse.ts";
import type { X87_ROWS } from "./x87.ts";

type Table = typeof INTEGER_ROWS & typeof SYSTEM_ROWS & typeof SSE_ROWS & typeof AVX_ROWS & typeof X87_ROWS;

/** A mnemonic without suffix or condition. An instruction of SSE goes by its name without `v`. */
export type Mnemonic = keyof Table;

/** The union of the rows of a mnemonic. */
export type RowOf<M extends Mnemonic> = Table[M][number];

type Letters<Text> = Text extends `${infer First}${infer Rest}` ? First | Letters<Rest> : never;
type WidthsByLetter = { b: 8; w: 16; l: 32; q: 64; x: 0; y: 256 };

/** The widths of a row. */
export type WidthOfRow<R> =
  R extends Row<infer Sizes> ? (Sizes extends "" ? 0 : WidthsByLetter[Letters<Sizes> & keyof WidthsByLetter]) : never;

type Digit = 0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9;
type NameOf<Operand> = Operand extends `${"=" | "+"}${infer Rest}`
  ? NameOf<Rest>
  : Operand extends `${infer Rest}${Digit}`
    ? NameOf<Rest>
    : Operand & OperandName;

/** The kinds that an operand of a row may have. */
export type KindOf<Operand> = (typeof OPERAND_KINDS)[NameOf<Operand>][number];

type FormOf<Operands> = Operands extends ""
  ? ""
  : Operands extends `${infer First} ${infer Rest}`
    ? `${KindOf<First>}${FormOf<Rest>}`
    : KindOf<Operands>;

/** The intersection of the types in a union of one-element tuples. */
export type Common<Boxes> = (Boxes extends [infer Each] ? (each: Each) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** The widths of a mnemonic in bits: those of its suffixes, or else 0, and 256 for a vector of that size. */
export type Width<M extends Mnemonic> = Common<M extends unknown ? [WidthOfRow<RowOf<M>>] : never> & number;

/** The forms of a mnemonic: the kinds of its operands, a letter each, destination first. */
export type Form<M extends Mnemonic> = Common<M extends unknown ? [FormOf<RowOf<M>[1]>] : never> & string;
