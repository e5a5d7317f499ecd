// Branch conditions as affine formulas, and the bounds of loops.
import type { Expression, Loop } from "@ordo/analysis";
import {
  type Block,
  type ConditionalBranchInstruction,
  Flag,
  type IntCompareInstruction,
  intPredicates,
  types,
  type Value,
} from "@ordo/core";
import { type Form, isZeroFrom, minus, offset, times } from "../form.ts";
import { reject } from "../rejection.ts";
import type { AffineTranslator } from "./affine.ts";

/** A disjunction of conjunctions of constraints. */
export type Formula = readonly (readonly Form[])[];

const MAX_ALTERNATIVES = 8;
const MAX_NESTING = 6;

function join(isConjunction: boolean, a: Formula, b: Formula): Formula {
  const formula = isConjunction ? a.flatMap((x) => b.map((y) => [...x, ...y])) : [...a, ...b];
  return formula.length <= MAX_ALTERNATIVES ? formula : reject("a condition has too many cases");
}

/** `a + gap <= b`. A minimum or maximum that varies in the nest is taken apart. */
function atMost(affine: AffineTranslator, sides: Expression[], gap: number, block: Block, sign: string): Formula {
  const side = sides.findIndex(
    (each) => (each.kind === `${sign}min` || each.kind === `${sign}max`) && !affine.invariants.holds(each),
  );
  if (side < 0) {
    const [a, b] = sides.map((each) => affine.exact(each, block, sign === "u"));
    return [[offset(minus(b, a), -gap)]];
  }
  const { kind, operands } = sides[side];
  const cases = operands.map((operand) => atMost(affine, sides.with(side, operand), gap, block, sign));
  return cases.reduce((a, b) => join(kind.endsWith("min") === (side === 1), a, b));
}

function differenceOf(affine: AffineTranslator, { lhs, rhs }: IntCompareInstruction, block: Block): Form {
  const { evolution, invariants } = affine;
  const [a, b] = [invariants.expressionOf(lhs), invariants.expressionOf(rhs)];
  if (lhs.type.kind === "pointer" && evolution.baseOf(a) !== evolution.baseOf(b)) reject("pointers are compared");
  return affine.exact(evolution.subtract(a, b), block, false);
}

function comparison(affine: AffineTranslator, compare: IntCompareInstruction, holds: boolean, block: Block): Formula {
  const predicate = holds ? compare.predicate : intPredicates[compare.predicate].inverse;
  if (predicate === "eq" || predicate === "ne") {
    const difference = differenceOf(affine, compare, block);
    const both = [difference, times(difference, -1)];
    return predicate === "eq" ? [both] : both.map((form) => [offset(form, -1)]);
  }
  if (compare.lhs.type.kind === "pointer") reject("pointers are compared");
  const sides = [compare.lhs, compare.rhs].map((side) => affine.invariants.expressionOf(side));
  return atMost(
    affine,
    predicate[1] === "l" ? sides : sides.reverse(),
    predicate[2] === "t" ? 1 : 0,
    block,
    predicate[0],
  );
}

/** The operands of a logical `and` or `or`, which may be spelled as a select. */
function logicalParts(value: Value): [isAnd: boolean, Value, Value] | undefined {
  if (value.kind === "and" || value.kind === "or") return [value.kind === "and", value.lhs, value.rhs];
  if (value.kind !== "select") return undefined;
  if (value.ifFalse.kind === "int" && value.ifFalse.small === 0) return [true, value.condition, value.ifTrue];
  if (value.ifTrue.kind === "int" && value.ifTrue.small !== 0) return [false, value.condition, value.ifFalse];
  return undefined;
}

/** Where a condition that a block branches on is true, or false. */
function formulaOf(affine: AffineTranslator, value: Value, holds: boolean, block: Block, nesting = 0): Formula {
  if (nesting > MAX_NESTING) reject("a condition has too many cases");
  if (value.kind === "icmp") return comparison(affine, value, holds, block);
  if (value.kind === "xor" && value.rhs.kind === "int") {
    return formulaOf(affine, value.lhs, holds === (value.rhs.small === 0), block, nesting + 1);
  }
  const parts = logicalParts(value);
  if (parts !== undefined) {
    const [a, b] = [parts[1], parts[2]].map((part) => formulaOf(affine, part, holds, block, nesting + 1));
    return join(parts[0] === holds, a, b);
  }
  const leader = affine.invariants.leaderOf(value) ?? reject("a condition depends on data");
  const bit = affine.congruent(affine.evolution.resize(affine.evolution.unknown(leader), types.i32, false), block);
  return [[holds ? offset(bit, -1) : times(bit, -1)]];
}

/**
 * A loop over a vector is entered if `end != begin`, and counts to the exact quotient `(end - begin) / size`. Given its
 * guard's comparison and its preheader, this finds the quotient, which is zero exactly if the two are equal.
 */
function countBehind(
  affine: AffineTranslator,
  { lhs, rhs }: IntCompareInstruction,
  preheader: Block,
): Expression | undefined {
  const { evolution, invariants } = affine;
  const loop = affine.region.contains(preheader) ? evolution.forest.loopOf(preheader.successors[0]) : undefined;
  const test =
    loop?.preheader === preheader && affine.region.contains(loop.header)
      ? loop.latch!.terminator.operand(0)
      : undefined;
  if (test?.kind !== "icmp") return undefined;
  const [a, b] = [lhs, rhs].map((side) => invariants.expressionOf(side));
  const isQuotient = ({ value }: Expression): boolean =>
    (value?.kind === "sdiv" || value?.kind === "ashr") &&
    value.hasFlags(Flag.Exact) &&
    [evolution.subtract(a, b), evolution.subtract(b, a)].includes(invariants.expressionOf(value.lhs));
  return test.operands.map((side) => invariants.expressionOf(side)).find(isQuotient);
}

/** Where a branch within an iteration takes each of its two successors. */
export function formulasOf(affine: AffineTranslator, branch: ConditionalBranchInstruction): Formula[] {
  const { condition, block, successors } = branch;
  if (condition.kind === "icmp" && (condition.predicate === "ne" || condition.predicate === "eq")) {
    const unequal = Number(condition.predicate === "eq");
    const count = countBehind(affine, condition, successors[unequal]);
    const form = count && affine.exact(count, block, true);
    if (form !== undefined) return [0, 1].map((side) => [[side === unequal ? offset(form, -1) : times(form, -1)]]);
  }
  return [true, false].map((side) => formulaOf(affine, condition, side, block));
}

/**
 * Chooses the first value of a loop's iterator so that it is one of the source's own counters, or the negative of one.
 * Subscripts are then as simple as they were written, and tiles line up across statements.
 */
export function chooseStart(affine: AffineTranslator, loop: Loop): Form {
  let best: Form | undefined;
  for (const phi of loop.header.phis) {
    const counter = affine.invariants.expressionOf(phi);
    if (phi.type.kind !== "int" || counter.loop !== loop || Math.abs(counter.step.small) !== 1) continue;
    const start = affine.attempt(() => times(affine.congruent(counter.start, loop.preheader!), counter.step.small));
    if (start !== undefined && (best === undefined || (isZeroFrom(best, 1) && !isZeroFrom(start, 1)))) best = start;
  }
  return best ?? [0];
}

/** The constraints under which an iteration is followed by another. */
export function continuationOf(affine: AffineTranslator, loop: Loop): readonly Form[] {
  const latch = loop.latch!;
  const branch = latch.terminator;
  if (branch.kind !== "condbr") reject("a loop has no exit test");
  const { condition } = branch;
  const staysIf = branch.trueTarget === loop.header;
  const column = affine.columnOf(loop);
  if (condition.kind === "icmp" && condition.predicate === (staysIf ? "ne" : "eq")) {
    const difference = differenceOf(affine, condition, latch);
    const step = difference[column];
    if (step === 0 || difference.some((entry) => entry % step !== 0))
      reject("a counter may step over its bound", branch);
    return [offset(times(difference, -Math.sign(step)), -1)];
  }
  const formula = formulaOf(affine, condition, staysIf, latch);
  if (formula.length !== 1 || !formula[0].some((form) => form[column] < 0))
    reject("a loop has no affine bound", branch);
  return formula[0];
}
