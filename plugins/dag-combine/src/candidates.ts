/**
 * Tells by one look which nodes are worth a visit. Most of a program is loads, stores, calls, addresses and comparisons
 * of values that come from elsewhere, and no combine has anything to say about those. A new rule or combine for such a
 * shape must be let through here; the tests find one that is not.
 */
import type { DagNode } from "@ordo/core";

/** Whether nothing is known about a value, and no pattern looks into it. */
function isOpaque(node: DagNode): boolean {
  const { kind } = node;
  if (kind === "register") return true;
  if (kind === "load") return node.memory.type === node.type;
  return kind === "slot" || kind === "global" || kind === "call";
}

/** Whether a term of a sum holds no constant to hoist and no carry. */
function isPlainTerm(term: DagNode): boolean {
  const { kind } = term;
  return kind === "shl" ? term.operand0.kind !== "add" : kind === "mul" || kind === "load" || isOpaque(term);
}

/** An opaque term fills the word, so the sum is neither a narrow one nor bytes that are put together. */
function isSumOfTerms({ operand0: left, operand1: right }: DagNode): boolean {
  return isOpaque(left) ? isPlainTerm(right) : isOpaque(right) && isPlainTerm(left);
}

function isPlainSum(node: DagNode): boolean {
  const { operand0: left, operand1: right } = node;
  if (right.kind !== "int") return isSumOfTerms(node);
  return right.small !== 0 && (left.kind === "add" ? isSumOfTerms(left) : isOpaque(left));
}

function isPlainComparison({ operand0: left, operand1: right, predicate }: DagNode): boolean {
  if (left === right || left.type.bits < 2) return false;
  const isEquality = predicate === "eq" || predicate === "ne";
  const { small } = right;
  if (right.kind === "int" ? !isEquality && (small === 0 || small === 1) : !isOpaque(right)) return false;
  switch (left.kind) {
    case "add":
      return isEquality ? left.useCount > 1 : left.operand0 !== right && left.operand1 !== right;
    case "and":
      return isEquality && small === 0 && left.operand1.small > 0 && isOpaque(left.operand0);
    default:
      return left.kind === "trunc" || isOpaque(left);
  }
}

const isArithmetic = ({ kind }: DagNode): boolean => kind === "add" || kind === "sub" || kind === "mul";

/** A shift or mask by a constant. */
function isPlainField({ kind, type, operand0: source, operand1: { small } }: DagNode): boolean {
  if (!(small > 0)) return false;
  if (source.kind === "register") return true;
  if (kind === "lshr") return isArithmetic(source);
  const isScaledIndex = kind === "shl" && source.kind === "zext" && source.operand0.kind === "register";
  return isScaledIndex && source.operand0.type.bits + small < type.bits;
}

const hasTwoOpaqueWords = ({ operand0: left, operand1: right, type }: DagNode): boolean =>
  left !== right && type.bits > 1 && isOpaque(left) && isOpaque(right);

const isPlainFactor = (factor: DagNode): boolean =>
  factor.kind === "xor" ||
  factor.kind === "and" ||
  factor.kind === "lshr" ||
  factor.kind === "load" ||
  isOpaque(factor);

/** Rules look into a factor that is a product, a left shift, a negation or a bit, or a constant that shifts. */
function isPlainProduct({ operand0: left, operand1: right }: DagNode): boolean {
  if (!isPlainFactor(left)) return false;
  if (right.kind !== "int") return isPlainFactor(right);
  return (right.value & 1n) === 1n && right.small !== 1 && right.small !== -1;
}

/** False only if no rule and no combine applies to the node. */
export function isCandidate(node: DagNode): boolean {
  const { kind, operand0 } = node;
  if (node.isChained) {
    if (kind === "load") return operand0.kind === "store" && operand0.operand1 === node.operand1;
    return kind === "store" && node.memory.type !== node.operand2.type;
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
      return operand0.kind !== "register" && operand0.kind !== "call";
    case "trunc":
      return operand0.kind === "load" ? operand0.useCount === 1 : !isOpaque(operand0);
    case "shl":
    case "lshr":
    case "and":
      return !isPlainField(node);
    case "sub":
    case "xor":
      return !hasTwoOpaqueWords(node);
    case "mul":
      return !isPlainProduct(node);
    case "result":
      return !operand0.isChained;
    default:
      return true;
  }
}
