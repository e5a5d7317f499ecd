// What a loop must assume in order to be vectorized: that a stride known only at run time is 1, that a narrow counter
// does not wrap, that a size or a base which it loads stays the same, that a run is short enough. The vector loop is entered only if it all holds, and the scalar loop,
// which stays anyway, takes the other runs.
import type { Expression, Loop, ScalarEvolution } from "@ordo/analysis";
import {
  Builder,
  type Instruction,
  type IntPredicate,
  intPredicates,
  type LoadInstruction,
  type PhiInstruction,
  type Value,
} from "@ordo/core";

const MAX_UNIT_STRIDES = 4;
const MAX_NARROW_STEP = 64;

/** `lhs predicate rhs`, of expressions that are known before the loop. */
export interface Assumption {
  readonly predicate: IntPredicate;
  readonly lhs: Expression;
  readonly rhs: Expression;
}

const isExtension = ({ kind }: Expression): boolean => kind === "zext" || kind === "sext";

/** The one variable in a step such as `4 * sext(stride)`. */
function variableIn(step: Expression): Expression | undefined {
  if (step.kind === "unknown") return step;
  const isScaled = step.kind === "product" && step.operands.length === 2 && step.operands[0].kind === "constant";
  return isScaled || isExtension(step) || step.kind === "trunc" ? variableIn(step.operands.at(-1)!) : undefined;
}

/** The assumptions of one loop, and its expressions under them. */
export class Assumptions {
  readonly unitStrides: Expression[] = [];
  /** The copies before the loop of loads that it repeats. The overlap checks, which see the loads, keep them equal. */
  readonly earlyLoads = new Map<LoadInstruction, Instruction>();
  /** The phis that only hand such a load to the next iteration. */
  readonly steadyPhis = new Set<PhiInstruction>();
  private readonly loop: Loop;
  private readonly evolution: ScalarEvolution;
  private readonly extendedCounters = new Set<Expression>();
  private mostBackedges: bigint | undefined = undefined;

  constructor(loop: Loop, evolution: ScalarEvolution) {
    this.loop = loop;
    this.evolution = evolution;
  }

  /** Takes the stride of an address to be 1, unless it looks like the length of a row. */
  guessStride(pointer: Value): void {
    const { loop, evolution, unitStrides } = this;
    evolution.of(pointer).some((part) => {
      const stride = part.loop === loop ? variableIn(part.step) : undefined;
      if (stride === undefined || unitStrides.includes(stride) || unitStrides.length === MAX_UNIT_STRIDES) return false;
      const walksColumn = part.start.some((outer) => outer.loop !== undefined && outer.step.kind === "constant");
      const boundsLoop = evolution.backedgeCount(loop)?.some((each) => each === stride);
      if (!walksColumn && !boundsLoop && evolution.range(stride, loop.header).has(1n)) unitStrides.push(stride);
      return false;
    });
  }

  /** The load that gives a value in every iteration, if that is from one place and sure to run. */
  private repeatedLoadOf(value: Value | undefined): LoadInstruction | undefined {
    const { loop, evolution } = this;
    const load = value?.kind === "phi" && value.block === loop.header ? value.incomingFor(loop.latch!) : value;
    if (load?.kind !== "load" || !loop.contains(load.block) || !loop.isInvariant(load.pointer)) return undefined;
    if (value?.kind === "phi" && !["load", "phi"].includes(value.incomingFor(loop.preheader!).kind)) return undefined;
    return evolution.tree.dominates(load.block, loop.latch!) ? load : undefined;
  }

  /** It is frozen, since the loop may store there before its first load. */
  private earlyCopyOf(load: LoadInstruction): Expression {
    if (!this.earlyLoads.has(load)) {
      const builder = new Builder(this.loop.preheader!.terminator);
      this.earlyLoads.set(load, builder.freeze(builder.load(load.type, load.pointer, { align: load.align })));
    }
    return this.evolution.unknown(this.earlyLoads.get(load)!);
  }

  /** The expression of a value, if the assumptions hold. An extended counter in it is assumed not to wrap. */
  expressionOf(value: Value): Expression {
    const { loop, evolution, unitStrides } = this;
    const isStride = (part: Expression): boolean => unitStrides.includes(part);
    const isExtendedCounter = (part: Expression): boolean =>
      isExtension(part) &&
      part.operands[0].loop === loop &&
      Math.abs(part.operands[0].step.small) <= MAX_NARROW_STEP &&
      // Counters of a byte or two often wrap on purpose.
      part.operands[0].type.bits === 32 &&
      part.type.bits === 64 &&
      evolution.layout.indexType === part.type;
    const isLoaded = (part: Expression): boolean => this.repeatedLoadOf(part.value) !== undefined;
    const withEarlyLoads = evolution.substitute(evolution.of(value), (part) => {
      if (!isLoaded(part)) return part.some(isLoaded) ? undefined : part;
      if (part.value!.kind === "phi") this.steadyPhis.add(part.value as PhiInstruction);
      return this.earlyCopyOf(this.repeatedLoadOf(part.value)!);
    });
    const withUnitStrides = evolution.substitute(withEarlyLoads, (part) => {
      if (isStride(part)) return evolution.constant(part.type, 1);
      return part.some(isStride) ? undefined : part;
    });
    return evolution.substitute(withUnitStrides, (part) => {
      if (!isExtendedCounter(part)) return part.some(isExtendedCounter) ? undefined : part;
      this.extendedCounters.add(part);
      return this.widened(part);
    });
  }

  private widened({ kind, type, operands: [{ start, step }] }: Expression): Expression {
    const { evolution } = this;
    return evolution.recurrence(
      evolution.resize(start, type, kind === "sext"),
      evolution.resize(step, type, true),
      this.loop,
    );
  }

  /** How often the back edge is taken. A counter that rises by one to a bound may be such only by assumption. */
  backedgeCount(): Expression | undefined {
    const { loop, evolution } = this;
    const known = evolution.backedgeCount(loop);
    const branch = loop.latch!.terminator;
    if (known !== undefined || branch.kind !== "condbr" || branch.condition.kind !== "icmp") return known;
    const { predicate, lhs, rhs } = branch.condition;
    const stays = branch.trueTarget === loop.header ? predicate : intPredicates[predicate].inverse;
    if ((stays !== "slt" && stays !== "ult") || lhs.type.kind !== "int") return undefined;
    const [counter, bound] = [lhs, rhs].map((side) => this.expressionOf(side));
    if (counter.loop !== loop || counter.step.small !== 1 || !evolution.isInvariant(bound, loop)) return undefined;
    return evolution.subtract(
      evolution.extremum(stays === "slt" ? "smax" : "umax", bound, counter.start),
      counter.start,
    );
  }

  limitBackedges(most: bigint): void {
    if (this.mostBackedges === undefined || most < this.mostBackedges) this.mostBackedges = most;
  }

  /** What to test, given the count of back edges at the width of a pointer, and a bound on it. */
  list(backedges: Expression, maximum: bigint): Assumption[] {
    const { evolution } = this;
    const all = this.unitStrides.map(
      (lhs): Assumption => ({ predicate: "eq", lhs, rhs: evolution.constant(lhs.type, 1) }),
    );
    for (const phi of this.steadyPhis) {
      const values = [
        evolution.unknown(phi.incomingFor(this.loop.preheader!)),
        this.earlyCopyOf(this.repeatedLoadOf(phi)!),
      ];
      const lhs = evolution.subtract(values[0], values[1]);
      all.push({ predicate: "eq", lhs, rhs: evolution.constant(lhs.type, 0) });
    }
    for (const extended of this.extendedCounters) {
      // Within this limit the wide counter cannot overflow, so it is enough that its last value fits.
      this.limitBackedges(2n ** 32n - 1n);
      const last = evolution.atIteration(this.widened(extended), backedges);
      const lhs = evolution.offset(last, extended.kind === "sext" ? 2 ** 31 : 0);
      all.push({ predicate: "ule", lhs, rhs: evolution.constant(last.type, 2 ** 32 - 1) });
    }
    if (this.mostBackedges !== undefined && this.mostBackedges < maximum)
      all.push({ predicate: "ule", lhs: backedges, rhs: evolution.constant(backedges.type, this.mostBackedges) });
    return all;
  }
}
