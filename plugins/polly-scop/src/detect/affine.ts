// From scalar evolution to affine forms over the mathematical integers.
//
// A form is congruent to its expression modulo 2^width, which sums, products and truncations preserve. Extensions and
// comparisons need equality, so they record an obligation that the form stays in range; the model later proves it, or
// makes it a run-time check. Parameters are still being found here, so a form's columns are the constant, the
// iterators by depth, and then the parameters.
import type { Expression, Loop, ScalarEvolution } from "@ordo/analysis";
import type { Block, Type } from "@ordo/core";
import { canExpand } from "@ordo/transform";
import { coefficient, type Form, plus, unit } from "../form.ts";
import { Rejection, reject } from "../rejection.ts";
import { Invariants } from "./invariants.ts";
import type { Region } from "./region.ts";

/** `factor * iterator * parameters[0] * ...`, where iterator 0 stands for 1. Subscripts are sums of these. */
export interface Term {
  readonly factor: number;
  readonly iterator: number;
  readonly parameters: readonly Expression[];
}

/** Wherever the block runs, the form must fit a signed integer of that width, and perhaps not be negative. */
export interface Obligation {
  readonly block: Block;
  readonly form: Form;
  readonly bits: number;
  readonly isUnsigned: boolean;
}

/** Wherever the block runs, a sum of products such as `row * m + col` must be at least 0 and below the limit. */
export interface FlatIndex {
  readonly block: Block;
  readonly terms: readonly Term[];
  /** The type to which it is extended. */
  readonly type: Type;
  readonly limit: number;
}

/** Narrower integers often wrap on purpose, so an invariant extension of one is a parameter as a whole. */
const LEAST_ANALYSED_BITS = 32;

const parameterTerm = (parameter: Expression): Term => ({ factor: 1, iterator: 0, parameters: [parameter] });

function multiply(a: readonly Term[], b: readonly Term[]): Term[] {
  return a.flatMap((x) =>
    b.map((y) => ({
      factor: coefficient(x.factor * y.factor),
      iterator: x.iterator && y.iterator ? reject("two loop counters are multiplied") : x.iterator + y.iterator,
      parameters: x.parameters.concat(y.parameters),
    })),
  );
}

/** Translates the expressions of one region, and collects its parameters and obligations. */
export class AffineTranslator {
  readonly evolution: ScalarEvolution;
  readonly region: Region;
  readonly invariants: Invariants;
  /** How many iterator columns there are. */
  readonly depth: number;
  readonly parameters: Expression[] = [];
  readonly obligations: Obligation[] = [];
  readonly flatIndices: FlatIndex[] = [];
  /** The first value of each loop's iterator, which then rises by one. */
  readonly starts = new Map<Loop, Form>();
  private readonly sharesParameters: boolean;

  constructor(evolution: ScalarEvolution, region: Region, sharesParameters: boolean) {
    this.evolution = evolution;
    this.region = region;
    this.invariants = new Invariants(evolution, region);
    this.depth = Math.max(...region.roots.map(({ height }) => height)) + 1;
    this.sharesParameters = sharesParameters;
  }

  columnOf(loop: Loop): number {
    return loop.depth - this.region.roots[0].depth + 1;
  }

  /** Runs a translation that may fail, and then leaves no parameter or obligation behind. */
  attempt<Result>(translate: () => Result): Result | undefined {
    const { parameters, obligations, flatIndices } = this;
    const counts = [parameters.length, obligations.length, flatIndices.length];
    try {
      return translate();
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      [parameters.length, obligations.length, flatIndices.length] = counts;
      return undefined;
    }
  }

  /** A form that is congruent to an integer expression. */
  congruent(expression: Expression, block: Block): Form {
    return this.linear(this.terms(expression, block), expression.type);
  }

  /** A form that equals an integer expression, read as signed or unsigned. */
  exact(expression: Expression, block: Block, isUnsigned: boolean): Form {
    const form = this.congruent(expression, block);
    this.obligations.push({ block, form, bits: expression.type.bits, isUnsigned });
    return form;
  }

  /** Adds up terms. A product of parameters becomes one parameter of the given type. */
  linear(terms: readonly Term[], type: Type): Form {
    const { evolution } = this;
    let form = unit(1 + this.depth, -1);
    for (const { factor, iterator, parameters } of terms) {
      let column = iterator;
      if (parameters.length > 0) {
        if (iterator !== 0) reject("a loop counter is multiplied by a variable");
        const widened = (): Expression[] => parameters.map((each) => evolution.resize(each, type, true));
        column = this.columnOfParameter(parameters.length === 1 ? parameters[0] : evolution.product(widened()));
      }
      form = plus(form, unit(column + 1, column, factor));
    }
    return form;
  }

  private columnOfParameter(parameter: Expression): number {
    if (!this.parameters.includes(parameter)) {
      if (!canExpand(parameter) || parameter.type.bits > 64) reject("a parameter cannot be computed before the nest");
      this.parameters.push(parameter);
    }
    return 1 + this.depth + this.parameters.indexOf(parameter);
  }

  private termsOfForm(form: Form): Term[] {
    const { depth, parameters } = this;
    const termAt = (factor: number, column: number): Term =>
      column <= depth
        ? { factor, iterator: column, parameters: [] }
        : { factor, iterator: 0, parameters: [parameters[column - depth - 1]] };
    return form.map(termAt).filter(({ factor }) => factor !== 0);
  }

  /** An integer expression as a polynomial that is linear in the iterators. */
  terms(expression: Expression, block: Block): Term[] {
    const { kind, operands } = expression;
    const isInvariant = this.invariants.holds(expression);
    switch (kind) {
      case "constant":
        return this.termsOfForm([coefficient(expression.small)]);
      case "sum":
        return operands.flatMap((operand) => this.terms(operand, block));
      case "product":
        return operands.map((operand) => this.terms(operand, block)).reduce(multiply);
      case "recurrence":
        return isInvariant ? this.outerRecurrence(expression, block) : this.innerRecurrence(expression, block);
      case "sext":
      case "zext":
        if (isInvariant && operands[0].type.bits < LEAST_ANALYSED_BITS) break;
        return this.extended(expression, block);
      case "trunc":
        if (isInvariant && !expression.hasRecurrence) break;
        return this.terms(operands[0], block);
    }
    return isInvariant ? [parameterTerm(expression)] : reject(`${expression} is not affine`);
  }

  private extended({ kind, type, operands: [narrow] }: Expression, block: Block): Term[] {
    const terms = this.terms(narrow, block);
    const { bits } = narrow.type;
    if (terms.some(({ iterator, parameters }) => Math.sign(iterator) + parameters.length > 1)) {
      this.flatIndices.push({ block, terms, type, limit: 2 ** (kind === "zext" ? bits : bits - 1) });
      return terms;
    }
    const form = this.linear(terms, narrow.type);
    this.obligations.push({ block, form, bits, isUnsigned: kind === "zext" });
    return this.termsOfForm(form);
  }

  private innerRecurrence({ start, step, loop }: Expression, block: Block): Term[] {
    const first = this.starts.get(loop!);
    if (first === undefined || !loop!.contains(block)) reject("a counter is used after its loop");
    const column = this.columnOf(loop!);
    const iteration = this.termsOfForm(plus(unit(column + 1, column), first, -1));
    return this.terms(start, block).concat(multiply(this.terms(step, block), iteration));
  }

  /**
   * `{base,+,step}` of a loop around the nest is `base + step * {0,+,1}`, so all of that loop's recurrences share one
   * parameter. With a variable step, `linear` folds the product into the one parameter `{0,+,step}`.
   */
  private outerRecurrence(recurrence: Expression, block: Block): Term[] {
    const { evolution } = this;
    const { start, step, type, loop } = recurrence;
    if (!this.sharesParameters) {
      // An offset in bytes must still be seen to be a multiple of the element's size.
      const factor = 2 ** Math.min(evolution.trailingZeros(recurrence), 16);
      return [{ ...parameterTerm(evolution.divide(recurrence, evolution.constant(type, factor))), factor }];
    }
    const iteration = evolution.recurrence(evolution.constant(type, 0), evolution.constant(type, 1), loop!);
    return this.terms(start, block).concat(multiply(this.terms(step, block), [parameterTerm(iteration)]));
  }
}
