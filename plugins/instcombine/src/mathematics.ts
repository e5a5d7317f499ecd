// Calls of `<math.h>`. No transcendental function is evaluated here, since the last bit is the C library's to choose.
// A call that cannot set `errno` is marked as touching no memory instead, so that it is merged, hoisted or removed.
import { isNeverBelowZero } from "@ordo/analysis";
import { type CallInstruction, floatToNumber, MemoryEffect, type Value } from "@ordo/core";
import type { Entry, Simplifier } from "./library.ts";

/** Arguments and results of such a size are far from any range error, in `float` too. */
const isOrdinary = (number: number): boolean => Math.abs(number) > 1e-30 && Math.abs(number) < 1e30;

const numberOf = (value: Value): number =>
  value.kind === "float" ? floatToNumber(value.type.format, value.bits) : Number.NaN;
const isFromInteger = (value: Value): boolean =>
  (value.kind === "sitofp" || value.kind === "uitofp") && value.source.type.bits <= 64;

function markPure(call: CallInstruction): Value | undefined {
  if (!call.mayWriteMemory || call.hasAttribute("strictfp")) return undefined;
  const own = call.attributes.function.withMemoryEffects(MemoryEffect.None).with("nounwind").with("willreturn");
  call.attributes = call.attributes.withFunction(own);
  return call;
}

/** `estimate` only has to tell an ordinary result from an error. */
const pureIfOrdinary =
  (estimate: (...numbers: number[]) => number, takesAnyInteger = false): Simplifier =>
  (call, args) => {
    const numbers = args.map(numberOf);
    const isSafe =
      (numbers.every(isOrdinary) && isOrdinary(estimate(...numbers))) || (takesAnyInteger && isFromInteger(args[0]));
    return isSafe ? markPure(call) : undefined;
  };

/** A call that may set `errno` is left to the library. */
const squareRoot: Simplifier = (call, args, { builder }) =>
  call.mayWriteMemory && !isNeverBelowZero(args[0]) ? undefined : builder.intrinsic("sqrt", args);

/** As in other compilers, a square that overflows does not set `errno`. */
const power: Simplifier = (call, args, combiner) => {
  const [base, exponent] = args;
  if (call.hasAttribute("strictfp")) return undefined;
  if (numberOf(exponent) === 1) return base;
  return numberOf(exponent) === 2
    ? combiner.builder.binary("fmul", base, base)
    : pureIfOrdinary(Math.pow)(call, args, combiner);
};

const FUNCTIONS: readonly (readonly [name: string, parameters: number, simplify: Simplifier])[] = [
  ["fabs", 1, (_, args, { builder }) => builder.intrinsic("fabs", args)],
  ["sqrt", 1, squareRoot],
  ["pow", 2, power],
  ["atan2", 2, pureIfOrdinary(Math.atan2)],
  ["fmod", 2, pureIfOrdinary((x, y) => x % y)],
  ...(["sin", "cos", "atan", "tanh", "cbrt"] as const).map(
    (name) => [name, 1, pureIfOrdinary(Math[name], true)] as const,
  ),
  ...(["tan", "asin", "acos", "sinh", "cosh", "exp", "log", "log2", "log10"] as const).map(
    (name) => [name, 1, pureIfOrdinary(Math[name])] as const,
  ),
];

/** Each function for `double` and for `float`. */
export const MATHEMATICS: readonly Entry[] = FUNCTIONS.flatMap(([name, parameters, simplify]): Entry[] => [
  [name, ["d".repeat(parameters + 1), simplify]],
  [`${name}f`, ["f".repeat(parameters + 1), simplify]],
]);
