// What both the walk and the fixed point must know about when one value can stand for another.
import {
  type Block,
  type ConditionalBranchInstruction,
  classifyFloat,
  type DominatorTree,
  type Instruction,
  type IntCompareInstruction,
  intPredicates,
  MemoryEffect,
  type Value,
} from "@ordo/core";
import { intersectPromises } from "@ordo/transform";

/** Whether two runs of the call on the same arguments and memory give the same result, and do nothing else. */
export function isRepeatable(instruction: Instruction): boolean {
  if (instruction.kind !== "call" || instruction.type.kind === "void" || instruction.tail === "musttail") return false;
  if ((instruction.memoryEffects & MemoryEffect.Write) !== 0 || instruction.callee.kind === "asm") return false;
  return !instruction.hasAttribute("convergent") && !instruction.resultAttributes.has("noalias");
}

/** Whether `value` may stand wherever an equal value does. */
export function isInterchangeable(value: Value): boolean {
  // Equal pointers may reach different objects, and equal floats may be zeros of different signs.
  if (value.kind === "float") return classifyFloat(value.type.format, value.bits) === "normal";
  return value.kind === "null" || value.kind === "int" || (value.type.kind === "int" && !value.isConstant());
}

/** Whether `other` is true exactly when `compare` is false. */
export function isNegation(other: Value, { predicate, lhs, rhs }: IntCompareInstruction): boolean {
  if (other.kind !== "icmp") return false;
  const { inverse } = intPredicates[predicate];
  if (other.lhs === lhs && other.rhs === rhs) return other.predicate === inverse;
  return other.lhs === rhs && other.rhs === lhs && other.predicate === intPredicates[inverse].swapped;
}

/** Makes `kept` fit to stand for `replaced`, which computes the same. */
export function reconcile(kept: Value, replaced: Instruction): void {
  const isChoice = ({ kind }: Value): boolean => kind === "select" || kind === "phi";
  if (kept.isInstruction() && (kept.kind === replaced.kind || (isChoice(kept) && isChoice(replaced)))) {
    intersectPromises(kept, replaced);
  }
}

/** A branch that decides by which of its two edges a block is entered, so that its phis are selects. */
export interface Gate {
  readonly branch: ConditionalBranchInstruction;
  /** Which predecessor is passed when the condition is true. */
  readonly trueEdge: number;
}

/** The gate of a block with two predecessors, if its immediate dominator ends in one. */
export function gateOf(block: Block, tree: DominatorTree): Gate | undefined {
  const above = tree.immediateDominator(block)!;
  const branch = above.terminator;
  if (branch.kind !== "condbr" || branch.trueTarget === branch.falseTarget) return undefined;
  const leadsTo = (target: Block, edge: number): boolean => {
    const from = block.predecessors[edge];
    return target === block ? from === above : target.predecessors.length === 1 && tree.dominates(target, from);
  };
  const trueEdge = leadsTo(branch.trueTarget, 0) ? 0 : 1;
  return leadsTo(branch.trueTarget, trueEdge) && leadsTo(branch.falseTarget, 1 - trueEdge)
    ? { branch, trueEdge }
    : undefined;
}
