// Constants as memory holds them: reading any type at any byte offset of an initializer. Layouts are little-endian.
// Padding and undefined parts read as zero, which is what the object file holds.
import { stripConstantOffsets } from "../ir/address.ts";
import { type Constant, constantElement, constants } from "../ir/constant.ts";
import type { DataLayout } from "../ir/data-layout.ts";
import { elementCount, elementType, isAggregate, isSized, type Type } from "../ir/type.ts";

const MAX_READ_BYTES = 256;

/** The bits of a scalar or vector, unless they hold an address. */
function bitsOf(constant: Constant, layout: DataLayout): bigint | undefined {
  switch (constant.kind) {
    case "int":
      return constant.value;
    case "float":
      return constant.bits;
    case "null":
    case "undef":
    case "poison":
      return 0n;
    case "aggregate": {
      const step = BigInt(layout.bitsOf(constant.type.scalar));
      let bits = 0n;
      for (let lane = constant.elements.length - 1; lane >= 0; lane--) {
        const part = bitsOf(constant.elements[lane], layout);
        if (part === undefined) return undefined;
        bits = (bits << step) | part;
      }
      return bits;
    }
    default:
      return undefined;
  }
}

/** The scalar or vector with the given low bits. */
function fromBits(type: Type, bits: bigint, layout: DataLayout): Constant {
  if (type.kind === "int") return constants.int(type, bits);
  if (type.kind === "float") return constants.floatFromBits(type, bits);
  if (type.kind === "vector") {
    const step = layout.bitsOf(type.element);
    const lanes = Array.from({ length: type.length }, (_, lane) =>
      fromBits(type.element, bits >> BigInt(lane * step), layout),
    );
    return constants.aggregate(type, lanes);
  }
  const address = constants.int(layout.indexType, bits);
  return address.small === 0 ? constants.zero(type) : constants.expression("inttoptr", type, [address]);
}

/** The result of `bitcast`. */
export function reinterpretConstant(constant: Constant, type: Type, layout: DataLayout): Constant | undefined {
  if (constant.type === type) return constant;
  const bits = bitsOf(constant, layout);
  return bits === undefined ? undefined : fromBits(type, bits, layout);
}

function offsetOfElement(type: Type, index: number, layout: DataLayout): number {
  return type.kind === "struct" ? layout.fieldOffsets(type)[index] : index * layout.sizeOf(elementType(type, 0)!);
}

/** The last element of a non-empty array or struct that starts at or before `offset`. */
function elementAtOffset(type: Type, offset: number, layout: DataLayout): number {
  if (type.kind === "struct") return layout.fieldOffsets(type).findLastIndex((start) => start <= offset);
  return Math.min(Math.floor(offset / Math.max(layout.sizeOf(elementType(type, 0)!), 1)), elementCount(type) - 1);
}

/** The bytes from `start` up to `end` as one little-endian number. Those outside the constant are zero. */
function readBytes(constant: Constant, start: number, end: number, layout: DataLayout): bigint | undefined {
  const { type } = constant;
  if (!isAggregate(type)) {
    if (start >= layout.storeSizeOf(type)) return 0n;
    const bits = bitsOf(constant, layout);
    return bits === undefined ? undefined : BigInt.asUintN((end - start) * 8, bits >> BigInt(start * 8));
  }
  if (constant.kind !== "aggregate" && constant.kind !== "bytes") return 0n;
  let result = 0n;
  const count = elementCount(type);
  for (let index = count === 0 ? 0 : elementAtOffset(type, Math.max(start, 0), layout); index < count; index++) {
    const offset = offsetOfElement(type, index, layout);
    if (offset >= end) break;
    const part = readBytes(constantElement(constant, index)!, start - offset, end - offset, layout);
    if (part === undefined) return undefined;
    result |= part;
  }
  return result;
}

function readAggregate(constant: Constant, offset: number, type: Type, layout: DataLayout): Constant | undefined {
  const elements: Constant[] = [];
  for (let index = 0; index < elementCount(type); index++) {
    const element = readConstant(
      constant,
      offset + offsetOfElement(type, index, layout),
      elementType(type, index)!,
      layout,
    );
    if (element === undefined) return undefined;
    elements.push(element);
  }
  return constants.aggregate(type, elements);
}

/** What a load of `type` finds `offset` bytes into memory that holds `constant`, if it lies within and is known. */
export function readConstant(constant: Constant, offset: number, type: Type, layout: DataLayout): Constant | undefined {
  if (offset === 0 && constant.type === type) return constant;
  const size = layout.storeSizeOf(type);
  if (offset < 0 || offset + size > layout.storeSizeOf(constant.type)) return undefined;
  if (constant.kind === "zero" || size === 0) return constants.zero(type);
  if (constant.kind === "undef" || constant.kind === "poison") return constants.undef(type);
  if (isAggregate(constant.type)) {
    const index = elementAtOffset(constant.type, offset, layout);
    const element = constantElement(constant, index)!;
    const inner = offset - offsetOfElement(constant.type, index, layout);
    if (inner + size <= layout.storeSizeOf(element.type)) return readConstant(element, inner, type, layout);
  }
  if (size > MAX_READ_BYTES) return undefined;
  if (isAggregate(type)) return readAggregate(constant, offset, type, layout);
  if (constant.type.kind === "pointer" && type === layout.indexType && constant.kind !== "null") {
    return layout.isNonIntegral(constant.type) ? undefined : constants.expression("ptrtoint", type, [constant]);
  }
  const bits = readBytes(constant, offset, offset + size, layout);
  return bits === undefined || (bits !== 0n && layout.isNonIntegral(type)) ? undefined : fromBits(type, bits, layout);
}

/** What a load of `type` from a constant address finds, if it is in a read-only variable that nothing can replace. */
export function foldLoad(pointer: Constant, type: Type, layout: DataLayout): Constant | undefined {
  const { base, offset } = stripConstantOffsets(pointer, layout);
  if (base.kind !== "variable" || !base.isReadOnly || !isSized(type)) return undefined;
  const initializer = base.definiteInitializer;
  return initializer === undefined ? undefined : readConstant(initializer, offset, type, layout);
}
