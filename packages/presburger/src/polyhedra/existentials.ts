// Existential variables are the columns from `visible` on. Projection only reclassifies columns, so it is exact and
// free; the work comes when a polyhedron must be negated. That needs each existential to be a function of the visible
// variables, `floor(e / m)`. Any other is eliminated as in the Omega test, which may split the polyhedron.
import { absolute, add } from "../arithmetic/integer.ts";
import { lastColumn, opposite, parallelism, type Row, shifted } from "../arithmetic/row.ts";
import { hasPoint, someSlice, splinters } from "./omega.ts";
import { Polyhedron } from "./polyhedron.ts";
import { INEXACT, type System } from "./system.ts";

/** A polyhedron whose existentials are all quotients. */
export interface Quotients {
  readonly polyhedron: Polyhedron;
  /** Inequalities that give each existential exactly one value, whatever the visible variables are. */
  readonly definitions: readonly Row[];
}

function eliminateOneExactly(system: System, first: number): boolean {
  if (system.substituteUnit(first)) return true;
  for (let column = first; column < system.width; column++) {
    const cost = system.eliminationCost(column);
    if (cost < 0 || cost >= INEXACT || system.pivotFor(column) !== undefined) continue;
    system.eliminate(column, "real");
    return true;
  }
  return false;
}

/** Eliminates the existentials for which that is exact without splitting, and drops their columns. */
export function simplifyExistentials(polyhedron: Polyhedron, visible: number): Polyhedron {
  if (polyhedron.width === visible) return polyhedron;
  const system = polyhedron.system.copy();
  while (!system.isContradictory && eliminateOneExactly(system, visible));
  const columns: number[] = [];
  let width = 0;
  for (let column = 0; column < system.width; column++) {
    const isUsed = column < visible || system.eliminationCost(column) >= 0 || system.pivotFor(column) !== undefined;
    columns.push(isUsed ? width++ : 0);
  }
  return new Polyhedron(system.remap(width, columns));
}

/** The only column from `known` on that a row mentions, or 0. */
function soleUnknown(row: Row, known: number): number {
  const column = lastColumn(row);
  for (let other = known; other < column; other++) if (row[other] !== 0) return 0;
  return column >= known ? column : 0;
}

/** A constraint `e - m q >= 0` of a system that also keeps `e - m q` below `|m|`, so that it determines `q`. */
function findQuotient({ equalities, inequalities }: System, known: number): Row | undefined {
  return (
    equalities.find((row) => soleUnknown(row, known) > 0) ??
    inequalities.find((row) => {
      const column = soleUnknown(row, known);
      const closes = (other: Row): boolean =>
        parallelism(row, other) < 0 && add(row[0], other[0]) < absolute(row[column]);
      return column > 0 && inequalities.some(closes);
    })
  );
}

function resolve(start: System, firstUnknown: number, found: readonly Row[], results: Quotients[]): void {
  let system = start;
  let known = firstUnknown;
  const definitions = [...found];
  while (!system.isContradictory) {
    if (eliminateOneExactly(system, known)) continue;
    const quotient = findQuotient(system, known);
    if (quotient !== undefined) {
      const column = lastColumn(quotient);
      const swap = quotient.map((_, each) => (each === column ? known : each === known ? column : each));
      const row = swap.map((each) => quotient[each]);
      definitions.push(row, shifted(opposite(row), add(absolute(row[known]), -1)));
      system = system.remap(system.width, swap);
      known++;
      continue;
    }
    const equality = system.equalities.findIndex((row) => lastColumn(row) >= known);
    if (equality >= 0) {
      system.isolate(equality, known);
      continue;
    }
    system = new Polyhedron(system).withoutRedundancy().system.copy();
    const column = system.cheapestColumn(known);
    if (column === 0) {
      if (hasPoint(system.copy())) results.push({ polyhedron: new Polyhedron(system), definitions });
      return;
    }
    someSlice(system, system.eliminationCost(column) < INEXACT ? [] : splinters(system, column), (slice) => {
      if (hasPoint(slice.copy())) resolve(slice, known, definitions, results);
      return false;
    });
    system.eliminate(column, "dark");
  }
}

/** The same points as a union of polyhedra whose existentials are quotients. */
export function asQuotients(polyhedron: Polyhedron, visible: number): Quotients[] {
  if (polyhedron.width === visible) return [{ polyhedron, definitions: [] }];
  const results: Quotients[] = [];
  resolve(polyhedron.system.copy(), visible, [], results);
  return results;
}
