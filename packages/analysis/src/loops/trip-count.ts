// How many times a loop takes its back edge before one of its exits is taken. An exit is counted when its test runs in
// every iteration and compares a recurrence of constant step with an invariant bound.
//
// A counter may wrap unless something says otherwise: a step of one, which cannot jump over the bound; the range of
// the bound; wrap flags, since branching on poison is undefined; or the promise that the loop makes progress.
import {
  type Block,
  exactLog2,
  Flag,
  type IntCompareInstruction,
  IntegerRange,
  type IntPredicate,
  intPredicates,
  type Value,
} from "@ordo/core";
import { logicalOperation } from "../values/index.ts";
import { highest, lowest } from "./bounds.ts";
import { isPoisonOnceWrapped } from "./counters.ts";
import type { ScalarEvolution } from "./evolution.ts";
import type { Expression } from "./expression.ts";
import type { Loop } from "./forest.ts";
import { alwaysReachesItsBranches, mustTerminate } from "./progress.ts";

const MAX_CONDITION_DEPTH = 3;
/** Of a loop with more exits, only the latch is counted. */
const MAX_COUNTED_EXITS = 12;

/** How often the back edge is taken before a test leaves the loop, unless something else leaves it first. */
export interface ExitCount {
  /** The block whose branch makes the test. A branch on `and` or `or` makes several. */
  readonly block: Block;
  /** An unsigned integer, invariant in the loop; `undefined` if it is not known. */
  readonly exact: Expression | undefined;
}

/** The loop goes on while `counter predicate bound`. */
interface Test {
  readonly loop: Loop;
  readonly predicate: IntPredicate;
  readonly value: Value;
  readonly counter: Expression;
  readonly bound: Expression;
  /** Whether no other test leaves the loop. */
  readonly isAlone: boolean;
  readonly hasSameSign: boolean;
}

/** Whether the loop can end in no other way than by this test. */
const isOnlyWayOut = ({ isAlone, loop }: Test): boolean => isAlone && alwaysReachesItsBranches(loop);

/** Whether the test must fail some time, since the loop must end and has no other way to. */
const mustFail = (test: Test): boolean => isOnlyWayOut(test) && mustTerminate(test.loop);

function inverseOfOdd(odd: bigint, width: number): bigint {
  let inverse = odd;
  for (let bits = 3; bits < width; bits *= 2) inverse = BigInt.asUintN(width, inverse * (2n - odd * inverse));
  return inverse;
}

function countUntilEqual(evolution: ScalarEvolution, test: Test): Expression | undefined {
  const { loop, value, bound } = test;
  const { start, step, type } = test.counter;
  const distance = step.small > 0 ? evolution.subtract(bound, start) : evolution.subtract(start, bound);
  const stride = BigInt(Math.abs(step.small));
  if (stride === 1n) return distance;
  const quotient = evolution.divide(distance, evolution.constant(type, stride));
  if (distance.constant && distance.constant.value % stride === 0n) return quotient;
  const shift = exactLog2(stride);
  if (shift > 0 && (evolution.bounds.trailingZeros(distance) >= shift || mustFail(test))) return quotient;
  const cannotWrap = isPoisonOnceWrapped(value, loop, true) || isPoisonOnceWrapped(value, loop, false);
  if (cannotWrap && isOnlyWayOut(test)) return quotient;
  return stride % 2n === 1n ? evolution.scale(distance, inverseOfOdd(stride, type.bits)) : undefined;
}

function flagsForbidWrapping(evolution: ScalarEvolution, test: Test, isSigned: boolean): boolean {
  const { value, loop, counter } = test;
  if (isPoisonOnceWrapped(value, loop, isSigned)) return true;
  if (isSigned || !isPoisonOnceWrapped(value, loop, true)) return false;
  return counter.step.small > 0 && evolution.range(counter.start, loop.header).signedMinimum >= 0n;
}

/** Whether the value is a phi plus the step, by an addition that cannot wrap. */
function isFlaggedIncrement({ value, counter }: Test, isSigned: boolean): boolean {
  if (value.kind !== "add" || value.rhs !== counter.step.value) return false;
  return isSigned ? value.hasFlags(Flag.NoSignedWrap) : value.hasFlags(Flag.NoUnsignedWrap) && counter.step.small > 0;
}

function countUntilPast(evolution: ScalarEvolution, test: Test): Expression | undefined {
  const { loop, predicate } = test;
  const { header } = loop;
  const { start, step, type } = test.counter;
  const { isSigned } = intPredicates[predicate];
  const rises = predicate[1] === "l";
  if (step.small > 0 !== rises) return undefined;
  const stride = Math.abs(step.small);
  const isInclusive = predicate[2] === "e";

  // The last value that passes the test must leave room for one more step.
  const roomNeeded = BigInt(isInclusive ? stride : stride - 1);
  let hasRoom = roomNeeded === 0n;
  if (!hasRoom) {
    const full = IntegerRange.full(type.bits);
    const range = evolution.range(test.bound, header);
    const room = rises
      ? highest(full, isSigned) - highest(range, isSigned)
      : lowest(range, isSigned) - lowest(full, isSigned);
    hasRoom = room >= roomNeeded;
    const isFlagged =
      !hasRoom && flagsForbidWrapping(evolution, test, isSigned) && (!isInclusive || room > 0n || isOnlyWayOut(test));
    if (!hasRoom && !isFlagged && !(exactLog2(BigInt(stride)) >= 0 && mustFail(test))) return undefined;
  }

  const bound = isInclusive ? evolution.offset(test.bound, rises ? 1 : -1) : test.bound;
  const strict = `${predicate.slice(0, 2)}t` as IntPredicate;
  const passes = (value: Expression): boolean => evolution.isKnown(predicate, value, test.bound, header);
  const distance = (from: Expression, to: Expression): Expression =>
    rises ? evolution.subtract(to, from) : evolution.subtract(from, to);
  const stepsBelow = (from: Expression): Expression =>
    evolution.divide(evolution.offset(distance(from, bound), -1), evolution.constant(type, stride));

  // A rotated loop tests the incremented counter, and is guarded by the same test of the value before.
  const before = evolution.subtract(start, step);
  if (
    passes(before) &&
    (hasRoom || isFlaggedIncrement(test, isSigned) || evolution.isKnown(strict, before, start, header))
  ) {
    return stepsBelow(before);
  }
  if (passes(start)) return evolution.offset(stepsBelow(start), 1);
  const span = distance(start, evolution.extremum(`${isSigned ? "s" : "u"}${rises ? "max" : "min"}`, start, bound));
  if (stride === 1) return span;
  const first = evolution.extremum("umin", span, evolution.constant(type, 1));
  return evolution.add(first, evolution.divide(evolution.subtract(span, first), evolution.constant(type, stride)));
}

function countOfCompare(
  evolution: ScalarEvolution,
  loop: Loop,
  compare: IntCompareInstruction,
  staysIf: boolean,
  isAlone: boolean,
): Expression | undefined {
  const isSwapped = evolution.of(compare.lhs).loop !== loop;
  const value = isSwapped ? compare.rhs : compare.lhs;
  if (evolution.of(value).loop !== loop) return undefined;
  const counter = evolution.toInteger(evolution.of(value));
  const bound = evolution.toInteger(evolution.of(isSwapped ? compare.lhs : compare.rhs));
  if (!(Math.abs(counter.step.small) < 2 ** (counter.type.bits - 1)) || !evolution.isInvariant(bound, loop))
    return undefined;
  let predicate = staysIf ? compare.predicate : intPredicates[compare.predicate].inverse;
  if (isSwapped) predicate = intPredicates[predicate].swapped;
  if (predicate === "eq") return counter.start === bound ? evolution.constant(bound.type, 1) : undefined;
  const test: Test = { loop, predicate, value, counter, bound, isAlone, hasSameSign: compare.hasFlags(Flag.SameSign) };
  if (predicate === "ne") return countUntilEqual(evolution, test);
  const count = countUntilPast(evolution, test);
  if (count !== undefined || !test.hasSameSign || predicate[0] !== "u") return count;
  return countUntilPast(evolution, { ...test, predicate: `s${predicate.slice(1)}` as IntPredicate });
}

/** A quick test, which spares counting one exit of a loop when another has no count. */
export function mayCountAllExits(evolution: ScalarEvolution, loop: Loop): boolean {
  const { latch, exitingBlocks } = loop;
  for (let i = 0; i < exitingBlocks.length; i++) {
    const { terminator } = exitingBlocks[i];
    if (latch === undefined || terminator.kind !== "condbr" || !evolution.tree.dominates(terminator.block, latch))
      return false;
    const { condition } = terminator;
    if (condition.kind !== "icmp") continue;
    if (evolution.of(condition.lhs).loop !== loop && evolution.of(condition.rhs).loop !== loop) return false;
  }
  return true;
}

/** The count of each test that leaves the loop, in the order in which they run. One unknown may stand for many. */
export function countExits(evolution: ScalarEvolution, loop: Loop): ExitCount[] {
  const { latch, exitingBlocks } = loop;
  const counts: ExitCount[] = [];
  const visit = (block: Block, condition: Value, staysIf: boolean, depth: number): void => {
    const logical = depth < MAX_CONDITION_DEPTH ? logicalOperation(condition) : undefined;
    if (logical?.isAnd === staysIf) {
      visit(block, logical.lhs, staysIf, depth + 1);
      visit(block, logical.rhs, staysIf, depth + 1);
      return;
    }
    const isAlone = depth === 0 && exitingBlocks.length === 1;
    const exact = condition.kind === "icmp" ? countOfCompare(evolution, loop, condition, staysIf, isAlone) : undefined;
    counts.push({ block, exact });
  };
  const isCrowded = exitingBlocks.length > MAX_COUNTED_EXITS;
  if (isCrowded) counts.push({ block: exitingBlocks[0], exact: undefined });
  for (const block of isCrowded ? exitingBlocks.filter((each) => each === latch) : exitingBlocks) {
    const { terminator } = block;
    const alwaysRuns = latch !== undefined && evolution.tree.dominates(block, latch);
    if (!alwaysRuns || terminator.kind !== "condbr") counts.push({ block, exact: undefined });
    else visit(block, terminator.condition, loop.contains(terminator.trueTarget), 0);
  }
  return counts;
}
