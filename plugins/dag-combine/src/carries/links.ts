/** Simplifies one link, both results at once. */
import { allOnes, type Dag, type DagFacts, type DagNode, types } from "@ordo/core";
import { findUser } from "../users.ts";
import { hasUsedFlag, isFlag, isNot, type LinkKind } from "./flags.ts";
import { addWithCarry } from "./recognize.ts";
import { isUnsignedTest, turnIntoFlag } from "./tests.ts";

function replace(dag: Dag, link: DagNode, value: DagNode | undefined, flag: DagNode): DagNode {
  dag.replaceResults(link, [value, flag]);
  return link;
}

function relink(dag: Dag, link: DagNode, x: DagNode, y: DagNode, carry: DagNode): DagNode {
  const next =
    link.kind === "addcarry" ? addWithCarry(dag, x, y, carry) : dag.withCarry(link.kind as LinkKind, x, y, carry);
  dag.replaceNode(link, next);
  return link;
}

/** Whether the flag is known to be clear. */
function neverOverflows(link: DagNode, facts: DagFacts): boolean {
  const carried = link.operand2.small === 0 ? 0n : 1n;
  const most = facts.highest(link.operand1) + carried;
  return link.kind === "addcarry"
    ? facts.highest(link.operand0) + most <= allOnes(link.type.bits)
    : facts.ones(link.operand0) >= most;
}

function isLoadedAfter(user: DagNode): boolean {
  return user.kind === "store" && user.firstDependent?.user.kind === "load";
}

/** `x ± (word + flag)` takes the flag as its carry, provided that the inner sum cannot wrap. */
function absorbInnerFlag(dag: Dag, facts: DagFacts, link: DagNode, x: DagNode, inner: DagNode): DagNode | undefined {
  if (inner.kind === "zext" && isFlag(inner.operand0)) return relink(dag, link, x, dag.int(x.type, 0), inner.operand0);
  if (inner.kind !== "addcarry" || inner.operand1.small !== 0 || !inner.hasOneUse || hasUsedFlag(inner))
    return undefined;
  // Once the sum that carried has been stored and more is loaded, other work comes between, and the flag would not survive it.
  const earlier = inner.operand2;
  if (isFlag(earlier) && findUser(earlier.operand0, isLoadedAfter)) return undefined;
  return neverOverflows(inner, facts) ? relink(dag, link, x, inner.operand0, inner.operand2) : undefined;
}

/**
 * `(x + later) + y + earlier`, with two flags, is `x + (y + earlier) + later` if neither inner sum wraps. Each flag is
 * then added as soon as it is made, and neither waits in a register.
 */
function addFlagsInOrder(dag: Dag, facts: DagFacts, link: DagNode, inner: DagNode, y: DagNode): DagNode | undefined {
  const earlier = link.operand2;
  if (inner.kind !== "addcarry" || inner.operand1.small !== 0 || !inner.hasOneUse || hasUsedFlag(inner))
    return undefined;
  if (!isFlag(earlier) || !isFlag(inner.operand2) || inner.operand2.order <= earlier.order) return undefined;
  if (!neverOverflows(inner, facts) || facts.highest(y) === allOnes(y.type.bits)) return undefined;
  return relink(dag, link, inner.operand0, dag.binary("add", y, dag.cast("zext", earlier, y.type)), inner.operand2);
}

function simplifyStart(dag: Dag, facts: DagFacts, link: DagNode): DagNode | undefined {
  const x = link.operand0;
  const y = link.operand1;
  const isAddition = link.kind === "addcarry";
  if (!hasUsedFlag(link)) return dag.binary(isAddition ? "add" : "sub", x, y);
  if (x.kind === "int" && y.kind === "int") {
    const overflows = isAddition ? x.value + y.value > allOnes(x.type.bits) : x.value < y.value;
    return replace(dag, link, dag.binary(isAddition ? "add" : "sub", x, y), dag.bool(overflows));
  }
  return absorbInnerFlag(dag, facts, link, x, y) ?? (isAddition ? absorbInnerFlag(dag, facts, link, y, x) : undefined);
}

/** An inverted flag cannot stay in the machine's flags, so the `not` moves past the link where it can. */
function moveNotOutward(dag: Dag, link: DagNode): DagNode | undefined {
  const x = link.operand0;
  const y = link.operand1;
  const plain = dag.not(link.operand2);
  if (link.kind === "subborrow") {
    return link.hasUses
      ? undefined
      : replace(dag, link, undefined, dag.not(dag.carryOf(dag.withCarry("subborrow", y, x, plain))));
  }
  const [kept, flipped] = isNot(x) ? [y, x] : [x, y];
  if (!isNot(flipped) && flipped.kind !== "int") return undefined;
  const difference = dag.withCarry("subborrow", kept, dag.not(flipped), plain);
  return replace(dag, link, difference, dag.not(dag.carryOf(difference)));
}

/** Returns what replaces the link's first result, or the link itself if it has been dealt with. */
export function simplifyLink(dag: Dag, facts: DagFacts, link: DagNode): DagNode | undefined {
  const x = link.operand0;
  const y = link.operand1;
  const carry = link.operand2;
  const isAddition = link.kind === "addcarry";
  if (isAddition && x.kind === "int" && y.kind !== "int") return relink(dag, link, y, x, carry);
  if (hasUsedFlag(link) && neverOverflows(link, facts)) return replace(dag, link, undefined, dag.bool(false));
  if (carry.small === 0) return simplifyStart(dag, facts, link);
  if (isAddition && (addFlagsInOrder(dag, facts, link, x, y) ?? addFlagsInOrder(dag, facts, link, y, x))) return link;
  if (isAddition && x.small === 0 && y.small === 0) return dag.cast("zext", carry, link.type);
  if (!isAddition && x === y) {
    if (hasUsedFlag(link)) return replace(dag, link, undefined, carry);
    if (!dag.isLegalized || dag.legality.isLegal("sext", link.type, types.i1))
      return dag.cast("sext", carry, link.type);
  }
  if (carry.kind === "int" || isNot(carry)) return moveNotOutward(dag, link);
  if (!isUnsignedTest(dag, carry)) return undefined;
  turnIntoFlag(dag, carry, link.hasUses);
  return link;
}
