// `llvm.experimental.constrained.*`: floating point that heeds the rounding mode and raises its exceptions in place.
// Each becomes the ordinary operation between volatile accesses, which keep it from being folded, shared, dropped or
// moved across the calls that change and read the environment.
import {
  Builder,
  type CallInstruction,
  type FloatPredicate,
  isBinaryOpcode,
  isCastOpcode,
  type Value,
} from "@ordo/core";

const PREFIX = "experimental.constrained.";
const VOLATILE = { isVolatile: true };

/** Whether the call is one of them. */
export const isStrictFloat = ({ intrinsic }: CallInstruction): boolean => intrinsic.startsWith(PREFIX);

function emitOrdinary(builder: Builder, call: CallInstruction, operands: readonly Value[]): Value {
  const name = call.intrinsic.slice(PREFIX.length);
  const [a, b] = operands;
  const predicate = call.operand(operands.length);
  if (isBinaryOpcode(name)) return builder.binary(name, a, b);
  if (isCastOpcode(name) && name !== "trunc") return builder.cast(name, a, call.type);
  if (name.startsWith("fcmp") && predicate.kind === "metadata")
    return builder.fcmp(predicate.metadata as FloatPredicate, a, b);
  return builder.intrinsic(name, operands, call.type, [...new Set([call, ...operands].map(({ type }) => type))]);
}

/** Replaces the call. */
export function expandStrictFloat(call: CallInstruction): void {
  const builder = new Builder(call);
  const pin = (value: Value): Value => {
    const cell = new Builder(call.function.entry.first!).alloca(value.type);
    builder.store(value, cell, VOLATILE);
    return builder.load(value.type, cell, VOLATILE);
  };
  const operands = call.arguments.filter(({ kind }) => kind !== "metadata").map(pin);
  call.replaceWith(pin(emitOrdinary(builder, call, operands)));
}
