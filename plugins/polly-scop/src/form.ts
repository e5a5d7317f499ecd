// Affine forms with small coefficients. Column 0 is the constant, and a missing column is zero.
import type { Polyhedron } from "@ordo/presburger";
import { reject } from "./rejection.ts";

/** `form[0] + form[1] * x1 + ...`. As a constraint it means `form >= 0`. */
export type Form = readonly number[];

/** Sums and small multiples of such coefficients are still exact. */
const MAX_COEFFICIENT = 2 ** 44;

/** A coefficient, if it is small enough to compute with. */
export function coefficient(value: number | bigint): number {
  return value <= MAX_COEFFICIENT && value >= -MAX_COEFFICIENT ? Number(value) + 0 : reject("a constant is too large");
}

/** `factor` times one column, which for column 0 is a constant. */
export function unit(width: number, column: number, factor = 1): Form {
  const form: number[] = [];
  for (let i = 0; i < width; i++) form.push(i === column ? factor : 0);
  return form;
}

/** `a + factor * b`. */
export function plus(a: Form, b: Form, factor = 1): Form {
  const sum = a.slice();
  while (sum.length < b.length) sum.push(0);
  for (let i = 0; i < b.length; i++) if (b[i] !== 0) sum[i] = coefficient(sum[i] + factor * b[i]);
  return sum;
}

/** `a - b`. */
export const minus = (a: Form, b: Form): Form => plus(a, b, -1);

/** `factor * form`. */
export const times = (form: Form, factor: number): Form => plus([], form, factor);

/** `form + amount`. */
export const offset = (form: Form, amount: number): Form => form.with(0, form[0] + amount);

/** The constraint that holds exactly where `form >= 0` does not. */
export const negation = (form: Form): Form => offset(times(form, -1), -1);

/** The form with a variable replaced by another form. */
export function substitute(form: Form, column: number, value: Form): Form {
  return form[column] ? plus(form.with(column, 0), value, form[column]) : form;
}

/** Whether two forms of one width agree from a column on. From column 1, they then differ by a constant. */
export function agree(a: Form, b: Form, first = 0): boolean {
  for (let i = first; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** Whether no variable from a column on occurs. */
export function isZeroFrom(form: Form, first: number): boolean {
  for (let i = first; i < form.length; i++) if (form[i] !== 0) return false;
  return true;
}

/** The form with its columns from `first` on moved up, so that it is `width` wide. */
export function spread(form: Form, first: number, width: number): Form {
  return form.slice(0, first).concat(unit(width - form.length, -1), form.slice(first));
}

/** The polyhedron with its columns from `first` on moved up, so that it is `width` wide. */
export function spreadPolyhedron(polyhedron: Polyhedron, first: number, width: number): Polyhedron {
  const gap = width - polyhedron.width;
  return polyhedron.remap(
    width,
    unit(polyhedron.width, -1).map((_, column) => (column < first ? column : column + gap)),
  );
}

/** A bound on the absolute value of a form, given one for each column. */
export function magnitude(form: Form, magnitudes: readonly number[]): number {
  let sum = 0;
  for (let i = 0; i < form.length; i++) if (form[i] !== 0) sum += Math.abs(form[i]) * magnitudes[i];
  return sum;
}

/** The constraints of a polyhedron, as inequalities. */
export function constraintsOf(polyhedron: Polyhedron): Form[] {
  return polyhedron.halfSpaces.map((row) => row.map(coefficient));
}

/** The projection on the columns before `first`, unless it may have holes, which needs factors on both sides. */
export function exactShadow(polyhedron: Polyhedron, first: number): Polyhedron | undefined {
  let shadow = polyhedron;
  for (let column = polyhedron.width - 1; column >= first; column--) {
    const factors = shadow.halfSpaces.map((row) => row[column]);
    if (factors.some((factor) => factor > 1) && factors.some((factor) => factor < -1)) return undefined;
    shadow = shadow.shadow(column);
  }
  return shadow;
}

/** The greatest common divisor. */
export function gcd(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : gcd(b, a % b);
}
