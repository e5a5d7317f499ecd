/**
 * Reduces every spelling of a carry or a borrow to links of one chain. Operands are combined before their users, so by
 * the time a limb is reached, the carry of the limb before it is already a single flag.
 */
import { type Dag, type DagFacts, type DagNode, type Statistics, types } from "@ordo/core";
import { findUser } from "../users.ts";
import { absorbBits, joinExclusiveBits } from "./absorb.ts";
import { hasLinks, hasUsedFlag, isLink, isNot, isSum } from "./flags.ts";
import { extendComparison } from "./lexicographic.ts";
import { simplifyLink } from "./links.ts";
import { adopt, type Carry, recognizeCarry, recognizeTopBit } from "./recognize.ts";
import { fuseRowStep } from "./rows.ts";
import { mayHaveBits, Sum } from "./sum.ts";
import { isUnsignedTest, turnIntoFlag } from "./tests.ts";
import { isReadInParts, narrowWidenedSum } from "./widened.ts";

/** Whether the node is inside a larger sum, which will see to it. */
function isInnerSum(node: DagNode): boolean {
  if (!node.hasOneUse) return false;
  const { user } = node.firstUse!;
  return user.kind === "add" || user.kind === "sub" || (isLink(user) && !hasUsedFlag(user));
}

/** Whether a compare will turn the addition into a link as it stands. */
function isTestedForCarry(sum: DagNode): boolean {
  const isTest = (user: DagNode): boolean =>
    user.kind === "icmp" &&
    user.predicate[0] === "u" &&
    (hasOperand(sum, user.operand0) || hasOperand(sum, user.operand1));
  return sum.kind === "add" && findUser(sum, isTest) !== undefined;
}

function combineSum(dag: Dag, facts: DagFacts, root: DagNode, statistics: Statistics): DagNode | undefined {
  if (!root.hasUses || hasUsedFlag(root) || isInnerSum(root)) return undefined;
  const hasBits = mayHaveBits(root) && hasLinks(dag, root.type);
  if (hasBits && joinExclusiveBits(dag, facts, root, new Sum(root, facts))) {
    statistics.count("joined-carries");
    return root;
  }
  if (isReadInParts(root) && !dag.isLegalized && narrowWidenedSum(dag, facts, root, new Sum(root, facts))) {
    statistics.count("narrowed-sums");
    return root;
  }
  return hasBits && !isTestedForCarry(root) ? absorbBits(dag, root, new Sum(root, facts), statistics) : undefined;
}

function mayEndRowStep(dag: Dag, link: DagNode): boolean {
  if (!dag.isLegalized || link.kind !== "addcarry" || hasUsedFlag(link)) return false;
  return mayHaveBits(link) && dag.legality.isLegal("mulcarry", link.type);
}

function hasOperand(sum: DagNode, operand: DagNode): boolean {
  if (isLink(sum) && operand.kind === "zext" && operand.operand0 === sum.operand2) return true;
  return isSum(sum) && (sum.operand0 === operand || sum.operand1 === operand);
}

/** A lone compare is a carry only if it compares a sum with its operand, or a word with a complement. */
function mayBeCarry(compare: DagNode): boolean {
  const left = compare.operand0;
  const right = compare.operand1;
  if (compare.predicate === "slt" || compare.predicate === "sgt") return left.kind === "or" || left.kind === "xor";
  return (
    compare.predicate[0] === "u" && (hasOperand(left, right) || hasOperand(right, left) || isNot(left) || isNot(right))
  );
}

function replaceWithCarry(
  dag: Dag,
  node: DagNode,
  carry: Carry | undefined,
  statistics: Statistics,
): DagNode | undefined {
  if (carry === undefined || carry.flag === node) return undefined;
  statistics.count("recognized-carries");
  adopt(dag, carry, node, dag.cast(node.kind === "ashr" ? "sext" : "zext", carry.flag, node.type));
  return node;
}

/** Returns what replaces the node, or the node itself if it has been dealt with. */
export function combineCarries(dag: Dag, facts: DagFacts, node: DagNode, statistics: Statistics): DagNode | undefined {
  switch (node.kind) {
    case "add":
    case "sub":
      return combineSum(dag, facts, node, statistics);
    case "addcarry":
    case "subborrow":
      if (mayEndRowStep(dag, node) && fuseRowStep(dag, facts, node, new Sum(node, facts))) {
        statistics.count("row-steps");
        return node;
      }
      return simplifyLink(dag, facts, node) ?? combineSum(dag, facts, node, statistics);
    case "sborrow":
      if (!isUnsignedTest(dag, node.operand2)) return undefined;
      turnIntoFlag(dag, node.operand2, true);
      return node;
    case "icmp":
    case "and":
    case "or":
    case "xor":
    case "select":
      if (node.type !== types.i1 || isNot(node) || (node.kind === "icmp" && !mayBeCarry(node))) return undefined;
      return (
        replaceWithCarry(dag, node, recognizeCarry(dag, facts, node), statistics) ??
        (node.kind === "or" ? extendComparison(dag, node) : undefined)
      );
    case "lshr":
    case "ashr":
      if (node.operand1.small !== node.type.bits - 1 || (node.kind === "ashr" && dag.isLegalized)) return undefined;
      return replaceWithCarry(dag, node, recognizeTopBit(dag, facts, node.operand0), statistics);
    default:
      return undefined;
  }
}
