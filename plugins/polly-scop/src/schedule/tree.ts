// A schedule, as a tree that says in which order the instances of statements run.
import type { Loop } from "@ordo/analysis";
import type { Form } from "../form.ts";
import type { Panel, Statement } from "../model/scop.ts";

/** One dimension of time: for each statement, an affine function of its iterators. */
export type Hyperplane = ReadonlyMap<Statement, Form>;

/** A dimension that is cut into strips of `size` consecutive values. */
export interface Strip {
  readonly hyperplane: Hyperplane;
  readonly size: number;
}

/**
 * Unroll-and-jam. It stands directly within the tile loops of its strips. For the values of `inner` at which a kernel's
 * statements fill those strips, one loop runs all their copies, ordered by strips and then as the statements are
 * listed. `rest` runs the values of `inner` before, between and after.
 */
export interface Jam {
  readonly kind: "jam";
  readonly strips: readonly Strip[];
  readonly inner: Hyperplane;
  readonly statements: readonly Statement[];
  readonly rest: Schedule;
}

/**
 * A `loop` runs through the values of its hyperplane, and a `tile` through its strips. `panels` are filled directly
 * within the two tile loops of their subscripts.
 */
export type Schedule =
  | { readonly kind: "statement"; readonly statement: Statement }
  | { readonly kind: "sequence"; readonly children: readonly Schedule[] }
  | { readonly kind: "loop"; readonly hyperplane: Hyperplane; readonly body: Schedule }
  | { readonly kind: "tile"; readonly strip: Strip; readonly body: Schedule }
  | { readonly kind: "panels"; readonly panels: readonly Panel[]; readonly body: Schedule }
  | Jam;

/** The children in order, as one schedule. */
export function sequence(children: readonly Schedule[]): Schedule {
  return children.length === 1 ? children[0] : { kind: "sequence", children };
}

/** A body within the tile loops of some strips, outermost first. */
export function tiled(strips: readonly Strip[], body: Schedule): Schedule {
  return strips.reduceRight((inner, strip): Schedule => ({ kind: "tile", strip, body: inner }), body);
}

/** The schedules directly within one. */
export function childrenOf(schedule: Schedule): readonly Schedule[] {
  if (schedule.kind === "statement") return [];
  return schedule.kind === "sequence" ? schedule.children : [schedule.kind === "jam" ? schedule.rest : schedule.body];
}

/** The statements that a schedule runs. */
export function statementsOf(schedule: Schedule): Statement[] {
  return schedule.kind === "statement" ? [schedule.statement] : childrenOf(schedule).flatMap(statementsOf);
}

/** Whether the statements of each nest share an outermost loop with those of another. */
export function joinsNests(schedule: Schedule, roots: readonly Loop[]): boolean {
  const parts = schedule.kind === "sequence" ? schedule.children : [schedule];
  const nests = parts.map((part) => new Set(statementsOf(part).map(({ loops }) => loops[0])));
  const joined = new Set(nests.flatMap((some) => (some.size > 1 ? [...some] : [])));
  return roots.every((root) => joined.has(root));
}
