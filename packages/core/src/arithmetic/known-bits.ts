/**
 * Which bits of an integer are known to be zero, and which to be one.
 *
 * Up to 64 bits the two masks are held as 32-bit halves, so that no BigInt is made; wider masks are bigints. This file
 * has the primitives that depend on that representation, and known-bits-operations.ts composes the rest from them.
 * Instances are immutable, and no mask has a bit set at or above the width.
 */

import { allOnes, bitLength, populationCount, populationCount32, signBit, trailingZeros } from "./integers.ts";

const HALF = 0x100000000;

/** The low word of a mask of `count` bits. */
function lowMask(count: number): number {
  return count >= 32 ? -1 : ~(-1 << count);
}

/** The high word of a mask of `count` bits. */
function highMask(count: number): number {
  return count <= 32 ? 0 : lowMask(count - 32);
}

function join(low: number, high: number): bigint {
  if (high === 0) return low === 0 ? 0n : BigInt(low >>> 0);
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

function joinAsNumber(low: number, high: number): number {
  return high === 0 ? low >>> 0 : (high >>> 0) * HALF + (low >>> 0);
}

function leadingOnes(width: number, low: number, high: number): number {
  const gapsHigh = ~high & highMask(width);
  return width - (gapsHigh !== 0 ? 64 - Math.clz32(gapsHigh) : 32 - Math.clz32(~low & lowMask(width)));
}

function trailingOnes(low: number, high: number): number {
  if (low !== -1) return 31 - Math.clz32(~low & (low + 1));
  return high === -1 ? 64 : 63 - Math.clz32(~high & (high + 1));
}

/** The high word of a pair shifted left by 0 to 63. */
function shiftedHigh(low: number, high: number, amount: number): number {
  return amount === 0 ? high : amount < 32 ? (high << amount) | (low >>> (32 - amount)) : low << (amount - 32);
}

/** The low word of a pair shifted right by 0 to 63. */
function shiftedLow(low: number, high: number, amount: number): number {
  return amount === 0 ? low : amount < 32 ? (low >>> amount) | (high << (32 - amount)) : high >>> (amount - 32);
}

const unknownByWidth: (KnownBits | undefined)[] = new Array(65).fill(undefined);

/** Bits of an integer that are known to be zero or one. Operands of one operation have the same width. */
export class KnownBits {
  /** Whether no bit is known. */
  readonly isUnknown: boolean;

  private constructor(
    /** The width of the integer. */
    readonly width: number,
    private readonly zeroLow: number,
    private readonly zeroHigh: number,
    private readonly oneLow: number,
    private readonly oneHigh: number,
    private readonly wide: { readonly zero: bigint; readonly one: bigint } | null,
  ) {
    this.isUnknown = wide === null ? (zeroLow | zeroHigh | oneLow | oneHigh) === 0 : (wide.zero | wide.one) === 0n;
  }

  private static narrow(width: number, zeroLow: number, zeroHigh: number, oneLow: number, oneHigh: number): KnownBits {
    if (width > 32) {
      const high = width === 64 ? -1 : ~(-1 << (width - 32));
      return new KnownBits(width, zeroLow | 0, zeroHigh & high, oneLow | 0, oneHigh & high, null);
    }
    const low = width === 32 ? -1 : ~(-1 << width);
    return new KnownBits(width, zeroLow & low, 0, oneLow & low, 0, null);
  }

  /** From the masks of known zeros and known ones, which are cut to the width. */
  static fromMasks(width: number, zero: bigint, one: bigint): KnownBits {
    if (width > 64) return new KnownBits(width, 0, 0, 0, 0, { zero: zero & allOnes(width), one: one & allOnes(width) });
    const word = (mask: bigint): number => Number(BigInt.asIntN(32, mask));
    return KnownBits.narrow(width, word(zero), word(zero >> 32n), word(one), word(one >> 32n));
  }

  /** Nothing known. */
  static unknown(width: number): KnownBits {
    if (width > 64) return KnownBits.fromMasks(width, 0n, 0n);
    unknownByWidth[width] ??= new KnownBits(width, 0, 0, 0, 0, null);
    return unknownByWidth[width];
  }

  /** Every bit known. The value may be negative; a number must be a safe integer, and is the faster form. */
  static constant(width: number, value: bigint | number): KnownBits {
    if (typeof value === "bigint" || width > 64) return KnownBits.fromMasks(width, ~BigInt(value), BigInt(value));
    const high = Math.floor(value / HALF) | 0;
    return KnownBits.narrow(width, ~value, ~high, value | 0, high);
  }

  /** Known only to have so many zeros at the top and at the bottom. */
  static zeros(width: number, leading: number, trailing: number): KnownBits {
    if (leading <= 0 && trailing <= 0) return KnownBits.unknown(width);
    const top = Math.min(Math.max(width - leading, 0), width);
    const bottom = Math.min(Math.max(trailing, 0), width);
    if (width > 64) return KnownBits.fromMasks(width, ~allOnes(top) | allOnes(bottom), 0n);
    return KnownBits.narrow(width, ~lowMask(top) | lowMask(bottom), ~highMask(top) | highMask(bottom), 0, 0);
  }

  /** The mask of bits known to be zero. */
  get zero(): bigint {
    return this.wide ? this.wide.zero : join(this.zeroLow, this.zeroHigh);
  }

  /** The mask of bits known to be one. It is also the least unsigned value, and the value of a constant. */
  get one(): bigint {
    return this.wide ? this.wide.one : join(this.oneLow, this.oneHigh);
  }

  /** The greatest unsigned value. */
  get maximum(): bigint {
    return this.zero ^ allOnes(this.width);
  }

  /** The least unsigned value as a number; above 2^53 it is rounded. */
  get smallMinimum(): number {
    return this.wide ? Number(this.wide.one) : joinAsNumber(this.oneLow, this.oneHigh);
  }

  /** The greatest unsigned value as a number; above 2^53 it is rounded. */
  get smallMaximum(): number {
    if (this.wide) return Number(this.maximum);
    return joinAsNumber(~this.zeroLow & lowMask(this.width), ~this.zeroHigh & highMask(this.width));
  }

  /** Whether every bit is known. */
  get isConstant(): boolean {
    if (this.isUnknown) return false;
    if (this.wide) return (this.wide.zero | this.wide.one) === allOnes(this.width);
    return (
      (this.zeroLow | this.oneLow) === lowMask(this.width) && (this.zeroHigh | this.oneHigh) === highMask(this.width)
    );
  }

  /** Whether some bit is known both ways, so that no value fits: the integer is poison, or never computed. */
  get hasConflict(): boolean {
    if (this.wide) return (this.wide.zero & this.wide.one) !== 0n;
    return ((this.zeroLow & this.oneLow) | (this.zeroHigh & this.oneHigh)) !== 0;
  }

  /** Whether every bit is known to be zero. */
  get isZero(): boolean {
    return this.trailingZeros === this.width;
  }

  /** Whether some bit is known to be one. */
  get isNonZero(): boolean {
    return this.wide ? this.wide.one !== 0n : (this.oneLow | this.oneHigh) !== 0;
  }

  /** Whether the sign bit is known to be one. */
  get isNegative(): boolean {
    return !this.isUnknown && this.isOneAt(this.width - 1);
  }

  /** Whether the sign bit is known to be zero. */
  get isNonNegative(): boolean {
    return !this.isUnknown && this.isZeroAt(this.width - 1);
  }

  /** How many top bits are known to be zero. */
  get leadingZeros(): number {
    if (this.isUnknown) return 0;
    return this.wide ? this.width - bitLength(this.maximum) : leadingOnes(this.width, this.zeroLow, this.zeroHigh);
  }

  /** How many top bits are known to be one. */
  get leadingOnes(): number {
    return this.wide ? this.not().leadingZeros : leadingOnes(this.width, this.oneLow, this.oneHigh);
  }

  /** How many bottom bits are known to be zero. */
  get trailingZeros(): number {
    return this.wide ? trailingZeros(this.width, this.maximum) : trailingOnes(this.zeroLow, this.zeroHigh);
  }

  /** How many bottom bits are known, either way. */
  get trailingKnown(): number {
    if (this.wide) return trailingZeros(this.width, (this.wide.zero | this.wide.one) ^ allOnes(this.width));
    return trailingOnes(this.zeroLow | this.oneLow, this.zeroHigh | this.oneHigh);
  }

  /** How many top bits are known to equal the sign bit, itself included. */
  get signBits(): number {
    return this.isUnknown ? 1 : this.leadingZeros || this.leadingOnes || 1;
  }

  /** The most bits that can be one. */
  get maximumPopulation(): number {
    if (this.wide) return populationCount(this.maximum);
    return this.width - populationCount32(this.zeroLow) - populationCount32(this.zeroHigh);
  }

  /** Whether bit `index` is known to be zero. */
  isZeroAt(index: number): boolean {
    if (this.wide) return ((this.wide.zero >> BigInt(index)) & 1n) !== 0n;
    return ((index < 32 ? this.zeroLow >>> index : this.zeroHigh >>> (index - 32)) & 1) !== 0;
  }

  /** Whether bit `index` is known to be one. */
  isOneAt(index: number): boolean {
    if (this.wide) return ((this.wide.one >> BigInt(index)) & 1n) !== 0n;
    return ((index < 32 ? this.oneLow >>> index : this.oneHigh >>> (index - 32)) & 1) !== 0;
  }

  /** Whether some bit is known to differ between the two. */
  contradicts(other: KnownBits): boolean {
    if (this.wide) return ((this.zero & other.one) | (this.one & other.zero)) !== 0n;
    const low = (this.zeroLow & other.oneLow) | (this.oneLow & other.zeroLow);
    return (low | (this.zeroHigh & other.oneHigh) | (this.oneHigh & other.zeroHigh)) !== 0;
  }

  /** The bits of the integer plus the least signed value, whose unsigned order is the signed order of these. */
  flipSign(): KnownBits {
    const { width, zeroLow, zeroHigh, oneLow, oneHigh } = this;
    if (this.isUnknown) return this;
    if (this.wide) return this.xor(KnownBits.constant(width, signBit(width)));
    const low = width <= 32 ? (zeroLow ^ oneLow) & (1 << (width - 1)) : 0;
    const high = width > 32 ? (zeroHigh ^ oneHigh) & (1 << (width - 33)) : 0;
    return new KnownBits(width, zeroLow ^ low, zeroHigh ^ high, oneLow ^ low, oneHigh ^ high, null);
  }

  /** Whether no bit can be one in both. */
  isDisjointFrom(other: KnownBits): boolean {
    if (this.wide) return (this.wide.zero | other.zero) === allOnes(this.width);
    const { width } = this;
    return (this.zeroLow | other.zeroLow) === lowMask(width) && (this.zeroHigh | other.zeroHigh) === highMask(width);
  }

  /** Whether every bit that can be one here is known to be one in the other. */
  isSubsetOf(other: KnownBits): boolean {
    if (this.wide) return (this.wide.zero | other.one) === allOnes(this.width);
    const { width } = this;
    return (this.zeroLow | other.oneLow) === lowMask(width) && (this.zeroHigh | other.oneHigh) === highMask(width);
  }

  /** What is known of a value that is either this or the other, as at a phi. */
  commonWith(other: KnownBits): KnownBits {
    if (this.isUnknown || this === other) return this;
    if (other.isUnknown) return other;
    if (this.wide) return KnownBits.fromMasks(this.width, this.zero & other.zero, this.one & other.one);
    const { width, zeroLow, zeroHigh, oneLow, oneHigh } = other;
    return KnownBits.narrow(
      width,
      this.zeroLow & zeroLow,
      this.zeroHigh & zeroHigh,
      this.oneLow & oneLow,
      this.oneHigh & oneHigh,
    );
  }

  /** What is known of a value that both describe. */
  combinedWith(other: KnownBits): KnownBits {
    if (this.isUnknown) return other;
    if (other.isUnknown) return this;
    if (this.wide) return KnownBits.fromMasks(this.width, this.zero | other.zero, this.one | other.one);
    const { width, zeroLow, zeroHigh, oneLow, oneHigh } = other;
    return KnownBits.narrow(
      width,
      this.zeroLow | zeroLow,
      this.zeroHigh | zeroHigh,
      this.oneLow | oneLow,
      this.oneHigh | oneHigh,
    );
  }

  /** The bits of the complement. */
  not(): KnownBits {
    if (this.isUnknown) return this;
    if (this.wide) return KnownBits.fromMasks(this.width, this.one, this.zero);
    return new KnownBits(this.width, this.oneLow, this.oneHigh, this.zeroLow, this.zeroHigh, null);
  }

  /** The bits of `this & other`. */
  and(other: KnownBits): KnownBits {
    if (this.wide) return KnownBits.fromMasks(this.width, this.zero | other.zero, this.one & other.one);
    const { width, zeroLow, zeroHigh, oneLow, oneHigh } = other;
    return KnownBits.narrow(
      width,
      this.zeroLow | zeroLow,
      this.zeroHigh | zeroHigh,
      this.oneLow & oneLow,
      this.oneHigh & oneHigh,
    );
  }

  /** The bits of `this | other`. */
  or(other: KnownBits): KnownBits {
    if (this.wide) return KnownBits.fromMasks(this.width, this.zero & other.zero, this.one | other.one);
    const { width, zeroLow, zeroHigh, oneLow, oneHigh } = other;
    return KnownBits.narrow(
      width,
      this.zeroLow & zeroLow,
      this.zeroHigh & zeroHigh,
      this.oneLow | oneLow,
      this.oneHigh | oneHigh,
    );
  }

  /** The bits of `this ^ other`. */
  xor(other: KnownBits): KnownBits {
    if (this.isUnknown) return this;
    if (other.isUnknown) return other;
    if (this.wide) return this.or(other).and(this.and(other).not());
    return KnownBits.narrow(
      this.width,
      (this.zeroLow & other.zeroLow) | (this.oneLow & other.oneLow),
      (this.zeroHigh & other.zeroHigh) | (this.oneHigh & other.oneHigh),
      (this.zeroLow & other.oneLow) | (this.oneLow & other.zeroLow),
      (this.zeroHigh & other.oneHigh) | (this.oneHigh & other.zeroHigh),
    );
  }

  /**
   * The bits of `this + other + carry`; a carry of `null` is unknown. Carries are monotone, so one is known wherever
   * it is the same in the least sum and in the greatest.
   */
  add(other: KnownBits, carry: 0 | 1 | null = 0): KnownBits {
    if (this.isUnknown) return this;
    if (other.isUnknown) return other;
    if (this.wide) {
      const least = this.one + other.one + BigInt(carry ?? 0);
      const most = this.maximum + other.maximum + BigInt(carry ?? 1);
      const known = (this.zero | this.one) & (other.zero | other.one) & ~(least ^ most);
      return KnownBits.fromMasks(this.width, ~least & known, least & known);
    }
    const leastLow = (this.oneLow >>> 0) + (other.oneLow >>> 0) + (carry ?? 0);
    const leastHigh = this.oneHigh + other.oneHigh + (leastLow >= HALF ? 1 : 0);
    const mostLow = (~this.zeroLow >>> 0) + (~other.zeroLow >>> 0) + (carry ?? 1);
    const mostHigh = ~this.zeroHigh + ~other.zeroHigh + (mostLow >= HALF ? 1 : 0);
    const low = (this.zeroLow | this.oneLow) & (other.zeroLow | other.oneLow) & ~(leastLow ^ mostLow);
    const high = (this.zeroHigh | this.oneHigh) & (other.zeroHigh | other.oneHigh) & ~(leastHigh ^ mostHigh);
    return KnownBits.narrow(this.width, ~leastLow & low, ~leastHigh & high, leastLow & low, leastHigh & high);
  }

  /** The bits of `this - other`. */
  sub(other: KnownBits): KnownBits {
    return this.add(other.not(), 1);
  }

  /** The bits after a shift left by a constant; by the width or more, all are zero. */
  shl(amount: number): KnownBits {
    const { width } = this;
    if (amount >= width) return KnownBits.zeros(width, width, 0);
    if (this.wide) {
      return KnownBits.fromMasks(width, (this.zero << BigInt(amount)) | allOnes(amount), this.one << BigInt(amount));
    }
    return KnownBits.narrow(
      width,
      (amount < 32 ? this.zeroLow << amount : 0) | lowMask(amount),
      shiftedHigh(this.zeroLow, this.zeroHigh, amount) | highMask(amount),
      amount < 32 ? this.oneLow << amount : 0,
      shiftedHigh(this.oneLow, this.oneHigh, amount),
    );
  }

  /** The bits after a logical shift right by a constant; by the width or more, all are zero. */
  lshr(amount: number): KnownBits {
    const { width } = this;
    if (amount >= width) return KnownBits.zeros(width, width, 0);
    if (this.isUnknown) return KnownBits.zeros(width, amount, 0);
    return this.extract(amount, width - amount).zext(width);
  }

  /** The bits after an arithmetic shift right by a constant; by the width or more, all are the sign. */
  ashr(amount: number): KnownBits {
    const dropped = Math.min(amount, this.width - 1);
    return this.extract(dropped, this.width - dropped).sext(this.width);
  }

  /** The `width` bits that start at bit `offset`, which is below this width. Any past the top are unknown. */
  extract(offset: number, width: number): KnownBits {
    if (this.isUnknown) return KnownBits.unknown(width);
    if (this.wide || width > 64)
      return KnownBits.fromMasks(width, this.zero >> BigInt(offset), this.one >> BigInt(offset));
    return KnownBits.narrow(
      width,
      shiftedLow(this.zeroLow, this.zeroHigh, offset),
      offset < 32 ? this.zeroHigh >>> offset : 0,
      shiftedLow(this.oneLow, this.oneHigh, offset),
      offset < 32 ? this.oneHigh >>> offset : 0,
    );
  }

  /** The low `width` bits. */
  trunc(width: number): KnownBits {
    return this.extract(0, width);
  }

  /** Widened with unknown bits. */
  anyext(width: number): KnownBits {
    return this.extract(0, width);
  }

  /** Widened with zeros. A smaller width truncates. */
  zext(width: number): KnownBits {
    if (this.wide || width > 64) return KnownBits.fromMasks(width, this.zero | ~allOnes(this.width), this.one);
    const zeroLow = this.zeroLow | ~lowMask(this.width);
    return KnownBits.narrow(width, zeroLow, this.zeroHigh | ~highMask(this.width), this.oneLow, this.oneHigh);
  }

  /** Widened with copies of the sign bit. A smaller width truncates. */
  sext(width: number): KnownBits {
    if (this.isNonNegative) return this.zext(width);
    return this.isNegative ? this.not().zext(width).not() : this.anyext(width);
  }

  /** The bits from the top down, as `0`, `1` and `?`. */
  toString(): string {
    let text = "";
    for (let index = this.width - 1; index >= 0; index--) {
      text += this.isZeroAt(index) ? "0" : this.isOneAt(index) ? "1" : "?";
    }
    return text;
  }
}
