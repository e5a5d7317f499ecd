// Turning a branch around a little cheap code into selects: both arms run, and the phis at the join choose.
import { isFreeConversion, isSafeToSpeculate, simplifySelect } from "@ordo/analysis";
import { type Block, Builder, type ConditionalBranchInstruction, type Instruction, type TargetCosts } from "@ordo/core";
import { branchOnlyTo, branchWeights, eraseBlocks, prepareToSpeculate, setBranchWeights } from "@ordo/transform";
import type { Simplifier } from "./simplifier.ts";
import { threadJumps } from "./threading.ts";

const MAX_SELECTS = 3;
const MAX_THREADED_EDGES = 8;
/** A branch that goes one way this many times more often than the other is predicted well. */
const PREDICTABLE_RATIO = 100;
const NEARLY_FREE = 0.25;
const CHEAP_INTRINSICS = new Set(["smin", "smax", "umin", "umax", "abs", "fabs", "bswap", "fshl", "fshr"]);

function costOf(instruction: Instruction, costs: TargetCosts): number {
  switch (instruction.kind) {
    case "store":
      return Infinity;
    case "getelementptr":
    case "load":
      return 1;
    case "insertvalue":
      return NEARLY_FREE;
    case "udiv":
    case "sdiv":
    case "urem":
    case "srem":
    case "fdiv":
    case "frem":
      return Infinity;
    case "call":
      return CHEAP_INTRINSICS.has(instruction.intrinsic) ? 1 : Infinity;
    // On two words these are a pair of instructions that carry, and flattening them is what reveals a carry chain.
    case "add":
    case "sub":
    case "icmp":
      return Math.ceil(Math.max(1, instruction.lhs.type.bits) / 64);
    default:
      if (!instruction.isPure) return Infinity;
      if (isFreeConversion(instruction)) return NEARLY_FREE;
      return Math.max(1, costs.operationCost(instruction.kind, instruction.type, instruction.operand(0).type));
  }
}

/** What running a block's instructions needlessly costs; past `budget`, or if they cannot be, infinitely much. */
export function speculationCost(block: Block, budget: number, costs: TargetCosts): number {
  if (block.terminator.previous?.kind === "store") return Infinity;
  let total = 0;
  for (let instruction = block.first!; instruction.next !== null; instruction = instruction.next) {
    total += costOf(instruction, costs);
    if (total > budget) return Infinity;
  }
  for (let instruction = block.first!; instruction.next !== null; instruction = instruction.next) {
    if (!isSafeToSpeculate(instruction)) return Infinity;
  }
  return total;
}

/** Moves a block's instructions, but for its terminator, to stand before `position`. */
export function speculate(block: Block, position: Instruction): void {
  for (let instruction = block.first!; instruction.next !== null; instruction = block.first!) {
    prepareToSpeculate(instruction);
    instruction.moveBefore(position);
  }
}

/** Whether profile weights say that a branch nearly always goes one way. */
function isPredictable(branch: ConditionalBranchInstruction): boolean {
  const weights = branchWeights(branch);
  return weights !== undefined && Math.max(...weights) > PREDICTABLE_RATIO * Math.min(...weights);
}

/** Where a block goes on, if it is an arm: entered by one edge, and left by one. */
function joinOf(arm: Block): Block | undefined {
  const { terminator } = arm;
  return terminator.kind === "br" && arm.predecessors.length === 1 && !arm.isAddressTaken
    ? terminator.target
    : undefined;
}

function branchesOnPhi(block: Block): boolean {
  const { terminator } = block;
  if (terminator.kind !== "condbr" && terminator.kind !== "switch") return false;
  const tested = terminator.condition.kind === "icmp" ? terminator.condition.lhs : terminator.condition;
  return tested.kind === "phi" && tested.block === block && block.predecessors.length <= MAX_THREADED_EDGES;
}

function countSelects(join: Block, ifTrue: Block, ifFalse: Block): number {
  let count = 0;
  for (let phi = join.first; phi?.kind === "phi"; phi = phi.next) {
    if (phi.incomingFor(ifTrue) === phi.incomingFor(ifFalse)) continue;
    const { type } = phi;
    if (type.kind === "struct" || type.kind === "array" || type.bits > 64 || ++count > MAX_SELECTS) return Infinity;
  }
  return count;
}

/** Flattens the triangle or diamond that starts at a block. */
export function formSelects(head: Block, simplifier: Simplifier): boolean {
  const branch = head.terminator as ConditionalBranchInstruction;
  const { trueTarget, falseTarget, condition } = branch;
  const afterTrue = joinOf(trueTarget);
  const afterFalse = joinOf(falseTarget);
  const join =
    afterTrue === falseTarget || afterTrue === afterFalse
      ? afterTrue
      : afterFalse === trueTarget
        ? afterFalse
        : undefined;
  if (join === undefined) return false;
  // A branch on what the arms chose is better threaded, which needs the arms.
  if (join !== head && branchesOnPhi(join) && threadJumps(join, simplifier)) {
    simplifier.revisit(join);
    return true;
  }
  const ifTrue = trueTarget === join ? head : trueTarget;
  const ifFalse = falseTarget === join ? head : falseTarget;
  const { costs } = simplifier.context;
  let spare = branch.attachments.length > 0 && isPredictable(branch) ? 1 : simplifier.options["speculation-cost"];
  if (ifTrue !== head) spare -= speculationCost(ifTrue, spare, costs);
  if (ifFalse !== head && spare >= 0) spare -= speculationCost(ifFalse, spare, costs);
  if (spare < 0 || countSelects(join, ifTrue, ifFalse) > spare) return false;

  const arms = [trueTarget, falseTarget].filter((arm) => arm !== join);
  for (const arm of arms) speculate(arm, branch);
  const builder = new Builder(branch);
  for (let phi = join.first; phi?.kind === "phi"; phi = phi.next) {
    const [a, b] = [phi.incomingFor(ifTrue), phi.incomingFor(ifFalse)];
    let value = simplifySelect(condition, a, b, simplifier.facts);
    if (value === undefined) {
      value = builder.select(condition, a, b);
      value.name = phi.name;
      setBranchWeights(value, branchWeights(branch));
    }
    if (arms.length === 1) phi.setOperand(phi.incomingBlocks.indexOf(head), value);
    else phi.addIncoming(value, head);
  }
  if (arms.length === 2) branch.setSuccessor(0, join);
  const loop = arms[0].terminator.getMetadata("llvm.loop");
  branchOnlyTo(branch, join);
  if (loop !== undefined) head.terminator.setMetadata("llvm.loop", loop);
  eraseBlocks(arms);
  return true;
}
