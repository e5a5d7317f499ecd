// Scalar evolution: integers and pointers as closed forms in the iterations of loops. This is its front door. It works
// on demand and remembers its answers.
//
// A pass may keep one while it adds instructions and replaces values by equal ones, provided that it erases nothing
// that an expression may name until it is done, and changes no edge. To change the control flow of many loops, ask
// and expand everything first.
import {
  type Analysis,
  type Block,
  defineAnalysis,
  type IntegerRange,
  type IntPredicate,
  type IrFunction,
  type Type,
  type Value,
} from "@ordo/core";
import { isNeverPoison, ValueFacts } from "../values/index.ts";
import { ExpressionAlgebra } from "./algebra.ts";
import { Bounds } from "./bounds.ts";
import type { Expression } from "./expression.ts";
import { type Loop, type LoopForest, loops } from "./forest.ts";
import { Translator } from "./translate.ts";
import { countExits, type ExitCount, mayCountAllExits } from "./trip-count.ts";

const MAX_COUNTS_IN_PROGRESS = 4;
const NO_COUNTS: readonly ExitCount[] = [];

const mayBePoison = ({ value }: Expression): boolean => value !== undefined && !isNeverPoison(value);

/** The expressions of one function's values, and what follows from them. */
export class ScalarEvolution extends ExpressionAlgebra {
  /** The loops as they were when the analysis was made. */
  readonly forest: LoopForest;
  /** @internal */
  readonly bounds: Bounds;
  private readonly translator: Translator;
  private readonly counts = new Map<Loop, readonly ExitCount[]>();
  private readonly maxima = new Map<Loop, bigint | undefined>();
  private countsInProgress = 0;
  /** @internal Grows when a count is wanted before it is ready, so that what depended on it is not worth keeping. */
  missedCounts = 0;

  /** @internal */
  constructor(fn: IrFunction) {
    super(fn);
    this.forest = fn.analysis(loops);
    this.bounds = new Bounds(this, new ValueFacts(fn));
    this.translator = new Translator(this);
  }

  /** An expression that equals the value whenever the value is not poison. Only integers and pointers are looked into. */
  of(value: Value): Expression {
    return this.translator.of(value);
  }

  /**
   * Like {@link of}, for the values of one loop, but in terms of the values that it takes from outside. Such expressions
   * have no recurrence of an outer loop, and expand to little code.
   */
  within(loop: Loop): (value: Value) => Expression {
    const translator = new Translator(this, loop);
    return (value) => translator.of(value);
  }

  /** The expression that `sext`, `zext` or `trunc` of an integer value would have. Its wrap flags count. */
  ofResized(value: Value, type: Type, isSigned: boolean): Expression {
    return this.translator.resized(value, type, isSigned);
  }

  /** Extends or truncates an integer. With a block, the result need only be right where that block's guards hold. */
  resize(expression: Expression, type: Type, isSigned: boolean, block?: Block): Expression {
    return expression.type.bits >= type.bits
      ? this.truncate(expression, type)
      : this.extend(expression, type, isSigned, block);
  }

  /** @internal */
  extend(expression: Expression, type: Type, isSigned: boolean, block?: Block): Expression {
    const { kind, operands, constant, loop } = expression;
    if (constant !== undefined) return this.constant(type, isSigned ? constant.signed : constant.value);
    if (kind === "zext" || (kind === "sext" && isSigned)) return this.intern(kind, type, operands);
    if (loop !== undefined && this.neverWraps(expression, isSigned)) {
      const start = this.extend(expression.start, type, isSigned, loop.header);
      return this.recurrence(start, this.extend(expression.step, type, true), loop);
    }
    if (kind === "sum" && operands[0].kind === "constant") {
      const rest = this.sum(operands.slice(1));
      const amount = operands[0].small;
      const subtracts = !isSigned && amount < 0;
      const amounts = this.range(subtracts ? this.scale(operands[0], -1) : operands[0]);
      if (!Number.isNaN(amount) && this.range(rest, block).neverWraps(subtracts ? "sub" : "add", amounts, isSigned)) {
        return this.offset(this.extend(rest, type, isSigned, block), amount);
      }
    }
    return this.intern(isSigned ? "sext" : "zext", type, [expression]);
  }

  /** A range that holds the expression, or a pointer's address. With a block, its guards count. */
  range(expression: Expression, block?: Block): IntegerRange {
    return this.bounds.range(this.toInteger(expression), block);
  }

  /** Whether the comparison is proved to hold. With a block, its guards count; a loop's header has those of its entry. */
  isKnown(predicate: IntPredicate, a: Expression, b: Expression, block?: Block): boolean {
    return this.bounds.isKnown(predicate, this.toInteger(a), this.toInteger(b), block);
  }

  /**
   * The wrap flags of a recurrence, proved on demand: whether it stays within the signed, or the unsigned, integers
   * in every iteration that runs. Its step is read as signed either way.
   */
  neverWraps(recurrence: Expression, isSigned: boolean): boolean {
    return this.bounds.neverWraps(recurrence, isSigned);
  }

  /** How many low bits of an integer are known to be zero. */
  trailingZeros(expression: Expression): number {
    return this.bounds.trailingZeros(expression);
  }

  /** The count of each test that leaves the loop. */
  exitCounts(loop: Loop): readonly ExitCount[] {
    let counts = this.counts.get(loop);
    if (counts !== undefined && counts !== NO_COUNTS) return counts;
    if (counts === NO_COUNTS || this.countsInProgress >= MAX_COUNTS_IN_PROGRESS) {
      this.missedCounts++;
      return NO_COUNTS;
    }
    this.counts.set(loop, NO_COUNTS);
    this.countsInProgress++;
    counts = countExits(this, loop);
    this.countsInProgress--;
    this.counts.set(loop, counts);
    return counts;
  }

  /**
   * How often the back edge is taken in one run of the loop, as an unsigned integer. The header runs once more, which
   * may not fit the type. It holds under the guards of the loop's entry, and if no call in the loop fails to return.
   */
  backedgeCount(loop: Loop): Expression | undefined {
    if (!this.counts.has(loop) && !mayCountAllExits(this, loop)) return undefined;
    let least: Expression | undefined;
    for (const { exact } of this.exitCounts(loop)) {
      // The bound of a later test may be poison in a run that never comes to it.
      if (exact === undefined || (least !== undefined && exact.some(mayBePoison))) return undefined;
      const type: Type = least !== undefined && least.type.bits > exact.type.bits ? least.type : exact.type;
      least =
        least === undefined
          ? exact
          : this.extremum("umin", this.resize(least, type, false), this.resize(exact, type, false));
    }
    return least;
  }

  /** How often the header runs, as an integer of `type`, in which it may wrap to zero unless that is wider than the counter. */
  tripCount(loop: Loop, type: Type): Expression | undefined {
    const count = this.backedgeCount(loop);
    if (count === undefined) return undefined;
    if (count.type.bits >= type.bits || this.range(count, loop.header).has((1n << BigInt(count.type.bits)) - 1n)) {
      return this.offset(this.resize(count, type, false, loop.header), 1);
    }
    return this.extend(this.offset(count, 1), type, false, loop.header);
  }

  /** A bound on how often the back edge is taken in one run of the loop. */
  maximumBackedgeCount(loop: Loop): bigint | undefined {
    if (this.maxima.has(loop)) return this.maxima.get(loop);
    const counts = this.exitCounts(loop);
    if (counts === NO_COUNTS) return undefined;
    let least: bigint | undefined;
    for (const { exact } of counts) {
      const maximum = exact && this.range(exact, loop.header).unsignedMaximum;
      if (maximum !== undefined && (least === undefined || maximum < least)) least = maximum;
    }
    this.maxima.set(loop, least);
    return least;
  }

  /** The value of a recurrence in an iteration, which is an unsigned integer of any width. */
  atIteration(recurrence: Expression, iteration: Expression): Expression {
    const { start, step, loop } = recurrence;
    return this.add(start, this.multiply(step, this.resize(iteration, step.type, false, loop!.header)));
  }

  /** The value of an expression in the loop's last iteration, if that is known before the loop begins. */
  atExit(expression: Expression, loop: Loop): Expression | undefined {
    if (this.isInvariant(expression, loop)) return expression;
    const count = expression.hasRecurrence ? this.backedgeCount(loop) : undefined;
    if (count === undefined) return undefined;
    const last = this.substitute(expression, (part) => {
      if (part.loop === loop) return this.atIteration(part, count);
      return part.loop !== undefined || this.isInvariant(part, loop) ? part : undefined;
    });
    return this.isInvariant(last, loop) ? last : undefined;
  }

  /** Rebuilds an expression with the parts replaced for which `replace` has an answer. It sees outer parts first. */
  substitute(expression: Expression, replace: (part: Expression) => Expression | undefined): Expression {
    const replaced = replace(expression);
    const { kind, type } = expression;
    if (replaced !== undefined || kind === "constant" || kind === "unknown") return replaced ?? expression;
    const operands = expression.operands.map((operand) => this.substitute(operand, replace));
    switch (kind) {
      case "sum":
        return this.sum(operands);
      case "product":
        return this.product(operands);
      case "udiv":
        return this.divide(operands[0], operands[1]);
      case "ptrtoint":
        return this.toInteger(operands[0]);
      case "recurrence":
        return this.recurrence(operands[0], operands[1], expression.loop!);
      case "zext":
      case "sext":
      case "trunc":
        return this.resize(operands[0], type, kind === "sext");
      default:
        return this.extremum(kind, operands[0], operands[1]);
    }
  }
}

function report(evolution: ScalarEvolution, fn: IrFunction): string {
  let text = "";
  for (const instruction of fn.instructions) {
    const expression = evolution.of(instruction);
    if (expression.value !== instruction) text += `%${instruction.name || instruction.id} = ${expression}\n`;
  }
  for (const loop of evolution.forest.all) {
    const count = evolution.backedgeCount(loop) ?? "unknown";
    text += `loop %${loop.header.name || loop.header.id}: back edges ${count}, at most ${evolution.maximumBackedgeCount(loop) ?? "unknown"}\n`;
  }
  return text;
}

/** The scalar evolution of a function: `fn.analysis(scalarEvolution)`. */
export const scalarEvolution: Analysis<ScalarEvolution> = defineAnalysis({
  name: "scalar-evolution",
  dependsOn: "instructions",
  compute: (fn) => new ScalarEvolution(fn),
  print: report,
});
