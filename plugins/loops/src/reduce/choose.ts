// Choosing a loop's counters. The cost of a set is the instructions of an iteration, with a charge for each register,
// more for each that does not fit, and a share of the code before the loop. A local search starts from the counters
// that the loop has, and adds, drops or exchanges one at a time while that helps.
import type { Expression, Loop, ScalarEvolution } from "@ordo/analysis";
import type { TargetCosts } from "@ordo/core";
import { expansionCost } from "@ordo/transform";
import type { Demand, Survey } from "./demands.ts";
import { type CountedExit, canTestWith, finalValue } from "./exit-test.ts";
import { type Formula, formulaFor } from "./formula.ts";

const MAX_CANDIDATES = 20;
const MAX_MOVES = 8;
const REGISTER_COST = 0.12;
const RELOAD_COST = 1;
/** A step or a bound that does not fit becomes a memory operand, which needs no instruction of its own. */
const MEMORY_OPERAND_COST = 0.15;
const COMPARE_COST = 0.8;
const TEMPORARIES = 2;
/** The share of the registers that survive a call. */
const PRESERVED_SHARE = 0.45;
const USUAL_TRIPS = 24;

/** How one demand is met. */
export interface Choice {
  readonly counter: Expression;
  /** `undefined` if the demand is the latch's test, and is replaced by one against the counter's final value. */
  readonly formula: Formula | undefined;
  /** The invariant that it keeps in a register or in memory. */
  readonly held: Expression | undefined;
  readonly cost: number;
  /** Whether what it holds takes a register. */
  readonly needsRegister: boolean;
}

const occupiesRegister = (expression: Expression | undefined): expression is Expression =>
  expression !== undefined && expression.kind !== "constant" && expression.value?.kind !== "alloca";

function choice(counter: Expression, formula: Formula | undefined, held: Expression | undefined, cost: number): Choice {
  return { counter, formula, held, cost, needsRegister: occupiesRegister(held) };
}

function listCandidates(
  { demands, counters }: Survey,
  exit: CountedExit | undefined,
  loop: Loop,
  evolution: ScalarEvolution,
): Expression[] {
  const candidates = new Set(counters);
  const add = (start: Expression, step: Expression): void =>
    void candidates.add(evolution.recurrence(start, step, loop));
  const { indexType } = evolution.layout;
  const steps = new Set([...counters, ...demands].map(({ step }) => step));
  if (exit !== undefined) add(exit.trips, evolution.constant(indexType, -1));
  for (const step of steps) {
    if (step.type !== indexType) continue;
    add(evolution.constant(indexType, 0), step);
    if (exit !== undefined && step.constant) add(evolution.scale(exit.distance(step), -1), step);
  }
  for (const { start, step, weight } of demands) if (weight >= 0.5) add(start, step);
  return [...candidates].slice(0, Math.max(MAX_CANDIDATES, counters.length));
}

/** The search for one loop. Sets of candidates are lists of indices. */
export class CounterSearch {
  private readonly survey: Survey;
  private readonly exit: CountedExit | undefined;
  private readonly evolution: ScalarEvolution;
  private readonly costs: TargetCosts;
  private readonly candidates: Expression[];
  /** By demand, then by candidate; `null` until a set that is worth costing needs it. */
  private readonly choices: (Choice | undefined | null)[][];
  private readonly counterCosts: number[];
  private readonly setUpWeight: number;
  private readonly freeRegisters: number;

  constructor(
    loop: Loop,
    survey: Survey,
    exit: CountedExit | undefined,
    evolution: ScalarEvolution,
    costs: TargetCosts,
  ) {
    this.survey = survey;
    this.exit = exit;
    this.evolution = evolution;
    this.costs = costs;
    const seemsShort = loop.exitingBlocks.length > 1 || survey.hasCall;
    this.setUpWeight = 1 / Math.min(exit?.maxTrips ?? USUAL_TRIPS, seemsShort ? USUAL_TRIPS / 4 : USUAL_TRIPS);
    const usable = survey.hasCall
      ? Math.round(costs.integerRegisters * PRESERVED_SHARE)
      : costs.integerRegisters - TEMPORARIES;
    this.freeRegisters = usable - survey.otherValues.size;
    this.candidates = listCandidates(survey, exit, loop, evolution);
    this.counterCosts = this.candidates.map(({ start, step }) => 1 + this.setUpCost(start) + this.setUpCost(step));
    this.choices = survey.demands.map(() => this.candidates.map(() => null));
  }

  private setUpCost(expression: Expression | undefined): number {
    return expression === undefined ? 0 : this.setUpWeight * expansionCost(expression);
  }

  private choiceFor(demand: Demand, counter: Expression): Choice | undefined {
    const { exit, evolution } = this;
    const formula = formulaFor(demand, counter, evolution, this.costs);
    const held = formula?.invariant;
    const testCost = demand.kind === "test" ? COMPARE_COST + REGISTER_COST : 0;
    const direct = formula && choice(counter, formula, held, formula.cost + testCost + this.setUpCost(held));
    if (demand.kind !== "test" || exit === undefined || !canTestWith(counter, exit, evolution)) return direct;
    const last = finalValue(counter, exit, evolution);
    // The step itself sets the flags for a comparison with zero.
    const cost = last.small === 0 ? 0 : COMPARE_COST + this.setUpCost(last);
    return direct !== undefined && direct.cost < cost + REGISTER_COST ? direct : choice(counter, undefined, last, cost);
  }

  private best(demand: number, set: readonly number[]): Choice | undefined {
    const row = this.choices[demand];
    let best: Choice | undefined;
    let least = Number.POSITIVE_INFINITY;
    for (let i = 0; i < set.length; i++) {
      let choice = row[set[i]];
      if (choice === null) {
        choice = this.choiceFor(this.survey.demands[demand], this.candidates[set[i]]);
        row[set[i]] = choice;
      }
      const cost = choice === undefined ? least : choice.cost + (choice.needsRegister ? REGISTER_COST : 0);
      if (cost >= least) continue;
      best = choice;
      least = cost;
    }
    return best;
  }

  /** The cost of a set, or `Infinity` as soon as it is sure to reach `limit`. */
  private costOf(set: readonly number[], limit: number): number {
    const { demands } = this.survey;
    let cost = REGISTER_COST * set.length;
    for (let i = 0; i < set.length; i++) cost += this.counterCosts[set[i]];
    if (cost >= limit) return Number.POSITIVE_INFINITY;
    const registers: Expression[] = [];
    const operands: Expression[] = [];
    for (let i = 0; i < demands.length; i++) {
      const choice = this.best(i, set);
      if (choice === undefined) return Number.POSITIVE_INFINITY;
      cost += choice.cost;
      if (cost >= limit) return Number.POSITIVE_INFINITY;
      if (!choice.needsRegister) continue;
      const list = demands[i].kind === "address" ? registers : operands;
      if (!list.includes(choice.held!)) list.push(choice.held!);
    }
    for (let i = 0; i < set.length; i++) {
      const { step } = this.candidates[set[i]];
      if (occupiesRegister(step) && !registers.includes(step) && !operands.includes(step)) operands.push(step);
    }
    const needed = set.length + registers.length;
    const left = this.freeRegisters - needed;
    const inMemory = Math.max(0, operands.length - Math.max(0, left));
    return (
      cost +
      REGISTER_COST * (registers.length + operands.length) +
      RELOAD_COST * Math.max(0, -left) +
      MEMORY_OPERAND_COST * inMemory
    );
  }

  /** Moves to the cheapest set that differs by a single move, for as long as that helps. */
  private improve(start: number[]): number[] {
    let set = start;
    let cost = this.costOf(set, Number.POSITIVE_INFINITY);
    const consider = (neighbour: readonly number[]): void => {
      const other = this.costOf(neighbour, cost);
      if (!(other < cost - 1e-6)) return;
      set = neighbour.slice();
      cost = other;
    };
    for (let moves = 0, previous: number[] = []; moves < MAX_MOVES && set !== previous; moves++) {
      const current = set;
      previous = current;
      const smaller = current.map((_, i) => current.toSpliced(i, 1));
      smaller.forEach(consider);
      const bases = [current.slice(), ...smaller];
      if (current.length > 1) bases.push([]);
      for (let added = 0; added < this.candidates.length; added++) {
        if (current.includes(added)) continue;
        for (let i = 0; i < bases.length; i++) {
          bases[i].push(added);
          consider(bases[i]);
          bases[i].pop();
        }
      }
    }
    return set;
  }

  /** The choice for each demand, or `undefined` if some demand cannot be met. */
  run(): Choice[] | undefined {
    const { counters, demands } = this.survey;
    const set = [...new Set(counters.map((counter) => this.candidates.indexOf(counter)))];
    for (const [i, { start, step }] of demands.entries()) {
      if (this.best(i, set) !== undefined) continue;
      const own = this.candidates.findIndex((candidate) => candidate.start === start && candidate.step === step);
      const any = own >= 0 ? own : this.candidates.findIndex((_, candidate) => this.best(i, [candidate]) !== undefined);
      if (any < 0) return undefined;
      set.push(any);
    }
    const best = this.improve(set);
    return demands.map((_, i) => this.best(i, best)!);
  }
}
