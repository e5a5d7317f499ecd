// Decides which cells of an innermost loop live in registers. The answers come from the exact iteration space, so they
// reach further than alias analysis can on the generated code: `m[i][j]` and `m[k][j]` differ because `k < i`.
import type { Polyhedron } from "@ordo/presburger";
import { type Form, isZeroFrom, minus, offset, substitute, unit } from "../form.ts";
import { type Cell, isSameCell, mapCell } from "../model/scop.ts";
import type { Instance, Slot, Straight } from "./syntax.ts";

/** With more cells than this there are no registers to spare, and the pairs are too many to compare. */
const MAX_SLOTS = 64;

function collectSlots(instances: readonly Instance[], all: Slot[]): (Slot | undefined)[][] {
  const known = new Map<string, Slot>();
  return instances.map(({ statement, place, guards }) => {
    let isConditional = guards.length > 0;
    return statement.steps.map((step) => {
      isConditional ||= step.kind === "test";
      if (step.kind === "test") return undefined;
      const cell = mapCell(step.cell, place);
      const key = `${cell.array.name} ${cell.type} ${cell.subscripts.join(" ")}`;
      let slot = known.get(key);
      if (slot === undefined) {
        slot = { cell, residence: "iteration", isReadFirst: step.kind === "load", writes: 0, predecessor: undefined };
        known.set(key, slot);
        all.push(slot);
      }
      if (step.kind === "store") slot.writes++;
      if (isConditional) slot.residence = "memory";
      return slot;
    });
  });
}

function mayCoincide(where: Polyhedron, a: Cell, b: Cell): boolean {
  const differences = a.subscripts.map((form, d) => minus(form, b.subscripts[d]));
  if (differences.some((form) => form[0] !== 0 && isZeroFrom(form, 1))) return false;
  return !where.where([], differences).isEmpty();
}

/** Pairs of points of a loop that differ in its column alone. The later one's value is in the next column. */
export function withLaterIteration(earlier: Polyhedron, later: Polyhedron, column: number): Polyhedron {
  const { width } = earlier;
  const columns = unit(width, -1).map((_, each) => (each === column ? column + 1 : each));
  return earlier
    .intersect(later.remap(width, columns))
    .where([offset(minus(unit(width, column + 1), unit(width, column)), -1)]);
}

/** Statements that stand in no innermost loop. They access memory as written. */
export function planStraight(instances: readonly Instance[]): Straight {
  const all: Slot[] = [];
  const slots = collectSlots(instances, all);
  for (const slot of all) slot.residence = "memory";
  return { instances, slots, isParallel: false };
}

/** The body of a loop over `column`, whose iterations all lie within `context`. */
export function planInnermost(instances: readonly Instance[], context: Polyhedron, column: number): Straight {
  const all: Slot[] = [];
  const slots = collectSlots(instances, all);
  if (all.length > MAX_SLOTS) return planStraight(instances);
  const moved = ({ cell }: Slot, value: Form): Cell => mapCell(cell, (form) => substitute(form, column, value));
  const rivalsOf = (slot: Slot): Slot[] =>
    all.filter((other) => other.cell.array === slot.cell.array && other.writes + slot.writes > 0);
  const twoIterations = withLaterIteration(context, context, column);
  const carried: [Slot, Slot][] = [];
  for (const slot of all) {
    const later = moved(slot, unit(context.width, column + 1));
    for (const rival of rivalsOf(slot)) {
      if (mayCoincide(twoIterations, rival.cell, later)) carried.push([rival, slot]);
      if (all.indexOf(rival) < all.indexOf(slot) && mayCoincide(context, rival.cell, slot.cell)) {
        slot.residence = "memory";
        rival.residence = "memory";
      }
    }
  }
  for (const slot of all) {
    if (slot.residence !== "iteration") continue;
    if (slot.cell.subscripts.every((form) => form[column] === 0)) {
      if (carried.every(([a, b]) => a === b || (a !== slot && b !== slot))) slot.residence = "loop";
    } else if (slot.isReadFirst) {
      const next = moved(slot, offset(unit(context.width, column), 1));
      slot.predecessor = all.find(
        (other) => other.writes > 0 && other.residence === "iteration" && isSameCell(other.cell, next),
      );
    }
  }
  return { instances, slots, isParallel: carried.every(([slot]) => slot.residence === "loop") };
}
