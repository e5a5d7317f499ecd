// A conjunction of affine constraints under elimination: the mutable workspace behind `Polyhedron`.
//
// Constraints are normalized as they arrive. Each is divided by the gcd of its coefficients, which tightens an
// inequality to the integers; of two parallel inequalities the stronger stays; two opposite ones may meet in an
// equality or contradict each other. Rows are shared between systems and never written to.
import { absolute, add, floorDivide, gcd, type Integer, multiply, negate } from "../arithmetic/integer.ts";
import { combine, content, direction, divided, parallelism, type Row } from "../arithmetic/row.ts";
import { spend } from "../budget.ts";

/** Cancels a column of `row` with a multiple of `pivot`. The factor of `row` is positive. */
function cancel(row: Row, pivot: Row, column: number): Row {
  const a = pivot[column];
  const b = row[column];
  if (a === 1) return combine(1, row, negate(b), pivot);
  if (a === -1) return combine(1, row, b, pivot);
  const divisor = gcd(a, b);
  return combine(floorDivide(absolute(a), divisor), row, floorDivide(a > 0 ? negate(b) : b, divisor), pivot);
}

/** Equalities `row = 0` and inequalities `row >= 0` over the integers. */
export class System {
  readonly width: number;
  equalities: Row[] = [];
  inequalities: Row[] = [];
  /** Whether normalization has met a contradiction. A system may be empty without it. */
  isContradictory = false;
  private directions: number[] = [];

  constructor(width: number) {
    this.width = width;
  }

  copy(): System {
    spend(1);
    const copy = new System(this.width);
    copy.equalities = this.equalities.slice();
    copy.inequalities = this.inequalities.slice();
    copy.directions = this.directions.slice();
    copy.isContradictory = this.isContradictory;
    return copy;
  }

  addEquality(given: Row): void {
    spend(1);
    const divisor = content(given);
    if (divisor !== 1 && (divisor === 0 ? given[0] !== 0 : gcd(divisor, given[0]) !== divisor)) {
      this.isContradictory = true;
      return;
    }
    if (divisor === 0) return;
    const row = divisor === 1 ? given : divided(given, divisor);
    for (let i = 0; i < this.equalities.length; i++) {
      const sign = parallelism(row, this.equalities[i]);
      if (sign === 0) continue;
      if (row[0] !== multiply(sign, this.equalities[i][0])) this.isContradictory = true;
      return;
    }
    this.equalities.push(row);
  }

  addInequality(given: Row): void {
    spend(1 + (this.inequalities.length >> 5));
    const divisor = content(given);
    if (divisor === 0) {
      if (given[0] < 0) this.isContradictory = true;
      return;
    }
    const row = divisor === 1 ? given : divided(given, divisor);
    const hash = direction(row);
    const { inequalities, directions } = this;
    let slot = inequalities.length;
    let facing = -1;
    for (let i = 0; i < directions.length; i++) {
      if (directions[i] !== hash && directions[i] + hash !== 0) continue;
      const sign = parallelism(row, inequalities[i]);
      if (sign < 0) facing = i;
      else if (sign > 0 && inequalities[i][0] <= row[0]) return;
      else if (sign > 0) slot = i;
    }
    inequalities[slot] = row;
    directions[slot] = hash;
    if (facing < 0) return;
    const gap = add(row[0], inequalities[facing][0]);
    if (gap < 0) this.isContradictory = true;
    if (gap !== 0) return;
    this.removeInequality(Math.max(slot, facing));
    this.removeInequality(Math.min(slot, facing));
    this.addEquality(row);
  }

  removeInequality(index: number): void {
    this.inequalities.splice(index, 1);
    this.directions.splice(index, 1);
  }

  /** Removes and returns the inequalities that mention a column. */
  private takeInequalities(column: number): Row[] {
    const { inequalities, directions } = this;
    const taken: Row[] = [];
    let kept = 0;
    for (let i = 0; i < inequalities.length; i++) {
      if (inequalities[i][column] !== 0) {
        taken.push(inequalities[i]);
      } else {
        inequalities[kept] = inequalities[i];
        directions[kept++] = directions[i];
      }
    }
    inequalities.length = kept;
    directions.length = kept;
    return taken;
  }

  /** Removes a column from every constraint by an equality, which itself goes. Exact if its coefficient is 1 or -1. */
  substitute(pivot: Row, column: number): void {
    const { equalities } = this;
    const taken = this.takeInequalities(column);
    this.equalities = [];
    for (let i = 0; i < equalities.length; i++) {
      const row = equalities[i];
      if (row !== pivot) this.addEquality(row[column] === 0 ? row : cancel(row, pivot, column));
    }
    for (let i = 0; i < taken.length; i++) this.addInequality(cancel(taken[i], pivot, column));
  }

  /**
   * Changes the variables from column `first` on, unimodularly, until an equality mentions only one of them. This is
   * Euclid's algorithm on columns. Returns that column; the equality keeps its index.
   */
  isolate(index: number, first: number): number {
    for (;;) {
      const row = this.equalities[index];
      let least = 0;
      let count = 0;
      for (let column = first; column < this.width; column++) {
        if (row[column] === 0) continue;
        count++;
        if (least === 0 || absolute(row[column]) < absolute(row[least])) least = column;
      }
      if (count <= 1) return least;
      const pivot = row[least];
      const factors = row.map((entry, column): Integer => {
        if (column < first || column === least) return 0;
        return floorDivide(pivot > 0 ? entry : negate(entry), absolute(pivot));
      });
      const change = (each: Row): Row => (each[least] === 0 ? each : combine(1, each, negate(each[least]), factors));
      spend(this.equalities.length + this.inequalities.length);
      this.equalities = this.equalities.map(change);
      this.inequalities = this.inequalities.map(change);
      this.directions = this.inequalities.map(direction);
    }
  }

  /**
   * Fourier-Motzkin elimination of a column that no equality mentions. The real shadow holds every point of the
   * integer projection. The dark shadow holds only such points: it leaves room for an integer between the bounds.
   */
  eliminate(column: number, shadow: "real" | "dark"): void {
    const taken = this.takeInequalities(column);
    for (let i = 0; i < taken.length; i++) {
      const a = taken[i][column];
      if (a < 0) continue;
      for (let j = 0; j < taken.length && !this.isContradictory; j++) {
        if (taken[j][column] > 0) continue;
        const b = negate(taken[j][column]);
        const row = combine(b, taken[i], a, taken[j]);
        if (shadow === "dark") row[0] = add(row[0], multiply(add(a, -1), add(1, negate(b))));
        this.addInequality(row);
      }
    }
  }

  /** The equality with the least coefficient in a column, if any has one. */
  pivotFor(column: number): Row | undefined {
    let best: Row | undefined;
    for (let i = 0; i < this.equalities.length; i++) {
      const row = this.equalities[i];
      if (row[column] !== 0 && (best === undefined || absolute(row[column]) < absolute(best[column]))) best = row;
    }
    return best;
  }

  /**
   * How many inequalities eliminating a column would make, plus {@link INEXACT} unless its two shadows are the same.
   * It is -1 if no inequality mentions the column.
   */
  eliminationCost(column: number): number {
    const { inequalities } = this;
    let lower = 0;
    let upper = 0;
    let hasWideLower = false;
    let hasWideUpper = false;
    for (let i = 0; i < inequalities.length; i++) {
      const entry = inequalities[i][column];
      if (entry === 0) continue;
      if (entry > 0) lower++;
      else upper++;
      if (entry > 1) hasWideLower = true;
      else if (entry < -1) hasWideUpper = true;
    }
    return lower + upper === 0 ? -1 : lower * upper + (hasWideLower && hasWideUpper ? INEXACT : 0);
  }

  /** The column from `first` on that is cheapest to eliminate, or 0 if the inequalities mention none. */
  cheapestColumn(first: number): number {
    let best = 0;
    let least = Number.POSITIVE_INFINITY;
    for (let column = first; column < this.width && least > 0; column++) {
      const cost = this.eliminationCost(column);
      if (cost < 0 || cost >= least) continue;
      best = column;
      least = cost;
    }
    return best;
  }

  /** Substitutes one variable from `first` on that has a unit coefficient in an equality. Returns whether it did. */
  substituteUnit(first: number): boolean {
    for (let i = 0; i < this.equalities.length; i++) {
      const row = this.equalities[i];
      for (let column = this.width - 1; column >= first; column--) {
        if (row[column] !== 1 && row[column] !== -1) continue;
        this.substitute(row, column);
        return true;
      }
    }
    return false;
  }

  /** The system with column `c` moved to `columns[c]`. Columns that move to one place add up, and 0 drops a column. */
  remap(width: number, columns: readonly number[]): System {
    const result = new System(width);
    const move = (row: Row): Row => {
      const moved: Integer[] = [row[0]];
      for (let i = 1; i < width; i++) moved.push(0);
      for (let i = 1; i < row.length; i++) {
        if (row[i] !== 0 && columns[i] !== 0) moved[columns[i]] = add(moved[columns[i]], row[i]);
      }
      return moved;
    };
    result.isContradictory = this.isContradictory;
    for (let i = 0; i < this.equalities.length; i++) result.addEquality(move(this.equalities[i]));
    for (let i = 0; i < this.inequalities.length; i++) result.addInequality(move(this.inequalities[i]));
    return result;
  }
}

/** Marks the cost of an elimination that loses integer information. */
export const INEXACT = 1 << 28;
