// Writing the chosen counters, and each demand in terms of one. An address is spelled beside its access, as base plus
// scaled index plus displacement, so that selection sees all of it.
import type { Expression, Loop, ScalarEvolution } from "@ordo/analysis";
import {
  Builder,
  constants,
  exactLog2,
  type Instruction,
  type IntCompareInstruction,
  type PhiInstruction,
  type Type,
  type Value,
} from "@ordo/core";
import { addCounter, type Expander } from "@ordo/transform";
import type { Choice } from "./choose.ts";
import type { Demand, Site } from "./demands.ts";
import type { Formula } from "./formula.ts";

function scaled(builder: Builder, value: Value, factor: number): Value {
  if (factor === 1) return value;
  const shift = factor > 0 ? exactLog2(BigInt(factor)) : -1;
  return shift < 0 ? builder.mul(value, constants.int(value.type, factor)) : builder.binary("shl", value, shift);
}

function plus(builder: Builder, a: Value, b: Value | number): Value {
  if (b === 0) return a;
  if (a.type.kind === "pointer") return builder.offset(a, b);
  return builder.add(a, typeof b === "number" ? constants.int(a.type, b) : b);
}

/** Rewrites one loop. The old counters stay behind, unused. */
export class Rewriter {
  private readonly loop: Loop;
  private readonly evolution: ScalarEvolution;
  private readonly expander: Expander;
  private readonly stepPosition: Instruction;
  private readonly counters = new Map<Expression, PhiInstruction>();

  constructor(loop: Loop, evolution: ScalarEvolution, expander: Expander, stepPosition: Instruction) {
    this.stepPosition = stepPosition;
    this.loop = loop;
    this.evolution = evolution;
    this.expander = expander;
  }

  private beforeLoop(expression: Expression): Value {
    return this.expander.expand(expression, this.loop.preheader!.terminator);
  }

  private counter(recurrence: Expression, isAfterStep: boolean): Value {
    let phi = this.counters.get(recurrence);
    if (phi === undefined) {
      phi = addCounter(this.loop, this.beforeLoop(recurrence.start), this.beforeLoop(recurrence.step));
      (phi.incomingFor(this.loop.latch!) as Instruction).moveBefore(this.stepPosition);
      this.counters.set(recurrence, phi);
    }
    return isAfterStep ? phi.incomingFor(this.loop.latch!) : phi;
  }

  private compute(site: Site, type: Type, recurrence: Expression, formula: Formula): Value {
    const { factor, invariantFactor } = formula;
    const invariant = formula.invariant && this.expander.expand(formula.invariant, site.position);
    const builder = new Builder(site.position);
    let value = this.counter(recurrence, site.isAfterStep);
    if (type.kind === "pointer" && invariant?.type.kind !== "pointer") {
      if (invariant !== undefined) value = builder.offset(value, scaled(builder, invariant, invariantFactor));
    } else {
      const integer = this.evolution.integerType(type);
      if (value.type.kind === "pointer") value = builder.cast("ptrtoint", value, integer);
      value = builder.resize(value, integer, "zext");
      if (invariant === undefined) value = scaled(builder, value, factor);
      else if (factor === -1 && type.kind === "int") value = builder.sub(invariant, value);
      else value = plus(builder, invariant, scaled(builder, value, factor));
    }
    return plus(builder, value, formula.offset + site.offset);
  }

  private replaceTest(test: IntCompareInstruction, recurrence: Expression, last: Expression): void {
    const { block } = test;
    const predicate = this.loop.contains(block.successors[0]) ? "ne" : "eq";
    const stepped = this.counter(recurrence, true);
    test.replaceAllUsesWith(new Builder(test).icmp(predicate, stepped, this.beforeLoop(last)));
  }

  /** Meets each demand by the choice at its index. Returns how many counters the loop then has. */
  run(demands: readonly Demand[], choices: readonly Choice[]): number {
    // The steps come first, so that code that is written before the same instruction follows them.
    // The tested counter is stepped last, since its flags may serve the branch.
    const tested = choices[demands.findIndex(({ kind }) => kind === "test")]?.counter;
    for (const { counter } of choices) if (counter !== tested) this.counter(counter, false);
    if (tested !== undefined) this.counter(tested, false);
    for (const [i, { sites, start }] of demands.entries()) {
      const { counter, formula, held } = choices[i];
      if (formula === undefined) this.replaceTest(sites[0].use.user as IntCompareInstruction, counter, held!);
      else this.meet(sites, start.type, counter, formula);
    }
    return this.counters.size;
  }

  private meet(sites: readonly Site[], type: Type, counter: Expression, formula: Formula): void {
    // The entries of a phi for one block must hold one value.
    const made = new Map<unknown, Value>();
    for (const site of sites) {
      const value = made.get(site.position) ?? this.compute(site, type, counter, formula);
      made.set(site.position, value);
      site.use.set(value);
    }
  }
}
