/**
 * Tells by one look which nodes are worth a visit. Most of a program is loads, stores, calls, offsets and comparisons
 * of values that come from elsewhere, and no combine has anything to say about those.
 */
import type { DagNode } from "@ordo/core";

/** Whether nothing is known about a value, and no pattern looks into it. */
function isOpaque(node: DagNode): boolean {
  const { kind } = node;
  if (kind === "register") return true;
  if (kind === "load") return node.memory.type === node.type;
  return kind === "slot" || kind === "global" || kind === "call";
}

function isPlainComparison({ operand0: left, operand1: right, predicate }: DagNode): boolean {
  if (left.type.bits < 2 || !isOpaque(left)) return false;
  if (right.kind !== "int") return left !== right && isOpaque(right);
  return predicate === "eq" || predicate === "ne" || (right.small !== 0 && right.small !== 1);
}

function isPlainSum({ operand0: left, operand1: right }: DagNode): boolean {
  if (!isOpaque(left)) return false;
  return right.kind === "int" ? right.small !== 0 : isOpaque(right.kind === "shl" ? right.operand0 : right);
}

/** False only if no rule and no combine applies to the node. */
export function isCandidate(node: DagNode): boolean {
  const { kind, operand0 } = node;
  if (node.isChained) {
    return kind === "load" ? operand0.kind === "store" : kind === "store" && node.memory.type !== node.operand2.type;
  }
  switch (kind) {
    case "add":
      return !isPlainSum(node);
    case "export":
    case "tokenfactor":
      return false;
    case "icmp":
      return !isPlainComparison(node);
    case "zext":
    case "sext":
    case "trunc":
      return operand0.kind !== "register";
    case "shl":
    case "lshr":
    case "and":
      return operand0.kind !== "register" || !(node.operand1.small > 0);
    default:
      return true;
  }
}
