// With AVX-512, a vector of over 256 bits travels in %zmm registers, and with AVX one of over 128 bits of `half` or of
// `i1` in %ymm registers. This target holds neither that way, which is right only if both sides are compiled here.
import { type AbiPart, type IrFunction, type Type, unsupported, type Value } from "@ordo/core";
import { Features } from "../description/features.ts";

/** Whether only direct calls in its own module can reach it. */
export function isPrivate(callee: Value | undefined): boolean {
  if (callee?.kind !== "function" || !callee.hasLocalLinkage || callee.isUsedInConstant) return false;
  return callee.uses.every(({ user, index }) => user.isCall() && user.callee === callee && index >= user.argumentCount);
}

/** The feature with which others pass a vector otherwise than we do. One of `i1` has lanes of at least a byte. */
function featureThatMoves(type: Type): "avx" | "avx512f" | undefined {
  if (type.kind === "struct") return type.fields.map(featureThatMoves).sort()[0];
  if (type.kind === "array") return featureThatMoves(type.element);
  if (type.kind !== "vector") return undefined;
  const { kind, bits } = type.element;
  const size = type.length * (kind === "pointer" ? 64 : Math.max(bits, 8));
  const fillsRegisters =
    kind === "pointer" || bits === 32 || bits === 64 || (kind === "int" && (bits === 8 || bits === 16));
  if (!fillsRegisters) return size > 128 ? "avx" : undefined;
  return size > 256 ? "avx512f" : undefined;
}

/** The type of a parameter or result that code from elsewhere may pass in another way. */
export function findWideVector(parameters: readonly AbiPart[], result: Type): Type | undefined {
  const types = [...parameters.filter(({ count }) => count > 1).map(({ source }) => source), result];
  return types.find((each) => featureThatMoves(each) === "avx") ?? types.find(featureThatMoves);
}

/** Refuses such a type at the edge of `fn`, if that has the feature. */
export function checkWideVector(type: Type, fn: IrFunction): void {
  const feature = featureThatMoves(type)!;
  if (Features.of(fn).has(feature))
    throw unsupported(`passing or returning a ${type} in ${feature === "avx" ? "AVX" : "AVX-512"} registers`, fn);
}
