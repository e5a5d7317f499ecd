// What can be proved of expressions: their ranges, their order, and that a recurrence does not wrap. A question may
// name a block, and then the guards of that block count. Every search has a bounded depth.
import { type Block, IntegerRange, type IntPredicate, intPredicates } from "@ordo/core";
import type { ValueFacts } from "../values/index.ts";
import type { ScalarEvolution } from "./evolution.ts";
import type { Expression, ExtremumKind } from "./expression.ts";
import { type Guard, guardsOf } from "./guards.ts";

const MAX_PROOF_DEPTH = 2;
const MAX_NESTING = 48;
/** How many ranges and proofs one question from outside may lead to. */
const MAX_STEPS = 200;
const NO_GUARDS: readonly Guard[] = [];

/** What is known in one block, or everywhere. */
interface Context {
  guards: readonly Guard[];
  readonly ranges: Map<Expression, IntegerRange>;
}

/** The least value of a range, read as signed or as unsigned. */
export const lowest = (range: IntegerRange, isSigned: boolean): bigint =>
  isSigned ? range.signedMinimum : range.unsignedMinimum;

/** The greatest value of a range, read as signed or as unsigned. */
export const highest = (range: IntegerRange, isSigned: boolean): bigint =>
  isSigned ? range.signedMaximum : range.unsignedMaximum;

/** Answers questions about the integer expressions of one analysis. */
export class Bounds {
  private readonly evolution: ScalarEvolution;
  private readonly facts: ValueFacts;
  private readonly everywhere: Context = { guards: NO_GUARDS, ranges: new Map() };
  private readonly contexts = new Map<Block, Context>();
  private readonly signedVerdicts = new Map<Expression, boolean>();
  private readonly unsignedVerdicts = new Map<Expression, boolean>();
  /** Proofs about one loop ask about the loops before it, and this keeps such a chain off the stack. */
  private nesting = 0;
  private steps = 0;

  constructor(evolution: ScalarEvolution, facts: ValueFacts) {
    this.evolution = evolution;
    this.facts = facts;
  }

  /** Counts one step of the current question, and says whether it must give up. */
  private isExhausted(): boolean {
    this.steps = this.nesting === 0 ? 0 : this.steps + 1;
    return this.nesting > MAX_NESTING || this.steps > MAX_STEPS;
  }

  private contextOf(block: Block | undefined): Context {
    if (block === undefined || this.nesting > MAX_NESTING) return this.everywhere;
    let context = this.contexts.get(block);
    if (context === undefined) {
      context = { guards: NO_GUARDS, ranges: new Map() };
      this.contexts.set(block, context);
      this.nesting += 8;
      context.guards = guardsOf(this.evolution, block);
      this.nesting -= 8;
      context.ranges.clear();
    }
    return context;
  }

  range(expression: Expression, block?: Block): IntegerRange {
    const width = expression.type.bits;
    if (expression.kind === "constant") return IntegerRange.single(width, expression.constant!.value);

    const { guards, ranges } = this.contextOf(block);
    let range = ranges.get(expression);
    if (range !== undefined || this.isExhausted()) return range ?? IntegerRange.full(width);
    const { missedCounts } = this.evolution;
    this.nesting++;
    const isLeaf = expression.kind === "unknown" || expression.kind === "recurrence";
    range = isLeaf && block !== undefined ? this.range(expression) : this.structuralRange(expression, block);
    for (let i = guards.length - 1; i >= 0; i--) {
      const { predicate, lhs, rhs } = guards[i];
      const difference = this.evolution.constantDifference(expression, lhs);
      if (Number.isNaN(difference)) continue;
      range = range.intersect(IntegerRange.allowedBy(predicate, this.range(rhs)).offset(BigInt(difference)));
    }
    this.nesting--;
    // Contradictory guards mean that the block never runs, and callers need not allow for an empty range.
    if (range.isEmpty) range = IntegerRange.full(width);
    if (missedCounts === this.evolution.missedCounts) ranges.set(expression, range);
    return range;
  }

  private structuralRange(expression: Expression, block: Block | undefined): IntegerRange {
    const { kind, operands } = expression;
    const width = expression.type.bits;
    if (kind === "unknown") return this.facts.range(expression.value!);
    if (kind === "recurrence") return this.recurrenceRange(expression);
    if (kind === "ptrtoint") return IntegerRange.full(width);
    let range = this.range(operands[0], block);
    if (kind === "zext" || kind === "sext" || kind === "trunc") return range[kind](width);
    for (let i = 1; i < operands.length; i++) {
      const other = this.range(operands[i], block);
      if (kind === "sum" || kind === "udiv") range = range.apply(kind === "sum" ? "add" : kind, other);
      else range = kind === "product" ? range.apply("mul", other) : range.extremum(kind as ExtremumKind, other);
    }
    return range;
  }

  /** The least and the greatest value that a recurrence would reach if it were computed without wrapping. */
  private extent(recurrence: Expression, isSigned: boolean): readonly [bigint, bigint] | undefined {
    const loop = recurrence.loop!;
    const count = this.evolution.maximumBackedgeCount(loop);
    if (count === undefined) return undefined;
    const start = this.range(recurrence.start, loop.header);
    const { signedMinimum: down, signedMaximum: up } = this.range(recurrence.step, loop.header);
    return [
      lowest(start, isSigned) + (down < 0n ? down * count : 0n),
      highest(start, isSigned) + (up > 0n ? up * count : 0n),
    ];
  }

  private recurrenceRange(recurrence: Expression): IntegerRange {
    const width = recurrence.type.bits;
    const full = IntegerRange.full(width);
    const { header } = recurrence.loop!;
    const extent = this.extent(recurrence, true);
    let range = extent === undefined ? full : IntegerRange.between(width, extent[0], extent[1]);
    if (recurrence.start.kind === "constant" && extent !== undefined && !range.isFull) return range;
    const step = this.range(recurrence.step, header);
    const rises = step.signedMinimum >= 0n;
    if (!rises && step.signedMaximum > 0n) return range;
    for (const isSigned of [true, false]) {
      if (!this.neverWraps(recurrence, isSigned)) continue;
      const start = this.range(recurrence.start, header);
      const reached = IntegerRange.between(
        width,
        lowest(rises ? start : full, isSigned),
        highest(rises ? full : start, isSigned),
      );
      range = range.intersect(reached);
    }
    return range;
  }

  recordNoWrap(recurrence: Expression, isSigned: boolean): void {
    (isSigned ? this.signedVerdicts : this.unsignedVerdicts).set(recurrence, true);
  }

  neverWraps(recurrence: Expression, isSigned: boolean): boolean {
    const verdicts = isSigned ? this.signedVerdicts : this.unsignedVerdicts;
    let verdict = verdicts.get(recurrence);
    if (verdict !== undefined || this.isExhausted()) return verdict === true;
    const { missedCounts } = this.evolution;
    verdicts.set(recurrence, false);
    this.nesting += 4;
    verdict = this.provesNoWrap(this.evolution.toInteger(recurrence), isSigned);
    this.nesting -= 4;
    if (verdict || missedCounts === this.evolution.missedCounts) verdicts.set(recurrence, verdict);
    else verdicts.delete(recurrence);
    return verdict;
  }

  private provesNoWrap(recurrence: Expression, isSigned: boolean): boolean {
    const { evolution } = this;
    const { start, step, type } = recurrence;
    const loop = recurrence.loop!;
    const full = IntegerRange.full(type.bits);
    const extent = this.extent(recurrence, isSigned);
    if (extent && extent[0] >= lowest(full, isSigned) && extent[1] <= highest(full, isSigned)) return true;
    if (!isSigned && step.small > 0 && this.signedVerdicts.get(recurrence)) {
      if (this.range(start, loop.header).signedMinimum >= 0n) return true;
    }
    if (Math.abs(step.small) !== 1) return false;
    // Steps of one cannot go all the way round within a count of the same width, so the ends tell whether they wrap.
    return evolution.exitCounts(loop).some(({ exact }) => {
      if (exact === undefined || exact.type.bits > type.bits) return false;
      const last = evolution.atIteration(recurrence, exact);
      return this.isOrdered(
        step.small > 0 ? start : last,
        step.small > 0 ? last : start,
        isSigned,
        false,
        loop.header,
        0,
      );
    });
  }

  isKnown(predicate: IntPredicate, a: Expression, b: Expression, block: Block | undefined): boolean {
    if (predicate === "eq") return a === b;
    if (predicate === "ne") {
      if (Math.abs(this.evolution.constantDifference(a, b)) > 0) return true;
      if (this.contextOf(block).guards.some((guard) => guard.predicate === "ne" && guard.lhs === a && guard.rhs === b))
        return true;
      return (["slt", "sgt", "ult", "ugt"] as const).some((order) => this.isKnown(order, a, b, block));
    }
    const isLess = predicate[1] === "l";
    return this.isOrdered(
      isLess ? a : b,
      isLess ? b : a,
      intPredicates[predicate].isSigned,
      predicate[2] === "t",
      block,
      0,
    );
  }

  /** Whether `a < b`, or `a <= b` if the order is not strict. */
  private isOrdered(
    a: Expression,
    b: Expression,
    isSigned: boolean,
    isStrict: boolean,
    block: Block | undefined,
    depth: number,
  ): boolean {
    if (a === b) return !isStrict;
    if (a.constant && b.constant) return this.rangesOrder(a, b, isSigned, isStrict, undefined);
    if (this.guardsOrder(a, b, isSigned, isStrict, block) || this.rangesOrder(a, b, isSigned, isStrict, block))
      return true;
    const difference = this.evolution.constantDifference(b, a);
    if (difference > 0) {
      const room = highest(IntegerRange.full(a.type.bits), isSigned) - highest(this.range(a, block), isSigned);
      if (room >= BigInt(difference)) return true;
    }
    if (depth >= MAX_PROOF_DEPTH) return false;
    const holds = (x: Expression, y: Expression, where = block): boolean =>
      this.isOrdered(x, y, isSigned, isStrict, where, depth + 1);
    if (a.kind === (isSigned ? "smin" : "umin") && a.operands.some((operand) => holds(operand, b))) return true;
    if (b.kind === (isSigned ? "smax" : "umax") && b.operands.some((operand) => holds(a, operand))) return true;
    if (a.kind === b.kind && (a.kind === "sext" || a.kind === "zext") && a.operands[0].type === b.operands[0].type) {
      return this.isOrdered(a.operands[0], b.operands[0], isSigned && a.kind === "sext", isStrict, block, depth + 1);
    }
    const greatest = this.extreme(a, b, true, isSigned);
    if (greatest !== undefined && holds(greatest, b, a.loop!.header)) return true;
    const least = this.extreme(b, a, false, isSigned);
    return least !== undefined && holds(a, least, b.loop!.header);
  }

  /** The greatest or least value of a recurrence that moves one way, if `other` stands still meanwhile. */
  private extreme(
    recurrence: Expression,
    other: Expression,
    isGreatest: boolean,
    isSigned: boolean,
  ): Expression | undefined {
    const { evolution } = this;
    const { loop } = recurrence;
    if (loop === undefined || Number.isNaN(recurrence.step.small) || !evolution.isInvariant(other, loop))
      return undefined;
    if (!this.neverWraps(recurrence, isSigned)) return undefined;
    if (recurrence.step.small > 0 !== isGreatest) return recurrence.start;
    const count = evolution.backedgeCount(loop);
    return count && evolution.atIteration(recurrence, count);
  }

  private rangesOrder(
    a: Expression,
    b: Expression,
    isSigned: boolean,
    isStrict: boolean,
    block: Block | undefined,
  ): boolean {
    const gap = lowest(this.range(b, block), isSigned) - highest(this.range(a, block), isSigned);
    return isStrict ? gap > 0n : gap >= 0n;
  }

  private guardsOrder(
    a: Expression,
    b: Expression,
    isSigned: boolean,
    isStrict: boolean,
    block: Block | undefined,
  ): boolean {
    for (const { predicate, lhs, rhs } of this.contextOf(block).guards) {
      if (predicate[1] !== "l") continue;
      const raised = this.evolution.constantDifference(a, lhs);
      const lowered = raised >= 0 ? this.evolution.constantDifference(rhs, b) : Number.NaN;
      // A strict guard leaves a gap of one, which either side may close without wrapping.
      const slack = (predicate[2] === "t" ? 1 : 0) - (isStrict ? 1 : 0);
      if (!(lowered >= 0 && raised + lowered <= slack)) continue;
      if (intPredicates[predicate].isSigned === isSigned) return true;
      if (this.range(isSigned ? rhs : lhs, block).signedMinimum >= 0n) return true;
    }
    return false;
  }

  /** How many low bits of an integer are known to be zero. */
  trailingZeros(expression: Expression): number {
    const { kind, operands, value, type } = expression;
    if (value !== undefined) return this.facts.knownBits(value).trailingZeros;
    if (kind === "udiv" || kind === "ptrtoint") return 0;
    const counts = operands.map((operand) => this.trailingZeros(operand));
    return Math.min(type.bits, kind === "product" ? counts.reduce((sum, count) => sum + count) : Math.min(...counts));
  }
}
