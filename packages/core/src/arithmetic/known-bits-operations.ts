/**
 * Known bits through every integer operation, composed from the primitives of {@link KnownBits}.
 *
 * Each result holds for every choice of operands for which the operation is defined. Where none is (a shift that is
 * always too far, a division by zero), any answer would hold, and the answer is "unknown".
 */

import { evaluateIntegerIntrinsic, type IntegerIntrinsic } from "./integer-intrinsics.ts";
import { type compareIntegers, evaluateInteger, type IntegerOperation } from "./integers.ts";
import { KnownBits } from "./known-bits.ts";

type Predicate = Parameters<typeof compareIntegers>[0];

function leadingOnes(width: number, count: number): KnownBits {
  return KnownBits.zeros(width, count, 0).not();
}

/** Known only to be at most `bound`. */
function atMost(width: number, bound: number): KnownBits {
  return KnownBits.zeros(width, width - (32 - Math.clz32(bound)), 0);
}

/** Only what is known of the low `count` bits. */
function lowBits(known: KnownBits, count: number): KnownBits {
  return count === 0 ? KnownBits.unknown(known.width) : known.trunc(count).anyext(known.width);
}

function multiply(a: KnownBits, b: KnownBits): KnownBits {
  const { width } = a;
  const zeros = KnownBits.zeros(width, a.leadingZeros + b.leadingZeros - width, a.trailingZeros + b.trailingZeros);
  const exact = Math.min(a.trailingKnown, b.trailingKnown, 31);
  if (exact === 0) return zeros;
  const product = Math.imul(a.trunc(exact).smallMinimum, b.trunc(exact).smallMinimum);
  return zeros.combinedWith(KnownBits.constant(exact, product).anyext(width));
}

function divideUnsigned(a: KnownBits, b: KnownBits): KnownBits {
  const divisorBits = 32 - Math.clz32(Math.min(b.smallMinimum, 0x7fffffff));
  return KnownBits.zeros(a.width, a.leadingZeros + Math.max(divisorBits - 1, 0), 0);
}

function remainderUnsigned(a: KnownBits, b: KnownBits): KnownBits {
  const low = lowBits(a, b.trailingZeros);
  const bound = b.isConstant ? b.sub(KnownBits.constant(b.width, 1)) : b;
  return low.combinedWith(KnownBits.zeros(a.width, Math.max(a.leadingZeros, bound.leadingZeros), 0));
}

function remainderSigned(a: KnownBits, b: KnownBits): KnownBits {
  if (a.isNonNegative && b.isNonNegative) return remainderUnsigned(a, b);
  return lowBits(a, b.trailingZeros).combinedWith(KnownBits.zeros(a.width, a.leadingZeros, 0));
}

function shift(operation: "shl" | "lshr" | "ashr", a: KnownBits, amount: KnownBits): KnownBits {
  const { width } = a;
  const least = amount.smallMinimum;
  if (least >= width) return KnownBits.unknown(width);
  if (amount.isConstant)
    return operation === "shl" ? a.shl(least) : operation === "lshr" ? a.lshr(least) : a.ashr(least);
  const most = Math.min(amount.smallMaximum, width - 1);
  if (operation === "shl") return KnownBits.zeros(width, a.leadingZeros - most, a.trailingZeros + least);
  const trailing = a.trailingZeros - most;
  if (operation === "lshr" || a.isNonNegative) return KnownBits.zeros(width, a.leadingZeros + least, trailing);
  return a.isNegative ? leadingOnes(width, a.leadingOnes + least) : KnownBits.zeros(width, 0, trailing);
}

/** The known bits of a binary operation, ignoring flags. A shift's amount may have another width. */
export function knownBitsOfOperation(operation: IntegerOperation, a: KnownBits, b: KnownBits): KnownBits {
  switch (operation) {
    case "and":
      return a.and(b);
    case "or":
      return a.or(b);
    case "xor":
      return a.xor(b);
    case "add":
      return a.add(b);
    case "sub":
      return a.sub(b);
    case "shl":
    case "lshr":
    case "ashr":
      return shift(operation, a, b);
  }
  if (a.isConstant && b.isConstant) {
    const result = evaluateInteger(operation, a.width, a.one, b.one);
    return typeof result === "bigint" ? KnownBits.constant(a.width, result) : KnownBits.unknown(a.width);
  }
  if (operation === "mul") return multiply(a, b);
  if (b.isZero) return KnownBits.unknown(a.width);
  if (operation === "urem") return remainderUnsigned(a, b);
  if (operation === "srem") return remainderSigned(a, b);
  const isUnsigned = operation === "udiv" || (a.isNonNegative && b.isNonNegative);
  return isUnsigned ? divideUnsigned(a, b) : KnownBits.unknown(a.width);
}

function unsignedMinimum(a: KnownBits, b: KnownBits): KnownBits {
  return a.commonWith(b).combinedWith(KnownBits.zeros(a.width, Math.max(a.leadingZeros, b.leadingZeros), 0));
}

function funnelShift(isLeft: boolean, high: KnownBits, low: KnownBits, amount: KnownBits): KnownBits {
  const { width } = high;
  if (!amount.isConstant) return KnownBits.unknown(width);
  const distance = Number(amount.one % BigInt(width));
  const left = isLeft ? distance : width - distance;
  return high.shl(left).or(low.lshr(width - left));
}

/** The known bits of an integer intrinsic. Operands that it does not take are ignored. */
export function knownBitsOfIntrinsic(name: IntegerIntrinsic, a: KnownBits, b = a, c = a): KnownBits {
  const { width } = a;
  switch (name) {
    case "ctpop":
      return atMost(width, a.maximumPopulation);
    case "ctlz":
    case "cttz":
      return atMost(width, a.isNonZero ? width - 1 : width);
    case "bswap":
    case "bitreverse": {
      if (a.isUnknown) return a;
      const zero = evaluateIntegerIntrinsic(name, width, a.zero);
      return KnownBits.fromMasks(width, zero, evaluateIntegerIntrinsic(name, width, a.one));
    }
    case "abs":
      return a.isNonNegative ? a : KnownBits.zeros(width, a.leadingOnes - 1, a.trailingZeros);
    case "umin":
      return unsignedMinimum(a, b);
    case "umax":
      return unsignedMinimum(a.not(), b.not()).not();
    case "smin":
      return unsignedMinimum(a.flipSign(), b.flipSign()).flipSign();
    case "smax":
      return unsignedMinimum(a.not().flipSign(), b.not().flipSign()).flipSign().not();
    case "usub.sat":
      return KnownBits.zeros(width, a.leadingZeros, 0);
    case "fshl":
    case "fshr":
      return funnelShift(name === "fshl", a, b, c);
    default:
      return KnownBits.unknown(width);
  }
}

/** Whether `a < b` as unsigned, for all values or for none. */
function isBelow(a: KnownBits, b: KnownBits): boolean | undefined {
  // Rounding is monotone, so a strict order of the rounded bounds is exact; only a tie needs the bigints.
  const aMost = a.smallMaximum;
  const bLeast = b.smallMinimum;
  if (aMost < bLeast || (aMost === bLeast && aMost > Number.MAX_SAFE_INTEGER && a.maximum < b.one)) return true;
  const aLeast = a.smallMinimum;
  const bMost = b.smallMaximum;
  if (aLeast > bMost || (aLeast === bMost && (aLeast <= Number.MAX_SAFE_INTEGER || a.one >= b.maximum))) return false;
  return undefined;
}

function negated(answer: boolean | undefined): boolean | undefined {
  return answer === undefined ? undefined : !answer;
}

/** The result of `icmp` if the known bits decide it. */
export function compareKnownBits(predicate: Predicate, a: KnownBits, b: KnownBits): boolean | undefined {
  if (a.isUnknown && b.isUnknown) return undefined;
  switch (predicate) {
    case "eq":
      return a.contradicts(b) ? false : a.isConstant && b.isConstant ? true : undefined;
    case "ne":
      return negated(compareKnownBits("eq", a, b));
    case "ult":
      return isBelow(a, b);
    case "ugt":
      return isBelow(b, a);
    case "uge":
      return negated(isBelow(a, b));
    case "ule":
      return negated(isBelow(b, a));
    case "slt":
      return isBelow(a.flipSign(), b.flipSign());
    case "sgt":
      return isBelow(b.flipSign(), a.flipSign());
    case "sge":
      return negated(isBelow(a.flipSign(), b.flipSign()));
    case "sle":
      return negated(isBelow(b.flipSign(), a.flipSign()));
  }
}
