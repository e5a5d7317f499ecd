/** A quotient and a remainder of the same operands share one division, and a test for a multiple needs none. */
import { allOnes, type Dag, type DagNode, inverseOfOdd, trailingZeros } from "@ordo/core";
import { findUser } from "./users.ts";

function findQuotient(remainder: DagNode): DagNode | undefined {
  const kind = remainder.kind === "urem" ? "udiv" : "sdiv";
  const [dividend, divisor] = remainder.operands;
  const rarer = dividend.useCount < divisor.useCount ? dividend : divisor;
  return findUser(rarer, (user) => user.kind === kind && user.operand0 === dividend && user.operand1 === divisor);
}

/** Returns what replaces the node, or the node itself if it has been dealt with. */
export function combineDivision(dag: Dag, node: DagNode): DagNode | undefined {
  const { kind, type } = node;
  // The legalizer turns division by a constant into a multiplication, which the two then share.
  if ((kind !== "urem" && kind !== "srem") || node.operand1.isConstant()) return undefined;
  const quotient = findQuotient(node);
  if (quotient === undefined) return undefined;
  const [dividend, divisor] = node.operands;
  const both = kind === "urem" ? "udivrem" : "sdivrem";
  if (dag.legality.isLegal(both, type)) {
    const division = dag.node(both, type, dividend, divisor);
    dag.replaceValue(node, dag.result(division, 1, type));
    if (!quotient.isDead) dag.replaceValue(quotient, division);
    return node;
  }
  return dag.isLegalized ? undefined : dag.binary("sub", dividend, dag.binary("mul", quotient, divisor));
}

/**
 * Whether a value is a multiple of a constant (Granlund and Montgomery, 1994). The inverse of the constant's odd part
 * takes the multiples to the smallest numbers, and a rotation makes those large that lack its factors of two.
 */
export function combineMultipleTest(dag: Dag, node: DagNode): DagNode | undefined {
  const { operand0: remainder, predicate } = node;
  if ((remainder.kind !== "urem" && remainder.kind !== "srem") || remainder.operand1.kind !== "int") return undefined;
  if ((predicate !== "eq" && predicate !== "ne") || node.operand1.small !== 0 || dag.isLegalized) return undefined;
  if (!remainder.hasOneUse || findQuotient(remainder) !== undefined) return undefined;
  const { type, operand0: dividend } = remainder;
  const isSigned = remainder.kind === "srem";
  const given = isSigned ? BigInt.asIntN(type.bits, remainder.operand1.value) : remainder.operand1.value;
  const divisor = given < 0n ? -given : given;
  const twos = trailingZeros(type.bits, divisor);
  const odd = divisor >> BigInt(twos);
  if (odd <= 1n) return undefined;
  // Signed multiples lie on both sides of zero, as many on each.
  const greatest = allOnes(isSigned ? type.bits - 1 : type.bits) / divisor;
  const product = dag.binary("mul", dividend, inverseOfOdd(type.bits, odd));
  const shifted = isSigned ? dag.binary("add", product, greatest << BigInt(twos)) : product;
  const rotated = twos === 0 ? shifted : dag.node("fshr", type, shifted, shifted, dag.int(type, twos));
  return dag.icmp(predicate === "eq" ? "ule" : "ugt", rotated, isSigned ? 2n * greatest : greatest);
}
