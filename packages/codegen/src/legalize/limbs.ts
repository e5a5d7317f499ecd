// Integers of illegal widths, as limbs. A width that does not fill its top limb is first promoted to one that does, so
// only extensions have to mind the bits past the width. Sums and comparisons become carry chains.
import {
  type Dag,
  type DagNode,
  type Extension,
  Flag,
  type IntPredicate,
  intPredicates,
  type Type,
  types,
} from "@ordo/core";
import { callRuntime } from "../build/abi.ts";
import type { LoweringContext } from "../build/context.ts";
import { laneRange } from "../build/vector-intrinsics.ts";
import type { Lowered } from "../description/legality.ts";
import { integerHelperName } from "./libcalls.ts";
import { addLimbs, countZerosOfLimbs, funnelLimbs, multiplyLimbs, shiftLimbs } from "./limb-arithmetic.ts";
import { piecesOf, wrap } from "./pieces.ts";
import { promote } from "./promotion.ts";

/** Past this many limbs a product, which is quadratic in them, is refused. */
const MOST_MULTIPLIED_LIMBS = 512;

/** Lowers a scalar integer node with an illegal type. `undefined` leaves it to the expansions that suit any width. */
export function lowerLimbs(context: LoweringContext, node: DagNode): Lowered {
  const { dag, table } = context;
  const { kind, type } = node;
  if (kind === "trunc" || kind === "zext" || kind === "sext" || kind === "anyext") {
    return resize(context, node.operand0, type, kind === "trunc" ? "anyext" : kind);
  }
  const operated = kind === "icmp" || kind === "sborrow" ? node.operand0.type : type;
  const { piece, count } = table.shapeOf(operated);
  const each = (make: (index: number) => DagNode): DagNode => wrap(context, type, laneRange(0, count).map(make));
  switch (kind) {
    case "int":
      return each((i) => dag.int(piece, node.signed >> BigInt(i * piece.bits)));
    case "undef":
      return each(() => dag.undef(piece));
    case "and":
    case "or":
    case "xor":
      return each((i) => dag.binary(kind, node.operand0.operand(i), node.operand1.operand(i)));
    case "select":
      return each((i) => dag.select(node.operand0, node.operand1.operand(i), node.operand2.operand(i)));
    case "atomicrmw":
    case "cmpxchg": {
      if (count > 1) return undefined;
      const operands = node.operands.map((operand, i) => (i < 2 ? operand : dag.cast("zext", operand, piece)));
      const wide = dag.copy(node, operands, piece);
      return {
        results: [wrap(context, type, [wide]), kind === "cmpxchg" ? dag.carryOf(wide) : undefined],
        chain: wide,
      };
    }
    default:
      if (operated.bits < count * piece.bits) return promote(dag, node, types.int(count * piece.bits));
      return count > 1 ? lowerWholeLimbs(context, node) : undefined;
  }
}

function extendInRegister({ dag, table }: LoweringContext, limb: DagNode, bits: number, extension: Extension): DagNode {
  const extra = limb.type.bits - bits;
  if (extra === 0 || extension === "anyext") return limb;
  const narrow = types.int(bits);
  if (bits > 1 && table.isLegal(extension, limb.type, narrow))
    return dag.cast(extension, dag.cast("trunc", limb, narrow), limb.type);
  if (extension === "zext") return dag.binary("and", limb, (1n << BigInt(bits)) - 1n);
  return dag.binary("ashr", dag.binary("shl", limb, extra), extra);
}

function resize(context: LoweringContext, source: DagNode, type: Type, extension: Extension): DagNode {
  const { dag, table } = context;
  const { piece, count } = table.shapeOf(type);
  const limbs = piecesOf(source);
  const top = limbs.length - 1;
  limbs[top] = extendInRegister(context, limbs[top], source.type.bits - top * limbs[0].type.bits, extension);
  limbs[0] = dag.resize(limbs[0], piece, extension);
  if (count <= limbs.length) return wrap(context, type, limbs.slice(0, count));
  const fill = extension === "sext" ? dag.binary("ashr", limbs[top], piece.bits - 1) : dag.int(piece, 0);
  return wrap(
    context,
    type,
    laneRange(0, count).map((i) => limbs[i] ?? fill),
  );
}

function lowerWholeLimbs(context: LoweringContext, node: DagNode): Lowered {
  const { dag } = context;
  const { kind, type } = node;
  const a = piecesOf(node.operand0);
  const b = node.operandCount > 1 ? piecesOf(node.operand1) : a;
  const zeroExtended = (low: DagNode): DagNode =>
    wrap(
      context,
      type,
      a.map((_, i) => (i === 0 ? low : dag.int(low.type, 0))),
    );
  switch (kind) {
    case "add":
    case "sub":
      return wrap(context, type, addLimbs(dag, kind === "add" ? "addcarry" : "subborrow", a, b, dag.bool(false)).limbs);
    case "addcarry":
    case "subborrow": {
      const { limbs, carry } = addLimbs(dag, kind, a, b, node.operand2);
      return { results: [wrap(context, type, limbs), carry] };
    }
    case "sborrow": {
      const { carry } = addLimbs(dag, "subborrow", a.slice(0, -1), b, node.operand2);
      return dag.node("sborrow", type, a.at(-1), b.at(-1), carry);
    }
    case "icmp":
      return compareLimbs(dag, node.predicate, a, b);
    case "shl":
    case "lshr":
    case "ashr":
      return wrap(context, type, shiftLimbs(dag, kind, a, b[0]));
    case "fshl":
    case "fshr": {
      const amount = piecesOf(node.operand2);
      if (!amount.every((limb, i) => (i === 0 ? limb.small >= 0 : limb.small === 0))) return undefined;
      const distance = amount[0].small % type.bits;
      return wrap(
        context,
        type,
        funnelLimbs(dag, [...b, ...a], kind === "fshr" ? distance : type.bits - distance, a.length),
      );
    }
    case "mul":
      if (a.length > MOST_MULTIPLIED_LIMBS) throw context.unsupported(`multiplying integers of ${type.bits} bits`);
      return wrap(context, type, multiplyLimbs(dag, a, b));
    case "udiv":
    case "urem":
    case "sdiv":
    case "srem": {
      const fitsOneLimb = (limbs: DagNode[]): boolean => limbs.every((limb, i) => i === 0 || limb.small === 0);
      if (fitsOneLimb(a) && fitsOneLimb(b))
        return zeroExtended(dag.binary(kind.endsWith("div") ? "udiv" : "urem", a[0], b[0]));
      return a.length === 2
        ? callRuntime(context, integerHelperName(kind, type), type, node.operands).value
        : undefined;
    }
    case "ctpop":
      return zeroExtended(
        a.map((limb) => dag.unary("ctpop", limb)).reduce((sum, count) => dag.binary("add", sum, count)),
      );
    case "ctlz":
    case "cttz":
      return zeroExtended(
        countZerosOfLimbs(dag, kind, kind === "ctlz" ? a : a.toReversed(), node.flags & Flag.NonNegative),
      );
    case "bswap":
    case "bitreverse":
      return wrap(context, type, a.map((limb) => dag.unary(kind, limb)).reverse());
    default:
      return undefined;
  }
}

const UNSIGNED: Partial<Record<IntPredicate, IntPredicate>> = { slt: "ult", sle: "ule", sgt: "ugt", sge: "uge" };

function compareLimbs(dag: Dag, predicate: IntPredicate, a: DagNode[], b: DagNode[]): DagNode {
  let count = a.length;
  while (count > 1 && a[count - 1] === b[count - 1]) count--;
  if (count < a.length)
    return compareLimbs(dag, UNSIGNED[predicate] ?? predicate, a.slice(0, count), b.slice(0, count));
  const top = count - 1;
  if (count === 1) return dag.icmp(predicate, a[0], b[0]);
  if (predicate === "eq" || predicate === "ne") {
    if (b.every((limb) => limb.small === -1))
      return dag.icmp(
        predicate,
        a.reduce((all, limb) => dag.binary("and", all, limb)),
        -1,
      );
    const differences = a.map((limb, i) => dag.binary("xor", limb, b[i]));
    return dag.icmp(
      predicate,
      differences.reduce((any, limb) => dag.binary("or", any, limb)),
      0,
    );
  }
  const isStrictlyLess = predicate.endsWith("lt") || predicate.endsWith("ge");
  // Below a multiple of the limb, or up to one less, the low limb cannot matter.
  if (b[0].small === (isStrictlyLess ? 0 : -1)) return compareLimbs(dag, predicate, a.slice(1), b.slice(1));
  if (!isStrictlyLess) {
    if (b[0].kind !== "int") return compareLimbs(dag, intPredicates[predicate].swapped, b, a);
    const next = [dag.binary("add", b[0], 1), ...b.slice(1)];
    return compareLimbs(dag, (predicate[0] + (predicate.endsWith("le") ? "lt" : "ge")) as IntPredicate, a, next);
  }
  const { carry } = addLimbs(dag, "subborrow", a.slice(0, top), b.slice(0, top), dag.bool(false));
  const isLess = intPredicates[predicate].isSigned
    ? dag.node("sborrow", types.i1, a[top], b[top], carry)
    : dag.carryOf(dag.withCarry("subborrow", a[top], b[top], carry));
  return predicate.endsWith("lt") ? isLess : dag.not(isLess);
}
