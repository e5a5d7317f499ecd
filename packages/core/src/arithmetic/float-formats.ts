/**
 * Binary floating-point formats, and the passage between their bits and exact numbers.
 *
 * A float is always held as its bits, an unsigned bigint, because a JavaScript number loses NaN payloads and the wide
 * formats. Unpacking is exact, and packing is the only place that rounds: to nearest, with ties to even.
 */

import { allOnes, bitLength, signBit } from "./integers.ts";

/** A floating-point format, by the name of its IR type. */
export type FloatFormat = "half" | "bfloat" | "float" | "double" | "x86_fp80" | "fp128";

/** The fields of a floating-point format. */
export interface FloatLayout {
  /** Bits in all. */
  readonly width: number;
  /** Bits of exponent. */
  readonly exponentBits: number;
  /** Significant bits, counting the leading one, which only `x86_fp80` stores. */
  readonly precision: number;
}

/** The fields of each format. */
export const floatLayouts: Readonly<Record<FloatFormat, FloatLayout>> = {
  half: { width: 16, exponentBits: 5, precision: 11 },
  bfloat: { width: 16, exponentBits: 8, precision: 8 },
  float: { width: 32, exponentBits: 8, precision: 24 },
  double: { width: 64, exponentBits: 11, precision: 53 },
  x86_fp80: { width: 80, exponentBits: 15, precision: 64 },
  fp128: { width: 128, exponentBits: 15, precision: 113 },
};

/** The kind of number that a float is, apart from its sign. */
export type FloatClass = "zero" | "subnormal" | "normal" | "infinity" | "quiet-nan" | "signaling-nan";

/** A finite float's exact value: the significand times 2^exponent, negated if `negative`. */
export interface ExactFloat {
  readonly negative: boolean;
  readonly significand: bigint;
  readonly exponent: number;
}

function storedBits(layout: FloatLayout): number {
  return layout.width - 1 - layout.exponentBits;
}

function exponentField(layout: FloatLayout, bits: bigint): number {
  return Number((bits >> BigInt(storedBits(layout))) & allOnes(layout.exponentBits));
}

/** The exponent of the last significant bit of a subnormal. */
function leastExponent(layout: FloatLayout): number {
  return 3 - (1 << (layout.exponentBits - 1)) - layout.precision;
}

function assemble(layout: FloatLayout, negative: boolean, field: number, significand: bigint): bigint {
  const stored = storedBits(layout);
  return (negative ? signBit(layout.width) : 0n) | (BigInt(field) << BigInt(stored)) | (significand & allOnes(stored));
}

/** Whether the sign bit is set. */
export function isFloatNegative(format: FloatFormat, bits: bigint): boolean {
  return bits >= signBit(floatLayouts[format].width);
}

/** The kind of number that the bits hold. An `x86_fp80` that lacks its leading one is a NaN, as on the processor. */
export function classifyFloat(format: FloatFormat, bits: bigint): FloatClass {
  const layout = floatLayouts[format];
  const field = exponentField(layout, bits);
  if (field === 0) return (bits & allOnes(storedBits(layout))) === 0n ? "zero" : "subnormal";
  if (format === "x86_fp80" && (bits & signBit(64)) === 0n) return "signaling-nan";
  if (field !== (1 << layout.exponentBits) - 1) return "normal";
  const fraction = bits & allOnes(layout.precision - 1);
  return fraction === 0n ? "infinity" : fraction >= signBit(layout.precision - 1) ? "quiet-nan" : "signaling-nan";
}

/** Whether the bits are a NaN of either kind. */
export function isFloatNaN(format: FloatFormat, bits: bigint): boolean {
  const kind = classifyFloat(format, bits);
  return kind === "quiet-nan" || kind === "signaling-nan";
}

/** The bits of an infinity. */
export function floatInfinity(format: FloatFormat, negative = false): bigint {
  const layout = floatLayouts[format];
  return assemble(layout, negative, (1 << layout.exponentBits) - 1, signBit(layout.precision));
}

/** The bits of the positive quiet NaN with no payload. Or-ing them into a NaN quiets it. */
export function floatNaN(format: FloatFormat): bigint {
  return floatInfinity(format) | signBit(floatLayouts[format].precision - 1);
}

/** The exact value of a finite float. */
export function unpackFloat(format: FloatFormat, bits: bigint): ExactFloat {
  const layout = floatLayouts[format];
  const field = exponentField(layout, bits);
  return {
    negative: isFloatNegative(format, bits),
    significand: (bits & allOnes(storedBits(layout))) | (field === 0 ? 0n : signBit(layout.precision)),
    exponent: leastExponent(layout) + Math.max(field, 1) - 1,
  };
}

/** The value over 2^count, rounded to nearest with ties to even. */
export function shiftRightToEven(value: bigint, count: number): bigint {
  if (count > bitLength(value)) return 0n;
  const kept = value >> BigInt(count);
  const dropped = value & allOnes(count);
  const half = signBit(count);
  return dropped > half || (dropped === half && (kept & 1n) === 1n) ? kept + 1n : kept;
}

/** The float nearest to significand times 2^exponent. */
export function packFloat(format: FloatFormat, negative: boolean, significand: bigint, exponent: number): bigint {
  const layout = floatLayouts[format];
  if (significand === 0n) return assemble(layout, negative, 0, 0n);
  let last = Math.max(exponent + bitLength(significand) - layout.precision, leastExponent(layout));
  let kept = last > exponent ? shiftRightToEven(significand, last - exponent) : significand << BigInt(exponent - last);
  if (kept > allOnes(layout.precision)) {
    kept >>= 1n;
    last++;
  }
  const field = kept < signBit(layout.precision) ? 0 : last - leastExponent(layout) + 1;
  if (field >= (1 << layout.exponentBits) - 1) return floatInfinity(format, negative);
  return assemble(layout, negative, field, kept);
}

/** The result of `fpext` or `fptrunc`. A NaN keeps its sign and the top of its payload, and becomes quiet. */
export function convertFloat(from: FloatFormat, to: FloatFormat, bits: bigint): bigint {
  if (from === to) return bits;
  const negative = isFloatNegative(from, bits);
  if (classifyFloat(from, bits) === "infinity") return floatInfinity(to, negative);
  if (isFloatNaN(from, bits)) {
    const { precision } = floatLayouts[from];
    const payload = (bits & allOnes(precision - 1)) << BigInt(floatLayouts[to].precision - precision);
    return floatInfinity(to, negative) | floatNaN(to) | payload;
  }
  const { significand, exponent } = unpackFloat(from, bits);
  return packFloat(to, negative, significand, exponent);
}

const scratch = new DataView(new ArrayBuffer(8));

/** The nearest JavaScript number. */
export function floatToNumber(format: FloatFormat, bits: bigint): number {
  if (format === "float") {
    scratch.setUint32(0, Number(bits));
    return scratch.getFloat32(0);
  }
  scratch.setBigUint64(0, convertFloat(format, "double", bits));
  return scratch.getFloat64(0);
}

/** The bits of the float nearest to a JavaScript number. */
export function floatFromNumber(format: FloatFormat, value: number): bigint {
  if (Number.isNaN(value)) return floatNaN(format);
  if (format === "float") {
    scratch.setFloat32(0, value);
    return BigInt(scratch.getUint32(0));
  }
  scratch.setFloat64(0, value);
  return convertFloat("double", format, scratch.getBigUint64(0));
}

/** The result of `uitofp`, or of `sitofp` when given the signed value. */
export function floatFromInteger(format: FloatFormat, value: bigint): bigint {
  return packFloat(format, value < 0n, value < 0n ? -value : value, 0);
}

/** The result of `fptosi` or `fptoui`, as unsigned bits. It is "poison" if the truncated value does not fit. */
export function floatToInteger(format: FloatFormat, bits: bigint, width: number, isSigned: boolean): bigint | "poison" {
  if (isFloatNaN(format, bits) || classifyFloat(format, bits) === "infinity") return "poison";
  const { negative, significand, exponent } = unpackFloat(format, bits);
  const magnitude = significand << BigInt(exponent);
  const value = negative ? -magnitude : magnitude;
  const wrapped = BigInt.asUintN(width, value);
  return value === (isSigned ? BigInt.asIntN(width, value) : wrapped) ? wrapped : "poison";
}

/** The result of `llvm.fptosi.sat` or `llvm.fptoui.sat`, as unsigned bits. */
export function floatToIntegerSaturating(format: FloatFormat, bits: bigint, width: number, isSigned: boolean): bigint {
  const result = floatToInteger(format, bits, width, isSigned);
  if (result !== "poison") return result;
  if (isFloatNaN(format, bits)) return 0n;
  if (isFloatNegative(format, bits)) return isSigned ? signBit(width) : 0n;
  return allOnes(isSigned ? width - 1 : width);
}
