// What the simplifiers of library calls share: signatures, constant strings, and calls that they make.
import {
  type CallInstruction,
  constantElement,
  constants,
  readConstant,
  stripConstantOffsets,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import { allowsBuiltin } from "@ordo/transform";
import type { Combiner } from "./combiner.ts";

const MAX_STRING_BYTES = 1024;

/** Returns what replaces a call, or the call itself if it changed or erased that. */
export type Simplifier = (call: CallInstruction, args: Value[], combiner: Combiner) => Value | undefined;

/** The constant bytes at an address: `limit` of them, or if `stopsAtZero` those before a zero among them. */
export function constantBytes(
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

/** A signature lists the result and then the parameters: pointer, int, size, double, float or void, and `.` for more. */
export type Entry = readonly [name: string, readonly [signature: string, simplify: Simplifier]];

const TYPES: Readonly<Record<string, Type>> = {
  p: types.ptr,
  i: types.i32,
  d: types.double,
  f: types.float,
  v: types.void,
};

/** The type of a function with the signature. */
export function typeOf(signature: string, { layout }: Combiner): Type {
  const [result, ...parameters] = [...signature.replace(".", "")].map((letter) => TYPES[letter] ?? layout.indexType);
  return types.function(result, parameters, signature.endsWith("."));
}

/** A way to call a library function, unless the module has something else of that name. */
export function libraryCall(
  name: string,
  signature: string,
  call: CallInstruction,
  combiner: Combiner,
): ((...args: Value[]) => Value) | undefined {
  const { module } = call.function;
  const type = typeOf(signature, combiner);
  const known = module.getGlobal(name);
  const isLibrarys =
    known === undefined || (known.kind === "function" && known.isDeclaration && known.functionType === type);
  if (
    !isLibrarys ||
    type.kind !== "function" ||
    !allowsBuiltin(call.function, name) ||
    call.callingConvention !== "ccc"
  )
    return undefined;
  return (...args) => combiner.builder.call(module.runtimeFunction(name, type), args);
}

/** Copies or fills with the intrinsic of that name, and returns the target. */
export function transfer(
  name: "memcpy" | "memmove" | "memset",
  [target, source, length]: Value[],
  combiner: Combiner,
): Value {
  const args = [target, name === "memset" ? combiner.cast("trunc", source, types.i8) : source, length, constants.false];
  const overloads = name === "memset" ? [target.type, length.type] : [target.type, source.type, length.type];
  combiner.editor.revisit(combiner.builder.intrinsic(name, args, types.void, overloads));
  return target;
}
