/**
 * Integer operations at any width, under the names that the IR gives them.
 *
 * Every operand and result is an unsigned bigint below 2^width. Signedness belongs to the operation, not the value.
 */

/** An operation on two integers of one width. */
export type IntegerOperation =
  "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr" | "and" | "or" | "xor";

/** An operation that `nuw` and `nsw` apply to. */
export type WrappingOperation = "add" | "sub" | "mul" | "shl";

const allOnesByWidth: (bigint | undefined)[] = new Array(129).fill(undefined);
const signBitByWidth = allOnesByWidth.slice();

/** The integer whose low `width` bits are set. */
export function allOnes(width: number): bigint {
  if (width > 128) return (1n << BigInt(width)) - 1n;
  allOnesByWidth[width] ??= (1n << BigInt(width)) - 1n;
  return allOnesByWidth[width];
}

/** The integer with only the top bit of `width` set: the bits of the least signed value. */
export function signBit(width: number): bigint {
  if (width > 128) return 1n << BigInt(width - 1);
  signBitByWidth[width] ??= 1n << BigInt(width - 1);
  return signBitByWidth[width];
}

/** The number of bits needed to write a non-negative integer; 0 for zero. */
export function bitLength(value: bigint): number {
  if (value <= 0xffffffffn) return 32 - Math.clz32(Number(value));
  if (value <= 0xffffffffffffffffn) return 64 - Math.clz32(Number(value >> 32n));
  const digits = value.toString(16);
  return digits.length * 4 - (Math.clz32(Number.parseInt(digits[0], 16)) - 28);
}

/** The number of zeros below the lowest set bit; `width` for zero. */
export function trailingZeros(width: number, value: bigint): number {
  return value === 0n ? width : bitLength(value & -value) - 1;
}

/** The number of set bits. */
export function populationCount(value: bigint): number {
  let count = 0;
  for (let rest = value; rest !== 0n; rest >>= 32n) count += populationCount32(Number(rest & 0xffffffffn));
  return count;
}

/** The number of set bits in a 32-bit word. */
export function populationCount32(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The `n` for which the value is 2^n, or -1 if it is not a power of two. */
export function exactLog2(value: bigint): number {
  return value > 0n && (value & (value - 1n)) === 0n ? bitLength(value) - 1 : -1;
}

/**
 * The wrapped result of an operation, ignoring flags. It is "poison" for a shift by the width or more, and "fault" for
 * a division by zero or of the least signed value by -1.
 */
export function evaluateInteger(
  operation: IntegerOperation,
  width: number,
  a: bigint,
  b: bigint,
): bigint | "poison" | "fault" {
  switch (operation) {
    case "add":
      return BigInt.asUintN(width, a + b);
    case "sub":
      return BigInt.asUintN(width, a - b);
    case "mul":
      return BigInt.asUintN(width, a * b);
    case "and":
      return a & b;
    case "or":
      return a | b;
    case "xor":
      return a ^ b;
    case "shl":
      return b >= width ? "poison" : BigInt.asUintN(width, a << b);
    case "lshr":
      return b >= width ? "poison" : a >> b;
    case "ashr":
      return b >= width ? "poison" : BigInt.asUintN(width, BigInt.asIntN(width, a) >> b);
    case "udiv":
      return b === 0n ? "fault" : a / b;
    case "urem":
      return b === 0n ? "fault" : a % b;
    case "sdiv":
    case "srem": {
      if (b === 0n || (a === signBit(width) && b === allOnes(width))) return "fault";
      const dividend = BigInt.asIntN(width, a);
      const divisor = BigInt.asIntN(width, b);
      return BigInt.asUintN(width, operation === "sdiv" ? dividend / divisor : dividend % divisor);
    }
  }
}

function unbounded(operation: "add" | "sub" | "mul", a: bigint, b: bigint): bigint {
  return operation === "add" ? a + b : operation === "sub" ? a - b : a * b;
}

/** Whether the operation overflows as unsigned, which `nuw` makes poison. */
export function wrapsUnsigned(operation: WrappingOperation, width: number, a: bigint, b: bigint): boolean {
  if (operation === "shl" && b >= width) return true;
  const result = operation === "shl" ? a << b : unbounded(operation, a, b);
  return result !== BigInt.asUintN(width, result);
}

/** Whether the operation overflows as signed, which `nsw` makes poison. */
export function wrapsSigned(operation: WrappingOperation, width: number, a: bigint, b: bigint): boolean {
  if (operation === "shl" && b >= width) return true;
  const left = BigInt.asIntN(width, a);
  const result = operation === "shl" ? left << b : unbounded(operation, left, BigInt.asIntN(width, b));
  return result !== BigInt.asIntN(width, result);
}

/** Whether a division or right shift discards set bits, which `exact` makes poison. */
export function isInexact(operation: "udiv" | "sdiv" | "lshr" | "ashr", width: number, a: bigint, b: bigint): boolean {
  if (operation === "lshr" || operation === "ashr") return b >= width || (a & allOnes(Number(b))) !== 0n;
  if (b === 0n) return true;
  return (operation === "udiv" ? a % b : BigInt.asIntN(width, a) % BigInt.asIntN(width, b)) !== 0n;
}

/** The result of `icmp`. */
export function compareIntegers(
  predicate: "eq" | "ne" | "ult" | "ule" | "ugt" | "uge" | "slt" | "sle" | "sgt" | "sge",
  width: number,
  a: bigint,
  b: bigint,
): boolean {
  switch (predicate) {
    case "eq":
      return a === b;
    case "ne":
      return a !== b;
    case "ult":
      return a < b;
    case "ule":
      return a <= b;
    case "ugt":
      return a > b;
    case "uge":
      return a >= b;
    case "slt":
      return BigInt.asIntN(width, a) < BigInt.asIntN(width, b);
    case "sle":
      return BigInt.asIntN(width, a) <= BigInt.asIntN(width, b);
    case "sgt":
      return BigInt.asIntN(width, a) > BigInt.asIntN(width, b);
    case "sge":
      return BigInt.asIntN(width, a) >= BigInt.asIntN(width, b);
  }
}

/** The number that gives 1 when it is multiplied by `odd`, modulo 2^`width`. */
export function inverseOfOdd(width: number, odd: bigint): bigint {
  let inverse = odd;
  // An odd number is its own inverse in three bits, and each step doubles those.
  for (let known = 3; known < width; known *= 2) inverse = BigInt.asUintN(width, inverse * (2n - odd * inverse));
  return inverse;
}
