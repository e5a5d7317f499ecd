/**
 * The operations of the rule language: how each is typed, and what it computes on constants. On constants every
 * operation is total, as in SMT-LIB: an oversized shift shifts everything out, and division by zero gives all ones.
 */
import { evaluateIntegerIntrinsic, type IntegerIntrinsic } from "../arithmetic/integer-intrinsics.ts";
import { allOnes, wrapsSigned } from "../arithmetic/integers.ts";
import { Flag } from "../ir/opcodes.ts";

/**
 * - `same`: operands and result have one type.
 * - `test`: the operands have one type, and the result is an `i1`.
 * - `widen`, `narrow`, `resize`: the result is wider than the operand, narrower, or of any width.
 * - `select`: an `i1`, then two operands of the result's type.
 * - `sum`, `carry`: two operands of one type and an `i1`; the result has that type, or is an `i1`.
 */
export type Signature = "same" | "test" | "widen" | "narrow" | "resize" | "select" | "sum" | "carry";

/** Operands are unsigned and `bits` wide. The caller wraps the result. */
type Evaluate = (bits: number, a: bigint, b: bigint, c: bigint) => bigint | boolean;

export interface Operation {
  /** The same string as its key, but interned, so that comparing it with a value's kind compares two pointers. */
  readonly name: string;
  readonly arity: number;
  readonly signature: Signature;
  /** Whether the first two operands may be exchanged. */
  readonly commutes: boolean;
  /** The flags that it can carry. */
  readonly flags: number;
  /** Whether it exists only in constant expressions. */
  readonly needsConstants: boolean;
  readonly evaluate: Evaluate;
}

const signed = BigInt.asIntN;
const amount = (bits: number, b: bigint): bigint => (b > bits ? BigInt(bits) : b);

function intrinsic(name: IntegerIntrinsic): Evaluate {
  return (bits, a, b, c) => evaluateIntegerIntrinsic(name, bits, a, b, c);
}

const WRAP = Flag.NoUnsignedWrap | Flag.NoSignedWrap;
// These two share a word with the flags in the table, above every `Flag`.
const COMMUTES = 1 << 20;
const CONSTANT = 1 << 21;

const TABLE: Record<string, [arity: number, Signature, properties: number, Evaluate]> = {
  add: [2, "same", COMMUTES | WRAP, (_, a, b) => a + b],
  sub: [2, "same", WRAP, (_, a, b) => a - b],
  mul: [2, "same", COMMUTES | WRAP, (_, a, b) => a * b],
  udiv: [2, "same", Flag.Exact, (_, a, b) => (b === 0n ? -1n : a / b)],
  sdiv: [2, "same", Flag.Exact, (n, a, b) => (b !== 0n ? signed(n, a) / signed(n, b) : signed(n, a) < 0n ? 1n : -1n)],
  urem: [2, "same", 0, (_, a, b) => (b === 0n ? a : a % b)],
  srem: [2, "same", 0, (n, a, b) => (b === 0n ? a : signed(n, a) % signed(n, b))],
  shl: [2, "same", WRAP, (n, a, b) => a << amount(n, b)],
  lshr: [2, "same", Flag.Exact, (n, a, b) => a >> amount(n, b)],
  ashr: [2, "same", Flag.Exact, (n, a, b) => signed(n, a) >> amount(n, b)],
  and: [2, "same", COMMUTES, (_, a, b) => a & b],
  or: [2, "same", COMMUTES | Flag.Disjoint, (_, a, b) => a | b],
  xor: [2, "same", COMMUTES, (_, a, b) => a ^ b],
  icmp: [2, "test", COMMUTES | Flag.SameSign, () => false],
  select: [3, "select", 0, (_, a, b, c) => (a === 0n ? c : b)],
  zext: [1, "widen", Flag.NonNegative, (_, a) => a],
  sext: [1, "widen", 0, (n, a) => signed(n, a)],
  trunc: [1, "narrow", WRAP, (_, a) => a],
  freeze: [1, "same", 0, (_, a) => a],

  umin: [2, "same", COMMUTES, intrinsic("umin")],
  umax: [2, "same", COMMUTES, intrinsic("umax")],
  smin: [2, "same", COMMUTES, intrinsic("smin")],
  smax: [2, "same", COMMUTES, intrinsic("smax")],
  abs: [1, "same", 0, intrinsic("abs")],
  ctpop: [1, "same", 0, intrinsic("ctpop")],
  ctlz: [1, "same", 0, intrinsic("ctlz")],
  cttz: [1, "same", 0, intrinsic("cttz")],
  bswap: [1, "same", 0, intrinsic("bswap")],
  bitreverse: [1, "same", 0, intrinsic("bitreverse")],
  fshl: [3, "same", 0, intrinsic("fshl")],
  fshr: [3, "same", 0, intrinsic("fshr")],
  uaddsat: [2, "same", COMMUTES, intrinsic("uadd.sat")],
  usubsat: [2, "same", 0, intrinsic("usub.sat")],
  saddsat: [2, "same", COMMUTES, intrinsic("sadd.sat")],
  ssubsat: [2, "same", 0, intrinsic("ssub.sat")],

  // Only the DAG has these.
  umulhi: [2, "same", COMMUTES, (n, a, b) => (a * b) >> BigInt(n)],
  smulhi: [2, "same", COMMUTES, (n, a, b) => (signed(n, a) * signed(n, b)) >> BigInt(n)],
  addcarry: [3, "sum", COMMUTES, (_, a, b, c) => a + b + c],
  subborrow: [3, "sum", 0, (_, a, b, c) => a - b - c],
  carry: [3, "carry", COMMUTES, (n, a, b, c) => a + b + c > allOnes(n)],
  borrow: [3, "carry", 0, (_, a, b, c) => a < b + c],

  resize: [1, "resize", CONSTANT, (_, a) => a],
  addOverflows: [2, "test", CONSTANT, (n, a, b) => a + b > allOnes(n)],
  mulOverflows: [2, "test", CONSTANT, (n, a, b) => a * b > allOnes(n)],
  addOverflowsSigned: [2, "test", CONSTANT, (n, a, b) => wrapsSigned("add", n, a, b)],
  subOverflowsSigned: [2, "test", CONSTANT, (n, a, b) => wrapsSigned("sub", n, a, b)],
  mulOverflowsSigned: [2, "test", CONSTANT, (n, a, b) => wrapsSigned("mul", n, a, b)],
};

export const OPERATIONS: ReadonlyMap<string, Operation> = new Map(
  Object.keys(TABLE).map((name) => {
    const [arity, signature, properties, evaluate] = TABLE[name];
    const commutes = (properties & COMMUTES) !== 0;
    const needsConstants = (properties & CONSTANT) !== 0;
    return [name, { name, arity, signature, commutes, flags: properties & (COMMUTES - 1), needsConstants, evaluate }];
  }),
);

export const FLAGS: ReadonlyMap<string, number> = new Map([
  ["nuw", Flag.NoUnsignedWrap],
  ["nsw", Flag.NoSignedWrap],
  ["exact", Flag.Exact],
  ["disjoint", Flag.Disjoint],
  ["nneg", Flag.NonNegative],
  ["samesign", Flag.SameSign],
]);

/** Names that stand for an expression of their operands, `$0` and `$1`. */
export const SHORTHANDS: ReadonlyMap<string, string> = new Map([
  ["not", "xor($0, -1)"],
  ["neg", "sub(0, $0)"],
  ["signedMax", "-1 >> 1"],
  ["signedMin", "~(-1 >> 1)"],
  ["log2", "cttz($0)"],
  ["lowBits", "~(-1 << $0)"],
  ["highBits", "~(-1 >> $0)"],
  ["isMask", "$0 != 0 && ($0 & ($0 + 1)) == 0"],
  ["allZero", "($1 & ~zeros($0)) == 0"],
  ["allOne", "($1 & ~ones($0)) == 0"],
  ["disjoint", "zeros($0) != 0 && (zeros($0) | zeros($1)) == -1"],
  ["nonNegative", "slt(zeros($0), 0)"],
  ["negative", "slt(ones($0), 0)"],
]);
