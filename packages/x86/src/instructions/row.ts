/**
 * One line of the instruction table, in the notation of the processor manuals.
 *
 * - `sizes`: the AT&T suffixes that the mnemonic takes, of `bwlq`. The encoding is that of `l`: `w` adds the prefix 66,
 *   `q` sets REX.W, and `b` clears the opcode's width bit.
 * - `operands`, destination first: `r` a general register, `x` an SSE register, `m` memory, `rm` and `xm` either,
 *   `xr` an SSE register in the r/m field, `i` an immediate, `l` a label, `s` an x87 register, and the fixed `cl`,
 *   `dx`, `acc` and `top` (of the x87 stack). Digits give a size in bits where it is not the suffix's. `=` marks an
 *   operand that is written, and `+` one that is read and written.
 * - `encoding`: bytes in hexadecimal, `W` for REX.W, `/r` or `/digit` for a ModRM byte, `+r` for a register in the last
 *   byte, `+cc` for sixteen instructions with a condition there. `imm8=`, `acc=`, `one=` and `short=` give the last
 *   byte of a shorter form: for a small immediate, the accumulator, a count of one, or a near label.
 * - `effects`: `<flags` and `>flags`, or a register after `<` or `>`, for what is read and written without being named;
 *   `commutes`; `unaligned` if 16 bytes of memory need no alignment; `nofold` if the register and memory forms differ
 *   in meaning; `stack` if the size is the mode's own; `bare` if no suffix is written; `only32` and `only64`.
 */
export type Row = readonly [mnemonic: string, sizes: string, operands: string, encoding: string, effects?: string];

/** A byte as rows spell it. */
export function hex(byte: number): string {
  return byte.toString(16).padStart(2, "0");
}
