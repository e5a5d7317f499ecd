// Overflow and saturation from plain arithmetic, for any width and for vectors.
import { type Dag, type DagKind, type DagNode, signBit } from "@ordo/core";

/** The result of an operation that has an overflow, and that overflow. A carry or borrow has none coming in. */
export function overflowByComparison(dag: Dag, kind: DagKind, a: DagNode, b: DagNode): DagNode[] {
  if (kind === "umuloverflow" || kind === "smuloverflow") {
    const product = dag.binary("mul", a, b);
    if (kind === "umuloverflow") return [product, dag.icmp("ne", dag.binary("umulhi", a, b), 0)];
    return [product, dag.icmp("ne", dag.binary("smulhi", a, b), dag.binary("ashr", product, a.type.scalar.bits - 1))];
  }
  const isSum = kind === "addcarry" || kind === "saddoverflow";
  const result = dag.binary(isSum ? "add" : "sub", a, b);
  if (kind === "addcarry") return [result, dag.icmp("ult", result, a)];
  if (kind === "subborrow") return [result, dag.icmp("ult", a, b)];
  // The sign is wrong if it differs from that of `a` although the operands pull the same way.
  const pullsAlike = dag.binary("xor", isSum ? result : a, b);
  return [result, dag.icmp("slt", dag.binary("and", dag.binary("xor", result, a), pullsAlike), 0)];
}

/** A saturating sum or difference. */
export function saturate(dag: Dag, kind: DagKind, a: DagNode, b: DagNode): DagNode {
  const isSigned = kind[0] === "s";
  const isSum = kind.includes("add");
  const checked = isSigned ? (isSum ? "saddoverflow" : "ssuboverflow") : isSum ? "addcarry" : "subborrow";
  const [result, overflows] =
    a.type.kind === "vector" ? overflowByComparison(dag, checked, a, b) : withFlag(dag, checked, a, b);
  if (!isSigned) return dag.select(overflows, isSum ? -1 : 0, result);
  const { bits } = a.type.scalar;
  return dag.select(overflows, dag.binary("xor", dag.binary("ashr", a, bits - 1), signBit(bits) - 1n), result);
}

/** As {@link overflowByComparison}, but as the one scalar node that has both results. */
export function withFlag(dag: Dag, kind: DagKind, a: DagNode, b: DagNode): DagNode[] {
  const node = kind === "addcarry" || kind === "subborrow" ? dag.withCarry(kind, a, b) : dag.binary(kind, a, b);
  return [node, dag.carryOf(node)];
}
