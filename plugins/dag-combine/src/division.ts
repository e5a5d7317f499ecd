/** A quotient and a remainder of the same operands share one division. */
import type { Dag, DagNode } from "@ordo/core";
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
