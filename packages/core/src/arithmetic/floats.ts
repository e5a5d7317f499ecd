/**
 * Correctly rounded IEEE 754 arithmetic on floats held as bits.
 *
 * A double has more than twice the precision of `float`, `half` and `bfloat`, so for those, and for `double` itself,
 * the host's result rounded once more is the right one. The wide formats are computed exactly and rounded once. Their
 * zeros and infinities still go to the host, on stand-ins of the same class and sign, since only those matter there.
 */

import { FloatOutcome, type FloatPredicate, floatPredicates } from "../ir/opcodes.ts";
import {
  classifyFloat,
  type ExactFloat,
  type FloatFormat,
  floatFromNumber,
  floatLayouts,
  floatNaN,
  floatToNumber,
  isFloatNaN,
  isFloatNegative,
  packFloat,
  shiftRightToEven,
  unpackFloat,
} from "./float-formats.ts";
import { allOnes, bitLength, signBit } from "./integers.ts";

/** An operation on two floats of one format. */
export type FloatOperation = "fadd" | "fsub" | "fmul" | "fdiv" | "frem";

const onHost: Record<FloatOperation, (a: number, b: number) => number> = {
  fadd: (a, b) => a + b,
  fsub: (a, b) => a - b,
  fmul: (a, b) => a * b,
  fdiv: (a, b) => a / b,
  frem: (a, b) => a % b,
};

function isOrdinary(format: FloatFormat, bits: bigint): boolean {
  const kind = classifyFloat(format, bits);
  return kind === "normal" || kind === "subnormal";
}

/** A number of the same sign that is zero, infinite or neither as the float is. */
function standIn(format: FloatFormat, bits: bigint): number {
  const magnitude = isOrdinary(format, bits) ? 1 : classifyFloat(format, bits) === "zero" ? 0 : Infinity;
  return isFloatNegative(format, bits) ? -magnitude : magnitude;
}

/** The signed significand, scaled to a lower exponent. */
function scaled(value: ExactFloat, exponent: number): bigint {
  return (value.negative ? -value.significand : value.significand) << BigInt(value.exponent - exponent);
}

function exactProduct(a: ExactFloat, b: ExactFloat): ExactFloat {
  return {
    negative: a.negative !== b.negative,
    significand: a.significand * b.significand,
    exponent: a.exponent + b.exponent,
  };
}

function roundedSum(format: FloatFormat, a: ExactFloat, b: ExactFloat): bigint {
  const exponent = Math.min(a.exponent, b.exponent);
  const sum = scaled(a, exponent) + scaled(b, exponent);
  return packFloat(format, sum === 0n ? a.negative && b.negative : sum < 0n, sum < 0n ? -sum : sum, exponent);
}

function roundedQuotient(format: FloatFormat, a: ExactFloat, b: ExactFloat): bigint {
  // Two bits beyond the precision and a last one for any remainder round as the exact quotient does.
  const extra = floatLayouts[format].precision + 2 + bitLength(b.significand);
  const dividend = a.significand << BigInt(extra);
  const quotient = ((dividend / b.significand) << 1n) | (dividend % b.significand === 0n ? 0n : 1n);
  return packFloat(format, a.negative !== b.negative, quotient, a.exponent - b.exponent - extra - 1);
}

function exactRemainder(format: FloatFormat, a: ExactFloat, b: ExactFloat): bigint {
  const exponent = Math.min(a.exponent, b.exponent);
  const remainder = scaled(a, exponent) % scaled(b, exponent);
  return packFloat(format, a.negative, remainder < 0n ? -remainder : remainder, exponent);
}

function evaluateWide(operation: FloatOperation, format: FloatFormat, a: bigint, b: bigint): bigint {
  const x = standIn(format, a);
  const y = standIn(format, b);
  if (operation === "frem" && Number.isFinite(x) && !Number.isFinite(y)) return a;
  if (!Number.isFinite(x) || !Number.isFinite(y) || (y === 0 && (operation === "fdiv" || operation === "frem"))) {
    return floatFromNumber(format, onHost[operation](x, y));
  }
  const left = unpackFloat(format, a);
  const right = unpackFloat(format, operation === "fsub" ? negateFloat(format, b) : b);
  if (operation === "fdiv") return roundedQuotient(format, left, right);
  if (operation === "frem") return exactRemainder(format, left, right);
  if (operation !== "fmul") return roundedSum(format, left, right);
  const product = exactProduct(left, right);
  return packFloat(format, product.negative, product.significand, product.exponent);
}

/** The result of a binary operation. The first NaN operand is returned, quieted. */
export function evaluateFloat(operation: FloatOperation, format: FloatFormat, a: bigint, b: bigint): bigint {
  if (isFloatNaN(format, a)) return a | floatNaN(format);
  if (isFloatNaN(format, b)) return b | floatNaN(format);
  if (floatLayouts[format].width > 64) return evaluateWide(operation, format, a, b);
  return floatFromNumber(format, onHost[operation](floatToNumber(format, a), floatToNumber(format, b)));
}

/** The result of `fneg`. */
export function negateFloat(format: FloatFormat, bits: bigint): bigint {
  return bits ^ signBit(floatLayouts[format].width);
}

/** An integer that orders as the float does, with both zeros equal. */
function rank(format: FloatFormat, bits: bigint): bigint {
  const magnitude = bits & allOnes(floatLayouts[format].width - 1);
  return isFloatNegative(format, bits) ? -magnitude : magnitude;
}

/** The result of `fcmp`. */
export function compareFloats(predicate: FloatPredicate, format: FloatFormat, a: bigint, b: bigint): boolean {
  const { outcomes } = floatPredicates[predicate];
  if (isFloatNaN(format, a) || isFloatNaN(format, b)) return (outcomes & FloatOutcome.Unordered) !== 0;
  const difference = rank(format, a) - rank(format, b);
  return (
    (outcomes &
      (difference === 0n ? FloatOutcome.Equal : difference > 0n ? FloatOutcome.Greater : FloatOutcome.Less)) !==
    0
  );
}

function fusedMultiplyAdd(format: FloatFormat, a: bigint, b: bigint, c: bigint): bigint {
  for (const operand of [a, b, c]) if (isFloatNaN(format, operand)) return operand | floatNaN(format);
  const special = standIn(format, a) * standIn(format, b) + standIn(format, c);
  if (!Number.isFinite(special)) return floatFromNumber(format, special);
  return roundedSum(format, exactProduct(unpackFloat(format, a), unpackFloat(format, b)), unpackFloat(format, c));
}

function squareRoot(format: FloatFormat, bits: bigint): bigint {
  if (isFloatNaN(format, bits)) return bits | floatNaN(format);
  if (standIn(format, bits) !== 1) return floatFromNumber(format, Math.sqrt(standIn(format, bits)));
  const { significand, exponent } = unpackFloat(format, bits);
  const extra = 2 * floatLayouts[format].precision + 4 + (exponent & 1);
  const square = significand << BigInt(extra);
  let root = 1n << BigInt((bitLength(square) + 1) >> 1);
  while (root * root > square) root = (root + square / root) >> 1n;
  return packFloat(format, false, (root << 1n) | (root * root === square ? 0n : 1n), (exponent - extra) / 2 - 1);
}

type Rounding = "floor" | "ceil" | "trunc" | "round" | "even";

function roundToIntegral(format: FloatFormat, bits: bigint, rounding: Rounding): bigint {
  if (!isOrdinary(format, bits)) return isFloatNaN(format, bits) ? bits | floatNaN(format) : bits;
  const { negative, significand, exponent } = unpackFloat(format, bits);
  if (exponent >= 0) return bits;
  if (rounding === "even") return packFloat(format, negative, shiftRightToEven(significand, -exponent), 0);
  const isAway = rounding === (negative ? "floor" : "ceil");
  const bias = rounding === "round" ? signBit(-exponent) : isAway ? allOnes(-exponent) : 0n;
  return packFloat(format, negative, (significand + bias) >> BigInt(-exponent), 0);
}

/** The lesser or greater operand, with -0 below +0. A NaN either wins or is passed over. */
function extremum(format: FloatFormat, a: bigint, b: bigint, wantsLess: boolean, nanWins: boolean): bigint {
  if (isFloatNaN(format, a)) return nanWins || isFloatNaN(format, b) ? a | floatNaN(format) : b;
  if (isFloatNaN(format, b)) return nanWins ? b | floatNaN(format) : a;
  const difference = rank(format, a) - rank(format, b);
  return (difference === 0n ? isFloatNegative(format, a) : difference < 0n) === wantsLess ? a : b;
}

type Evaluator = (format: FloatFormat, a: bigint, b: bigint, c: bigint) => bigint;

const intrinsics = {
  fabs: (format, a) => (isFloatNegative(format, a) ? negateFloat(format, a) : a),
  copysign: (format, a, b) => (isFloatNegative(format, a) === isFloatNegative(format, b) ? a : negateFloat(format, a)),
  sqrt: squareRoot,
  fma: fusedMultiplyAdd,
  // Either rounding is allowed; two roundings are what a machine without fused multiply-add computes.
  fmuladd: (format, a, b, c) => evaluateFloat("fadd", format, evaluateFloat("fmul", format, a, b), c),
  floor: (format, a) => roundToIntegral(format, a, "floor"),
  ceil: (format, a) => roundToIntegral(format, a, "ceil"),
  trunc: (format, a) => roundToIntegral(format, a, "trunc"),
  round: (format, a) => roundToIntegral(format, a, "round"),
  roundeven: (format, a) => roundToIntegral(format, a, "even"),
  rint: (format, a) => roundToIntegral(format, a, "even"),
  nearbyint: (format, a) => roundToIntegral(format, a, "even"),
  minnum: (format, a, b) => extremum(format, a, b, true, false),
  maxnum: (format, a, b) => extremum(format, a, b, false, false),
  minimumnum: (format, a, b) => extremum(format, a, b, true, false),
  maximumnum: (format, a, b) => extremum(format, a, b, false, false),
  minimum: (format, a, b) => extremum(format, a, b, true, true),
  maximum: (format, a, b) => extremum(format, a, b, false, true),
} satisfies Record<string, Evaluator>;

/** An intrinsic that {@link evaluateFloatIntrinsic} knows, by its name without `llvm.`. */
export type FloatIntrinsic = keyof typeof intrinsics;

/** Whether {@link evaluateFloatIntrinsic} knows the name. */
export function isFloatIntrinsic(name: string): name is FloatIntrinsic {
  return Object.hasOwn(intrinsics, name);
}

/** The result of a floating-point intrinsic whose operands and result share one format. */
export function evaluateFloatIntrinsic(name: FloatIntrinsic, format: FloatFormat, a: bigint, b = 0n, c = 0n): bigint {
  const evaluate: Evaluator = intrinsics[name];
  return evaluate(format, a, b, c);
}

/** The result of `llvm.is.fpclass`. */
export function isInFloatClasses(format: FloatFormat, bits: bigint, mask: number): boolean {
  const kind = classifyFloat(format, bits);
  if (kind === "signaling-nan" || kind === "quiet-nan") return (mask & (kind === "quiet-nan" ? 2 : 1)) !== 0;
  // The mask's other bits run from negative infinity (2) up to positive infinity (9).
  const fromZero = ["zero", "subnormal", "normal", "infinity"].indexOf(kind);
  return (mask & (1 << (isFloatNegative(format, bits) ? 5 - fromZero : 6 + fromZero))) !== 0;
}
