/** The vocabulary of carry chains. A link is an `addcarry` or a `subborrow`, and its second result is a flag. */
import { type Dag, type DagFacts, type DagNode, Flag, type Type, types } from "@ordo/core";

export type LinkKind = "addcarry" | "subborrow";

export const isLink = (node: DagNode): boolean => node.kind === "addcarry" || node.kind === "subborrow";

export const isFlag = (node: DagNode): boolean => node.kind === "result" && isLink(node.operand(0));

export const isSum = (node: DagNode): boolean => node.kind === "add" || node.kind === "sub" || isLink(node);

export const isNot = (node: DagNode): boolean => node.kind === "xor" && node.operand(1).small === -1;

/** Whether the node is a link whose flag something reads. */
export const hasUsedFlag = (node: DagNode): boolean => isLink(node) && node.result(1)?.hasUses === true;

/** Whether links of this type are, or will be split into, instructions of the machine. */
export function hasLinks({ legality, isLegalized, pointerType }: Dag, type: Type): boolean {
  if (type.kind !== "int" || type.bits < 8) return false;
  return legality.isLegal("addcarry", isLegalized || type.bits % 32 !== 0 ? type : pointerType);
}

/** Whether the node is an `i1`, or a wider integer that is 0 or 1. */
export function isBit(node: DagNode, facts: DagFacts): boolean {
  return node.type === types.i1 || facts.knownBits(node).leadingZeros >= node.type.bits - 1;
}

/** The bit as an `i1`. */
export function asBoolean(dag: Dag, bit: DagNode): DagNode {
  return dag.cast("trunc", bit, types.i1, Flag.NoUnsignedWrap);
}

/** A compare, restated as the borrow of `left - right` or as the absence of one. */
export interface Subtraction {
  readonly left: DagNode;
  readonly right: DagNode;
  readonly isInverted: boolean;
}

/** Whether {@link asSubtraction} takes the node. */
export function isUnsignedTest(dag: Dag, node: DagNode): boolean {
  if (node.kind !== "icmp" || !hasLinks(dag, node.operand(0).type)) return false;
  const { predicate } = node;
  return predicate === "eq" || predicate === "ne" ? node.operand(1).small === 0 : predicate[0] === "u";
}

/** A constant stays on the right, where machines take one. */
export function asSubtraction(dag: Dag, compare: DagNode): Subtraction {
  const { predicate } = compare;
  const left = compare.operand(0);
  const right = compare.operand(1);
  if (predicate === "ult" || predicate === "uge") return { left, right, isInverted: predicate === "uge" };
  const isAbove = predicate === "ugt" || predicate === "ne";
  if (right.kind !== "int" || right.small === -1) return { left: right, right: left, isInverted: !isAbove };
  return { left, right: dag.int(right.type, right.value + 1n), isInverted: isAbove };
}

/** Beyond this many users of a value, none is searched for. */
export const MOST_USERS = 12;

/** Replaces a compare by the flag of a subtraction, which also takes the place of a `sub` of the same operands. */
export function turnIntoFlag(dag: Dag, compare: DagNode): void {
  const { left, right, isInverted } = asSubtraction(dag, compare);
  const link = dag.withCarry("subborrow", left, right);
  let difference: DagNode | undefined;
  for (let use = right.useCount <= MOST_USERS ? right.firstUse : null; use !== null; use = use.next) {
    const { user } = use;
    if (user.kind === "sub" && user.operand(0) === left && user.operand(1) === right) difference = user;
  }
  dag.replaceValue(compare, isInverted ? dag.not(dag.carryOf(link)) : dag.carryOf(link));
  if (difference !== undefined && !difference.isDead && !link.isDead) dag.replaceValue(difference, link);
}
