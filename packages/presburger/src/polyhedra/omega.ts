// Exact integer emptiness, by Pugh's Omega test. Equalities are substituted away, and variables are eliminated while
// that is exact. Otherwise the answer lies between the real and the dark shadow, and an integer point outside the dark
// shadow is close to one of the variable's bounds: on one of finitely many hyperplanes, the splinters.
import { absolute, add, floorDivide, type Integer, multiply, negate } from "../arithmetic/integer.ts";
import { complement, parallelism, type Row, shifted } from "../arithmetic/row.ts";
import { INEXACT, type System } from "./system.ts";

/** The hyperplanes `row = 0` to `row = last`. */
interface Slab {
  readonly row: Row;
  readonly last: Integer;
}

const planeCount = (slabs: readonly Slab[]): number => slabs.reduce((sum, { last }) => sum + Number(last) + 1, 0);

function slabsOnSide(system: System, column: number, sign: number): Slab[] {
  let widest: Integer = 1;
  for (const row of system.inequalities) {
    const facing = multiply(-sign, row[column]);
    if (facing > widest) widest = facing;
  }
  return system.inequalities
    .filter((row) => multiply(sign, row[column]) > 1)
    .map((row) => {
      const a = absolute(row[column]);
      return { row, last: floorDivide(add(multiply(a, widest), negate(add(a, widest))), widest) };
    });
}

/** Slabs that hold every integer point that the dark shadow of a column misses. */
export function splinters(system: System, column: number): Slab[] {
  const lower = slabsOnSide(system, column, 1);
  const upper = slabsOnSide(system, column, -1);
  return planeCount(lower) <= planeCount(upper) ? lower : upper;
}

/** Visits disjoint slices of the system that cover the slabs, until `visit` returns true. Returns whether it did. */
export function someSlice(system: System, slabs: readonly Slab[], visit: (slice: System) => boolean): boolean {
  const rest = system.copy();
  for (const { row, last } of slabs) {
    for (let distance = 0; distance <= last && !rest.isContradictory; distance++) {
      const slice = rest.copy();
      slice.addEquality(shifted(row, negate(distance)));
      if (visit(slice)) return true;
    }
    rest.addInequality(shifted(row, negate(add(last, 1))));
  }
  return false;
}

/** The thinnest slab between two opposite inequalities, which holds the whole system. */
function thinnestSlab({ inequalities }: System): Slab | undefined {
  let best: Slab | undefined;
  for (let i = 0; i < inequalities.length; i++) {
    for (let j = 0; j < i; j++) {
      if (parallelism(inequalities[i], inequalities[j]) >= 0) continue;
      const last = add(inequalities[i][0], inequalities[j][0]);
      if (best === undefined || last < best.last) best = { row: inequalities[i], last };
    }
  }
  return best;
}

function hasPointDespiteGaps(system: System, column: number): boolean {
  const dark = system.copy();
  dark.eliminate(column, "dark");
  if (hasPoint(dark)) return true;
  const real = system.copy();
  real.eliminate(column, "real");
  if (!hasPoint(real)) return false;
  const slabs = splinters(system, column);
  const thinnest = thinnestSlab(system);
  return someSlice(system, thinnest && thinnest.last < planeCount(slabs) ? [thinnest] : slabs, hasPoint);
}

/** Whether the system has an integer solution. It is consumed. */
export function hasPoint(system: System): boolean {
  while (!system.isContradictory) {
    if (system.equalities.length > 0) {
      if (!system.substituteUnit(1)) system.isolate(0, 1);
      continue;
    }
    const column = system.cheapestColumn(1);
    if (column === 0) return true;
    if (system.eliminationCost(column) >= INEXACT) return hasPointDespiteGaps(system, column);
    system.eliminate(column, "real");
  }
  return false;
}

/** Whether `row >= 0` at every integer solution. */
export function implies(system: System, row: Row): boolean {
  const counterexamples = system.copy();
  counterexamples.addInequality(complement(row));
  return !hasPoint(counterexamples);
}
