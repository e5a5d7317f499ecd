// What the passes and the back end share in their treatment of the C library.
import { type Builder, type CallInstruction, type IrFunction, isZero, types, type Value } from "@ordo/core";

/** Whether a function lets the compiler assume that a name is the library's. */
export function allowsBuiltin({ attributes }: IrFunction, name: string): boolean {
  return (
    attributes.function.string("no-builtins") === undefined &&
    attributes.function.string(`no-builtin-${name}`) === undefined
  );
}

/** Whether all that matters about a call's result is whether it is zero. */
export function isOnlyTestedForZero(call: CallInstruction): boolean {
  return call.users.every(
    (user) => user.kind === "icmp" && (user.predicate === "eq" || user.predicate === "ne") && isZero(user.rhs),
  );
}

/** An `i1` that tells whether `length` bytes differ, from loads of at most `word` bytes. The last may overlap the one before. */
export function bytesDiffer(builder: Builder, first: Value, second: Value, length: number, word: number): Value {
  const step = Math.min(word, 1 << (31 - Math.clz32(length)));
  const load = (base: Value, offset: number): Value =>
    builder.load(types.int(step * 8), builder.offset(base, offset), { align: 1 });
  const differences = Array.from({ length: Math.ceil(length / step) }, (_, i): Value => {
    const offset = Math.min(i * step, length - step);
    return builder.binary("xor", load(first, offset), load(second, offset));
  });
  const any = differences.reduce((a, b) => builder.binary("or", a, b));
  return builder.icmp("ne", any, 0);
}
