// The operands of instructions that are not registers: which numbers fit them, their bits, and their text.

// biome-ignore format: opposites stand together
/** The condition codes. Flipping the lowest bit gives the opposite. */
export const Condition = {
  eq: 0, ne: 1, hs: 2, lo: 3, mi: 4, pl: 5, vs: 6, vc: 7, hi: 8, ls: 9, ge: 10, lt: 11, gt: 12, le: 13,
} as const;
const CONDITION_NAMES = Object.keys(Condition);
/** The same, by every name that assembly has for them. */
export const NAMED_CONDITIONS: ReadonlyMap<string, number> = new Map(
  Object.entries({ ...Condition, cs: Condition.hs, cc: Condition.lo }),
);

const SHIFTS = ["lsl", "lsr", "asr", "ror"] as const;
/** The immediate of an instruction whose last register is shifted. */
export const shiftedBy = (shift: (typeof SHIFTS)[number], amount: number): number =>
  (SHIFTS.indexOf(shift) << 6) | amount;

/** The ways to extend a register, by their numbers. */
export const EXTENSIONS = ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"] as const;
/** The number of the extension from `bits`. */
export const extensionOf = (isSigned: boolean, bits: number): number => (isSigned ? 4 : 0) + Math.log2(bits / 8);

/** Whether `add` and its kin take the number: 12 bits, perhaps shifted by 12. */
export const isArithmeticImmediate = (value: number): boolean =>
  value >= 0 && (value < 0x1000 || (value < 0x1000000 && value % 0x1000 === 0));

/** The 13 bits that stand for a mask of `width` bits, or -1. It must repeat one rotated run of ones. */
export function encodeMask(mask: bigint, width: number): number {
  let digits = mask.toString(2).padStart(width, "0");
  while (digits.length > 2 && digits.endsWith(digits.slice(0, digits.length / 2)))
    digits = digits.slice(digits.length / 2);
  const size = digits.length;
  const ones = digits.replaceAll("0", "").length;
  if (ones === 0 || ones === size) return -1;
  const rotation = (digits + digits).indexOf("1".repeat(ones).padStart(size, "0"));
  return rotation < 0 ? -1 : (size === 64 ? 0x1000 : 0) | (rotation << 6) | ((-2 * size) & 0x3f) | (ones - 1);
}

/** Whether one instruction sets a register of `width` bits to the unsigned `value`. */
export function isOneMove(value: bigint, width: number): boolean {
  const isOneHalfword = (bits: bigint): boolean =>
    [0n, 16n, 32n, 48n].some((shift) => (bits & ~(0xffffn << shift)) === 0n);
  return isOneHalfword(value) || isOneHalfword(BigInt.asUintN(width, ~value)) || encodeMask(value, width) >= 0;
}

/** The number that the eight bits of `fmov` stand for. */
const smallFloat = (code: number): number =>
  (code & 0x80 ? -1 : 1) * (1 + (code & 15) / 16) * 2 ** ((((code >> 4) & 7) ^ 4) - 3);

/** Those eight bits for a float of `width` bits, if it has four bits of fraction and an exponent from -3 to 4. */
export function encodeFloat(bits: bigint, width: number): number | undefined {
  const match = (width === 32 ? /^(.)(?:01{4}(1)|10{4}(0))(.{6})0*$/ : /^(.)(?:01{7}(1)|10{7}(0))(.{6})0*$/).exec(
    bits.toString(2).padStart(width, "0"),
  );
  return match === null ? undefined : Number.parseInt(match.slice(1).join(""), 2);
}

/** What a field reads: an instruction's immediate and condition, and its opcode's size. */
type Reading<Result> = (value: number, condition: number, size: number) => Result;
/** How to encode and how to spell a field. */
export type Field = readonly [bits: Reading<number>, text: Reading<string>];

const namesOf = (names: string): string[] => names.split(" ");
/** The names of the values of some fields, by their numbers. A dash is a value without one. */
export const OPTIONS = {
  barrier: namesOf("- oshld oshst osh - nshld nshst nsh - ishld ishst ish - ld st sy"),
  prefetch: ["pld", "pli", "pst"].flatMap((use) =>
    namesOf("l1keep l1strm l2keep l2strm l3keep l3strm - -").map((level) => (level === "-" ? level : use + level)),
  ),
} as const;

const number = (at: number): Field => [(value) => value << at, (value) => `#${value}`];
const asMask = (value: number | bigint): bigint => BigInt(value);

// biome-ignore format: one field a line
/** The fields, by the names that the instruction table writes in angle brackets. */
export const FIELDS: Readonly<Record<string, Field>> = {
  shift: [(value) => ((value >> 6) << 22) | ((value & 63) << 10), (value) => (value === 0 ? "" : `, ${SHIFTS[value >> 6]} #${value & 63}`)],
  extend: [(value) => value << 10, (value) => `${EXTENSIONS[value >> 3]} #${value & 7}`],
  number: [(value) => (value < 0x1000 ? value << 10 : (1 << 22) | (value >> 2)), (value) => (value < 0x1000 ? `#${value}` : `#${value >> 12}, lsl #12`)],
  mask: [(value, _, size) => encodeMask(asMask(value), size) << 10, (value) => `#0x${value.toString(16)}`],
  halfword: [(value) => value << 5, (value) => `#${value & 0xffff}${value > 0xffff ? `, lsl #${16 * (value >> 16)}` : ""}`],
  bitfield: [(value) => value << 10, (value) => `#${value >> 6}, #${value & 63}`],
  position: number(10),
  byte: number(11),
  code: number(5),
  hint: number(5),
  barrier: [(value) => value << 8, (value) => OPTIONS.barrier[value]],
  prefetch: [(value) => value, (value) => OPTIONS.prefetch[value]],
  system: [(value) => value << 5, (value) => `s${value >> 14}_${(value >> 11) & 7}_c${(value >> 7) & 15}_c${(value >> 3) & 15}_${value & 7}`],
  flags: [(value) => value & 15, (value) => `#${value & 15}`],
  small: [(value) => (value >> 4) << 16, (value) => `#${value >> 4}`],
  bit: [(value) => (value & 31) << 19, (value) => `#${value}`],
  float: [(value) => value << 13, (value) => `#${smallFloat(value).toFixed(7)}`],
  octet: [(value) => ((value >> 5) << 16) | ((value & 31) << 5), (value) => `#${value}`],
  lane: [(value, _, size) => ((2 * value + 1) * (size / 8)) << 16, (value) => `${value}`],
  left: [(value, _, size) => (size + value) << 16, (value) => `#${value}`],
  right: [(value, _, size) => (2 * size - value) << 16, (value) => `#${value}`],
  if: [(_, condition) => condition << 12, (_, condition) => CONDITION_NAMES[condition]],
  unless: [(_, condition) => (condition ^ 1) << 12, (_, condition) => CONDITION_NAMES[condition]],
  when: [(_, condition) => condition, (_, condition) => CONDITION_NAMES[condition]],
  zero: [(_, condition) => condition << 24, (_, condition) => (condition === Condition.eq ? "z" : "nz")],
};
