// The C ABI of WebAssembly's tool conventions. Arguments are the function's parameters, and a result of more than one
// value goes through memory. Variadic arguments are in a buffer, whose address is one more parameter.
import type { CallingRules } from "@ordo/codegen";
import type { AbiPart, CClassifier, CPassing, Type } from "@ordo/core";
import type { Features } from "./features.ts";
import { type Signature, valueTypeOf } from "./instructions.ts";

export const STACK_ALIGNMENT = 16;

export function signatureOfParts(
  parameters: readonly AbiPart[],
  results: readonly AbiPart[],
  isVariadic: boolean,
): Signature {
  const named = parameters.flatMap((part) => (part.isVariadic ? [] : valueTypeOf(part.type)));
  return { parameters: isVariadic ? [...named, "i32"] : named, results: results.map((part) => valueTypeOf(part.type)) };
}

export function callingRules(features: Features): CallingRules {
  return {
    canReturn: (parts) => parts.length <= 1,
    // The buffers of a call are in the frame that a tail call gives up.
    canTailCall: (call) =>
      features.has("tail-call") && call.arguments.every((part) => !part.isVariadic && part.role !== "byval"),
    vaListSize: () => 4,
  };
}

/** The scalars of a type, but no more than two. */
function scalarsOf(type: Type): Type[] {
  if (type.kind === "struct") return type.fields.flatMap(scalarsOf).slice(0, 2);
  if (type.kind !== "array") return [type];
  return new Array(Math.min(type.length, 2)).fill(scalarsOf(type.element)).flat();
}

/** A struct that is just one scalar travels as that, an empty one not at all, and any other in memory. */
function classify(type: Type): CPassing {
  if (type.kind !== "struct" && type.kind !== "array") return "direct";
  const scalars = scalarsOf(type);
  return scalars.length <= 1 ? scalars : "memory";
}

export const classifyC: CClassifier = (_layout, result, parameters) => ({
  result: classify(result),
  parameters: parameters.map(classify),
});
