// Treating an SSA value as the bytes that would hold it: reading and replacing some of them, as any type.
import {
  allOnes,
  type Builder,
  type CastOpcode,
  constants,
  Flag,
  foldCast,
  type Type,
  types,
  type Value,
} from "@ordo/core";

function cast(builder: Builder, opcode: CastOpcode, value: Value, type: Type): Value {
  if (value.type === type) return value;
  return (
    (value.isConstant() && foldCast(opcode, value, type, builder.module.dataLayout)) ||
    builder.cast(opcode, value, type)
  );
}

/** The integer type, or vector of them, that a pointer type converts to. Any other type is its own. */
function withoutPointers(builder: Builder, type: Type): Type {
  return type.scalar.kind === "pointer"
    ? types.withScalar(type, types.int(builder.module.dataLayout.bitsOf(type.scalar)))
    : type;
}

/** The value of `type` with the same low bits; any further bits are zero. */
export function reinterpret(builder: Builder, value: Value, type: Type): Value {
  if (value.type === type) return value;
  const layout = builder.module.dataLayout;
  const [from, to] = [layout.bitsOf(value.type), layout.bitsOf(type)];
  let bits = cast(builder, "ptrtoint", value, withoutPointers(builder, value.type));
  if (from !== to)
    bits = cast(builder, from > to ? "trunc" : "zext", cast(builder, "bitcast", bits, types.int(from)), types.int(to));
  return cast(builder, "inttoptr", cast(builder, "bitcast", bits, withoutPointers(builder, type)), type);
}

/** A vector type as large as `whole` that has a `part` at `offset` as one lane, if `whole` is a vector. */
function lanesFor(builder: Builder, whole: Type, offset: number, part: Type): Type | undefined {
  const layout = builder.module.dataLayout;
  const bits = layout.bitsOf(part);
  if (
    whole.kind !== "vector" ||
    bits % 8 !== 0 ||
    bits > 64 ||
    (offset * 8) % bits !== 0 ||
    layout.bitsOf(whole) % bits !== 0
  )
    return undefined;
  return layout.bitsOf(whole.element) === bits ? whole : types.vector(types.int(bits), layout.bitsOf(whole) / bits);
}

/** The value of `type` that lies `offset` bytes into `whole`. */
export function extractBytes(builder: Builder, whole: Value, offset: number, type: Type): Value {
  const layout = builder.module.dataLayout;
  const size = layout.storeSizeOf(type);
  if (size === layout.storeSizeOf(whole.type)) return reinterpret(builder, whole, type);
  const lanes = lanesFor(builder, whole.type, offset, type);
  if (lanes !== undefined)
    return reinterpret(builder, builder.extractElement(reinterpret(builder, whole, lanes), offset / size), type);
  const bits = reinterpret(builder, whole, types.int(layout.bitsOf(whole.type)));
  return reinterpret(builder, offset === 0 ? bits : builder.binary("lshr", bits, offset * 8), type);
}

/** `part`, moved `offset` bytes up in an integer of `type` that is otherwise zero. */
export function placeBytes(builder: Builder, part: Value, offset: number, type: Type): Value {
  const widened = reinterpret(builder, part, type);
  return offset === 0 ? widened : builder.binary("shl", widened, offset * 8, Flag.NoUnsignedWrap);
}

/** `whole` with the bytes at `offset` replaced by `part`, which is smaller. */
export function insertBytes(builder: Builder, whole: Value, offset: number, part: Value): Value {
  const layout = builder.module.dataLayout;
  const size = layout.storeSizeOf(part.type);
  const lanes = lanesFor(builder, whole.type, offset, part.type);
  if (lanes !== undefined) {
    const inserted = builder.insertElement(
      reinterpret(builder, whole, lanes),
      reinterpret(builder, part, lanes.scalar),
      offset / size,
    );
    return reinterpret(builder, inserted, whole.type);
  }
  const integer = types.int(layout.bitsOf(whole.type));
  const kept = builder.binary(
    "and",
    reinterpret(builder, whole, integer),
    constants.int(integer, ~(allOnes(size * 8) << BigInt(offset * 8))),
  );
  return reinterpret(builder, builder.binary("or", kept, placeBytes(builder, part, offset, integer)), whole.type);
}

/** The value of `type` whose every byte is `byte`. */
export function repeatByte(builder: Builder, byte: Value, type: Type): Value {
  const integer = types.int(builder.module.dataLayout.storeSizeOf(type) * 8);
  const ones = allOnes(integer.bits) / 255n;
  const bits =
    byte.kind === "int"
      ? constants.int(integer, byte.value * ones)
      : builder.mul(reinterpret(builder, byte, integer), ones);
  return reinterpret(builder, bits, type);
}
