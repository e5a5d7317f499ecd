// Recognizers for the small idioms that the IR spells with more general instructions.
import { type IntConstant, isZero, splatOf, type Value } from "@ordo/core";

/** The integer constant that a value is, or that is in every lane of it. */
export function constantInteger(value: Value): IntConstant | undefined {
  if (value.kind === "int") return value;
  if (value.kind !== "aggregate") return undefined;
  const lane = splatOf(value);
  return lane?.kind === "int" ? lane : undefined;
}

/** The signed number that a value is in every lane, or NaN. */
export function smallInteger(value: Value): number {
  return constantInteger(value)?.small ?? Number.NaN;
}

/** Whether a value is the integer 1 in every lane, which for `i1` reads as -1. */
export function isOne(value: Value): boolean {
  return smallInteger(value) === (value.type.scalar.bits === 1 ? -1 : 1);
}

/** `x`, if the value is `~x`. */
export function complementedOperand(value: Value): Value | undefined {
  return value.kind === "xor" && smallInteger(value.rhs) === -1 ? value.lhs : undefined;
}

/** The operands of a conjunction or disjunction of booleans. */
export interface LogicalOperation {
  readonly isAnd: boolean;
  readonly lhs: Value;
  /** In the `select` form, poison here matters only when `lhs` does not decide the result. */
  readonly rhs: Value;
}

/** Reads `and`, `or`, `select a, b, false` or `select a, true, b` on `i1`. */
export function logicalOperation(value: Value): LogicalOperation | undefined {
  if (value.type.bits !== 1) return undefined;
  if (value.kind === "and" || value.kind === "or")
    return { isAnd: value.kind === "and", lhs: value.lhs, rhs: value.rhs };
  if (value.kind !== "select") return undefined;
  if (isZero(value.ifFalse)) return { isAnd: true, lhs: value.condition, rhs: value.ifTrue };
  return isOne(value.ifTrue) ? { isAnd: false, lhs: value.condition, rhs: value.ifFalse } : undefined;
}
