// `llvm.experimental.constrained.*`: floating point that heeds the rounding mode and raises its exceptions in place.
// Each becomes the ordinary operation between volatile accesses, which keep it from being folded, shared, dropped or
// moved across the calls that change and read the environment. The ordinary conversions between floats and unsigned or
// wide integers take short cuts that assume rounding to nearest and no traps, so those are rewritten around one
// conversion of an `i64`, with every other step exact.
import {
  Builder,
  type CallInstruction,
  constants,
  elementCount,
  type FloatPredicate,
  type FloatType,
  isBinaryOpcode,
  isCastOpcode,
  type Type,
  types,
  unsupported,
  type Value,
} from "@ordo/core";

const PREFIX = "experimental.constrained.";
const VOLATILE = { isVolatile: true };

/** Whether the call is one of them. */
export const isStrictFloat = ({ intrinsic }: CallInstruction): boolean => intrinsic.startsWith(PREFIX);

/** Keeps the top 63 bits, and in the lowest of them whether any was dropped. That rounds as the whole would. */
function convertWideInteger(b: Builder, isSigned: boolean, value: Value, type: Type): Value {
  const magnitude = isSigned ? b.intrinsic("abs", [value, constants.false]) : value;
  const zeros = b.intrinsic("ctlz", [magnitude, constants.false]);
  const dropped = b.intrinsic("usub.sat", [constants.int(value.type, value.type.bits - 63), zeros]);
  const top = b.binary("lshr", magnitude, dropped);
  const isInexact = b.icmp("ne", b.binary("shl", top, dropped), magnitude);
  const kept = b.binary("or", b.cast("trunc", top, types.i64), b.cast("zext", isInexact, types.i64));
  const signed = isSigned ? b.select(b.icmp("slt", value, 0), b.sub(constants.zero(types.i64), kept), kept) : kept;
  const [bias, fractionBits] = type === types.float ? [127, 23] : [1023, 52];
  const exponent = b.add(b.resize(dropped, types.int(type.bits), "zext"), bias);
  return b.binary(
    "fmul",
    b.cast("sitofp", signed, type),
    b.cast("bitcast", b.binary("shl", exponent, fractionBits), type),
  );
}

function convertInteger(builder: Builder, call: CallInstruction, kind: "sitofp" | "uitofp", value: Value): Value {
  const type = call.type.scalar;
  const { bits } = value.type;
  if (bits <= 64 && type !== types.bfloat) {
    return kind === "uitofp" && bits < 64
      ? builder.cast("sitofp", builder.cast("zext", value, types.i64), type)
      : builder.cast(kind, value, type);
  }
  if (bits <= 128 && (type === types.float || type === types.double)) {
    return convertWideInteger(builder, kind === "sitofp", value, type);
  }
  const rounding = call.operand(1);
  if (rounding.kind === "metadata" && rounding.metadata === "round.tonearest") return builder.cast(kind, value, type);
  throw unsupported(
    `a constrained ${kind} from ${value.type} to ${type} that need not round to nearest`,
    call.function,
  );
}

function convertLanes(builder: Builder, call: CallInstruction, kind: "sitofp" | "uitofp", vector: Value): Value {
  let result: Value = constants.poison(call.type);
  for (let i = 0; i < elementCount(call.type); i++) {
    result = builder.insertElement(result, convertInteger(builder, call, kind, builder.extractElement(vector, i)), i);
  }
  return result;
}

/** `fptoui`, without the exceptions that come from trying both halves of the range. */
function convertToUnsigned(b: Builder, value: Value, type: Type): Value {
  const wide = types.withScalar(type, types.i64);
  if (type.scalar.bits < 64) return b.cast("trunc", b.cast("fptosi", value, wide), type);
  const half = constants.splat(value.type, constants.float(value.type.scalar as FloatType, 2 ** 63));
  const isLarge = b.fcmp("oge", value, half);
  const rest = b.cast("fptosi", b.binary("fsub", value, b.select(isLarge, half, constants.zero(value.type))), wide);
  return b.binary("xor", rest, b.binary("shl", b.cast("zext", isLarge, wide), 63));
}

function emitOrdinary(builder: Builder, call: CallInstruction, operands: readonly Value[]): Value {
  const name = call.intrinsic.slice(PREFIX.length);
  const [a, b] = operands;
  const predicate = call.operand(operands.length);
  if (isBinaryOpcode(name)) return builder.binary(name, a, b);
  if (name === "sitofp" || name === "uitofp") {
    return (a.type.kind === "vector" ? convertLanes : convertInteger)(builder, call, name, a);
  }
  if (name === "fptoui" && call.type.scalar.bits <= 64 && a.type.scalar.bits > 16)
    return convertToUnsigned(builder, a, call.type);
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
