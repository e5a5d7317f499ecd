// The integer points of one convex polyhedron, with variables known by their column. Sets and relations are built on
// it, and a client that knows its own layout can use it directly and pay for no names.
import { type Integer, integer, negate } from "../arithmetic/integer.ts";
import { opposite, type Row, zeroRow } from "../arithmetic/row.ts";
import { hasPoint, implies } from "./omega.ts";
import { System } from "./system.ts";

const NO_ROWS: readonly Row[] = [];

function checked(row: Row, width: number): Row {
  if (row.length !== width) throw new RangeError(`expected a row of ${width} entries, but it has ${row.length}`);
  for (let i = 0; i < width; i++) if (!Number.isSafeInteger(row[i])) return row.map(integer);
  return row;
}

/** Removes the columns from `first` on, keeping every point of the integer projection and perhaps more. */
function castShadow(system: System, first: number): void {
  while (!system.isContradictory) {
    if (system.substituteUnit(first)) continue;
    let column = system.equalities.length > 0 ? first : system.width;
    while (column < system.width && system.pivotFor(column) === undefined) column++;
    if (column < system.width) {
      system.substitute(system.pivotFor(column)!, column);
      continue;
    }
    column = system.cheapestColumn(first);
    if (column === 0) return;
    system.eliminate(column, "real");
  }
}

/** An immutable conjunction of equalities `row = 0` and inequalities `row >= 0` over integer variables. */
export class Polyhedron {
  /** @internal It is never changed. */
  readonly system: System;
  private knownEmpty: boolean | undefined = undefined;

  /** @internal */
  constructor(system: System) {
    this.system = system;
  }

  /** All points. Rows have `width` entries: the constant, and a coefficient for each of `width - 1` variables. */
  static universe(width: number): Polyhedron {
    return new Polyhedron(new System(width));
  }

  get width(): number {
    return this.system.width;
  }

  get equalities(): readonly Row[] {
    return this.system.equalities;
  }

  /** After a plain contradiction, this is the one row `-1 >= 0`. */
  get inequalities(): readonly Row[] {
    return this.system.isContradictory ? [zeroRow(this.width).with(0, -1)] : this.system.inequalities;
  }

  /** Every constraint as inequalities, of which an equality makes two. */
  get halfSpaces(): Row[] {
    return this.inequalities.concat(this.equalities, this.equalities.map(opposite));
  }

  /** The points that satisfy further constraints. */
  where(inequalities: readonly Row[], equalities: readonly Row[] = NO_ROWS): Polyhedron {
    const system = this.system.copy();
    for (let i = 0; i < equalities.length; i++) system.addEquality(checked(equalities[i], system.width));
    for (let i = 0; i < inequalities.length; i++) system.addInequality(checked(inequalities[i], system.width));
    return new Polyhedron(system);
  }

  intersect(other: Polyhedron): Polyhedron {
    return this.where(other.inequalities, other.equalities);
  }

  /** Whether it has no integer point. Exact. */
  isEmpty(): boolean {
    this.knownEmpty ??= this.system.isContradictory || !hasPoint(this.system.copy());
    return this.knownEmpty;
  }

  /** Whether `row >= 0` at each of its integer points. Exact. */
  implies(row: Row): boolean {
    return implies(this.system, checked(row, this.width));
  }

  /** Moves each variable from column `c` to `columns[c]` of a new width. `columns[0]` is not read. */
  remap(width: number, columns: readonly number[]): Polyhedron {
    return new Polyhedron(this.system.remap(width, columns));
  }

  /** The same constraints, with new variables after the last. */
  widen(width: number): Polyhedron {
    return width === this.width ? this : this.remap(width, [...new Array(this.width).keys()]);
  }

  /** Frees the variables from column `first` on. The result holds the exact projection, and may hold more. */
  shadow(first: number): Polyhedron {
    const system = this.system.copy();
    castShadow(system, first);
    return new Polyhedron(system);
  }

  /**
   * A value that the form is never below: at least its rational minimum, and at most its integer minimum. It is
   * `-Infinity` if there is none, and may be `Infinity` if there is no point.
   */
  lowerBound(form: Row): Integer {
    const columns = form.map((_, column) => column + 1);
    const system = this.system.remap(this.width + 1, columns);
    system.addEquality([integer(form[0]), -1, ...checked(form, this.width).slice(1)]);
    castShadow(system, 2);
    if (system.isContradictory) return Number.POSITIVE_INFINITY;
    const bound = system.equalities[0] ?? system.inequalities.find((row) => row[1] > 0);
    if (bound === undefined) return Number.NEGATIVE_INFINITY;
    return bound[1] > 0 ? negate(bound[0]) : bound[0];
  }

  /** Drops each inequality that the others imply, together with the context. Within the context, no point changes. */
  withoutRedundancy(context?: Polyhedron): Polyhedron {
    let system = this.system;
    for (let i = system.inequalities.length - 1; i >= 0 && !system.isContradictory; i--) {
      const others = new Polyhedron(system.copy());
      others.system.removeInequality(i);
      if ((context ? context.intersect(others) : others).implies(system.inequalities[i])) system = others.system;
    }
    return new Polyhedron(system);
  }
}
