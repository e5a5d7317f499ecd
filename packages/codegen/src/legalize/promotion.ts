// Computes an integer operation in a wider type. It serves both the widths that no register has and the narrow
// registers that lack an operation.
import {
  type Dag,
  type DagKind,
  type DagNode,
  type Extension,
  Flag,
  intPredicates,
  type Type,
  types,
} from "@ordo/core";
import type { Lowered } from "../description/legality.ts";

/** What each operand needs in its new high bits, for the operations that then give the right low bits. */
const EXTENSIONS: Partial<Record<DagKind, readonly Extension[]>> = {
  add: ["anyext", "anyext"],
  sub: ["anyext", "anyext"],
  mul: ["anyext", "anyext"],
  and: ["anyext", "anyext"],
  or: ["anyext", "anyext"],
  xor: ["anyext", "anyext"],
  shl: ["anyext", "zext"],
  lshr: ["zext", "zext"],
  ashr: ["sext", "zext"],
  udiv: ["zext", "zext"],
  urem: ["zext", "zext"],
  sdiv: ["sext", "sext"],
  srem: ["sext", "sext"],
  umin: ["zext", "zext"],
  umax: ["zext", "zext"],
  smin: ["sext", "sext"],
  smax: ["sext", "sext"],
  "usub.sat": ["zext", "zext"],
  abs: ["sext"],
  ctpop: ["zext"],
};

/** `node` computed in `wide`, or `undefined` if its kind does not allow that. */
export function promote(dag: Dag, node: DagNode, wide: Type): Lowered {
  const { kind, type } = node;
  const extend = (index: number, extension: Extension): DagNode => dag.cast(extension, node.operand(index), wide);
  const narrow = (value: DagNode): DagNode => dag.cast("trunc", value, type);
  const extensions = EXTENSIONS[kind];
  if (extensions?.length === 1) return narrow(dag.unary(kind, extend(0, extensions[0])));
  if (extensions !== undefined) {
    return narrow(dag.binary(kind, extend(0, extensions[0]), extend(1, extensions[1]), node.flags & Flag.Exact));
  }
  const extra = wide.bits - type.bits;
  switch (kind) {
    case "icmp": {
      const extension = intPredicates[node.predicate].isSigned ? "sext" : "zext";
      return dag.icmp(node.predicate, extend(0, extension), extend(1, extension));
    }
    case "select":
      return narrow(dag.select(node.operand0, extend(1, "anyext"), extend(2, "anyext")));
    case "ctlz":
      return narrow(dag.binary("sub", dag.unary("ctlz", extend(0, "zext"), node.flags), extra));
    case "cttz":
      return narrow(
        dag.unary("cttz", dag.binary("or", extend(0, "anyext"), 1n << BigInt(type.bits)), Flag.NonNegative),
      );
    case "bswap":
    case "bitreverse":
      return narrow(dag.binary("lshr", dag.unary(kind, extend(0, "anyext")), extra));
    case "addcarry":
    case "subborrow": {
      const result = dag.withCarry(kind, extend(0, "zext"), extend(1, "zext"), node.operand2);
      return { results: [narrow(result), dag.cast("trunc", dag.binary("lshr", result, type.bits), types.i1)] };
    }
    default:
      return undefined;
  }
}
