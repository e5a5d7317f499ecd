// Orders the passes of one stage. It is a topological sort that always takes the first pass that nothing still
// precedes, so passes that say nothing of each other keep their given order.
import { CompileError } from "@ordo/core";
import type { Placement } from "../plugins/manifest.ts";
import type { PassContribution } from "../plugins/registry.ts";

/** A pass in one of its stages. */
export interface Placed {
  readonly pass: PassContribution;
  readonly placement: Placement;
}

function precedes(first: Placed, second: Placed): boolean {
  if (first.pass === second.pass) return false;
  const isBefore = first.placement.before?.includes(second.pass.entry.name);
  return (isBefore || second.placement.after?.includes(first.pass.entry.name)) ?? false;
}

/** Every one of `stuck` has a predecessor among them, so walking backwards meets a cycle. */
function cycleError(stuck: readonly Placed[]): CompileError {
  const path: Placed[] = [];
  let current = stuck[0];
  while (!path.includes(current)) {
    path.unshift(current);
    current = stuck.find((other) => precedes(other, path[0]))!;
  }
  const cycle = [current, ...path.slice(0, path.indexOf(current) + 1)];
  const names = cycle.map(({ pass }) => `${pass.entry.name} (${pass.plugin.name})`).join(" before ");
  return new CompileError(`the passes of the stage "${current.placement.stage}" are ordered in a cycle: ${names}`, {
    notes: [`remove a "before" or "after" from one of these manifests, or use --disable=${current.pass.entry.name}`],
  });
}

/** The passes of a stage in an order that satisfies every `before` and `after`. */
export function orderStage(passes: readonly Placed[]): Placed[] {
  const waiting = [...passes];
  const order: Placed[] = [];
  while (waiting.length > 0) {
    const ready = waiting.findIndex((candidate) => !waiting.some((other) => precedes(other, candidate)));
    if (ready < 0) throw cycleError(waiting);
    order.push(...waiting.splice(ready, 1));
  }
  return order;
}
