// The ways to compute a demand from a counter, and what each costs.
import type { Expression, ScalarEvolution } from "@ordo/analysis";
import type { TargetCosts } from "@ordo/core";
import { type Demand, splitOffset } from "./demands.ts";

/** An index makes an address a little slower and longer. */
const INDEX_COST = 0.04;
/** A multiplication takes longer than other instructions. */
const MULTIPLY_COST = 1.5;

/** `factor * counter + invariantFactor * invariant + offset`. */
export interface Formula {
  readonly factor: number;
  /** A pointer if the demand is one, unless the counter itself points into the right object. */
  readonly invariant: Expression | undefined;
  readonly invariantFactor: number;
  readonly offset: number;
  /** Instructions in each iteration. */
  readonly cost: number;
}

function leadingCoefficient(expression: Expression): number {
  const term = expression.kind === "sum" ? expression.operands[0] : expression;
  const { small } = term.kind === "product" ? term.operands[0] : term;
  return Number.isNaN(small) ? 1 : small;
}

/** The integer `k` for which `a = k * b`, or NaN. */
function ratio(a: Expression, b: Expression, evolution: ScalarEvolution): number {
  if (a === b) return 1;
  const guess = leadingCoefficient(a) / leadingCoefficient(b);
  return Number.isInteger(guess) && Math.abs(guess) < 2 ** 30 && evolution.scale(b, guess) === a ? guess : Number.NaN;
}

/** Whether each access of a demand can add `offset` to its own, beside a base and a scaled index. */
function takesIndex({ sites }: Demand, scale: number, offset: number, costs: TargetCosts): boolean {
  return sites.every(({ size, offset: own }) =>
    costs.isLegalAddress({ hasGlobal: false, hasBase: true, scale, offset: offset + own, size }),
  );
}

function instructionCount(
  demand: Demand,
  factor: number,
  hasInvariant: boolean,
  offset: number,
  costs: TargetCosts,
): number {
  if (factor === 1 && !hasInvariant && offset === 0) return 0;
  const scale = factor === 1 && !hasInvariant ? 0 : factor;
  const isAddress = demand.kind === "address";
  const isOneAddress =
    isAddress && hasInvariant
      ? takesIndex(demand, scale, offset, costs)
      : costs.isLegalAddress({ hasGlobal: false, hasBase: hasInvariant || scale === 0, scale, offset });
  if (isOneAddress) return !isAddress ? 1 : scale === 0 ? 0 : INDEX_COST;
  const multiplies = factor === 1 ? 0 : factor === -1 ? 2 : MULTIPLY_COST;
  const addsFreely =
    isAddress &&
    (hasInvariant
      ? takesIndex(demand, 1, offset, costs)
      : costs.isLegalAddress({ hasGlobal: false, hasBase: true, scale: 0, offset }));
  return multiplies + (addsFreely || (!hasInvariant && offset === 0) ? 0 : 1);
}

/** How a demand follows from a counter, if its step is a multiple of the counter's. */
export function formulaFor(
  demand: Demand,
  counter: Expression,
  evolution: ScalarEvolution,
  costs: TargetCosts,
): Formula | undefined {
  const { start, step } = demand;
  if (counter.step.type.bits < step.type.bits) return undefined;
  const factor = ratio(step, evolution.truncate(counter.step, step.type), evolution);
  if (Number.isNaN(factor)) return undefined;

  // An address must stay based on its own object, or alias analysis would later tell the wrong things apart.
  const isBase =
    factor === 1 &&
    start.type.kind === "pointer" &&
    counter.type === start.type &&
    evolution.baseOf(start) === evolution.baseOf(counter);
  const difference = isBase
    ? evolution.subtract(start, counter.start)
    : evolution.add(start, evolution.scale(evolution.truncate(evolution.toInteger(counter.start), step.type), -factor));
  let [invariant, offset] = splitOffset(difference, evolution);
  const hasInvariant = invariant.small !== 0;
  // Where an index leaves no room for a displacement, the invariant can take one.
  const own = demand.sites[0].offset;
  if (
    hasInvariant &&
    demand.kind === "address" &&
    !takesIndex(demand, factor, offset, costs) &&
    takesIndex(demand, factor, -own, costs)
  )
    [invariant, offset] = [evolution.offset(invariant, offset + own), -own];
  let invariantFactor = isBase && invariant.kind === "product" ? leadingCoefficient(invariant) : 1;
  if (
    invariantFactor > 1 &&
    costs.isLegalAddress({ hasGlobal: false, hasBase: true, scale: invariantFactor, offset })
  ) {
    invariant = evolution.product(invariant.operands.slice(1));
  } else invariantFactor = 1;
  const cost = demand.weight * instructionCount(demand, factor, hasInvariant, offset, costs);
  return { factor, invariant: hasInvariant ? invariant : undefined, invariantFactor, offset, cost };
}
