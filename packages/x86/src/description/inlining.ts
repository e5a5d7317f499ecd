// Whether one function's code may move into another that was compiled for other features.
import type { IrFunction, Type } from "@ordo/core";
import type { Feature, Features } from "./features.ts";

/** The features that decide where a float or vector is passed. */
const CONVENTION_FEATURES = ["x87", "sse", "sse2", "avx"] as const;

/** Whether a value goes elsewhere once a function has `feature`. */
function movesWith(feature: Feature, type: Type): boolean {
  if (type.kind === "struct") return type.fields.some((field) => movesWith(feature, field));
  if (type.kind === "array") return movesWith(feature, type.element);
  if (feature !== "avx") return type.kind === "vector" || type.kind === "float";
  return type.kind === "vector" && type.length * Math.max(type.element.bits || 64, 8) > 128;
}

/** The caller must have every feature of the callee, and must pass the arguments of the callee's calls alike. */
export function canInline(ours: Features, theirs: Features, callee: IrFunction): boolean {
  if (!ours.includes(theirs)) return false;
  const gained = CONVENTION_FEATURES.find((feature) => ours.has(feature) && !theirs.has(feature));
  if (gained === undefined) return true;
  for (const instruction of callee.instructions) {
    if (!instruction.isCall() || instruction.calledFunction?.name.startsWith("llvm.")) continue;
    if ([instruction, ...instruction.arguments].some(({ type }) => movesWith(gained, type))) return false;
  }
  return true;
}
