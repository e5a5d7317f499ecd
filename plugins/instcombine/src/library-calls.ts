// Calls of the C library whose meaning the standard fixes. A function counts as the library's only if the module
// merely declares it, with the right signature, and the call is not marked `nobuiltin`.
import { isNeverBelowZero } from "@ordo/analysis";
import {
  type CallInstruction,
  constantElement,
  constants,
  floatToNumber,
  isZero,
  readConstant,
  stripConstantOffsets,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import type { Combiner } from "./combiner.ts";

const MAX_STRING_BYTES = 1024;

type Simplifier = (call: CallInstruction, args: Value[], combiner: Combiner) => Value | undefined;

/** The constant bytes at an address: `limit` of them, or if `stopsAtZero` those before a zero among them. */
function constantBytes(
  pointer: Value,
  limit: number,
  stopsAtZero: boolean,
  { layout }: Combiner,
): number[] | undefined {
  const { base, offset } = stripConstantOffsets(pointer, layout);
  const contents = base.kind === "variable" && base.isReadOnly ? base.definiteInitializer : undefined;
  if (contents === undefined) return undefined;
  const bytes: number[] = [];
  while (bytes.length < limit) {
    const position = offset + bytes.length;
    const byte =
      bytes.length >= MAX_STRING_BYTES
        ? undefined
        : contents.kind === "bytes" && position >= 0 && position < contents.bytes.length
          ? constantElement(contents, position)
          : readConstant(contents, position, types.i8, layout);
    if (byte?.kind !== "int") return undefined;
    if (stopsAtZero && byte.small === 0) break;
    bytes.push(byte.small & 0xff);
  }
  return bytes;
}

const lengthOf = (count: Value | undefined): number =>
  count === undefined ? Infinity : count.kind === "int" ? Number(count.value) : Number.NaN;

function isOnlyTestedForZero(call: CallInstruction): boolean {
  return call.users.every(
    (user) => user.kind === "icmp" && (user.predicate === "eq" || user.predicate === "ne") && isZero(user.rhs),
  );
}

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

/** Compares up to two words for equality, the second overlapping the first if the size is odd. */
function compareWords(call: CallInstruction, [a, b, count]: Value[], { builder, layout }: Combiner): Value | undefined {
  const size = lengthOf(count);
  if (!(size * 8 <= 2 * layout.pointerBits) || !isOnlyTestedForZero(call)) return undefined;
  const word = Math.min(1 << (31 - Math.clz32(size)), layout.pointerBits / 8);
  const load = (pointer: Value, offset: number): Value =>
    builder.load(types.int(word * 8), builder.offset(pointer, offset), { align: 1 });
  const differences = [...new Set([0, size - word])].map((offset) =>
    builder.binary("xor", load(a, offset), load(b, offset)),
  );
  return builder.cast(
    "zext",
    builder.icmp(
      "ne",
      differences.reduce((x, y) => builder.binary("or", x, y)),
      0,
    ),
    call.type,
  );
}

function transfer(name: "memcpy" | "memmove" | "memset", [target, source, length]: Value[], combiner: Combiner): Value {
  const args = [target, name === "memset" ? combiner.cast("trunc", source, types.i8) : source, length, constants.false];
  const overloads = name === "memset" ? [target.type, length.type] : [target.type, source.type, length.type];
  combiner.editor.revisit(combiner.builder.intrinsic(name, args, types.void, overloads));
  return target;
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
const sameAs =
  (name: string): Simplifier =>
  (_, args, { builder }) =>
    builder.intrinsic(name, args);

/** A call that may set `errno` is left to the library. */
const squareRoot: Simplifier = (call, args, { builder }) =>
  call.mayWriteMemory && !isNeverBelowZero(args[0]) ? undefined : builder.intrinsic("sqrt", args);

const power: Simplifier = (call, [base, exponent], { builder }) => {
  const known = exponent.kind === "float" ? floatToNumber(exponent.type.format, exponent.bits) : undefined;
  return known === 1 ? base : known === 2 && !call.mayWriteMemory ? builder.binary("fmul", base, base) : undefined;
};

/** Each signature lists the result and then the parameters: pointer, int, size, double or float. */
const LIBRARY = new Map<string, readonly [signature: string, simplify: Simplifier]>([
  ["strlen", ["zp", stringLength]],
  ["strcpy", ["ppp", stringCopy]],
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
  ["fabs", ["dd", sameAs("fabs")]],
  ["fabsf", ["ff", sameAs("fabs")]],
  ["sqrt", ["dd", squareRoot]],
  ["sqrtf", ["ff", squareRoot]],
  ["pow", ["ddd", power]],
  ["powf", ["fff", power]],
]);

const TYPES: Readonly<Record<string, Type>> = {
  p: types.ptr,
  i: types.i32,
  d: types.double,
  f: types.float,
  v: types.void,
};

/** Simplifies a call of a known library function. */
export function combineLibraryCall(call: CallInstruction, combiner: Combiner): Value | undefined {
  const callee = call.calledFunction;
  const entry = callee?.isDeclaration ? LIBRARY.get(callee.name) : undefined;
  if (callee === undefined || entry === undefined || call.hasAttribute("nobuiltin") || call.tail === "musttail")
    return undefined;
  const own = call.function.attributes.function;
  if (own.string("no-builtins") !== undefined || own.string(`no-builtin-${callee.name}`) !== undefined)
    return undefined;
  const [signature, simplify] = entry;
  const { result, parameters, isVariadic } = callee.functionType;
  if (isVariadic || signature.length !== parameters.length + 1) return undefined;
  for (let i = 0; i < signature.length; i++) {
    if ((i === 0 ? result : parameters[i - 1]) !== (TYPES[signature[i]] ?? combiner.layout.indexType)) return undefined;
  }
  return simplify(call, call.arguments, combiner);
}
