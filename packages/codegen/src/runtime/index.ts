// The functions that libgcc would supply, made with the IR builder for programs that are linked without it.
import type { DataLayout, Module, Type } from "@ordo/core";
import { complexHelpers } from "./complex.ts";
import { floatHelpers } from "./floats.ts";
import { integerHelpers } from "./integers.ts";
import { Library } from "./library.ts";

/**
 * A module that defines those of `names` that are run-time helpers, such as `__udivdi3`, and the helpers that they
 * need. `undefined` if none is. The caller gives it a triple. `widest` is the widest integer that the machine has.
 */
export function runtimeHelpers(
  names: readonly string[],
  layout: DataLayout,
  widest: Type = layout.indexType,
): Module | undefined {
  const candidates = names.filter((name) => /^__[a-z]+[a-z2-4]$/.test(name));
  if (candidates.length === 0) return undefined;
  const library = new Library(layout, [
    ...integerHelpers(widest),
    ...floatHelpers(layout.indexType, widest),
    ...complexHelpers(widest),
  ]);
  const known = candidates.filter((name) => library.has(name));
  for (const name of known.toSorted()) library.require(name);
  return known.length > 0 ? library.module : undefined;
}
