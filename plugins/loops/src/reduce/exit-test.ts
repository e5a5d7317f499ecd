// When the test of the latch may be replaced by one for equality on another counter.
import { alwaysReachesItsBranches, type Expression, type Loop, type ScalarEvolution } from "@ordo/analysis";
import type { IntCompareInstruction, Value } from "@ordo/core";
import { canExpand } from "@ordo/transform";
import type { Demand } from "./demands.ts";

/** A latch whose test fails after a known number of iterations. */
export interface CountedExit {
  /** How often the test runs, as an integer as wide as a pointer. It may wrap to zero. */
  readonly trips: Expression;
  /** How far a counter with this step goes in all. */
  distance(step: Expression): Expression;
  /** The greatest stride with which a counter of that width cannot meet its final value too early. */
  readonly maxStride: number;
  /** A bound on `trips`. */
  readonly maxTrips: number;
}

/** The count of the test in terms of its own operands, if it has one of the usual forms. */
function localCount(
  test: IntCompareInstruction,
  count: Expression,
  loop: Loop,
  evolution: ScalarEvolution,
  of: (value: Value) => Expression,
): Expression | undefined {
  const [counter, bound] = of(test.lhs).loop === loop ? [of(test.lhs), of(test.rhs)] : [of(test.rhs), of(test.lhs)];
  const stride = counter.loop === loop ? Math.abs(counter.step.small) : Number.NaN;
  if (Number.isNaN(stride)) return undefined;
  const distance =
    counter.step.small > 0 ? evolution.subtract(bound, counter.start) : evolution.subtract(counter.start, bound);
  for (const rounding of [0, stride - 1, stride]) {
    const guess = evolution.divide(evolution.offset(distance, rounding), evolution.constant(distance.type, stride));
    if (evolution.substitute(guess, ({ value }) => value && evolution.of(value)) === count) return guess;
  }
  return undefined;
}

/** `step * (count + 1)`, if the count is an exact quotient that the step multiplies back. */
function undividedDistance(count: Expression, step: Expression, evolution: ScalarEvolution): Expression | undefined {
  if (count.kind !== "udiv" || count.type !== step.type) return undefined;
  const [dividend, { small: divisor }] = count.operands;
  const shift = Math.log2(divisor);
  if (!Number.isInteger(shift) || step.small % divisor !== 0 || evolution.trailingZeros(dividend) < shift)
    return undefined;
  return evolution.add(evolution.scale(dividend, step.small / divisor), step);
}

/** The counted exit of a loop, if its latch has one. */
export function countedExit(
  loop: Loop,
  test: IntCompareInstruction,
  demands: readonly Demand[],
  evolution: ScalarEvolution,
  of: (value: Value) => Expression,
): CountedExit | undefined {
  const { indexType } = evolution.layout;
  const exact = evolution.exitCounts(loop).find(({ block }) => block === test.block)?.exact;
  if (exact === undefined || exact.type.bits > indexType.bits) return undefined;
  const count = exact.constant ? exact : (localCount(test, exact, loop, evolution, of) ?? exact);
  if (count.hasRecurrence || !canExpand(count)) return undefined;
  const maximum = evolution.range(exact, loop.header).unsignedMaximum;
  const trips =
    maximum + 1n < 1n << BigInt(count.type.bits)
      ? evolution.resize(evolution.offset(count, 1), indexType, false)
      : evolution.offset(evolution.resize(count, indexType, false), 1);

  let maxStride = Number((1n << BigInt(indexType.bits)) / (maximum + 1n));
  // An address that is used in every one of the iterations stays within one object, and so cannot go all the way round.
  if (loop.exitingBlocks.length === 1 && alwaysReachesItsBranches(loop)) {
    for (const { kind, step, sites } of demands) {
      const isSwept =
        kind === "address" && sites.some(({ position }) => evolution.tree.dominates(position.block, test.block));
      if (isSwept && Math.abs(step.small) > maxStride) maxStride = Math.abs(step.small);
    }
  }
  const distance = (step: Expression): Expression =>
    undividedDistance(count, step, evolution) ?? evolution.multiply(step, evolution.resize(trips, step.type, false));
  return { trips, distance, maxStride, maxTrips: Number(maximum) + 1 };
}

/** Whether a counter's final value differs from all those before it. */
export function canTestWith(counter: Expression, exit: CountedExit, evolution: ScalarEvolution): boolean {
  const stride = Math.abs(counter.step.small);
  const { bits } = counter.step.type;
  return bits === evolution.layout.pointerBits ? stride <= exit.maxStride : stride * exit.maxTrips <= 2 ** bits;
}

/** The value that a counter has been stepped to when the test fails. */
export function finalValue({ start, step }: Expression, exit: CountedExit, evolution: ScalarEvolution): Expression {
  return evolution.add(start, exit.distance(step));
}
