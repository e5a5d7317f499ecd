// Full unrolling replaces a loop of few iterations by that many copies of its body.
import { type Loop, logicalOperation, loopProperty, type ScalarEvolution, type ValueFacts } from "@ordo/analysis";
import type { Block, Value } from "@ordo/core";
import { branchOnlyTo, canCopyLoop, closeLoop, foldSingleEntryPhis, splitEdge, truncateBlock } from "@ordo/transform";
import type { Change } from "../rounds.ts";
import { loopSize } from "../size.ts";
import { type Estimate, estimateUnrolling } from "./estimate.ts";
import { decideBranch, exitIndex, replicate, tidy } from "./replicate.ts";

const MAX_ITERATIONS = 128;
const FEW_ITERATIONS = 16;
/** For a loop that scalar evolution cannot count, such as one that shifts its counter. */
const MAX_SIMULATED_ITERATIONS = 32;
/** For a loop that may end sooner, and so keeps its tests. */
const MAX_UNCERTAIN_ITERATIONS = 4;
/** How many times the threshold may be exceeded when unrolling does more than remove the loop's own overhead. */
const MAX_BOOST = 3;
/** How many times the threshold may be copied, before folding. */
const MAX_COPIED = 12;
const REQUESTED_THRESHOLD = 4096;
const MAX_TEST_DEPTH = 5;

function isWorthwhile({ size, rolledCost, freesStackObject }: Estimate, threshold: number): boolean {
  const boost = freesStackObject ? MAX_BOOST : Math.min(MAX_BOOST, rolledCost / Math.max(1, size));
  return size <= threshold * boost;
}

/** For each exiting block with one test of constant count, the iteration in which it leaves. */
function constantExits(loop: Loop, evolution: ScalarEvolution): Map<Block, bigint> {
  const counts = evolution.exitCounts(loop);
  const exits = new Map<Block, bigint>();
  for (const { block, exact } of counts) {
    if (exact?.constant && counts.filter((count) => count.block === block).length === 1)
      exits.set(block, exact.constant.value);
  }
  return exits;
}

/** Whether a value of the loop is a short computation on constants and on phis that start as constants. */
function startsConstant(value: Value, loop: Loop, depth: number): boolean {
  if (!value.isInstruction() || !loop.contains(value.block)) return value.isConstant();
  if (value.kind === "phi") return value.block === loop.header && value.incomingFor(loop.preheader!).isConstant();
  if (depth === 0 || !(value.isPure || value.kind === "load")) return false;
  for (let i = 0; i < value.operandCount; i++) if (!startsConstant(value.operand(i), loop, depth - 1)) return false;
  return true;
}

/** A quick test that spares most loops the analysis: whether a condition may be decided in the first iteration. */
function mayEndSoon(condition: Value, loop: Loop, evolution: ScalarEvolution): boolean {
  if (condition.kind !== "icmp") {
    const logical = logicalOperation(condition);
    return logical === undefined
      ? condition.isConstant()
      : [logical.lhs, logical.rhs].some((part) => part.kind === "icmp" && mayEndSoon(part, loop, evolution));
  }
  if (startsConstant(condition, loop, MAX_TEST_DEPTH)) return true;
  const { lhs, rhs } = condition;
  if (loop.isInvariant(lhs) === loop.isInvariant(rhs) || rhs.isConstant()) return false;
  const bound = loop.isInvariant(rhs) ? rhs : lhs;
  const moving = bound === rhs ? lhs : rhs;
  if (mayBeMinimum(bound, MAX_TEST_DEPTH)) return true;
  if (startsConstant(moving, loop, MAX_TEST_DEPTH)) return false;
  const counter = evolution.of(moving);
  return counter.loop === loop && !Number.isNaN(evolution.constantDifference(counter.start, evolution.of(bound)));
}

/** Whether a bound is the least of two values, give or take an extension or an offset. */
function mayBeMinimum(bound: Value, depth: number): boolean {
  if (bound.kind === "call") return bound.intrinsic === "umin" || bound.intrinsic === "smin";
  return depth > 0 && (bound.isCast() || bound.isBinary()) && mayBeMinimum(bound.operand(0), depth - 1);
}

function cutBackEdge(latch: Block, header: Block): void {
  const { terminator } = latch;
  if (terminator.kind !== "condbr")
    truncateBlock(terminator.kind === "br" ? terminator : splitEdge(latch, header)!.terminator);
  else branchOnlyTo(terminator, terminator.trueTarget === header ? terminator.falseTarget : terminator.trueTarget);
  latch.terminator.setMetadata("llvm.loop", undefined);
}

function unrollFully(loop: Loop, count: number, exits: ReadonlyMap<Block, bigint>, facts: ValueFacts): void {
  closeLoop(loop);
  const latch = loop.latch!;
  const { exitBlocks } = loop;
  const decisions = [...exits].map(([block, last]) => ({ block, last, exit: exitIndex(loop, block) }));
  const iterations = replicate(loop, count);
  cutBackEdge(iterations[count - 1].block(latch), loop.header);
  for (const { block, last, exit } of decisions) {
    for (let i = 0; i < count && i <= last; i++) {
      const copy = iterations[i].block(block);
      if (copy.terminator.kind === "condbr") decideBranch(copy, i < last ? 1 - exit : exit);
    }
  }
  tidy(loop, iterations, facts);
  for (const exit of exitBlocks) if (exit.predecessors.length === 1) foldSingleEntryPhis(exit);
}

/** Plans to unroll a loop fully, if its size then stays within the threshold or unrolling earns more. */
export function planFullUnrolling(
  loop: Loop,
  evolution: ScalarEvolution,
  facts: ValueFacts,
  usualThreshold: number,
): Change | undefined {
  if (
    !loop.exitingBlocks.some(
      ({ terminator }) => terminator.kind === "condbr" && mayEndSoon(terminator.condition, loop, evolution),
    )
  )
    return undefined;
  const isRequested = ["full", "enable"].some((name) => loopProperty(loop, `llvm.loop.unroll.${name}`) !== undefined);
  const threshold = isRequested ? REQUESTED_THRESHOLD : loop.height > 0 ? usualThreshold / 2 : usualThreshold;
  const size = loopSize(loop, MAX_BOOST * threshold);
  if (size > MAX_BOOST * threshold) return undefined;
  const maximum = evolution.maximumBackedgeCount(loop);
  const exits = constantExits(loop, evolution);
  const isCounted = maximum !== undefined && [...exits.values()].includes(maximum);
  const limit = isRequested ? REQUESTED_THRESHOLD : isCounted ? MAX_ITERATIONS : MAX_UNCERTAIN_ITERATIONS;
  const isBounded = maximum !== undefined && maximum < limit;
  if (!isBounded && (isCounted || evolution.backedgeCount(loop) !== undefined)) return undefined;

  let count = isBounded ? Number(maximum) + 1 : MAX_SIMULATED_ITERATIONS;
  // A long loop loses most of its overhead to partial unrolling already.
  const allowed = isCounted && count > FEW_ITERATIONS && !isRequested ? threshold / 2 : threshold;
  const isExact = isBounded && isCounted && loop.exitingBlocks.length === 1;
  if (isExact && count > 1 && count * size > MAX_COPIED * allowed) return undefined;
  // Copies that fit as they are need no estimate of what would fold.
  if (count > 1 && !(isExact && count * size <= allowed)) {
    const estimate = estimateUnrolling(loop, count, isBounded, MAX_BOOST * allowed);
    if (estimate === undefined || estimate.iterations * size > MAX_COPIED * allowed) return undefined;
    // Copies that may leave early keep their branches, and gain less.
    const leavesEarly = loop.exitingBlocks.length > Math.max(1, exits.size) || (isBounded && !isCounted);
    if (!isWorthwhile(estimate, leavesEarly && !isRequested ? allowed / 3 : allowed)) return undefined;
    count = estimate.iterations;
  }
  return canCopyLoop(loop) ? () => unrollFully(loop, count, exits, facts) : undefined;
}
