// A function that may use AVX passes a vector of over 128 bits in %ymm or %zmm registers, which this target does not
// have. Splitting the vector as without AVX is right only if both sides of the call are compiled here.
import { type AbiPart, type IrFunction, type Type, unsupported, type Value } from "@ordo/core";
import { Features } from "../description/features.ts";

/** Whether only direct calls in its own module can reach it. */
function isPrivate(callee: Value | undefined): boolean {
  if (callee?.kind !== "function" || !callee.hasLocalLinkage || callee.isUsedInConstant) return false;
  return callee.uses.every(({ user, index }) => user.isCall() && user.callee === callee && index >= user.argumentCount);
}

/** A vector of `i1` travels with lanes of at least a byte. */
function isWideVector(type: Type): boolean {
  if (type.kind !== "vector") return false;
  return type.length * (type.element.kind === "pointer" ? 64 : Math.max(type.element.bits, 8)) > 128;
}

function wideVectorIn(type: Type): Type | undefined {
  if (type.kind === "struct") return type.fields.find((field) => wideVectorIn(field) !== undefined);
  return (type.kind === "array" ? wideVectorIn(type.element) !== undefined : isWideVector(type)) ? type : undefined;
}

/** The type of a parameter or result that AVX would pass in another way, if code from elsewhere may be involved. */
export function findWideVector(
  callee: Value | undefined,
  parameters: readonly AbiPart[],
  result: Type,
): Type | undefined {
  const type =
    parameters.find(({ source, count }) => count > 1 && isWideVector(source))?.source ?? wideVectorIn(result);
  return type === undefined || isPrivate(callee) ? undefined : type;
}

/** Refuses such a type at the edge of `fn`, if it may use AVX. */
export function checkWideVector(type: Type, fn: IrFunction): void {
  if (Features.of(fn).has("avx")) throw unsupported(`passing or returning a ${type} in AVX registers`, fn);
}
