// The cost model: how the accesses of a statement move through memory as one of its iterators advances.
import { agree, times, unit } from "../form.ts";
import type { Access, Statement } from "../model/scop.ts";
import type { Space } from "../model/space.ts";

/** An access that opens a new cache line in every iteration, against one that moves to the next element. */
const STRIDED_COST = 8;
/** An innermost loop that accumulates into one cell cannot be vectorized. */
const REDUCTION_COST = 3;
const MAX_NEAR_STRIDE = 4;

/** Whether an access stays in place along an iterator's column, moves to a near element, or jumps. */
export function motion({ first }: Access, column: number): "fixed" | "near" | "far" {
  const { subscripts, array } = first;
  const dimension = subscripts.findIndex((form) => form[column] !== 0);
  if (dimension < 0) return "fixed";
  const rows = array.sizes
    .slice(dimension)
    .map((size) => (size.slice(1).some(Boolean) ? Number.POSITIVE_INFINITY : size[0]));
  return rows.reduce((a, b) => a * b, Math.abs(subscripts[dimension][column])) <= MAX_NEAR_STRIDE ? "near" : "far";
}

/** The columns of a statement's iterators, outermost first. */
export function iteratorsOf(space: Space, { loops }: Statement): number[] {
  return loops.map((_, depth) => space.firstIterator + depth);
}

/** What an instance costs if the iterator is innermost. */
export function costAsInnermost({ accesses }: Statement, column: number): number {
  let cost = 0;
  for (const access of accesses) {
    const moves = motion(access, column);
    if (moves === "fixed") cost += access.kind === "read" ? 0 : REDUCTION_COST;
    else cost += moves === "near" ? 1 : STRIDED_COST + (access.kind === "read" ? 0 : 1);
  }
  return cost;
}

/** Some iterators of a statement, with the one that is best innermost moved to the end. */
export function inPreferredOrder(statement: Statement, columns: readonly number[]): number[] {
  if (columns.length === 0) return [];
  const best = columns.reduce((a, b) => (costAsInnermost(statement, b) <= costAsInnermost(statement, a) ? b : a));
  return [...columns.filter((column) => column !== best), best];
}

/** How many values an iterator takes at most, or `Infinity` if that depends on a parameter. */
export function extentOf(space: Space, { domain }: Statement, column: number): number {
  const iterator = unit(space.width, column);
  return 1 - Number(domain.lowerBound(iterator)) - Number(domain.lowerBound(times(iterator, -1)));
}

/** Whether a statement reads a neighbour of a cell that it writes, as a stencil does in place. */
function isRecurrence({ accesses }: Statement): boolean {
  const areNeighbours = (a: Access, b: Access): boolean =>
    a.first.array === b.first.array &&
    a.first.subscripts.every((form, d) => agree(form, b.first.subscripts[d], 1)) &&
    a.first.subscripts.some((form, d) => form[0] !== b.first.subscripts[d][0]);
  return accesses.some((a) => a.kind !== "read" && accesses.some((b) => areNeighbours(a, b)));
}

/** Whether any order could be better for a statement. One that streams through each array once gains nothing. */
export function mayGain(space: Space, statement: Statement): boolean {
  const columns = iteratorsOf(space, statement);
  const isIrregular = (access: Access): boolean => {
    const motions = columns.map((column) => motion(access, column));
    return motions.at(-1) === "far" || (motions.includes("fixed") && motions.some((each) => each !== "fixed"));
  };
  return columns.length > 1 && (statement.accesses.some(isIrregular) || isRecurrence(statement));
}
