// Calls of the C library whose meaning the standard fixes. A function counts as the library's only if the module
// merely declares it, with the right signature, and the call is not marked `nobuiltin`.
import { type CallInstruction, constants, Flag, types, type Value } from "@ordo/core";
import { allowsBuiltin, bytesDiffer, isOnlyTestedForZero } from "@ordo/transform";
import type { Combiner } from "./combiner.ts";
import { constantBytes, libraryCall, type Simplifier, transfer, typeOf } from "./library.ts";
import { MATHEMATICS } from "./mathematics.ts";
import { OUTPUT } from "./output.ts";

const lengthOf = (count: Value | undefined): number =>
  count === undefined ? Infinity : count.kind === "int" ? Number(count.value) : Number.NaN;

function compareConstants(
  call: CallInstruction,
  [a, b, count]: Value[],
  stopsAtZero: boolean,
  combiner: Combiner,
): Value | undefined {
  const limit = lengthOf(count);
  if (a === b || limit === 0) return constants.int(call.type, 0);
  const left = limit > 0 ? constantBytes(a, limit, stopsAtZero, combiner) : undefined;
  const right = left && constantBytes(b, limit, stopsAtZero, combiner);
  if (left === undefined || right === undefined) return undefined;
  const index = [...left, 0].findIndex((byte, i) => byte !== (right[i] ?? 0));
  return constants.int(call.type, index < 0 ? 0 : Math.sign((left[index] ?? 0) - (right[index] ?? 0)));
}

/** Compares up to two words for equality. Longer comparisons wait for the back end, which knows what they cost. */
function compareWords(call: CallInstruction, [a, b, count]: Value[], { builder, layout }: Combiner): Value | undefined {
  const size = lengthOf(count);
  if (!(size * 8 <= 2 * layout.pointerBits) || !isOnlyTestedForZero(call)) return undefined;
  return builder.cast("zext", bytesDiffer(builder, a, b, size, layout.pointerBits / 8), call.type);
}

/** A transfer that `_FORTIFY_SOURCE` checks needs no check where the length fits, or the size is not known. */
const checked =
  (name: "memcpy" | "memmove" | "memset"): Simplifier =>
  (_, args, combiner) => {
    const [length, size] = args.slice(2);
    const fits = size.kind === "int" && (size.small === -1 || (length.kind === "int" && length.value <= size.value));
    return fits || length === size ? transfer(name, args, combiner) : undefined;
  };

const stringLength: Simplifier = (call, [text], combiner) => {
  const bytes = constantBytes(text, Infinity, true, combiner);
  if (bytes !== undefined) return constants.int(call.type, bytes.length);
  return isOnlyTestedForZero(call)
    ? combiner.cast("zext", combiner.builder.load(types.i8, text), call.type)
    : undefined;
};

const stringCopy: Simplifier = (_, [target, source], combiner) => {
  const bytes = constantBytes(source, Infinity, true, combiner);
  return (
    bytes && transfer("memcpy", [target, source, constants.int(combiner.layout.indexType, bytes.length + 1)], combiner)
  );
};

const checkedStringCopy: Simplifier = (call, args, combiner) => {
  const [, source, size] = args;
  const length = constantBytes(source, Infinity, true, combiner)?.length ?? Infinity;
  return size.kind === "int" && length < size.value ? stringCopy(call, args, combiner) : undefined;
};

const memoryCompare: Simplifier = (call, args, combiner) =>
  compareConstants(call, args, false, combiner) ?? compareWords(call, args, combiner);
const stringCompare: Simplifier = (call, args, combiner) => compareConstants(call, args, true, combiner);
const absolute: Simplifier = (_, [value], { builder }) => builder.intrinsic("abs", [value, constants.true]);

const stringAppend: Simplifier = (call, [target, source], combiner) => {
  const bytes = constantBytes(source, Infinity, true, combiner);
  const length = bytes && libraryCall("strlen", "zp", call, combiner)?.(target);
  if (bytes === undefined || length === undefined) return undefined;
  const end = combiner.builder.gep(types.i8, target, [length], Flag.InBounds);
  transfer("memcpy", [end, source, constants.int(length.type, bytes.length + 1)], combiner);
  return target;
};

const LIBRARY = new Map<string, readonly [signature: string, simplify: Simplifier]>([
  ["strlen", ["zp", stringLength]],
  ["strcpy", ["ppp", stringCopy]],
  ["strcat", ["ppp", stringAppend]],
  ["strcmp", ["ipp", stringCompare]],
  ["strncmp", ["ippz", stringCompare]],
  ["memcmp", ["ippz", memoryCompare]],
  ["bcmp", ["ippz", memoryCompare]],
  ["memcpy", ["pppz", (_, args, combiner) => transfer("memcpy", args, combiner)]],
  ["memmove", ["pppz", (_, args, combiner) => transfer("memmove", args, combiner)]],
  ["memset", ["ppiz", (_, args, combiner) => transfer("memset", args, combiner)]],
  ["__memcpy_chk", ["pppzz", checked("memcpy")]],
  ["__strcpy_chk", ["pppz", checkedStringCopy]],
  ["__memmove_chk", ["pppzz", checked("memmove")]],
  ["__memset_chk", ["ppizz", checked("memset")]],
  ["free", ["vp", (call, [pointer], combiner) => (pointer.kind === "null" ? combiner.erase(call) : undefined)]],
  ["abs", ["ii", absolute]],
  ["labs", ["zz", absolute]],
  [
    "isdigit",
    [
      "ii",
      (call, [code], { builder }) => builder.cast("zext", builder.icmp("ult", builder.add(code, -48), 10), call.type),
    ],
  ],
  ...MATHEMATICS,
  ...OUTPUT,
]);

/** Simplifies a call of a known library function. */
export function combineLibraryCall(call: CallInstruction, combiner: Combiner): Value | undefined {
  const callee = call.calledFunction;
  const entry = callee?.isDeclaration ? LIBRARY.get(callee.name) : undefined;
  if (callee === undefined || entry === undefined || call.hasAttribute("nobuiltin") || call.tail === "musttail")
    return undefined;
  const [signature, simplify] = entry;
  const isLibrarys = allowsBuiltin(call.function, callee.name) && callee.functionType === typeOf(signature, combiner);
  return isLibrarys ? simplify(call, call.arguments, combiner) : undefined;
}
