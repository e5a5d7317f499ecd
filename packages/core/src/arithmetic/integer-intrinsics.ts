/**
 * The integer intrinsics whose operands and result share one width, by their names without `llvm.`.
 *
 * Each is total here. The flag that makes `ctlz`, `cttz` or `abs` poison at one input is the caller's to check.
 */

import { allOnes, bitLength, populationCount, signBit, trailingZeros } from "./integers.ts";

type Evaluator = (width: number, a: bigint, b: bigint, c: bigint) => bigint;

const signed = BigInt.asIntN;

function clampUnsigned(width: number, value: bigint): bigint {
  return value < 0n ? 0n : value > allOnes(width) ? allOnes(width) : value;
}

function clampSigned(width: number, value: bigint): bigint {
  if (value === signed(width, value)) return BigInt.asUintN(width, value);
  return value < 0n ? signBit(width) : allOnes(width - 1);
}

function reverseGroups(width: number, value: bigint, group: number): bigint {
  const step = BigInt(group);
  let result = 0n;
  for (let done = 0, rest = value; done < width; done += group, rest >>= step) {
    result = (result << step) | (rest & allOnes(group));
  }
  return result;
}

function funnelRight(width: number, high: bigint, low: bigint, amount: bigint): bigint {
  return BigInt.asUintN(width, ((high << BigInt(width)) | low) >> amount);
}

const evaluators = {
  ctpop: (_, a) => BigInt(populationCount(a)),
  ctlz: (width, a) => BigInt(width - bitLength(a)),
  cttz: (width, a) => BigInt(trailingZeros(width, a)),
  bswap: (width, a) => reverseGroups(width, a, 8),
  bitreverse: (width, a) => reverseGroups(width, a, 1),
  abs: (width, a) => (signed(width, a) < 0n ? BigInt.asUintN(width, -a) : a),
  umin: (_, a, b) => (a < b ? a : b),
  umax: (_, a, b) => (a > b ? a : b),
  smin: (width, a, b) => (signed(width, a) < signed(width, b) ? a : b),
  smax: (width, a, b) => (signed(width, a) > signed(width, b) ? a : b),
  "uadd.sat": (width, a, b) => clampUnsigned(width, a + b),
  "usub.sat": (width, a, b) => clampUnsigned(width, a - b),
  "sadd.sat": (width, a, b) => clampSigned(width, signed(width, a) + signed(width, b)),
  "ssub.sat": (width, a, b) => clampSigned(width, signed(width, a) - signed(width, b)),
  "ushl.sat": (width, a, b) => clampUnsigned(width, a << (b < width ? b : BigInt(width))),
  "sshl.sat": (width, a, b) => clampSigned(width, signed(width, a) << (b < width ? b : BigInt(width))),
  fshl: (width, a, b, c) => funnelRight(width, a, b, BigInt(width) - (c % BigInt(width))),
  fshr: (width, a, b, c) => funnelRight(width, a, b, c % BigInt(width)),
} satisfies Record<string, Evaluator>;

/** An intrinsic that {@link evaluateIntegerIntrinsic} knows. */
export type IntegerIntrinsic = keyof typeof evaluators;

/** Whether {@link evaluateIntegerIntrinsic} knows the name. */
export function isIntegerIntrinsic(name: string): name is IntegerIntrinsic {
  return Object.hasOwn(evaluators, name);
}

/** The result of an integer intrinsic on unsigned operands. `ctlz` and `cttz` of zero give the width. */
export function evaluateIntegerIntrinsic(name: IntegerIntrinsic, width: number, a: bigint, b = 0n, c = 0n): bigint {
  const evaluate: Evaluator = evaluators[name];
  return evaluate(width, a, b, c);
}
