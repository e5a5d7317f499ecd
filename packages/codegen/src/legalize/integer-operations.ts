// Integer operations that the machine lacks, in terms of those that it has.
import { type Dag, type DagKind, type DagNode, type IntPredicate, smallSplatOf, type Type, types } from "@ordo/core";
import { callRuntime } from "../build/abi.ts";
import type { LoweringContext } from "../build/context.ts";
import type { Lowered } from "../description/legality.ts";
import { countLeadingZeros, countOnes, countTrailingZeros, exchangeFields, funnelShift } from "./bit-operations.ts";
import { integerHelperName } from "./libcalls.ts";
import { overflowByComparison, saturate } from "./overflow.ts";
import { promote } from "./promotion.ts";

type Expansion = (dag: Dag, node: DagNode, a: DagNode, b: DagNode) => Lowered;

const choose =
  (predicate: IntPredicate): Expansion =>
  (dag, _, a, b) =>
    dag.select(dag.icmp(predicate, a, b), a, b);
const saturating: Expansion = (dag, node, a, b) => saturate(dag, node.kind, a, b);
const funnelling: Expansion = (dag, node) =>
  funnelShift(dag, node, smallSplatOf(node.operand2) >= 0 ? smallSplatOf(node.operand2) : Number.NaN);

/** The expansions that suit scalars and vectors alike. */
const LANEWISE: Partial<Record<DagKind, Expansion>> = {
  umin: choose("ult"),
  umax: choose("ugt"),
  smin: choose("slt"),
  smax: choose("sgt"),
  abs: (dag, node, a) => {
    const sign = dag.binary("ashr", a, node.type.scalar.bits - 1);
    return dag.binary("sub", dag.binary("xor", a, sign), sign);
  },
  "uadd.sat": saturating,
  "usub.sat": saturating,
  "sadd.sat": saturating,
  "ssub.sat": saturating,
  fshl: funnelling,
  fshr: funnelling,
  ctpop: (dag, _, a) => countOnes(dag, a),
  ctlz: (dag, _, a) => countLeadingZeros(dag, a),
  cttz: (dag, _, a) => countTrailingZeros(dag, a),
  bswap: (dag, node, a) => exchangeFields(dag, a, 8, node.type.scalar.bits),
  bitreverse: (dag, node, a) => exchangeFields(dag, node.type.scalar.bits > 8 ? dag.unary("bswap", a) : a, 1, 8),
};

const overflowing: Expansion = (dag, node, a, b) => ({ results: overflowByComparison(dag, node.kind, a, b) });
const both =
  (first: DagKind, second: DagKind): Expansion =>
  (dag, _, a, b) => ({
    results: [dag.binary(first, a, b), dag.binary(second, a, b)],
  });

const carrying: Expansion = (dag, node, a, b) => {
  const [partial, first] = overflowByComparison(dag, node.kind, a, b);
  if (node.operand2.small === 0) return { results: [partial, first] };
  const [result, second] = overflowByComparison(dag, node.kind, partial, dag.cast("zext", node.operand2, node.type));
  return { results: [result, dag.binary("or", first, second)] };
};

const SCALAR: Partial<Record<DagKind, Expansion>> = {
  ...LANEWISE,
  addcarry: carrying,
  subborrow: carrying,
  sborrow: (dag, node, a, b) =>
    dag.binary("or", dag.icmp("slt", a, b), dag.binary("and", dag.icmp("eq", a, b), node.operand2)),
  saddoverflow: overflowing,
  ssuboverflow: overflowing,
  umuloverflow: overflowing,
  smuloverflow: overflowing,
  umullohi: both("mul", "umulhi"),
  smullohi: both("mul", "smulhi"),
  udivrem: both("udiv", "urem"),
  sdivrem: both("sdiv", "srem"),
  zext: (dag, node, a) => dag.binary("and", dag.cast("anyext", a, node.type), (1n << BigInt(a.type.bits)) - 1n),
  sext: (dag, node, a) => {
    if (a.type === types.i1) return dag.binary("sub", 0, dag.cast("zext", a, node.type));
    const extra = node.type.bits - a.type.bits;
    return dag.binary("ashr", dag.binary("shl", dag.cast("anyext", a, node.type), extra), extra);
  },
  select: (dag, node, condition, a) => {
    const b = node.operand2;
    return dag.binary("xor", b, dag.binary("and", dag.binary("xor", a, b), dag.cast("sext", condition, node.type)));
  },
};

/** The operations on `i1` that are logic. */
export const BOOLEAN_EQUIVALENTS: Partial<Record<DagKind, DagKind>> = {
  and: "and",
  or: "or",
  xor: "xor",
  add: "xor",
  sub: "xor",
  mul: "and",
  umin: "and",
  smax: "and",
  umax: "or",
  smin: "or",
};

/** For an operation that is one result of another: that other, and which result. */
const HALVES: Partial<Record<DagKind, readonly [DagKind, number]>> = {
  udiv: ["udivrem", 0],
  urem: ["udivrem", 1],
  sdiv: ["sdivrem", 0],
  srem: ["sdivrem", 1],
  umulhi: ["umullohi", 1],
  smulhi: ["smullohi", 1],
};

/** Expands an operation on vectors of integers into others on vectors, if there is a way. */
export function expandLanewise(dag: Dag, node: DagNode): Lowered {
  return LANEWISE[node.kind]?.(dag, node, node.operand0, node.operand(Math.min(1, node.operandCount - 1)));
}

/** Whether {@link expandLanewise} has a way. */
export const hasLanewiseExpansion = (kind: DagKind): boolean => LANEWISE[kind] !== undefined;

/** Expands an operation on scalar integers. */
export function expandIntegerOperation(context: LoweringContext, node: DagNode): Lowered {
  const { dag, table } = context;
  const { kind } = node;
  if (node.operandCount === 0 || node.isChained) return undefined;
  const a = node.operand0;
  const b = node.operandCount > 1 ? node.operand1 : a;
  const type = kind === "icmp" ? a.type : node.type;
  const logic = type === types.i1 ? expandBoolean(dag, node, a, b) : undefined;
  if (logic !== undefined) return logic;
  const half = HALVES[kind];
  if (half !== undefined && table.has(half[0], type)) return dag.result(dag.binary(half[0], a, b), half[1], type);
  if (kind === "umulhi" || kind === "smulhi") return highProduct(context, kind, a, b);

  const wider = table.isLegalType(type) ? table.integers.filter((each) => each.bits > type.bits) : [];
  const capable = wider.find((each) => table.has(kind, each));
  const expansion = SCALAR[kind];
  const wide = capable ?? (expansion === undefined || type === types.i1 ? wider[0] : undefined);
  const promoted = wide === undefined ? undefined : promote(dag, node, wide);
  if (promoted !== undefined) return promoted;
  if (expansion !== undefined) return expansion(dag, node, a, b);
  if (!table.isLegalType(type) || (half === undefined && kind !== "mul")) return undefined;
  const division = kind === "urem" ? "udiv" : kind === "srem" ? "sdiv" : undefined;
  if (division !== undefined && table.has(division, type))
    return dag.binary("sub", a, dag.binary("mul", dag.binary(division, a, b), b));
  return callRuntime(context, integerHelperName(kind, type), type, [a, b]).value;
}

function expandBoolean(dag: Dag, node: DagNode, a: DagNode, b: DagNode): DagNode | undefined {
  const logic = BOOLEAN_EQUIVALENTS[node.kind];
  if (logic !== undefined) return dag.binary(logic, a, b);
  if (node.kind === "select") {
    const c = node.operand2;
    if (b.small === -1) return dag.binary("or", a, c);
    if (c.small === -1) return dag.binary("or", dag.not(a), b);
    return dag.binary("or", dag.binary("and", a, b), dag.binary("and", dag.not(a), c));
  }
  if (node.kind !== "icmp" || (node.predicate !== "eq" && node.predicate !== "ne")) return undefined;
  const differs = dag.binary("xor", a, b);
  return node.predicate === "ne" ? differs : dag.not(differs);
}

/** The high half of a product, through a type that holds all of it. */
export function highProductIn(dag: Dag, kind: DagKind, a: DagNode, b: DagNode, wide: Type): DagNode {
  const extension = kind === "umulhi" ? "zext" : "sext";
  const product = dag.binary("mul", dag.cast(extension, a, wide), dag.cast(extension, b, wide));
  return dag.cast("trunc", dag.binary("lshr", product, a.type.scalar.bits), a.type);
}

function highProduct({ dag, table }: LoweringContext, kind: "umulhi" | "smulhi", a: DagNode, b: DagNode): DagNode {
  const { bits } = a.type;
  const word = table.word.bits;
  if (2 * bits <= word) return highProductIn(dag, kind, a, b, table.integerFor(2 * bits));
  if (bits < word || (bits > word && kind === "umulhi")) return highProductIn(dag, kind, a, b, types.int(2 * bits));
  if (kind === "smulhi") {
    const correction = (x: DagNode, y: DagNode): DagNode => dag.binary("and", dag.binary("ashr", x, bits - 1), y);
    return dag.binary("sub", dag.binary("sub", dag.binary("umulhi", a, b), correction(a, b)), correction(b, a));
  }
  const low = (x: DagNode): DagNode => dag.binary("and", x, (1n << BigInt(bits / 2)) - 1n);
  const high = (x: DagNode): DagNode => dag.binary("lshr", x, bits / 2);
  const productPlus = (x: DagNode, y: DagNode, addend: DagNode): DagNode =>
    dag.binary("add", dag.binary("mul", x, y), addend);
  const first = productPlus(high(a), low(b), high(dag.binary("mul", low(a), low(b))));
  const second = productPlus(low(a), high(b), low(first));
  return dag.binary("add", productPlus(high(a), high(b), high(first)), high(second));
}
