// Merging two branches that share a destination, `a && b` or `a || b`, into one.
//
// This pays when both test one value against constants, since the pair then becomes a range check or joins a switch.
// It also does when both test a loop's counters, which `indvars` can then count as one.
// Unrelated tests stay apart: a machine branches on each faster than it combines them.
import { logicalOperation } from "@ordo/analysis";
import {
  type Block,
  Builder,
  type ConditionalBranchInstruction,
  constants,
  intPredicates,
  type Value,
} from "@ordo/core";
import { branchWeights, eraseBlocks, setBranchWeights } from "@ordo/transform";
import { phisAgree } from "./blocks.ts";
import { speculate, speculationCost } from "./selects.ts";
import type { Simplifier } from "./simplifier.ts";

const MAX_SECOND_TEST_COST = 3;

/** The integer that a condition compares with constants, perhaps after an offset, mask or extension. */
function testedValue(condition: Value): Value | undefined {
  const test = logicalOperation(condition)?.rhs ?? condition;
  if (test.kind !== "icmp" || test.rhs.kind !== "int") return undefined;
  let value = test.lhs;
  if ((value.kind === "add" || value.kind === "and") && value.rhs.kind === "int") value = value.lhs;
  return value.kind === "zext" || value.kind === "sext" ? value.source : value;
}

/** Whether a condition compares a phi of `header` to which one of its edges adds a constant. */
function testsCounter(condition: Value, header: Block): boolean {
  if (condition.kind !== "icmp") return false;
  const { lhs: counter } = condition;
  if (counter.kind !== "phi" || counter.block !== header || counter.operandCount !== 2) return false;
  return counter.operands.some((next) => next.kind === "add" && next.lhs === counter && next.rhs.kind === "int");
}

function negate(condition: Value, builder: Builder): Value {
  if (condition.kind !== "icmp") return builder.not(condition);
  return builder.icmp(intPredicates[condition.predicate].inverse, condition.lhs, condition.rhs);
}

/** The weights of the merged branch, from those toward and away from the shared destination. */
function mergeWeights(
  first: ConditionalBranchInstruction,
  second: ConditionalBranchInstruction,
  shared: Block,
): number[] | undefined {
  const [outer, inner] = [first, second].map((branch) => {
    const weights = branchWeights(branch);
    return branch.trueTarget === shared ? weights : weights?.reverse();
  });
  if (outer === undefined && inner === undefined) return undefined;
  const [[a, b], [c, d]] = [outer ?? [1, 1], inner ?? [1, 1]];
  const merged = [a * (c + d) + b * c, b * d];
  return second.trueTarget === shared ? merged : merged.reverse();
}

/** Folds a block's branch into its only predecessor's. */
export function mergeConditions(block: Block, simplifier: Simplifier): boolean {
  const second = block.terminator as ConditionalBranchInstruction;
  const { predecessors, successors } = block;
  if (predecessors.length !== 1) return false;
  const head = predecessors[0];
  const first = head.terminator;
  if (first.kind !== "condbr") return false;
  const shared = head.successors[head.successors[0] === block ? 1 : 0];
  const isOr = successors[0] === shared;
  if ((!isOr && successors[1] !== shared) || block.isAddressTaken) return false;
  const tested = testedValue(second.condition);
  const areRelated =
    (tested !== undefined && tested === testedValue(first.condition)) ||
    (testsCounter(first.condition, head) && testsCounter(second.condition, head) && simplifier.isLoopHeader(head));
  if (!areRelated || !phisAgree(shared, head, block)) return false;
  if (speculationCost(block, MAX_SECOND_TEST_COST, simplifier.context.costs) === Infinity) return false;

  const weights = mergeWeights(first, second, shared);
  speculate(block, first);
  const builder = new Builder(first);
  const outer = (first.trueTarget === shared) === isOr ? first.condition : negate(first.condition, builder);
  // A select keeps poison in the second test from mattering where the first decides.
  second.setOperand(
    0,
    isOr
      ? builder.select(outer, constants.true, second.condition)
      : builder.select(outer, second.condition, constants.false),
  );
  setBranchWeights(second, weights);
  shared.removePhiEntries(block);
  (isOr ? second.falseTarget : second.trueTarget).renamePhiEntries(block, head);
  first.erase();
  second.moveToEnd(head);
  eraseBlocks([block]);
  simplifier.revisit(head);
  simplifier.revisitNeighbours(head);
  return true;
}
