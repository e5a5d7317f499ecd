// What may stand where the builder needs a value. A plain number takes the type of its place, and must fit it.
import { CompileError } from "../diagnostics.ts";
import { type Constant, constants } from "./constant.ts";
import { elementCount, elementType, type Type, types } from "./type.ts";
import { type Value, ValueBase } from "./value.ts";

/**
 * A value, or a JavaScript number, bigint or boolean that stands for a constant of the type that the place demands. An
 * integer may be signed or unsigned, and 0 is also the null pointer.
 */
export type Operand = Value | number | bigint | boolean;

/** What a constant can be made of: a number, a string for an array of bytes, or an array of these for an aggregate. */
export type Literal = Constant | number | bigint | boolean | string | readonly Literal[];

/** @internal */
export function requireValue(value: Value): Value {
  if (value instanceof ValueBase) return value;
  throw new CompileError(`an operand must be a value of the IR, but is ${String(value)}`);
}

/** @internal The type of an operand that has one. */
export const typeOf = (operand: Operand): Type | undefined => (typeof operand === "object" ? operand?.type : undefined);

/** @internal Whether a number fits so many bits, as a signed or an unsigned one. */
export function fits(number: number | bigint, bits: number): boolean {
  if (typeof number === "number") return number >= -(2 ** (bits - 1)) && number < 2 ** bits;
  return number === (number < 0n ? BigInt.asIntN(bits, number) : BigInt.asUintN(bits, number));
}

function fromNumber(number: number | bigint, type: Type): Constant {
  const { scalar } = type;
  if (scalar.kind === "float") return constants.splat(type, constants.float(scalar, Number(number)));
  if (scalar.kind !== "int") {
    if (scalar.kind === "pointer" && Number(number) === 0) return constants.zero(type);
    throw new CompileError(`the number ${number} cannot have the type ${type}`);
  }
  if (fits(number, scalar.bits)) return constants.intOrSplat(type, number);
  throw new CompileError(`${number} does not fit in ${scalar}`, { notes: ["constants.int wraps a number to a type"] });
}

/** @internal */
export function toValue(operand: Operand, type: Type | undefined): Value {
  if (typeof operand === "boolean") return fromNumber(Number(operand), type ?? types.i1);
  if (typeof operand !== "number" && typeof operand !== "bigint") return requireValue(operand);
  if (type === undefined) throw new CompileError(`${operand} needs a type here: make it with \`constants\``);
  return fromNumber(operand, type);
}

/** @internal The value of an argument past the parameters of a variadic function, with the type that C would give it. */
export function toVariadicValue(operand: Operand): Value {
  if (typeof operand === "bigint") return fromNumber(operand, types.i64);
  return toValue(operand, typeof operand === "number" && !Number.isInteger(operand) ? types.double : types.i32);
}

/** @internal The type of what a pointer is plainly the address of: a stack slot, a global, or a member of one. */
export function pointeeOf(pointer: Value): Type | undefined {
  if (pointer.kind === "alloca") return pointer.allocatedType;
  if (pointer.kind === "variable") return pointer.valueType;
  if (pointer.kind !== "getelementptr") return undefined;
  let type: Type | undefined = pointer.sourceType;
  // A step over bytes says nothing of what is there.
  if (type === types.i8) return undefined;
  for (const index of pointer.operands.slice(2))
    type &&= elementType(type, type.kind === "struct" && index.kind === "int" ? index.small : 0);
  return type;
}

/** The constant of a type that a JavaScript value spells. A string is UTF-8, with zeros up to the end of its array. */
export function constantOf(type: Type, literal: Literal): Constant {
  if (typeof literal === "string") {
    const text = new TextEncoder().encode(literal);
    if (type.kind !== "array" || type.element !== types.i8 || text.length > type.length)
      throw new CompileError(`a string of ${text.length} bytes cannot have the type ${type}`);
    const bytes = new Uint8Array(type.length);
    bytes.set(text);
    return constants.bytes(bytes);
  }
  if (Array.isArray(literal)) {
    if (literal.length !== elementCount(type))
      throw new CompileError(`a constant with ${literal.length} elements cannot have the type ${type}`);
    return constants.aggregate(
      type,
      literal.map((element, i) => constantOf(elementType(type, i)!, element)),
    );
  }
  if (Object.is(literal, 0)) return constants.zero(type);
  const value = toValue(literal as Operand, type);
  if (value.isConstant() && value.type === type) return value;
  throw new CompileError(
    `a constant ${type} is needed, but this is ${value.isConstant() ? "a constant" : "a computed"} ${value.type}`,
  );
}
