// Control flow that a machine does better in another shape: two branches for a branch on two comparisons.
import { logicalOperation } from "@ordo/analysis";
import { type Block, Builder, type Instruction, type Value } from "@ordo/core";
import { branchWeights, copyPhiEntries, setBranchWeights } from "@ordo/transform";

const isTest = (value: Value): boolean =>
  value.kind === "icmp" || value.kind === "fcmp" || logicalOperation(value) !== undefined;

const MOST_MOVED = 8;
const MOST_PREDECESSORS = 256;

/** Moves a value, and what only it needs, from `block` to before `position`, so that the first test can skip them. */
function moveDown(value: Value, block: Block, position: Instruction): void {
  const moved: Value[] = [value];
  let before = position;
  for (let i = 0; i < moved.length && i < MOST_MOVED; i++) {
    const next = moved[i];
    if (!next.isInstruction() || next.block !== block || !next.isPure || !next.hasOneUse) continue;
    next.moveBefore(before);
    before = next;
    // A value with two live operands is cheaper to keep than to compute late.
    for (const operand of next.operands) {
      if (operand.isInstruction() && (isTest(operand) || operand.operandCount < 2 || operand.operand(1).isConstant()))
        moved.push(operand);
    }
  }
}

/** Splits a branch on `a && b` or `a || b` in two. Returns whether it did. */
export function splitCondition(block: Block): boolean {
  const branch = block.terminator;
  if (branch.kind !== "condbr") return false;
  const { condition } = branch;
  const junction = condition.kind === "icmp" ? undefined : logicalOperation(condition);
  if (junction === undefined || !condition.isInstruction() || !condition.hasOneUse || condition.block !== block)
    return false;
  const { isAnd, lhs: first, rhs: second } = junction;
  const { trueTarget, falseTarget } = branch;
  const [shared, own] = isAnd ? [falseTarget, trueTarget] : [trueTarget, falseTarget];
  if (shared === own || !(isTest(first) || isTest(second)) || branch.getMetadata("unpredictable") !== undefined)
    return false;
  if (Math.max(shared.predecessors.length, own.predecessors.length) > MOST_PREDECESSORS) return false;

  const next = block.function.addBlock("", block.next);
  const builder = new Builder(next);
  builder.location = branch.location;
  const later = builder.condBr(second, trueTarget, falseTarget);
  copyPhiEntries(shared, block, next);
  own.renamePhiEntries(block, next);
  branch.setOperand(0, first);
  branch.setSuccessor(isAnd ? 0 : 1, next);
  condition.erase();
  moveDown(second, block, later);
  const weights = branchWeights(branch);
  if (weights !== undefined) {
    // Each test is taken to send half of the shared target's traffic.
    const [t, f] = weights;
    setBranchWeights(branch, isAnd ? [2 * t + f, f] : [t, t + 2 * f]);
    setBranchWeights(later, isAnd ? [2 * t, f] : [t, 2 * f]);
  }
  return true;
}
