// What the truth of one condition says about another, and about the range of an integer.
import {
  Flag,
  type IntCompareInstruction,
  IntegerRange,
  type IntPredicate,
  intPredicates,
  type Value,
} from "@ordo/core";
import { complementedOperand, logicalOperation } from "./patterns.ts";
import { rangeOfInteger } from "./ranges.ts";

const MAX_CONDITION_DEPTH = 4;

/**
 * Two integers stand in one of five relations: equal (1), or less or greater as signed and as unsigned, in the four
 * combinations: 2 is s< u<, 4 is s< u>, 8 is s> u<, and 16 is s> u>. A predicate is the set of those that satisfy it.
 */
export const RELATIONS: Readonly<Record<IntPredicate, number>> = {
  eq: 1,
  ne: 30,
  slt: 6,
  sle: 7,
  sgt: 24,
  sge: 25,
  ult: 10,
  ule: 11,
  ugt: 20,
  uge: 21,
};
const SAME_SIGN_RELATIONS = 19;

function predicateWhen(compare: IntCompareInstruction, isTrue: boolean): IntPredicate {
  return isTrue ? compare.predicate : intPredicates[compare.predicate].inverse;
}

/** The range that `value` lies in when a compare with a constant has the given result. */
function rangeFromCompare(value: Value, compare: IntCompareInstruction, isTrue: boolean): IntegerRange | undefined {
  const { lhs, rhs } = compare;
  if (rhs.kind !== "int") return undefined;
  const isOffset = lhs.kind === "add" && lhs.lhs === value && lhs.rhs.kind === "int";
  if (lhs !== value && !isOffset) return undefined;
  const range = IntegerRange.allowedBy(predicateWhen(compare, isTrue), rangeOfInteger(rhs));
  return isOffset && lhs.rhs.kind === "int" && lhs !== value ? range.offset(-lhs.rhs.value) : range;
}

function impliedByCompare(
  known: IntCompareInstruction,
  isTrue: boolean,
  predicate: IntPredicate,
  lhs: Value,
  rhs: Value,
  usesFlags: boolean,
): boolean | undefined {
  const isDirect = known.lhs === lhs && known.rhs === rhs;
  if (isDirect || (known.lhs === rhs && known.rhs === lhs)) {
    let possible = RELATIONS[predicateWhen(known, isTrue)];
    if (usesFlags && known.hasFlags(Flag.SameSign)) possible &= SAME_SIGN_RELATIONS;
    const wanted = RELATIONS[isDirect ? predicate : intPredicates[predicate].swapped];
    if ((possible & ~wanted) === 0) return true;
    if ((possible & wanted) === 0) return false;
  }
  if (rhs.kind !== "int") return undefined;
  let range = rangeFromCompare(lhs, known, isTrue);
  if (range === undefined && lhs.kind === "add" && lhs.rhs.kind === "int") {
    range = rangeFromCompare(lhs.lhs, known, isTrue)?.offset(lhs.rhs.value);
  }
  // Whatever is above some unsigned integer is not zero.
  if (range === undefined && rhs.small === 0 && (known.lhs === lhs || known.rhs === lhs)) {
    const isAbove = predicateWhen(known, isTrue) === (known.lhs === lhs ? "ugt" : "ult");
    if (isAbove) range = IntegerRange.single(rhs.type.bits, 0n).complement();
  }
  return range?.compare(predicate, rangeOfInteger(rhs));
}

/** The result of `icmp predicate lhs, rhs`, if it follows from the `i1` value `known` being `isTrue`. */
export function impliedCompare(
  known: Value,
  isTrue: boolean,
  predicate: IntPredicate,
  lhs: Value,
  rhs: Value,
  usesFlags = true,
  depth = 0,
): boolean | undefined {
  if (known.kind === "icmp") return impliedByCompare(known, isTrue, predicate, lhs, rhs, usesFlags);
  if (depth >= MAX_CONDITION_DEPTH) return undefined;
  const negated = complementedOperand(known);
  if (negated !== undefined) return impliedCompare(negated, !isTrue, predicate, lhs, rhs, usesFlags, depth + 1);
  const parts = logicalOperation(known);
  if (parts?.isAnd !== isTrue) return undefined;
  return (
    impliedCompare(parts.lhs, isTrue, predicate, lhs, rhs, usesFlags, depth + 1) ??
    impliedCompare(parts.rhs, isTrue, predicate, lhs, rhs, usesFlags, depth + 1)
  );
}

/** The value of the `i1` `query`, if it follows from the `i1` value `known` being `isTrue`. */
export function impliedCondition(
  known: Value,
  isTrue: boolean,
  query: Value,
  usesFlags = true,
  depth = 0,
): boolean | undefined {
  if (known === query) return isTrue;
  if (depth >= MAX_CONDITION_DEPTH || known.type.bits !== 1 || query.type.bits !== 1) return undefined;
  if (known.kind === "icmp" && query.kind === "icmp") {
    return impliedByCompare(known, isTrue, query.predicate, query.lhs, query.rhs, usesFlags);
  }
  const negatedKnown = complementedOperand(known);
  if (negatedKnown !== undefined) return impliedCondition(negatedKnown, !isTrue, query, usesFlags, depth + 1);
  const negatedQuery = complementedOperand(query);
  if (negatedQuery !== undefined) {
    const answer = impliedCondition(known, isTrue, negatedQuery, usesFlags, depth + 1);
    return answer === undefined ? undefined : !answer;
  }
  const asked = logicalOperation(query);
  if (asked !== undefined) {
    const left = impliedCondition(known, isTrue, asked.lhs, usesFlags, depth + 1);
    const right = impliedCondition(known, isTrue, asked.rhs, usesFlags, depth + 1);
    if (left === !asked.isAnd || right === !asked.isAnd) return !asked.isAnd;
    return left === right ? left : undefined;
  }
  const parts = logicalOperation(known);
  if (parts?.isAnd !== isTrue) return undefined;
  return (
    impliedCondition(parts.lhs, isTrue, query, usesFlags, depth + 1) ??
    impliedCondition(parts.rhs, isTrue, query, usesFlags, depth + 1)
  );
}
