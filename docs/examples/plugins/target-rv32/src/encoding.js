// Instruction words, and the relocations that fill in their fields.
import { op } from "./instructions.js";
import { RA } from "./registers.js";

/** Bits `high` down to `low` of `value`, moved to start at bit `to`. */
const bits = (value, high, low, to) => ((value >> low) & ((1 << (high - low + 1)) - 1)) << to;

/** An instruction's word, from the registers that it writes and reads. */
export const word = (opcode, target = 0, first = 0, second = 0) =>
  opcode.bits | (target << 7) | (first << 15) | (second << 20);

/** A call of any address: `auipc` and `jalr`, both through the return address, for `CALL_PLT` to finish. */
export const FAR_CALL = [word({ bits: 0x17 }, RA), word(op.jalr, RA, RA)];

/** Where each format keeps its immediate. */
export const immediate = {
  I: (value) => value << 20,
  S: (value) => bits(value, 11, 5, 25) | bits(value, 4, 0, 7),
  B: (value) => bits(value, 12, 12, 31) | bits(value, 10, 5, 25) | bits(value, 4, 1, 8) | bits(value, 11, 11, 7),
  J: (value) => bits(value, 20, 20, 31) | bits(value, 10, 1, 21) | bits(value, 11, 11, 20) | bits(value, 19, 12, 12),
  // Rounded, since the low part that is added later is signed.
  U: (value) => (value + 0x800) & ~0xfff,
};

/** The bytes of words. */
export const bytesOf = (...words) => words.flatMap((each) => [0, 8, 16, 24].map((shift) => (each >>> shift) & 0xff));

/** A relocation that puts its value in one field of each of some consecutive words. */
function fixup(type, isRelative, reach, ...fields) {
  const patch = (bytes, offset, value) => {
    const view = new DataView(bytes.buffer, bytes.byteOffset + offset);
    for (const [i, field] of fields.entries()) view.setInt32(4 * i, view.getInt32(4 * i, true) | field(value), true);
    return value >= -reach && value < reach;
  };
  return { type, isRelative, needsSymbol: false, patch };
}

/** By their names in the psABI, without `R_RISCV_`. */
export const FIXUPS = {
  32: fixup(1, false, 2 ** 32, (value) => value),
  BRANCH: fixup(16, true, 2 ** 12, immediate.B),
  JAL: fixup(17, true, 2 ** 20, immediate.J),
  CALL_PLT: fixup(19, true, 2 ** 31, immediate.U, immediate.I),
  HI20: fixup(26, false, 2 ** 32, immediate.U),
  LO12_I: fixup(27, false, 2 ** 32, immediate.I),
  "32_PCREL": fixup(57, true, 2 ** 31, (value) => value),
};
