// What a target says of how C's values travel. The IR leaves this to the front end: a struct becomes a few scalars, or
// a pointer.
import type { DataLayout } from "../ir/data-layout.ts";
import type { Type } from "../ir/type.ts";

/**
 * How one value travels.
 *
 * - `direct`: as itself.
 * - `memory`: an argument as a `byval` copy, and a result through an `sret` pointer.
 * - `reference`: an argument by the address of a copy that the caller makes. A result as for `memory`.
 * - A list: as values of these types, which cover its bytes one after another.
 */
export type CPassing = "direct" | "memory" | "reference" | readonly Type[];

/** How the result and each argument of a call of a C function travel, given their types. */
export type CClassifier = (
  layout: DataLayout,
  result: Type,
  parameters: readonly Type[],
) => { readonly result: CPassing; readonly parameters: readonly CPassing[] };
