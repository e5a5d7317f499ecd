import { expect, test } from "vitest";
import {
  allOnes,
  compareIntegers,
  compareKnownBits,
  evaluateInteger,
  evaluateIntegerIntrinsic,
  IntegerRange,
  KnownBits,
  knownBitsOfIntrinsic,
  knownBitsOfOperation,
  wrapsSigned,
  wrapsUnsigned,
} from "../../src/arithmetic/index.ts";

const OPERATIONS = [
  "add",
  "sub",
  "mul",
  "udiv",
  "sdiv",
  "urem",
  "srem",
  "shl",
  "lshr",
  "ashr",
  "and",
  "or",
  "xor",
] as const;
const PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"] as const;
const INTRINSICS = [
  "ctpop",
  "ctlz",
  "cttz",
  "bitreverse",
  "abs",
  "umin",
  "umax",
  "smin",
  "smax",
  "usub.sat",
  "fshl",
  "fshr",
] as const;
const WIDTHS = [1, 3, 8, 31, 32, 33, 63, 64, 65, 128];

let seed = 1n;
function random(width: number) {
  seed = BigInt.asUintN(192, seed * 0x5851f42d4c957f2d14057b7ef767814f2545f4914f6cdd1dn + 1n);
  return BigInt.asUintN(width, seed >> 60n);
}
/** Small, nearly all ones or anything, so that edges are met often. */
function interesting(width: number) {
  const value = random(width) >> (random(1) ? random(8) % BigInt(width + 1) : 0n);
  return random(2) === 0n ? value ^ allOnes(width) : value;
}
function bitsAround(width: number, value: bigint) {
  const known = ~interesting(width);
  return KnownBits.fromMasks(width, ~value & known, value & known);
}
function rangeAround(width: number, value: bigint) {
  return IntegerRange.between(width, value - (interesting(width) >> 1n), value + (interesting(width) >> 1n));
}
const admits = (known: KnownBits, value: bigint) => (known.zero & value) === 0n && (known.one & ~value) === 0n;

test.each(WIDTHS)("known bits of i%i admit every actual result", (width) => {
  const wrong: string[] = [];
  for (let round = 0; round < 600; round++) {
    const [a, b, c] = [interesting(width), interesting(width), interesting(width)];
    const [x, y, z] = [bitsAround(width, a), bitsAround(width, b), bitsAround(width, c)];
    for (const operation of OPERATIONS) {
      const result = evaluateInteger(operation, width, a, b);
      if (typeof result === "bigint" && !admits(knownBitsOfOperation(operation, x, y), result))
        wrong.push(`${operation} ${x} ${y}`);
    }
    for (const name of INTRINSICS) {
      if (!admits(knownBitsOfIntrinsic(name, x, y, z), evaluateIntegerIntrinsic(name, width, a, b, c)))
        wrong.push(`${name} ${x} ${y}`);
    }
    for (const predicate of PREDICATES) {
      if (compareKnownBits(predicate, x, y) === !compareIntegers(predicate, width, a, b))
        wrong.push(`${predicate} ${x} ${y}`);
    }
    for (const to of WIDTHS) {
      if (!admits(x.zext(to), BigInt.asUintN(to, a))) wrong.push(`zext ${x} ${to}`);
      if (!admits(x.sext(to), BigInt.asUintN(to, BigInt.asIntN(width, a)))) wrong.push(`sext ${x} ${to}`);
    }
  }
  expect(wrong.slice(0, 5)).toEqual([]);
});

test.each(WIDTHS)("known bits of i%i constants stay exact", (width) => {
  for (let round = 0; round < 50; round++) {
    const [a, b] = [interesting(width), interesting(width)];
    for (const operation of OPERATIONS) {
      const result = evaluateInteger(operation, width, a, b);
      const known = knownBitsOfOperation(operation, KnownBits.constant(width, a), KnownBits.constant(width, b));
      if (typeof result === "bigint") expect([known.one, known.maximum]).toEqual([result, result]);
    }
  }
  expect(KnownBits.constant(width, -5).one).toBe(BigInt.asUintN(width, -5n));
});

test.each([1, 3, 4, 8, 64])("ranges of i%i hold every actual result", (width) => {
  const wrong: string[] = [];
  for (let round = 0; round < 1500; round++) {
    const [a, b] = [interesting(width), interesting(width)];
    const [x, y] = [rangeAround(width, a), rangeAround(width, b)];
    for (const operation of OPERATIONS) {
      const result = evaluateInteger(operation, width, a, b);
      if (typeof result !== "bigint") continue;
      const isArithmetic = operation === "add" || operation === "sub" || operation === "mul";
      const nuw = isArithmetic && !wrapsUnsigned(operation, width, a, b);
      const nsw = isArithmetic && !wrapsSigned(operation, width, a, b);
      if (!x.apply(operation, y).has(result) || !x.apply(operation, y, nuw, nsw).has(result))
        wrong.push(`${operation} ${x} ${y}`);
      if (isArithmetic && !nsw && x.neverWraps(operation, y, true)) wrong.push(`nsw ${operation} ${x} ${y}`);
      if (isArithmetic && !nuw && x.neverWraps(operation, y, false)) wrong.push(`nuw ${operation} ${x} ${y}`);
    }
    for (const predicate of PREDICATES) {
      if (x.compare(predicate, y) === !compareIntegers(predicate, width, a, b)) wrong.push(`${predicate} ${x} ${y}`);
    }
    if (!x.union(y).contains(x) || !x.union(y).contains(y)) wrong.push(`union ${x} ${y}`);
    if (y.has(a) && !x.intersect(y).has(a)) wrong.push(`intersect ${x} ${y}`);
    if (y.complement().has(a) === y.has(a)) wrong.push(`complement ${y}`);
    if (!admits(x.toKnownBits(), a)) wrong.push(`bits ${x}`);
    if (!IntegerRange.fromKnownBits(bitsAround(width, a)).has(a)) wrong.push(`from bits ${a}`);
  }
  expect(wrong.slice(0, 5)).toEqual([]);
});

test("ranges decide compares", () => {
  const digits = IntegerRange.between(8, 48n, 57n);
  expect(digits.offset(-48n).compare("ult", IntegerRange.single(8, 10n))).toBe(true);
  expect(digits.compare("ult", IntegerRange.single(8, 57n))).toBeUndefined();
  expect(`${IntegerRange.between(8, -3n, 4n).intersect(IntegerRange.between(8, 2n, 9n))}`).toBe("[2, 4]");
});
