/**
 * One line of the instruction table, in the notation of the processor manuals.
 *
 * - `sizes`: the AT&T suffixes that the mnemonic takes, of `bwlq`. The encoding is that of `l`: `w` adds the prefix 66,
 *   `q` sets REX.W, and `b` clears the opcode's width bit. `xy` is for 128 and 256 bits, and `y` for 256 alone.
 * - `operands`, destination first, by the names in {@link OPERAND_KINDS}. Digits give a size in bits where it is not
 *   the suffix's. `=` marks an operand that is written, and `+` one that is read and written.
 * - `encoding`: `vex` for that prefix, bytes in hexadecimal, `W` for REX.W, `W1` for VEX.W where it is no size, `/r` or
 *   `/digit` for a ModRM byte, `+r` for a register in the last byte, `+cc` for sixteen instructions with a condition
 *   there. `imm8=`, `acc=`, `one=`, `short=` and `store=` give the last byte of a shorter form: for a small immediate,
 *   the accumulator, a count of one, a near label, or a move from a high register to a low one.
 * - `effects`: `<flags` and `>flags`, or a register after `<` or `>`, for what is read and written without being named;
 *   `@feature` for what the processor must have; `commutes`; `unaligned` if 16 bytes of memory need no alignment;
 *   `nofold` if the register and memory forms differ in meaning; `merges` if it keeps the other lanes of a destination
 *   that is listed as only written; `novex` if it has no VEX form; `stack` if the size is the mode's own; `bare` if no
 *   suffix is written; `sized` if the VEX form on memory ends in `x` or `y`; `only32` and `only64`.
 */
export type Row<Sizes = string, Operands = string> = readonly [
  sizes: Sizes,
  operands: Operands,
  encoding: string,
  effects?: string,
];

/** The rows of each mnemonic. Of two rows that give the same form, the first is used, as in GNU as. */
export type Rows = Readonly<Record<string, readonly Row[]>>;

/**
 * The names of operands, each with the kinds that it stands for. The size of a vector operand is that in the 128-bit
 * instruction. In the 256-bit one, `x` and `v` double with their memory, `h` stays but its memory doubles, and `e`
 * stays with its memory.
 */
// biome-ignore format: one family a line
export const OPERAND_KINDS = {
  // A register in the middle field of ModRM, if there is one.
  r: ["r"], x: ["x"], h: ["x"], s: ["s"],
  // The r/m field: either a register or memory, only a register, or only memory.
  rm: ["r", "m"], xm: ["x", "m"], hm: ["x", "m"], em: ["x", "m"], xr: ["x"], er: ["x"], m: ["m"], me: ["m"],
  // Memory whose index is a vector register, as `x` or as `h`.
  mx: ["m"], mh: ["m"],
  // A register in the VEX prefix: general, as `x`, and as `h`. Then one in the high bits of a last byte.
  g: ["r"], v: ["x"], u: ["x"], xi: ["x"],
  // An immediate and a label; %cl, %dx, the accumulator, %xmm0, and the top of the x87 stack.
  i: ["i"], l: ["l"], cl: ["c"], dx: ["d"], acc: ["a"], xz: ["z"], top: ["t"],
} as const;

/** The name of an operand in a row. */
export type OperandName = keyof typeof OPERAND_KINDS;

/** A general, SSE or x87 register, memory, an immediate, a label, or one of the fixed registers. */
export type OperandKind = (typeof OPERAND_KINDS)[OperandName][number];

/** A byte as rows spell it. */
export function hex(byte: number): string {
  return byte.toString(16).padStart(2, "0");
}

/** Mnemonics that have one row each, and differ only in what takes the place of the `_` in its encoding. */
export function alike<const Sizes extends string, const Operands extends string, Mnemonic extends string>(
  [sizes, operands, encoding, effects]: Row<Sizes, Operands>,
  opcodes: Readonly<Record<Mnemonic, string>>,
): Record<Mnemonic, readonly [Row<Sizes, Operands>]> {
  const rows = {} as Record<Mnemonic, readonly [Row<Sizes, Operands>]>;
  for (const name in opcodes) rows[name] = [[sizes, operands, encoding.replace("_", opcodes[name]), effects]];
  return rows;
}
