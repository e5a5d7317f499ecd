/**
 * What each operation of the rule language means, in SMT-LIB's theory of bit vectors. It is written from the language
 * reference and shares nothing with the compiler's own arithmetic, so that each checks the other.
 */
import { Flag, type IntPredicate } from "@ordo/core";

/** A formula over operands `a`, `b` and `c`, the first of which is `n` bits wide, for a result of `m` bits. */
export type Formula = (n: number, a: string, b: string, c: string, m: number) => string;

export const number = (bits: number, value: bigint | number): string =>
  `(_ bv${BigInt.asUintN(bits, BigInt(value))} ${bits})`;
export const all = (...parts: string[]): string => `(and true ${parts.join(" ")})`;
export const any = (...parts: string[]): string => `(or false ${parts.join(" ")})`;
export const bit = (condition: string): string => `(ite ${condition} #b1 #b0)`;
export const isSet = (a: string): string => `(= ${a} #b1)`;
export const resize = (from: number, to: number, a: string): string =>
  to > from ? zext(to - from, a) : slice(to - 1, 0, a);

const slice = (high: number, low: number, a: string): string => `((_ extract ${high} ${low}) ${a})`;
const zext = (more: number, a: string): string => `((_ zero_extend ${more}) ${a})`;
const sext = (more: number, a: string): string => `((_ sign_extend ${more}) ${a})`;
const indices = (n: number): number[] => Array.from({ length: n }, (_, i) => i);
const signedMin = (n: number): string => number(n, 1n << BigInt(n - 1));
const isNegative = (n: number, a: string): string => isSet(slice(n - 1, n - 1, a));
const isZero = (n: number, a: string): string => `(= ${a} ${number(n, 0)})`;

const plain =
  (operator: string): Formula =>
  (_, a, b) =>
    `(${operator} ${a} ${b})`;
const pick =
  (test: string): Formula =>
  (_, a, b) =>
    `(ite (${test} ${a} ${b}) ${a} ${b})`;
const truth =
  (formula: Formula): Formula =>
  (...operands) =>
    bit(formula(...operands));

function wraps(operator: string, extend: typeof zext): Formula {
  return (n, a, b) => {
    const more = operator === "bvmul" ? n : 1;
    return `(distinct (${operator} ${extend(more, a)} ${extend(more, b)}) ${extend(more, `(${operator} ${a} ${b})`)})`;
  };
}

/** The number of zeros before the first set bit among `positions`. */
function zerosBefore(n: number, a: string, positions: number[]): string {
  return positions.reduceRight(
    (rest, at, i) => `(ite ${isSet(slice(at, at, a))} ${number(n, i)} ${rest})`,
    number(n, n),
  );
}

function reverse(unit: number): Formula {
  return (n, a) =>
    indices(n / unit)
      .map((i) => slice(i * unit + unit - 1, i * unit, a))
      .reduce((high, low) => `(concat ${high} ${low})`);
}

const funnelAmount = (n: number, c: string): string => zext(n, `(bvurem ${c} ${number(n, n)})`);
const fshl: Formula = (n, a, b, c) => slice(2 * n - 1, n, `(bvshl (concat ${a} ${b}) ${funnelAmount(n, c)})`);
const fshr: Formula = (n, a, b, c) => slice(n - 1, 0, `(bvlshr (concat ${a} ${b}) ${funnelAmount(n, c)})`);
const highProduct =
  (extend: typeof zext): Formula =>
  (n, a, b) =>
    slice(2 * n - 1, n, `(bvmul ${extend(n, a)} ${extend(n, b)})`);

function saturateSigned(operator: string): Formula {
  return (n, a, b, c, m) => {
    const limit = `(ite ${isNegative(n, a)} ${signedMin(n)} (bvnot ${signedMin(n)}))`;
    return `(ite ${wraps(operator, sext)(n, a, b, c, m)} ${limit} (${operator} ${a} ${b}))`;
  };
}

/** Bits `high` to `low` of the sum or difference with a carry, which is one bit wider than the operands. */
function withCarry(operator: string, part: "value" | "carry"): Formula {
  return (n, a, b, c) => {
    const exact = `(${operator} (${operator} ${zext(1, a)} ${zext(1, b)}) ${zext(n, c)})`;
    return part === "value" ? slice(n - 1, 0, exact) : slice(n, n, exact);
  };
}

/** The result of each operation, where it is not poison. */
export const VALUES: Readonly<Record<string, Formula>> = {
  ...Object.fromEntries(
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor".split(" ").map((name) => [name, plain(`bv${name}`)]),
  ),
  select: (_, a, b, c) => `(ite ${isSet(a)} ${b} ${c})`,
  zext: (n, a, _, __, m) => zext(m - n, a),
  sext: (n, a, _, __, m) => sext(m - n, a),
  trunc: (n, a, _, __, m) => resize(n, m, a),
  resize: (n, a, _, __, m) => resize(n, m, a),
  freeze: (_, a) => a,
  umin: pick("bvult"),
  umax: pick("bvugt"),
  smin: pick("bvslt"),
  smax: pick("bvsgt"),
  abs: (n, a) => `(ite ${isNegative(n, a)} (bvneg ${a}) ${a})`,
  ctpop: (n, a) =>
    `(bvadd ${number(n, 0)} ${indices(n)
      .map((i) => zext(n - 1, slice(i, i, a)))
      .join(" ")})`,
  ctlz: (n, a) => zerosBefore(n, a, indices(n).reverse()),
  cttz: (n, a) => zerosBefore(n, a, indices(n)),
  bswap: reverse(8),
  bitreverse: reverse(1),
  fshl,
  fshr,
  uaddsat: (n, a, b) => `(ite (bvult (bvadd ${a} ${b}) ${a}) ${number(n, -1)} (bvadd ${a} ${b}))`,
  usubsat: (n, a, b) => `(ite (bvult ${a} ${b}) ${number(n, 0)} (bvsub ${a} ${b}))`,
  saddsat: saturateSigned("bvadd"),
  ssubsat: saturateSigned("bvsub"),
  umulhi: highProduct(zext),
  smulhi: highProduct(sext),
  addcarry: withCarry("bvadd", "value"),
  subborrow: withCarry("bvsub", "value"),
  carry: withCarry("bvadd", "carry"),
  borrow: withCarry("bvsub", "carry"),
  addOverflows: truth(wraps("bvadd", zext)),
  mulOverflows: truth(wraps("bvmul", zext)),
  addOverflowsSigned: truth(wraps("bvadd", sext)),
  subOverflowsSigned: truth(wraps("bvsub", sext)),
  mulOverflowsSigned: truth(wraps("bvmul", sext)),
};

/** In the place of a flag: the operation is always poison then. */
export const ALWAYS = 0;
/** In the place of a flag: the second operand of `abs`, `ctlz` and `cttz`, which rules cannot name. */
export const POISON_SWITCH: number = 1 << 24;

type Hazards = readonly (readonly [flag: number, when: Formula])[];

const wrapping = (operator: string): Hazards => [
  [Flag.NoUnsignedWrap, wraps(operator, zext)],
  [Flag.NoSignedWrap, wraps(operator, sext)],
];
const oversized: Formula = (n, _, b) => `(bvuge ${b} ${number(n, n)})`;
const loses =
  (there: string, back: string): Formula =>
  (_, a, b) =>
    `(distinct (${back} (${there} ${a} ${b}) ${b}) ${a})`;
const truncates =
  (extend: typeof zext): Formula =>
  (n, a, _, __, m) =>
    `(distinct ${a} ${extend(n - m, resize(n, m, a))})`;

/** When each operation makes poison out of operands that are not. */
// biome-ignore format: a table
export const POISON: Readonly<Record<string, Hazards>> = {
  add: wrapping("bvadd"),
  sub: wrapping("bvsub"),
  mul: wrapping("bvmul"),
  udiv: [[Flag.Exact, (n, a, b) => `(not ${isZero(n, `(bvurem ${a} ${b})`)})`]],
  sdiv: [[Flag.Exact, (n, a, b) => `(not ${isZero(n, `(bvsrem ${a} ${b})`)})`]],
  shl: [[ALWAYS, oversized], [Flag.NoUnsignedWrap, loses("bvshl", "bvlshr")], [Flag.NoSignedWrap, loses("bvshl", "bvashr")]],
  lshr: [[ALWAYS, oversized], [Flag.Exact, loses("bvlshr", "bvshl")]],
  ashr: [[ALWAYS, oversized], [Flag.Exact, loses("bvlshr", "bvshl")]],
  or: [[Flag.Disjoint, (n, a, b) => `(not ${isZero(n, `(bvand ${a} ${b})`)})`]],
  icmp: [[Flag.SameSign, (n, a, b) => isNegative(n, `(bvxor ${a} ${b})`)]],
  zext: [[Flag.NonNegative, isNegative]],
  trunc: [[Flag.NoUnsignedWrap, truncates(zext)], [Flag.NoSignedWrap, truncates(sext)]],
  abs: [[POISON_SWITCH, (n, a) => `(= ${a} ${signedMin(n)})`]],
  ctlz: [[POISON_SWITCH, isZero]],
  cttz: [[POISON_SWITCH, isZero]],
};

/** A value, and whether it is poison. */
export interface Symbolic {
  readonly value: string;
  readonly poison: string;
}

/** When executing the operation is undefined behaviour. */
export function faults(operation: string, n: number, a: Symbolic, b: Symbolic): string {
  if (!/^[us](div|rem)$/.test(operation)) return "false";
  const overflows = all(any(a.poison, `(= ${a.value} ${signedMin(n)})`), `(= ${b.value} ${number(n, -1)})`);
  return any(b.poison, isZero(n, b.value), operation[0] === "s" ? overflows : "false");
}

/** Whether `a` and `b` satisfy the predicate. */
export function compares(predicate: IntPredicate, a: string, b: string): string {
  return `(${predicate === "eq" ? "=" : predicate === "ne" ? "distinct" : `bv${predicate}`} ${a} ${b})`;
}

/** The number of leading bits of `a` that equal its sign. */
export function signBits(n: number, a: string): string {
  return VALUES.ctlz(n, `(bvxor ${a} (bvashr ${a} ${number(n, n - 1)}))`, "", "", n);
}
