/**
 * Wrapped intervals of integers: the values from `lower` upward to `upper`, inclusive, going round past zero if need be.
 *
 * One representation serves signed and unsigned reasoning alike. An operation returns a range that holds every defined
 * result; where the exact set is not an interval, it picks a small one that covers it.
 */

import { allOnes, bitLength, type compareIntegers, type IntegerOperation, signBit } from "./integers.ts";
import { KnownBits } from "./known-bits.ts";

type Predicate = Parameters<typeof compareIntegers>[0];

const least = (a: bigint, b: bigint): bigint => (a < b ? a : b);
const greatest = (a: bigint, b: bigint): bigint => (a > b ? a : b);

const fullByWidth = new Map<number, IntegerRange>();

/** An immutable wrapped interval of integers of one width. */
export class IntegerRange {
  /** Whether it holds no value. */
  readonly isEmpty: boolean;
  /** The greatest unsigned integer of the width. */
  private readonly mask: bigint;

  private constructor(
    /** The width of the integers. */
    readonly width: number,
    /** The first value, unsigned. */
    readonly lower: bigint,
    /** The number of values, from 0 to 2^width. */
    readonly size: bigint,
    /** Whether it holds every value. */
    readonly isFull: boolean,
  ) {
    this.isEmpty = size === 0n;
    this.mask = allOnes(width);
  }

  /** Every value. */
  static full(width: number): IntegerRange {
    let range = fullByWidth.get(width);
    if (range === undefined) {
      range = new IntegerRange(width, 0n, allOnes(width) + 1n, true);
      fullByWidth.set(width, range);
    }
    return range;
  }

  /** No value. */
  static empty(width: number): IntegerRange {
    return new IntegerRange(width, 0n, 0n, false);
  }

  /** One value. */
  static single(width: number, value: bigint): IntegerRange {
    return new IntegerRange(width, value & allOnes(width), 1n, false);
  }

  /** The mathematical integers from `first` to `last`, reduced modulo 2^width. It is empty if `last < first`. */
  static between(width: number, first: bigint, last: bigint): IntegerRange {
    return IntegerRange.sized(width, first, last - first + 1n);
  }

  /** From `lower` up to but not including `end`, wrapping, as `!range` writes it. Equal bounds give every value. */
  static halfOpen(width: number, lower: bigint, end: bigint): IntegerRange {
    const size = BigInt.asUintN(width, end - lower);
    return size === 0n ? IntegerRange.full(width) : IntegerRange.sized(width, lower, size);
  }

  private static sized(width: number, lower: bigint, size: bigint): IntegerRange {
    const mask = allOnes(width);
    if (size > mask) return IntegerRange.full(width);
    return size <= 0n ? IntegerRange.empty(width) : new IntegerRange(width, lower & mask, size, false);
  }

  /** The values between the least and the greatest that the bits allow, as unsigned integers. */
  static fromKnownBits(known: KnownBits): IntegerRange {
    const { width } = known;
    return known.isUnknown ? IntegerRange.full(width) : IntegerRange.between(width, known.one, known.maximum);
  }

  /** The values `x` for which `x predicate y` holds for some `y` in `other`. It is exact when `other` is one value. */
  static allowedBy(predicate: Predicate, other: IntegerRange): IntegerRange {
    const { width } = other;
    if (other.isEmpty) return other;
    switch (predicate) {
      case "eq":
        return other;
      case "ne":
        return other.size === 1n ? other.complement() : IntegerRange.full(width);
      case "ult":
        return IntegerRange.between(width, 0n, other.unsignedMaximum - 1n);
      case "ule":
        return IntegerRange.between(width, 0n, other.unsignedMaximum);
      case "ugt":
        return IntegerRange.between(width, other.unsignedMinimum + 1n, allOnes(width));
      case "uge":
        return IntegerRange.between(width, other.unsignedMinimum, allOnes(width));
      case "slt":
        return IntegerRange.between(width, -signBit(width), other.signedMaximum - 1n);
      case "sle":
        return IntegerRange.between(width, -signBit(width), other.signedMaximum);
      case "sgt":
        return IntegerRange.between(width, other.signedMinimum + 1n, allOnes(width - 1));
      case "sge":
        return IntegerRange.between(width, other.signedMinimum, allOnes(width - 1));
    }
  }

  /** Its only value, unsigned, if it has exactly one. */
  get singleValue(): bigint | undefined {
    return this.size === 1n ? this.lower : undefined;
  }

  /** The last value, unsigned. */
  get upper(): bigint {
    return BigInt.asUintN(this.width, this.lower + this.size - 1n);
  }

  /** The least value, as unsigned. */
  get unsignedMinimum(): bigint {
    return this.lower + this.size - 1n > this.mask ? 0n : this.lower;
  }

  /** The greatest value, as unsigned. */
  get unsignedMaximum(): bigint {
    return least(this.lower + this.size - 1n, this.mask);
  }

  /** The least value, as a signed integer. */
  get signedMinimum(): bigint {
    const { lower } = this;
    const limit = signBit(this.width);
    const first = lower < limit ? lower : lower - this.mask - 1n;
    return first + this.size > limit ? -limit : first;
  }

  /** The greatest value, as a signed integer. */
  get signedMaximum(): bigint {
    const { lower } = this;
    const limit = signBit(this.width);
    return least((lower < limit ? lower : lower - this.mask - 1n) + this.size, limit) - 1n;
  }

  /** How far up from `lower` a value lies. */
  private distanceTo(value: bigint): bigint {
    return (value - this.lower) & this.mask;
  }

  /** Whether it holds the value. */
  has(value: bigint): boolean {
    return this.distanceTo(value) < this.size;
  }

  /** Whether it holds every value of the other. */
  contains(other: IntegerRange): boolean {
    if (this.isFull || other.isEmpty) return true;
    return this.size >= other.size && this.distanceTo(other.lower) + other.size <= this.size;
  }

  /** Whether some value is in both. */
  overlaps(other: IntegerRange): boolean {
    return !this.isEmpty && !other.isEmpty && (this.has(other.lower) || other.has(this.lower));
  }

  /** Whether both hold the same values. */
  equals(other: IntegerRange): boolean {
    return this.lower === other.lower && this.size === other.size;
  }

  /** Exactly the values that it does not hold. */
  complement(): IntegerRange {
    return IntegerRange.sized(this.width, this.lower + this.size, this.mask + 1n - this.size);
  }

  /** The smallest range that holds both. */
  union(other: IntegerRange): IntegerRange {
    if (this.contains(other)) return this;
    if (other.contains(this)) return other;
    const fromHere = greatest(this.size, this.distanceTo(other.lower) + other.size);
    const fromThere = greatest(other.size, other.distanceTo(this.lower) + this.size);
    const here = fromHere < fromThere || (fromHere === fromThere && this.lower < other.lower);
    return IntegerRange.sized(this.width, here ? this.lower : other.lower, least(fromHere, fromThere));
  }

  /** The smallest range that holds the values in both. */
  intersect(other: IntegerRange): IntegerRange {
    if (this.contains(other)) return other;
    if (other.contains(this)) return this;
    const startsInside = this.has(other.lower);
    const endsInside = other.has(this.lower);
    // Overlapping at both ends, they share two pieces, which either range covers.
    if (startsInside && endsInside) return this.size <= other.size ? this : other;
    if (startsInside) return IntegerRange.sized(this.width, other.lower, this.size - this.distanceTo(other.lower));
    if (endsInside) return IntegerRange.sized(this.width, this.lower, other.size - other.distanceTo(this.lower));
    return IntegerRange.empty(this.width);
  }

  /** The result of `icmp` if it is the same for all values of the two ranges. */
  compare(predicate: Predicate, other: IntegerRange): boolean | undefined {
    if (this.isEmpty || other.isEmpty) return undefined;
    if (predicate === "eq" || predicate === "ne") {
      if (!this.overlaps(other)) return predicate === "ne";
      return this.size === 1n && other.size === 1n ? predicate === "eq" : undefined;
    }
    const { isSigned, isLess, isStrict } = ORDERINGS[predicate];
    const low = bounds(isLess ? this : other, isSigned);
    const high = bounds(isLess ? other : this, isSigned);
    if (isStrict ? low.last < high.first : low.last <= high.first) return true;
    return (isStrict ? low.first >= high.last : low.first > high.last) ? false : undefined;
  }

  /** Exactly the values plus a constant. */
  offset(amount: bigint): IntegerRange {
    return IntegerRange.sized(this.width, this.lower + amount, this.size);
  }

  /** The values, zero-extended. */
  zext(width: number): IntegerRange {
    return this.isEmpty
      ? IntegerRange.empty(width)
      : IntegerRange.between(width, this.unsignedMinimum, this.unsignedMaximum);
  }

  /** The values, sign-extended. */
  sext(width: number): IntegerRange {
    return this.isEmpty
      ? IntegerRange.empty(width)
      : IntegerRange.between(width, this.signedMinimum, this.signedMaximum);
  }

  /** The values, truncated. */
  trunc(width: number): IntegerRange {
    return IntegerRange.sized(width, this.lower, this.size);
  }

  /** The top bits that all its values share. */
  toKnownBits(): KnownBits {
    if (this.isFull || this.isEmpty) return KnownBits.unknown(this.width);
    const first = this.unsignedMinimum;
    const shared = ~allOnes(bitLength(first ^ this.unsignedMaximum));
    return KnownBits.fromMasks(this.width, ~first & shared, first & shared);
  }

  /** Whether the operation stays within the unsigned, or the signed, integers for all values of the two ranges. */
  neverWraps(operation: "add" | "sub" | "mul", other: IntegerRange, isSigned: boolean): boolean {
    const { first, last } = exactBounds(operation, this, other, isSigned);
    const bias = isSigned ? signBit(this.width) : 0n;
    return first + bias >= 0n && last + bias <= this.mask;
  }

  /** The results of a binary operation, leaving out those that `nuw` or `nsw` make poison. */
  apply(operation: IntegerOperation, other: IntegerRange, nuw = false, nsw = false): IntegerRange {
    const { width } = this;
    if (this.isEmpty || other.isEmpty) return IntegerRange.empty(width);
    let result = wrappedResult(operation, this, other);
    if (operation !== "add" && operation !== "sub" && operation !== "mul") return result;
    if (nuw) {
      const { first, last } = exactBounds(operation, this, other, false);
      result = result.intersect(IntegerRange.between(width, greatest(first, 0n), least(last, allOnes(width))));
    }
    if (nsw) {
      const { first, last } = exactBounds(operation, this, other, true);
      const limit = signBit(width);
      result = result.intersect(IntegerRange.between(width, greatest(first, -limit), least(last, limit - 1n)));
    }
    return result;
  }

  /** The results of a minimum or maximum. */
  extremum(name: "umin" | "umax" | "smin" | "smax", other: IntegerRange): IntegerRange {
    if (this.isEmpty || other.isEmpty) return IntegerRange.empty(this.width);
    const pick = name === "umin" || name === "smin" ? least : greatest;
    const a = bounds(this, name[0] === "s");
    const b = bounds(other, name[0] === "s");
    return IntegerRange.between(this.width, pick(a.first, b.first), pick(a.last, b.last));
  }

  /** As `[lower, upper]`. */
  toString(): string {
    return this.isFull ? "full" : this.isEmpty ? "empty" : `[${this.lower}, ${this.upper}]`;
  }
}

const ORDERINGS = {
  ult: { isSigned: false, isLess: true, isStrict: true },
  ule: { isSigned: false, isLess: true, isStrict: false },
  ugt: { isSigned: false, isLess: false, isStrict: true },
  uge: { isSigned: false, isLess: false, isStrict: false },
  slt: { isSigned: true, isLess: true, isStrict: true },
  sle: { isSigned: true, isLess: true, isStrict: false },
  sgt: { isSigned: true, isLess: false, isStrict: true },
  sge: { isSigned: true, isLess: false, isStrict: false },
};

interface Bounds {
  readonly first: bigint;
  readonly last: bigint;
}

function bounds(range: IntegerRange, isSigned: boolean): Bounds {
  return isSigned
    ? { first: range.signedMinimum, last: range.signedMaximum }
    : { first: range.unsignedMinimum, last: range.unsignedMaximum };
}

function extremes(a: bigint, b: bigint, c: bigint, d: bigint): Bounds {
  return { first: least(least(a, b), least(c, d)), last: greatest(greatest(a, b), greatest(c, d)) };
}

/** The least and greatest results in unbounded integers. */
function exactBounds(operation: "add" | "sub" | "mul", x: IntegerRange, y: IntegerRange, isSigned: boolean): Bounds {
  const { first: a, last: b } = bounds(x, isSigned);
  const { first: c, last: d } = bounds(y, isSigned);
  if (operation === "mul") return extremes(a * c, a * d, b * c, b * d);
  return operation === "add" ? { first: a + c, last: b + d } : { first: a - d, last: b - c };
}

const within = (width: number, { first, last }: Bounds): IntegerRange => IntegerRange.between(width, first, last);

function shiftedResult(operation: "shl" | "lshr" | "ashr", x: IntegerRange, y: IntegerRange): IntegerRange {
  const { width } = x;
  const far = least(y.unsignedMaximum, BigInt(width - 1));
  const near = least(y.unsignedMinimum, BigInt(width - 1));
  if (operation === "shl") return wrappedResult("mul", x, IntegerRange.between(width, 1n << near, 1n << far));
  if (operation === "lshr") return IntegerRange.between(width, x.unsignedMinimum >> far, x.unsignedMaximum >> near);
  const { first, last } = bounds(x, true);
  return within(width, extremes(first >> near, first >> far, last >> near, last >> far));
}

function wrappedResult(operation: IntegerOperation, x: IntegerRange, y: IntegerRange): IntegerRange {
  const { width } = x;
  const between = (first: bigint, last: bigint): IntegerRange => IntegerRange.between(width, first, last);
  switch (operation) {
    case "add":
      return between(x.lower + y.lower, x.lower + y.lower + x.size + y.size - 2n);
    case "sub":
      return between(x.lower - y.lower - y.size + 1n, x.lower + x.size - 1n - y.lower);
    case "mul":
      return within(width, exactBounds("mul", x, y, false)).intersect(within(width, exactBounds("mul", x, y, true)));
    case "shl":
    case "lshr":
    case "ashr":
      return shiftedResult(operation, x, y);
    case "udiv":
      return between(
        x.unsignedMinimum / greatest(y.unsignedMaximum, 1n),
        x.unsignedMaximum / greatest(y.unsignedMinimum, 1n),
      );
    case "urem":
      return between(0n, least(x.unsignedMaximum, y.unsignedMaximum - 1n));
    case "sdiv": {
      const { first: a, last: b } = bounds(x, true);
      const { first: c, last: d } = bounds(y, true);
      return c > 0n ? within(width, extremes(a / c, a / d, b / c, b / d)) : IntegerRange.full(width);
    }
    case "srem": {
      const limit = greatest(-y.signedMinimum, y.signedMaximum) - 1n;
      return between(greatest(least(x.signedMinimum, 0n), -limit), least(greatest(x.signedMaximum, 0n), limit));
    }
    case "and":
      return between(0n, least(x.unsignedMaximum, y.unsignedMaximum));
    case "or":
    case "xor": {
      const first = operation === "or" ? greatest(x.unsignedMinimum, y.unsignedMinimum) : 0n;
      return between(first, allOnes(bitLength(x.unsignedMaximum | y.unsignedMaximum)));
    }
  }
}
