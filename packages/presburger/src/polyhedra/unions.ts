// Unions of polyhedra over the same `visible` columns. Each polyhedron has existentials of its own after those.
import { complement, differenceRow, padded } from "../arithmetic/row.ts";
import { asQuotients, type Quotients, simplifyExistentials } from "./existentials.ts";
import { Polyhedron } from "./polyhedron.ts";

/** Moves a polyhedron's existentials behind those of another, which is `width` wide. */
function behind(polyhedron: Polyhedron, visible: number, width: number): Polyhedron {
  if (width === visible) return polyhedron;
  const columns = Array.from({ length: polyhedron.width }, (_, c) => (c < visible ? c : c + width - visible));
  return polyhedron.remap(polyhedron.width + width - visible, columns);
}

/** The points of both. */
export function intersect(a: Polyhedron, b: Polyhedron, visible: number): Polyhedron {
  const moved = behind(b, visible, a.width);
  return a.widen(moved.width).intersect(moved);
}

/** A point outside `b` fails a first constraint of it, so the results are disjoint. */
function subtractQuotients(a: Polyhedron, b: Quotients, visible: number): Polyhedron[] {
  if (intersect(a, b.polyhedron, visible).isEmpty()) return [a];
  const results: Polyhedron[] = [];
  let inside = intersect(a, Polyhedron.universe(b.polyhedron.width).where(b.definitions), visible);
  for (const row of behind(b.polyhedron, visible, a.width).halfSpaces) {
    const outside = inside.where([complement(row)]);
    if (outside.isEmpty()) continue;
    results.push(simplifyExistentials(outside, visible));
    inside = inside.where([row]);
  }
  return results;
}

/** The points of `a` that are in none of the others, as disjoint polyhedra. */
export function subtract(a: Polyhedron, others: readonly Polyhedron[], visible: number): Polyhedron[] {
  let rest = a.isEmpty() ? [] : [a];
  for (const other of others) {
    if (rest.length === 0) break;
    for (const b of asQuotients(other, visible)) rest = rest.flatMap((each) => subtractQuotients(each, b, visible));
  }
  return rest;
}

/** One polyhedron with exactly the points of two: one of them, or the hull of the constraints that both satisfy. */
function merge(a: Polyhedron, b: Polyhedron, visible: number): Polyhedron | undefined {
  if (a.width > visible || b.width > visible) {
    if (b.width === visible && b.halfSpaces.every((row) => a.implies(padded(row, a.width)))) return b;
    if (a.width === visible && a.halfSpaces.every((row) => b.implies(padded(row, b.width)))) return a;
    return undefined;
  }
  const ofA = a.halfSpaces.filter((row) => b.implies(row));
  if (ofA.length === a.halfSpaces.length) return a;
  const ofB = b.halfSpaces.filter((row) => a.implies(row));
  if (ofB.length === b.halfSpaces.length) return b;
  const hull = Polyhedron.universe(visible).where([...ofA, ...ofB]);
  return subtract(hull, [a, b], visible).length === 0 ? hull.withoutRedundancy() : undefined;
}

/** The same union with fewer and simpler polyhedra. If they were disjoint, they stay so. */
export function coalesce(polyhedra: readonly Polyhedron[], visible: number): Polyhedron[] {
  const results: Polyhedron[] = [];
  for (const polyhedron of polyhedra) {
    if (polyhedron.isEmpty()) continue;
    let current = simplifyExistentials(polyhedron, visible).withoutRedundancy();
    for (let i = results.length - 1; i >= 0; i--) {
      const merged = merge(results[i], current, visible);
      if (merged === undefined) continue;
      current = merged;
      results.splice(i, 1);
      i = results.length;
    }
    results.push(current);
  }
  return results;
}

/**
 * Keeps, for each value of the columns before `first`, the lexicographically least (`sign` 1) or greatest (-1) value
 * of the other visible columns. One column at a time, it removes each point that is beaten there by another which
 * agrees with it in the columns before.
 */
export function lexicographicOptimum(
  polyhedra: readonly Polyhedron[],
  first: number,
  visible: number,
  sign: number,
): Polyhedron[] {
  const rivals = coalesce(polyhedra, visible);
  let best = rivals;
  for (let column = first; column < visible; column++) {
    const beaten = rivals.map((rival) => {
      const hidden = behind(rival, column, visible);
      const order = sign > 0 ? [column, visible] : [visible, column];
      return simplifyExistentials(hidden.where([differenceRow(hidden.width, order[0], order[1], -1)]), visible);
    });
    best = coalesce(
      best.flatMap((each) => subtract(each, beaten, visible)),
      visible,
    );
  }
  return best;
}
