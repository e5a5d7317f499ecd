/** The vocabulary of carry chains. A link is an `addcarry` or a `subborrow`, and its second result is a flag. */
import { type Dag, type DagFacts, type DagNode, Flag, type Type, types } from "@ordo/core";

export type LinkKind = "addcarry" | "subborrow";

export const isLink = (node: DagNode): boolean => node.kind === "addcarry" || node.kind === "subborrow";

export const isFlag = (node: DagNode): boolean => node.kind === "result" && isLink(node.operand0);

export const isSum = (node: DagNode): boolean => node.kind === "add" || node.kind === "sub" || isLink(node);

export const isNot = (node: DagNode): boolean => node.kind === "xor" && node.operand1.small === -1;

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

/** Whether the node only picks one bit out of a word, which a machine can do straight into its flags. */
export function isTestedBit({ kind, operand0, operand1, hasOneUse }: DagNode): boolean {
  return kind === "and" && operand1.small === 1 && hasOneUse && operand0.kind === "lshr" && operand0.hasOneUse;
}

/** The lowest bit of an integer, as an `i1`. */
export function lowBitOf(dag: Dag, facts: DagFacts, word: DagNode): DagNode {
  if (isTestedBit(word)) return dag.cast("trunc", word.operand0, types.i1);
  return dag.cast("trunc", word, types.i1, isBit(word, facts) ? Flag.NoUnsignedWrap : 0);
}
