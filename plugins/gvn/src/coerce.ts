// Reading part of what was written, or reading it as another type. Bytes are little-endian.
import {
  type Builder,
  type Constant,
  constants,
  type DataLayout,
  readConstant,
  type Type,
  types,
  type Value,
} from "@ordo/core";

const MAX_FILLED_BYTES = 64;

/** A number, or a vector of them, that fills its bytes. */
const isPlainNumber = ({ scalar }: Type): boolean => scalar.bits > 0 && scalar.bits % 8 === 0;

/** Whether a value of the type is just its bits. A non-integral pointer is not: a collector may move its object. */
const hasBits = (type: Type, layout: DataLayout): boolean =>
  type.kind === "pointer" ? !layout.isNonIntegral(type) : isPlainNumber(type);

/** The lanes that make up a part of a vector, if it is whole lanes. */
function lanesOf(whole: Type, offset: number, part: Type, layout: DataLayout): number[] | undefined {
  if (whole.kind !== "vector" || !isPlainNumber(whole) || !isPlainNumber(part)) return undefined;
  const [first, count] = [8 * offset, layout.bitsOf(part)].map((bits) => bits / whole.element.bits);
  const isRun = Number.isInteger(first) && Number.isInteger(count) && count < whole.length;
  return isRun ? Array.from({ length: count }, (_, i) => first + i) : undefined;
}

/** Whether {@link extract} can take a `part` out of a `whole` that covers it. */
export function canExtract(whole: Type, offset: number, part: Type, layout: DataLayout): boolean {
  if (whole === part || lanesOf(whole, offset, part, layout) !== undefined) return true;
  if (!hasBits(whole, layout) || !hasBits(part, layout) || (whole.kind === "pointer" && part.kind === "pointer"))
    return false;
  // One poison lane must not spoil the others.
  return whole.kind !== "vector" || layout.bitsOf(whole) === layout.bitsOf(part);
}

function reinterpret(builder: Builder, value: Value, type: Type): Value {
  if (value.type === type) return value;
  if (value.type.kind === "pointer") return builder.cast("ptrtoint", value, type);
  return builder.cast(type.kind === "pointer" ? "inttoptr" : "bitcast", value, type);
}

/** What a load of `type` finds `offset` bytes into memory that holds `whole`. */
export function extract(builder: Builder, whole: Value, offset: number, type: Type, layout: DataLayout): Value {
  if (whole.type === type) return whole;
  const lanes = lanesOf(whole.type, offset, type, layout);
  if (lanes !== undefined) {
    const taken =
      lanes.length === 1
        ? builder.extractElement(whole, lanes[0])
        : builder.shuffle(whole, constants.poison(whole.type), lanes);
    return reinterpret(builder, taken, type);
  }
  const [wide, narrow] = [types.int(layout.bitsOf(whole.type)), types.int(layout.bitsOf(type))];
  if (wide === narrow && isPlainNumber(whole.type) && isPlainNumber(type)) return reinterpret(builder, whole, type);
  const bits = reinterpret(builder, whole, wide);
  const shifted = offset === 0 ? bits : builder.binary("lshr", bits, 8 * offset);
  return reinterpret(builder, builder.resize(shifted, narrow, "zext"), type);
}

/** What a load of `type` finds in memory that is filled with `byte`, if that is a constant. */
export function filledConstant(byte: Value, type: Type, layout: DataLayout): Constant | undefined {
  if (byte.kind !== "int") return undefined;
  if (byte.small === 0) return constants.zero(type);
  const size = layout.storeSizeOf(type);
  return size > MAX_FILLED_BYTES
    ? undefined
    : readConstant(constants.bytes(new Uint8Array(size).fill(byte.small)), 0, type, layout);
}

/** Whether {@link repeatByte} can make a value of the type with one multiplication. */
export const canFill = (type: Type): boolean => isPlainNumber(type) && type.kind !== "vector" && type.bits <= 64;

/** What a load of `type` finds in memory that is filled with `byte`. */
export function repeatByte(builder: Builder, byte: Value, type: Type): Value {
  if (type.bits === 8) return byte;
  const bits = types.int(type.bits);
  const ones = constants.int(bits, (2n ** BigInt(type.bits) - 1n) / 255n);
  return reinterpret(builder, builder.mul(builder.cast("zext", byte, bits), ones), type);
}
