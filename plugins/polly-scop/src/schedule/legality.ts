// Checks a finished schedule against the dependences. It shares no reasoning with the scheduler, which works with
// bounds on distances: this follows each dependence down the tree and asks for an exact counterexample at every node.
import type { Polyhedron } from "@ordo/presburger";
import { type Dependence, distance } from "../dependences/conflicts.ts";
import type { Form } from "../form.ts";
import type { Scop } from "../model/scop.ts";
import type { Space } from "../model/space.ts";
import { type Hyperplane, type Schedule, statementsOf } from "./tree.ts";

/** `pairs` holds at least those pairs of the dependence that nothing outside the schedule has put in order. */
function keeps(space: Space, schedule: Schedule, dependence: Dependence, pairs: Polyhedron): boolean {
  const { source, target } = dependence;
  const along = (hyperplane: Hyperplane): Form => distance(space, hyperplane.get(source)!, hyperplane.get(target)!);
  switch (schedule.kind) {
    case "statement":
      return pairs.isEmpty();
    case "sequence": {
      const [from, to] = [source, target].map((end) =>
        schedule.children.findIndex((child) => statementsOf(child).includes(end)),
      );
      return from === to ? keeps(space, schedule.children[from], dependence, pairs) : from < to || pairs.isEmpty();
    }
    case "loop": {
      const step = along(schedule.hyperplane);
      if (!pairs.implies(step)) return false;
      const tied = pairs.where([], [step]);
      return tied.isEmpty() || keeps(space, schedule.body, dependence, tied);
    }
    case "tile":
      // Rounding down is monotone, so a pair that goes forwards never reaches an earlier tile.
      return pairs.implies(along(schedule.strip.hyperplane)) && keeps(space, schedule.body, dependence, pairs);
    case "panels":
      // They copy only arrays that no statement writes.
      return keeps(space, schedule.body, dependence, pairs);
    case "jam": {
      const steps = [...schedule.strips.map(({ hyperplane }) => along(hyperplane)), along(schedule.inner)];
      const isListedInOrder = schedule.statements.indexOf(source) < schedule.statements.indexOf(target);
      return (
        steps.every((step) => pairs.implies(step)) &&
        (isListedInOrder || pairs.where([], steps).isEmpty()) &&
        keeps(space, schedule.rest, dependence, pairs)
      );
    }
  }
}

/** Whether the schedule runs each statement in one place, and the source of every dependence before its target. */
export function isLegal({ space, statements }: Scop, schedule: Schedule, dependences: readonly Dependence[]): boolean {
  const scheduled = statementsOf(schedule);
  if (scheduled.length !== statements.length || new Set(scheduled).size !== statements.length) return false;
  return dependences.every((dependence) => keeps(space, schedule, dependence, dependence.pairs));
}
