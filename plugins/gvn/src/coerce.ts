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

/** A number that fills its bytes. Pointers do not count: their bits do not say what they may reach. */
const isPlainNumber = ({ scalar }: Type): boolean => scalar.bits > 0 && scalar.bits % 8 === 0;
const bitsOf = (type: Type): number => type.scalar.bits * (type.kind === "vector" ? type.length : 1);

/** Whether {@link extract} can take a `part` out of a stored `whole`. One poison lane must not spoil the others. */
export function canExtract(whole: Type, part: Type): boolean {
  return isPlainNumber(whole) && isPlainNumber(part) && (whole.kind !== "vector" || bitsOf(whole) === bitsOf(part));
}

/** What a load of `type` finds `offset` bytes into memory where `stored` was stored. */
export function extract(builder: Builder, stored: Value, offset: number, type: Type): Value {
  const reinterpret = (value: Value, to: Type): Value =>
    value.type === to ? value : builder.cast("bitcast", value, to);
  if (bitsOf(stored.type) === bitsOf(type)) return reinterpret(stored, type);
  const bits = reinterpret(stored, types.int(bitsOf(stored.type)));
  const shifted = offset === 0 ? bits : builder.binary("lshr", bits, 8 * offset);
  return reinterpret(builder.cast("trunc", shifted, types.int(bitsOf(type))), type);
}

const MAX_FILLED_BYTES = 64;

/** What a load of `type` finds in memory that is filled with `byte`, if that is a constant. */
export function filledConstant(byte: Value, type: Type, layout: DataLayout): Constant | undefined {
  if (byte.kind !== "int") return undefined;
  if (byte.small === 0) return constants.zero(type);
  const size = layout.storeSizeOf(type);
  return size > MAX_FILLED_BYTES
    ? undefined
    : readConstant(constants.bytes(new Uint8Array(size).fill(byte.small)), 0, type, layout);
}
