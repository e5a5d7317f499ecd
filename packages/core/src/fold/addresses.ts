// Constant addresses. The canonical form is a global, or one `getelementptr i8` of a global by a constant offset.
import { compareIntegers } from "../arithmetic/integers.ts";
import { stripConstantOffsets } from "../ir/address.ts";
import { type Constant, constants, type IntConstant } from "../ir/constant.ts";
import type { DataLayout } from "../ir/data-layout.ts";
import { type CastOpcode, Flag, type IntPredicate, intPredicates } from "../ir/opcodes.ts";
import { type ArrayType, isSized, type Type, types } from "../ir/type.ts";
import type { Value } from "../ir/value.ts";

/** The number of bytes that are sure to belong to the global at `base`. */
function extentOf(base: Value, layout: DataLayout): number {
  if (base.kind === "function") return 1;
  return base.kind === "variable" && isSized(base.valueType) ? layout.sizeOf(base.valueType) : 0;
}

/** A constant address plus a number of bytes, in canonical form. */
function offsetConstant(pointer: Constant, bytes: number, layout: DataLayout): Constant {
  const stripped = stripConstantOffsets(pointer, layout);
  const isExact = Number.isSafeInteger(stripped.offset + bytes);
  const base = isExact ? (stripped.base as Constant) : pointer;
  const offset = isExact ? stripped.offset + bytes : bytes;
  if (offset === 0) return base;
  const isInside =
    offset > 0 && base.kind === "variable" && base.linkage !== "extern_weak" && offset <= extentOf(base, layout);
  return constants.expression("getelementptr", pointer.type, [base, constants.int(layout.indexType, offset)], {
    sourceType: types.i8,
    flags: isInside ? Flag.InBounds | Flag.NoSignedWrap | Flag.NoUnsignedWrap : 0,
  });
}

/** The result of `getelementptr` on a constant pointer and constant indices. */
export function foldGep(sourceType: Type, operands: readonly Constant[], layout: DataLayout): Constant | undefined {
  const [pointer] = operands;
  if (pointer.type.kind !== "pointer" || pointer.type.addressSpace !== 0) return undefined;
  let type = sourceType;
  let offset = 0;
  for (let i = 1; i < operands.length; i++) {
    const index = operands[i];
    if (index.kind !== "int") return undefined;
    if (i > 1 && type.kind === "struct") {
      offset += layout.fieldOffsets(type)[index.small];
      type = type.fields[index.small];
    } else {
      if (i > 1) type = (type as ArrayType).element;
      const step = index.small * layout.sizeOf(type);
      if (!Number.isSafeInteger(step)) return undefined;
      offset += step;
    }
    if (!Number.isSafeInteger(offset)) return undefined;
  }
  return pointer.kind === "undef" || pointer.kind === "poison" ? pointer : offsetConstant(pointer, offset, layout);
}

/** The number that an address is, if it is made from null or from an integer. */
function numericAddress(pointer: Constant, layout: DataLayout): bigint | undefined {
  const { base, offset } = stripConstantOffsets(pointer, layout);
  const width = layout.bitsOf(pointer.type);
  if (base.kind === "null") return BigInt.asUintN(width, BigInt(offset));
  if (base.kind !== "expression" || base.opcode !== "inttoptr" || base.operands[0].kind !== "int") return undefined;
  return BigInt.asUintN(width, (base.operands[0] as IntConstant).value + BigInt(offset));
}

/** Casts between integers and pointers. */
export function foldAddressCast(
  opcode: CastOpcode,
  value: Constant,
  type: Type,
  layout: DataLayout,
): Constant | undefined {
  if (opcode === "inttoptr" && value.kind === "int") {
    return value.small === 0 ? constants.zero(type) : constants.expression(opcode, type, [value]);
  }
  const address = opcode === "ptrtoint" || opcode === "ptrtoaddr" ? numericAddress(value, layout) : undefined;
  return address === undefined ? undefined : constants.int(type, address);
}

/** The difference of two addresses in one object, each cast to an integer. */
export function foldAddressDifference(a: Constant, b: Constant, layout: DataLayout): Constant | undefined {
  if (a.kind !== "expression" || b.kind !== "expression" || a.opcode !== "ptrtoint" || b.opcode !== "ptrtoint")
    return undefined;
  const x = stripConstantOffsets(a.operands[0], layout);
  const y = stripConstantOffsets(b.operands[0], layout);
  const isKnown = x.base === y.base && a.type.bits <= layout.pointerBits;
  return isKnown ? constants.int(a.type, BigInt(x.offset) - BigInt(y.offset)) : undefined;
}

/** Whether no other global can come to have this one's address. */
function hasOwnAddress(base: Value): boolean {
  return (
    (base.kind === "variable" || base.kind === "function") &&
    !base.isInterposable &&
    base.unnamedAddress !== "unnamed_addr"
  );
}

function isNeverNull(base: Value, offset: number, layout: DataLayout): boolean {
  if (base.kind === "blockaddress") return offset === 0;
  if ((base.kind !== "variable" && base.kind !== "function") || base.linkage === "extern_weak") return false;
  return base.type === types.ptr && offset >= 0 && offset <= extentOf(base, layout);
}

/** The result of `icmp` on two constant pointers, if no linker could change it. */
export function compareAddresses(
  predicate: IntPredicate,
  a: Constant,
  b: Constant,
  layout: DataLayout,
): boolean | undefined {
  if (a.type.kind !== "pointer") return undefined;
  const [left, right] = [numericAddress(a, layout), numericAddress(b, layout)];
  if (left !== undefined && right !== undefined) return compareIntegers(predicate, layout.bitsOf(a.type), left, right);
  if (intPredicates[predicate].isSigned) return undefined;
  const x = stripConstantOffsets(a, layout);
  const y = stripConstantOffsets(b, layout);
  if (right === 0n && isNeverNull(x.base, x.offset, layout)) return compareIntegers(predicate, 1, 1n, 0n);
  if (left === 0n && isNeverNull(y.base, y.offset, layout)) return compareIntegers(predicate, 1, 0n, 1n);
  const isEquality = predicate === "eq" || predicate === "ne";
  if (x.base === y.base) {
    const isOrdered = Math.min(x.offset, y.offset) >= 0 && Math.max(x.offset, y.offset) <= extentOf(x.base, layout);
    if (!isEquality && !isOrdered) return undefined;
    return compareIntegers(predicate, 64, BigInt.asUintN(64, BigInt(x.offset)), BigInt.asUintN(64, BigInt(y.offset)));
  }
  if (!isEquality || !hasOwnAddress(x.base) || !hasOwnAddress(y.base)) return undefined;
  // The end of one object may be the start of the next, so both addresses must be strictly inside.
  const areInside =
    Math.min(x.offset, y.offset) >= 0 && x.offset < extentOf(x.base, layout) && y.offset < extentOf(y.base, layout);
  return areInside ? predicate === "ne" : undefined;
}
