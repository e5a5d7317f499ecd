// Memory-based dependences: all pairs of instances that touch one cell, at least one of them writing, in their
// original order. Each is a polyhedron over the parameters, the source's iterators and the target's iterators.
import { type Polyhedron, spend } from "@ordo/presburger";
import { type Form, isZeroFrom, minus, offset, spread, spreadPolyhedron, times, unit } from "../form.ts";
import { type Access, commonDepth, type Scop, type Statement } from "../model/scop.ts";
import type { Space } from "../model/space.ts";

/** Instances of `target` that must run after instances of `source`. */
export interface Dependence {
  readonly source: Statement;
  readonly target: Statement;
  readonly pairs: Polyhedron;
}

/** What a form of the target exceeds a form of the source by, in the columns of a dependence. */
export function distance(space: Space, ofSource: Form, ofTarget: Form): Form {
  return minus(spread(ofTarget, space.firstIterator, space.width + space.depth), ofSource);
}

/** Every pair of instances of two statements. */
export function allPairs(space: Space, source: Statement, target: Statement): Polyhedron {
  const width = space.width + space.depth;
  return source.domain.widen(width).intersect(spreadPolyhedron(target.domain, space.firstIterator, width));
}

/** The pairs in which the source runs first, with one polyhedron for each loop that can decide it. */
export function inOriginalOrder(space: Space, { source, target, pairs }: Dependence): Polyhedron[] {
  const pieces: Polyhedron[] = [];
  let rest = pairs;
  for (let depth = 0; depth < commonDepth(source, target) && !rest.isEmpty(); depth++) {
    const iterator = unit(space.width, space.firstIterator + depth);
    const step = distance(space, iterator, iterator);
    pieces.push(rest.where([offset(step, -1)]));
    rest = rest.where([], [step]);
  }
  if (source.index < target.index) pieces.push(rest);
  return pieces.filter((piece) => !piece.isEmpty());
}

/** The constraints under which two runs share a cell, unless they plainly never do. */
function overlap(space: Space, a: Access, b: Access): Form[] | undefined {
  const constraints = a.first.subscripts.flatMap((form, d, all) => {
    const gap = distance(space, form, b.first.subscripts[d]);
    return d < all.length - 1 ? [gap, times(gap, -1)] : [offset(gap, b.extent), offset(times(gap, -1), a.extent)];
  });
  return constraints.some((form) => form[0] < 0 && isZeroFrom(form, 1)) ? undefined : constraints;
}

function conflictsBetween(space: Space, source: Statement, target: Statement): Polyhedron[] {
  const overlaps = new Map<string, Form[]>();
  spend(source.accesses.length * target.accesses.length);
  for (const a of source.accesses) {
    for (const b of target.accesses) {
      if (a.first.array !== b.first.array || (a.kind === "read" && b.kind === "read")) continue;
      const constraints = overlap(space, a, b);
      if (constraints !== undefined) overlaps.set(constraints.join(" "), constraints);
    }
  }
  if (overlaps.size === 0) return [];
  const pairs = allPairs(space, source, target);
  return [...overlaps.values()].flatMap((each) => inOriginalOrder(space, { source, target, pairs: pairs.where(each) }));
}

/** The dependences of every kind. A schedule that keeps them computes the same values, bit for bit. */
export function conflictsOf({ space, statements }: Scop): Dependence[] {
  return statements.flatMap((source) =>
    statements.flatMap((target) => conflictsBetween(space, source, target).map((pairs) => ({ source, target, pairs }))),
  );
}
