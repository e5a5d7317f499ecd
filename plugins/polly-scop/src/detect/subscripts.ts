// Recovers array dimensions of variable size from flat offsets such as `8 * (row * m + col)`. The products of
// parameters that multiply an iterator are the strides, and each must divide the next. This is only a guess at the
// shape: the model demands that inner subscripts stay within their sizes, which makes any guess sound.
import type { Expression } from "@ordo/analysis";
import type { Type } from "@ordo/core";
import { type Form, gcd } from "../form.ts";
import { reject } from "../rejection.ts";
import type { AffineTranslator, Term } from "./affine.ts";

/** The dimensions of an array, and the subscripts of each access to it. */
export interface Shape {
  /** The size of each dimension but the outermost. */
  readonly sizes: readonly Form[];
  readonly subscripts: readonly (readonly Form[])[];
}

type Product = readonly Expression[];

function quotient(product: Product, divisor: Product): Product | undefined {
  let rest = product;
  for (const factor of divisor) {
    if (!rest.includes(factor)) return undefined;
    rest = rest.toSpliced(rest.indexOf(factor), 1);
  }
  return rest;
}

function stridesOf(offsets: readonly (readonly Term[])[]): Product[] {
  const strides: Product[] = [[]];
  for (const { iterator, parameters } of offsets.flat()) {
    if (iterator !== 0 && !strides.some((each) => quotient(parameters, each)?.length === 0)) strides.push(parameters);
  }
  return strides.sort((a, b) => b.length - a.length);
}

/** Splits the byte offsets of all accesses to one array, whose elements have `elementSize` bytes. */
export function delinearize(
  affine: AffineTranslator,
  offsets: readonly (readonly Term[])[],
  elementSize: number,
  type: Type,
): Shape {
  const strides = stridesOf(offsets);
  const inBytes = offsets.map((terms) => {
    const dimensions = strides.map((): Term[] => []);
    for (const term of terms) {
      const dimension = strides.findIndex((stride) => quotient(term.parameters, stride) !== undefined);
      dimensions[dimension].push({ ...term, parameters: quotient(term.parameters, strides[dimension])! });
    }
    return dimensions.map((each) => affine.linear(each, type));
  });
  // The constant part of each stride, which also divides those outside it.
  let divisor = 0;
  const scales = strides.map((_, dimension) => {
    for (const forms of inBytes) divisor = forms[dimension].reduce(gcd, divisor);
    return divisor || elementSize;
  });
  if (divisor % elementSize !== 0) reject("accesses to an array overlap in part");
  scales[scales.length - 1] = elementSize;
  const sizes = strides.slice(1).map((stride, outer) => {
    const parameters = quotient(strides[outer], stride);
    const factor = scales[outer] / scales[outer + 1];
    if (parameters?.length !== 1 || !Number.isInteger(factor)) reject("an array's dimensions cannot be recovered");
    return affine.linear([{ factor, iterator: 0, parameters }], type);
  });
  const subscripts = inBytes.map((forms) => forms.map((form, d) => form.map((entry) => entry / scales[d])));
  return { sizes, subscripts };
}
