// Ranges and compares at one point of a function, using the conditions that hold there.
import { DominatingConditions, readEdge, transferRange, ValueFacts } from "@ordo/analysis";
import {
  type DominatorTree,
  Flag,
  type Instruction,
  IntegerRange,
  type IntPredicate,
  type IrFunction,
  intPredicates,
  type PhiInstruction,
  type Value,
} from "@ordo/core";
import { PhiRanges } from "./phi-ranges.ts";

const MAX_DEPTH = 3;
const MAX_CONDITIONS = 6;

/** For each predicate, the others that follow from it on the same operands. */
const CONSEQUENCES: Readonly<Record<IntPredicate, readonly IntPredicate[]>> = {
  eq: ["ule", "uge", "sle", "sge"],
  ne: [],
  ult: ["ule", "ne"],
  ugt: ["uge", "ne"],
  slt: ["sle", "ne"],
  sgt: ["sge", "ne"],
  ule: [],
  uge: [],
  sle: [],
  sge: [],
};

const implies = (known: IntPredicate, wanted: IntPredicate): boolean =>
  known === wanted || CONSEQUENCES[known].includes(wanted);

function isCounter(phi: PhiInstruction): boolean {
  if (phi.operandCount !== 2) return false;
  for (let i = 0; i < 2; i++) {
    const step = phi.operand(i);
    if (step.kind === "add" && step.lhs === phi) return true;
  }
  return false;
}

/** Answers questions about the integers and pointers of one function, each at a given instruction. */
export class LocalRanges {
  private readonly facts: ValueFacts;
  private readonly conditions: DominatingConditions;
  private readonly phis: PhiRanges;

  constructor(
    fn: IrFunction,
    private readonly tree: DominatorTree,
  ) {
    this.facts = new ValueFacts(fn, { remembers: true });
    this.conditions = new DominatingConditions(fn, tree);
    this.phis = new PhiRanges(fn, (phi) => this.phiRange(phi));
  }

  /**
   * Whether a condition or a phi bears on a value, without which nothing is known here that is not known anywhere. A
   * loop's counter does not count: before the loop's own test, its range says no more than its known bits.
   */
  isConstrained(value: Value, position: Instruction, depth = 0): boolean {
    if (value.isConstant()) return false;
    if (this.conditions.at(value, position) !== undefined) return true;
    if (value.kind === "phi") return !isCounter(value);
    if (depth >= MAX_DEPTH - 1 || value.kind === "argument") return false;
    if (value.isCast()) return this.isConstrained(value.source, position, depth + 1);
    return (
      value.isBinary() &&
      (this.isConstrained(value.lhs, position, depth + 1) || this.isConstrained(value.rhs, position, depth + 1))
    );
  }

  /** A range that holds an integer just before `position`. */
  rangeAt(value: Value, position: Instruction, depth = 0): IntegerRange {
    if (value.isConstant()) return this.facts.range(value);
    const isComputed = value.isInstruction() && depth < MAX_DEPTH;
    let range =
      (isComputed && transferRange(value, (operand) => this.rangeAt(operand, position, depth + 1))) ||
      this.ownRange(value);
    let condition = this.conditions.at(value, position);
    for (let count = 0; condition !== undefined && count < MAX_CONDITIONS; count++, condition = condition.above) {
      range = range.intersect(
        condition.range ?? this.allowedBy(condition.predicate!, condition.other!, position, depth),
      );
    }
    return range;
  }

  private allowedBy(predicate: IntPredicate, other: Value, position: Instruction, depth: number): IntegerRange {
    const bound =
      depth > 0 && !other.isConstant() ? this.ownRange(other) : this.rangeAt(other, position, MAX_DEPTH - 1);
    return IntegerRange.allowedBy(predicate, bound);
  }

  /** What holds of a value everywhere, without looking at its operands. */
  private ownRange(value: Value): IntegerRange {
    return value.kind === "phi" ? this.phis.rangeOf(value) : this.facts.range(value, MAX_DEPTH);
  }

  private phiRange(phi: PhiInstruction): IntegerRange {
    let union = IntegerRange.empty(phi.type.bits);
    for (let i = 0; i < phi.operandCount && !union.isFull; i++) {
      const incoming = phi.operand(i);
      const source = phi.incomingBlocks[i];
      if (!this.tree.isReachable(source)) continue;
      let range = this.rangeAt(incoming, source.terminator, 1);
      if (!incoming.isConstant()) {
        readEdge(source, phi.block, (value, predicate, other, given) => {
          if (value === incoming)
            range = range.intersect(given ?? this.allowedBy(predicate!, other!, source.terminator, 1));
        });
      }
      union = union.union(range);
    }
    return union;
  }

  /** Whether the conditions say `lhs predicate rhs`, directly or through one value between the two. */
  private proves(predicate: IntPredicate, lhs: Value, rhs: Value, position: Instruction, steps: number): boolean {
    let condition = this.conditions.at(lhs, position);
    for (let count = 0; condition !== undefined && count < MAX_CONDITIONS; count++, condition = condition.above) {
      const { predicate: known, other } = condition;
      if (known === undefined || other === undefined) continue;
      if (other === rhs && implies(known, predicate)) return true;
      if (steps === 0 || predicate === "eq" || predicate === "ne") continue;
      const weak = CONSEQUENCES[predicate][0] ?? predicate;
      if (
        implies(known, weak) &&
        this.proves(implies(known, predicate) ? weak : predicate, other, rhs, position, steps - 1)
      )
        return true;
    }
    // Adding one to what is below a bound stays within it.
    const isIncrement = lhs.kind === "add" && lhs.rhs.kind === "int" && lhs.rhs.small === 1;
    if (isIncrement && steps > 0 && (predicate === "ule" || predicate === "sle")) {
      return this.proves(predicate === "ule" ? "ult" : "slt", lhs.lhs, rhs, position, steps - 1);
    }
    const isDifference = lhs.kind === "sub" && lhs.hasFlags(Flag.NoUnsignedWrap) && steps > 0;
    return (
      isDifference &&
      (predicate === "ult" || predicate === "ule") &&
      this.proves(predicate, lhs.lhs, rhs, position, steps - 1)
    );
  }

  /** The result of a compare of two integers or pointers just before `position`, if it is known. */
  compareAt(predicate: IntPredicate, lhs: Value, rhs: Value, position: Instruction): boolean | undefined {
    const related = this.relate(predicate, lhs, rhs, position);
    if (related !== undefined || lhs.type.kind !== "int") return related;
    if (!this.isConstrained(lhs, position) && !this.isConstrained(rhs, position)) return undefined;
    const bound = this.rangeAt(rhs, position);
    if (bound.isFull) return undefined;
    const range = this.rangeAt(lhs, position);
    return range.isFull ? undefined : range.compare(predicate, bound);
  }

  /** The result of a compare, if the conditions relate its operands. */
  private relate(predicate: IntPredicate, lhs: Value, rhs: Value, position: Instruction): boolean | undefined {
    const { inverse, swapped } = intPredicates[predicate];
    const steps = rhs.isConstant() ? 0 : 1;
    if (this.mayRelate(lhs, steps)) {
      if (this.proves(predicate, lhs, rhs, position, steps)) return true;
      if (this.proves(inverse, lhs, rhs, position, steps)) return false;
    }
    if (steps === 0 || !this.mayRelate(rhs, steps)) return undefined;
    if (this.proves(swapped, rhs, lhs, position, steps)) return true;
    return this.proves(intPredicates[inverse].swapped, rhs, lhs, position, steps) ? false : undefined;
  }

  private mayRelate(value: Value, steps: number): boolean {
    return this.conditions.mentions(value) || (steps > 0 && (value.kind === "add" || value.kind === "sub"));
  }
}
