// Conjunctions and disjunctions of compares, and selects on conditions that others decide.
import {
  complementedOperand,
  impliedCondition,
  type LogicalOperation,
  logicalOperation,
  poisonImplies,
} from "@ordo/analysis";
import {
  constants,
  exactLog2,
  floatPredicates,
  type Instruction,
  type IntCompareInstruction,
  IntegerRange,
  type IntPredicate,
  intPredicates,
  type SelectInstruction,
  signBit,
  type Value,
} from "@ordo/core";
import { branchWeights, setBranchWeights } from "@ordo/transform";
import type { Combiner } from "./combiner.ts";

/** A compare with a constant, read as "the subject lies in the range". */
interface RangeTest {
  readonly subject: Value;
  readonly range: IntegerRange;
}

function readRangeTest({ predicate, lhs, rhs }: IntCompareInstruction): RangeTest | undefined {
  if (rhs.kind !== "int") return undefined;
  const range = IntegerRange.allowedBy(predicate, IntegerRange.single(rhs.type.bits, rhs.value));
  return lhs.kind === "add" && lhs.rhs.kind === "int"
    ? { subject: lhs.lhs, range: range.offset(-lhs.rhs.value) }
    : { subject: lhs, range };
}

function buildRangeTest(subject: Value, range: IntegerRange, { builder }: Combiner): Value {
  if (range.isFull || range.isEmpty) return constants.bool(range.isFull);
  const outside = range.complement();
  if (range.size === 1n) return builder.icmp("eq", subject, range.lower);
  if (outside.size === 1n) return builder.icmp("ne", subject, outside.lower);
  if (range.lower === 0n) return builder.icmp("ult", subject, range.size);
  if (outside.lower === 0n) return builder.icmp("ugt", subject, outside.upper);
  if (range.lower === signBit(range.width)) return builder.icmp("slt", subject, outside.lower);
  if (outside.lower === signBit(range.width)) return builder.icmp("sgt", subject, outside.upper);
  const from = (start: bigint): Value => builder.add(subject, constants.intOrSplat(subject.type, -start));
  if (outside.size < range.size) return builder.icmp("ugt", from(outside.lower), outside.size - 1n);
  return builder.icmp("ult", from(range.lower), range.size);
}

function mergeRangeTests(
  isAnd: boolean,
  first: IntCompareInstruction,
  second: IntCompareInstruction,
  combiner: Combiner,
): Value | undefined {
  const [a, b] = [readRangeTest(first), readRangeTest(second)];
  if (a === undefined || a.subject !== b?.subject) return undefined;
  // A conjunction is the complement of the disjunction of the complements.
  const [x, y] = isAnd ? [a.range.complement(), b.range.complement()] : [a.range, b.range];
  const union = x.union(y);
  const build = (subject: Value, range: IntegerRange): Value =>
    buildRangeTest(subject, isAnd ? range.complement() : range, combiner);
  if (x.overlaps(y) || union.size === x.size + y.size) return build(a.subject, union);
  // Two ranges that differ in one bit are one range once that bit is cleared, as the two cases of the letters are.
  const bit = x.lower ^ y.lower;
  const isShifted =
    x.size === y.size &&
    exactLog2(bit) >= 0 &&
    (x.upper ^ y.upper) === bit &&
    x.size <= bit &&
    x.lower <= x.upper &&
    y.lower <= y.upper;
  if (!isShifted || !first.hasOneUse || !second.hasOneUse || (x.lower & bit) !== (x.upper & bit)) return undefined;
  return build(
    combiner.builder.binary("and", a.subject, constants.intOrSplat(a.subject.type, ~bit)),
    x.lower < y.lower ? x : y,
  );
}

/** By the outcomes that satisfy them: less 1, equal 2, greater 4. */
const UNSIGNED: readonly (IntPredicate | undefined)[] = [undefined, "ult", "eq", "ule", "ugt", "ne", "uge"];
const SIGNED: readonly (IntPredicate | undefined)[] = [undefined, "slt", "eq", "sle", "sgt", "ne", "sge"];

function mergeSameOperands(
  isAnd: boolean,
  first: IntCompareInstruction,
  second: IntCompareInstruction,
  { builder }: Combiner,
): Value | undefined {
  const isDirect = first.lhs === second.lhs && first.rhs === second.rhs;
  if (!isDirect && (first.lhs !== second.rhs || first.rhs !== second.lhs)) return undefined;
  const other = isDirect ? second.predicate : intPredicates[second.predicate].swapped;
  const table = [UNSIGNED, SIGNED].find(
    (predicates) => predicates.includes(first.predicate) && predicates.includes(other),
  );
  if (table === undefined) return undefined;
  const outcomes = isAnd
    ? table.indexOf(first.predicate) & table.indexOf(other)
    : table.indexOf(first.predicate) | table.indexOf(other);
  const predicate = table[outcomes];
  return predicate === undefined ? constants.bool(outcomes !== 0) : builder.icmp(predicate, first.lhs, first.rhs);
}

function mergeCompares(isAnd: boolean, a: Value, b: Value, combiner: Combiner): Value | undefined {
  if (a.kind !== "icmp" || b.kind !== "icmp") return undefined;
  return mergeRangeTests(isAnd, a, b, combiner) ?? mergeSameOperands(isAnd, a, b, combiner);
}

/** Merges the compares of a conjunction or disjunction, also when one is inside another of the same kind. */
export function combineLogic(
  instruction: Instruction,
  { isAnd, lhs, rhs }: LogicalOperation,
  combiner: Combiner,
): Value | undefined {
  const merged = mergeCompares(isAnd, lhs, rhs, combiner);
  if (merged !== undefined) return merged;
  const inner = lhs.hasOneUse ? logicalOperation(lhs) : undefined;
  const last = inner?.isAnd === isAnd ? mergeCompares(isAnd, inner.rhs, rhs, combiner) : undefined;
  if (inner !== undefined && last !== undefined) {
    return isAnd
      ? combiner.builder.select(inner.lhs, last, constants.false)
      : combiner.builder.select(inner.lhs, constants.true, last);
  }
  return instruction.kind === "select" && poisonImplies(rhs, lhs)
    ? combiner.builder.binary(isAnd ? "and" : "or", lhs, rhs)
    : undefined;
}

/** Looks through a negated condition, and through an arm that is a select which the condition decides. */
export function combineSelect(select: SelectInstruction, combiner: Combiner): Value | undefined {
  const { condition, ifTrue, ifFalse } = select;
  const parts = logicalOperation(select);
  if (parts !== undefined) return combineLogic(select, parts, combiner);
  const negated = complementedOperand(condition);
  if (negated !== undefined && select.type.scalar.bits !== 1) {
    const swapped = combiner.builder.select(negated, ifFalse, ifTrue, select.flags);
    setBranchWeights(swapped, branchWeights(select)?.reverse());
    return swapped;
  }
  for (let index = 1; index <= 2; index++) {
    const arm = select.operand(index);
    const decided = arm.kind === "select" ? impliedCondition(condition, index === 1, arm.condition) : undefined;
    if (decided !== undefined && arm.isInstruction())
      return combiner.update(select, index, arm.operand(decided ? 1 : 2));
  }
  return undefined;
}

/** Folds a negation into the floating-point compare that it negates. */
export function invertFloatCompare(instruction: Instruction, { builder }: Combiner): Value | undefined {
  const compare = complementedOperand(instruction);
  if (compare?.kind !== "fcmp" || !compare.hasOneUse) return undefined;
  return builder.fcmp(floatPredicates[compare.predicate].inverse, compare.lhs, compare.rhs, compare.flags);
}
