// The variables of a model, and what is assumed of them. Columns are the constant, the parameters, and one iterator
// for each depth.
//
// Parameters are assumed to be of moderate size, so interval arithmetic shows most forms free of overflow and no
// polyhedron holds a huge constant. What else cannot be proved is projected onto the parameters and excluded; at run
// time, excluded values take the original loops.
import type { Expression } from "@ordo/analysis";
import { Polyhedron } from "@ordo/presburger";
import type { AffineTranslator } from "../detect/affine.ts";
import { type Form, magnitude, negation, offset, times, unit } from "../form.ts";
import { reject } from "../rejection.ts";

/** The parameters and iterators of one static control part. */
export class Space {
  readonly parameters: readonly Expression[];
  readonly depth: number;
  readonly firstIterator: number;
  readonly width: number;
  readonly universe: Polyhedron;
  /** A bound on the absolute value of each column. */
  readonly magnitudes: number[] = [1];
  /** The indices of the parameters that may exceed their magnitude, and are checked at run time. */
  readonly unbounded: number[] = [];
  /** The parameter values for which the model does not hold. */
  readonly excluded: Polyhedron[] = [];
  private readonly moderate: Polyhedron;

  constructor({ parameters, depth, evolution, region }: AffineTranslator) {
    this.parameters = parameters;
    this.depth = depth;
    this.firstIterator = 1 + parameters.length;
    this.width = this.firstIterator + depth;
    this.universe = Polyhedron.universe(this.width);
    const limit = evolution.layout.pointerBits < 64 ? 2 ** 22 : 2 ** 28;
    const bounds = parameters.flatMap((parameter, index) => {
      // What is known of a value of the region need not hold before it.
      const range = evolution.isInvariant(parameter, region.roots[0]) && evolution.range(parameter, region.header);
      const size = range
        ? Math.max(Math.abs(Number(range.signedMinimum)), Math.abs(Number(range.signedMaximum)))
        : 2 ** (parameter.type.bits - 1);
      if (size > limit) this.unbounded.push(index);
      this.magnitudes.push(Math.min(size, limit));
      return [offset(unit(this.width, 1 + index), limit), offset(unit(this.width, 1 + index, -1), limit)];
    });
    this.moderate = this.universe.where(bounds);
    for (let i = 0; i < depth; i++) this.magnitudes.push(0);
  }

  /** A form of the translator, in the columns of the model. */
  form(detected: Form): Form {
    const form = [detected[0]];
    for (let i = 1; i < this.firstIterator; i++) form.push(detected[this.depth + i] ?? 0);
    for (let i = 1; i <= this.depth; i++) form.push(detected[i] ?? 0);
    return form;
  }

  /** Parameter values that include all for which the constraint fails somewhere in the domain. */
  violations(domain: readonly Polyhedron[], constraint: Form): Polyhedron[] {
    return domain
      .map((piece) => piece.where([negation(constraint)]))
      .filter((piece) => !piece.isEmpty())
      .map((piece) => piece.shadow(this.firstIterator))
      .filter((values) => !values.intersect(this.moderate).isEmpty());
  }

  /** Whether excluding the values would leave the domain without any point. */
  excludesAll(domain: readonly Polyhedron[], values: Polyhedron): boolean {
    return domain.every((piece) => values.halfSpaces.every((row) => piece.implies(row)));
  }

  /** Whether a piece has points only for parameter values that are excluded. */
  isExcluded(piece: Polyhedron): boolean {
    return this.excluded.some((values) => this.excludesAll([piece], values));
  }

  /** Excludes parameter values, keeping only the sets that no other holds. */
  exclude(values: Polyhedron): void {
    const holds = (outer: Polyhedron, inner: Polyhedron): boolean =>
      outer.halfSpaces.every((row) => inner.implies(row));
    if (this.excluded.some((known) => holds(known, values))) return;
    const others = this.excluded.filter((known) => !holds(values, known));
    this.excluded.splice(0, this.excluded.length, ...others, values.withoutRedundancy());
  }

  /** Makes the constraint hold throughout the domain, or rejects the nest for the reason given. */
  assume(domain: readonly Polyhedron[], constraint: Form, reason: string): void {
    for (const values of this.violations(domain, constraint)) {
      if (values.halfSpaces.length === 0) reject(reason);
      this.exclude(values);
    }
  }

  /** Makes a form fit a signed integer throughout the domain. */
  assumeFits(domain: readonly Polyhedron[], form: Form, bits: number): void {
    const limit = 2 ** (bits - 1);
    if (magnitude(form, this.magnitudes) < limit) return;
    if (bits > 32) reject("an index may overflow");
    this.assume(domain, offset(form, limit), "an index overflows");
    this.assume(domain, offset(times(form, -1), limit - 1), "an index overflows");
  }
}
