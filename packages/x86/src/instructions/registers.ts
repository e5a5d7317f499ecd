// Registers go by their hardware numbers, 0 to 15 within each class.

/** In place of a base or index that an address lacks. */
export const NO_REGISTER = -1;
/** The base of an address that is relative to the next instruction. */
export const RIP = -2;
/** Added to 4, 5, 6 and 7, it gives `%ah`, `%ch`, `%dh` and `%bh`. */
export const HIGH_BYTE = 64;

/** The general registers without the letter that gives their size. */
export const REGISTER_STEMS: readonly string[] = "ax cx dx bx sp bp si di r8 r9 r10 r11 r12 r13 r14 r15".split(" ");

/** The name of the low `size` bytes of a general register, without `%`. */
export function registerName(register: number, size: number): string {
  if (register >= HIGH_BYTE) return `${"acdb"[register & 3]}h`;
  const number = register & 15;
  const stem = REGISTER_STEMS[number];
  if (number >= 8) return size === 8 ? stem : stem + "bw d"[size - 1];
  if (size === 1) return number < 4 ? `${stem[0]}l` : `${stem}l`;
  return size === 2 ? stem : (size === 4 ? "e" : "r") + stem;
}

/** The name of a vector register of 16 or 32 bytes, without `%`. */
export function vectorName(register: number, size: number): string {
  return `${size === 32 ? "y" : "x"}mm${register & 15}`;
}

/** The general registers in the order of their DWARF numbers. */
const DWARF_ORDER_64 = [0, 2, 1, 3, 6, 7, 5, 4, 8, 9, 10, 11, 12, 13, 14, 15];

/** The number by which unwind tables know a general register, or an SSE register, which has 32 added. */
export function dwarfNumber(register: number, bits: 32 | 64): number {
  if (register >= 32) return register - 32 + (bits === 32 ? 21 : 17);
  return bits === 32 ? register : DWARF_ORDER_64.indexOf(register);
}
