// IEEE arithmetic on the bits, for any format. Each operation finds its exact result, or one with a sticky low bit, as
// a wide integer times a power of two, and one routine rounds that to nearest even. No exception flags are raised.
import {
  allOnes,
  type Builder,
  constants,
  type FloatType,
  floatInfinity,
  floatNaN,
  signBit,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import { formatOf } from "../legalize/conversions.ts";

/** A float, taken apart. If it is finite, its magnitude is `significand * 2^exponent`. */
interface Unpacked {
  readonly isNegative: Value;
  /** The bits without the sign. */
  readonly magnitude: Value;
  readonly significand: Value;
  readonly exponent: Value;
  readonly isZero: Value;
  readonly isInfinite: Value;
  readonly isNaN: Value;
}

const int32 = (value: number): Value => constants.int(types.i32, value);
const or = (b: Builder, ...terms: Value[]): Value => terms.reduce((x, y) => b.binary("or", x, y));
const and = (b: Builder, x: Value, y: Value): Value => b.binary("and", x, y);
const leadingZeros = (b: Builder, value: Value): Value =>
  b.resize(b.intrinsic("ctlz", [value, constants.false]), types.i32, "zext");
const shift = (b: Builder, kind: "shl" | "lshr", value: Value, amount: Value): Value =>
  b.binary(kind, value, b.resize(amount, value.type, "zext"));
const infinityOf = (type: Type): bigint => floatInfinity((type as FloatType).format);

/** Holds the product of two significands, and a few bits more. */
const workTypeOf = (type: Type): Type => types.int(2 * Math.max(type.bits, 32));

function unpack(b: Builder, value: Value, work: Type): Unpacked {
  const { type } = value;
  const { precision, stored, bias } = formatOf(type);
  const bits = b.cast("bitcast", value, types.int(type.bits));
  const magnitude = b.binary("and", bits, signBit(type.bits) - 1n);
  const biased = b.resize(b.binary("lshr", magnitude, stored), types.i32, "zext");
  const fraction = b.resize(b.binary("and", bits, allOnes(stored)), work, "zext");
  return {
    isNegative: b.icmp("slt", bits, 0),
    magnitude,
    significand: or(b, fraction, b.binary("shl", b.cast("zext", b.icmp("ne", biased, 0), work), precision - 1)),
    exponent: b.sub(b.intrinsic("umax", [biased, int32(1)]), bias + precision - 1),
    isZero: b.icmp("eq", magnitude, 0),
    isInfinite: b.icmp("eq", magnitude, infinityOf(type)),
    isNaN: b.icmp("ugt", magnitude, infinityOf(type)),
  };
}

/** The bits, without a sign, of the float that is nearest to `significand * 2^exponent`. */
function round(b: Builder, type: Type, significand: Value, exponent: Value): Value {
  const { precision, stored, bias } = formatOf(type);
  const packed = types.int(type.bits);
  const width = significand.type.bits;
  const zeros = leadingZeros(b, b.binary("or", significand, 1));
  const normal = shift(b, "shl", significand, zeros);
  const biased = b.sub(b.add(exponent, width - 1 + bias), zeros);
  const lacking = b.intrinsic("smin", [b.intrinsic("smax", [b.sub(1, biased), int32(0)]), int32(precision + 1)]);
  const lowered = shift(b, "lshr", normal, lacking);
  const sticky = b.cast("zext", b.icmp("ne", shift(b, "shl", lowered, lacking), normal), normal.type);
  const kept = b.binary("lshr", lowered, width - precision);
  const roundsUp = b.icmp(
    "ugt",
    or(b, b.binary("shl", lowered, precision), sticky, b.binary("and", kept, 1)),
    signBit(width),
  );
  // The leading one, and any carry out of it, adds itself to the exponent.
  const field = b.resize(b.intrinsic("smax", [b.sub(biased, 1), int32(0)]), packed, "zext");
  let bits: Value = b.add(
    b.add(b.binary("shl", field, precision - 1), b.resize(kept, packed, "zext")),
    b.cast("zext", roundsUp, packed),
  );
  if (stored === precision) {
    const high = b.binary("lshr", bits, precision - 1);
    const leadingOne = b.binary("shl", b.cast("zext", b.icmp("ne", high, 0), packed), precision - 1);
    bits = or(b, b.binary("shl", high, stored), leadingOne, b.binary("and", bits, allOnes(precision - 1)));
  }
  return b.select(b.icmp("eq", significand, 0), 0, b.select(b.icmp("sgt", biased, 2 * bias), infinityOf(type), bits));
}

function withSign(b: Builder, type: Type, isNegative: Value, magnitude: Value): Value {
  return b.cast(
    "bitcast",
    or(b, magnitude, b.binary("shl", b.cast("zext", isNegative, magnitude.type), type.bits - 1)),
    type,
  );
}

/** `result`, unless an operand is NaN, whose payload then goes on, or the operation is invalid. */
function unlessNaN(b: Builder, x: Unpacked, y: Unpacked, isInvalid: Value, result: Value): Value {
  const { type } = result;
  const payload = b.select(x.isNaN, x.magnitude, b.select(y.isNaN, y.magnitude, 0));
  const isNegative = b.select(x.isNaN, x.isNegative, b.select(y.isNaN, y.isNegative, constants.true));
  const nan = withSign(b, type, isNegative, b.binary("or", payload, floatNaN((type as FloatType).format)));
  return b.select(or(b, x.isNaN, y.isNaN, isInvalid), nan, result);
}

/** `value` in another format. */
export function emitConversion(b: Builder, value: Value, type: Type): Value {
  const work = workTypeOf(value.type.bits > type.bits ? value.type : type);
  const x = unpack(b, value, work);
  const growth = formatOf(type).precision - formatOf(value.type).precision;
  const payload = b.resize(
    b.binary(growth > 0 ? "shl" : "lshr", x.significand, Math.abs(growth)),
    types.int(type.bits),
    "zext",
  );
  const nan = b.binary("or", payload, floatNaN((type as FloatType).format));
  const number = b.select(x.isInfinite, infinityOf(type), round(b, type, x.significand, x.exponent));
  return withSign(b, type, x.isNegative, b.select(x.isNaN, nan, number));
}

/** `first + second`. */
export function emitSum(b: Builder, first: Value, second: Value): Value {
  const { type } = first;
  const work = workTypeOf(type);
  const swaps = b.icmp("ult", unpack(b, first, work).magnitude, unpack(b, second, work).magnitude);
  const [x, y] = [b.select(swaps, second, first), b.select(swaps, first, second)].map((value) =>
    unpack(b, value, work),
  );
  // An operand that is further down than this rounds the sum just as it would from there.
  const gap = b.intrinsic("smin", [b.sub(x.exponent, y.exponent), int32(formatOf(type).precision + 3)]);
  const aligned = shift(b, "shl", x.significand, gap);
  const opposes = b.binary("xor", x.isNegative, y.isNegative);
  const sum = b.select(opposes, b.sub(aligned, y.significand), b.add(aligned, y.significand));
  const magnitude = b.select(x.isInfinite, infinityOf(type), round(b, type, sum, b.sub(x.exponent, gap)));
  const isNegative = b.select(b.icmp("eq", sum, 0), and(b, x.isNegative, y.isNegative), x.isNegative);
  return unlessNaN(b, x, y, and(b, opposes, y.isInfinite), withSign(b, type, isNegative, magnitude));
}

/** `first * second`. */
export function emitProduct(b: Builder, first: Value, second: Value): Value {
  const { type } = first;
  const [x, y] = [first, second].map((value) => unpack(b, value, workTypeOf(type)));
  const isInfinite = or(b, x.isInfinite, y.isInfinite);
  const magnitude = b.select(
    isInfinite,
    infinityOf(type),
    round(b, type, b.mul(x.significand, y.significand), b.add(x.exponent, y.exponent)),
  );
  const result = withSign(b, type, b.binary("xor", x.isNegative, y.isNegative), magnitude);
  return unlessNaN(b, x, y, and(b, isInfinite, or(b, x.isZero, y.isZero)), result);
}

/** `first / second`. */
export function emitQuotient(b: Builder, first: Value, second: Value): Value {
  const { type } = first;
  const work = workTypeOf(type);
  const [x, y] = [first, second].map((value) => unpack(b, value, work));
  // With the dividend at the top, the quotient has bits to spare below those that are kept.
  const zeros = leadingZeros(b, b.binary("or", x.significand, 1));
  const dividend = shift(b, "shl", x.significand, zeros);
  const divisor = b.select(y.isZero, 1, y.significand);
  const quotient = b.binary("udiv", dividend, divisor);
  const sticky = b.cast("zext", b.icmp("ne", b.mul(quotient, divisor), dividend), work);
  const finite = round(b, type, or(b, quotient, sticky), b.sub(b.sub(x.exponent, zeros), y.exponent));
  const magnitude = b.select(or(b, x.isInfinite, y.isZero), infinityOf(type), b.select(y.isInfinite, 0, finite));
  const result = withSign(b, type, b.binary("xor", x.isNegative, y.isNegative), magnitude);
  return unlessNaN(b, x, y, or(b, and(b, x.isZero, y.isZero), and(b, x.isInfinite, y.isInfinite)), result);
}

/** -1, 0 or 1 as `first` is below, equal to or above `second`, and whether the two are unordered. */
export function emitComparison(
  b: Builder,
  first: Value,
  second: Value,
  result: Type,
): { order: Value; isUnordered: Value } {
  const [x, y] = [first, second].map((value) => unpack(b, value, workTypeOf(first.type)));
  const [left, right] = [x, y].map(({ isNegative, magnitude }) => b.select(isNegative, b.sub(0, magnitude), magnitude));
  const order = b.intrinsic("scmp", [left, right], result, [result, left.type]);
  return { order, isUnordered: or(b, x.isNaN, y.isNaN) };
}
