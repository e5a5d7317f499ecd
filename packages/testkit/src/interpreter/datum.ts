// The values that the interpreter computes with, and the ways in which a run can stop.
import { elementCount, elementType, type Type } from "@ordo/core";

/** An integer, pointer or float as its unsigned bits; poison; or the elements of a vector, array or struct. */
export type Datum = bigint | "poison" | readonly Datum[];

/** A scalar {@link Datum}. */
export type Scalar = bigint | "poison";

/** The program did something that the IR leaves undefined. */
export class UndefinedBehaviour extends Error {
  override readonly name = "UndefinedBehaviour";
}

/** The run took more steps, or nested more calls, than it was allowed. */
export class OutOfSteps extends Error {
  override readonly name = "OutOfSteps";
}

/** The datum of `type` with `scalar` in every place. */
export function filled(type: Type, scalar: Scalar): Datum {
  if (type.kind !== "vector" && type.kind !== "array" && type.kind !== "struct") return scalar;
  return Array.from({ length: elementCount(type) }, (_, index) => filled(elementType(type, index)!, scalar));
}

/** The bits of a datum on which behaviour depends. */
export function definite(datum: Datum, role: string): bigint {
  if (typeof datum !== "bigint") throw new UndefinedBehaviour(`${role} is poison`);
  return datum;
}

/** Applies a scalar operation to each lane; a scalar operand serves every lane. Poison in gives poison out. */
export function lanewise(operands: readonly Datum[], operate: (...lanes: bigint[]) => Scalar): Datum {
  const vector = operands.find((operand) => typeof operand === "object");
  if (vector === undefined) return operands.includes("poison") ? "poison" : operate(...(operands as bigint[]));
  return vector.map((_, lane) =>
    lanewise(
      operands.map((operand) => (typeof operand === "object" ? operand[lane] : operand)),
      operate,
    ),
  );
}

/** Whether a program that gave `before` may give `after` instead: poison may become anything. */
export function refines(after: Datum | undefined, before: Datum | undefined): boolean {
  if (typeof before !== "object") return before === "poison" || before === after;
  return typeof after === "object" && before.every((element, index) => refines(after[index], element));
}
