// Changing the control flow of many loops in linear time. A round plans for disjoint loops while the analyses are
// fresh, and only then changes them. A loop waits for the next round if one within it changes in this one.
import { type Loop, type LoopForest, loops } from "@ordo/analysis";
import type { IrFunction } from "@ordo/core";
import { canonicalizeLoops, removeUnreachableBlocks } from "@ordo/transform";

/** Loops that have more levels than this within them are left alone, so that a deep nest is not scanned once for each. */
export const MAX_HEIGHT = 8;

/**
 * A change to one loop. Other loops change between its planning and its running, so it may hold the instructions of
 * its own loop and preheader, but must read their operands only when it runs.
 */
export type Change = () => void;

/** The loops of a function, or `undefined` if it has none. */
export function loopsOf(fn: IrFunction): LoopForest | undefined {
  const forest = fn.entry.next === null ? undefined : fn.analysis(loops);
  return forest?.all.length === 0 ? undefined : forest;
}

/** Runs rounds until nothing changes. `planner` is called once for each. Returns whether anything changed. */
export function changeLoops(
  fn: IrFunction,
  maxRounds: number,
  planner: () => (loop: Loop) => Change | undefined,
): boolean {
  let hasChanged = false;
  for (let round = 0; round < maxRounds; round++) {
    if (hasChanged) canonicalizeLoops(fn);
    const forest = loopsOf(fn);
    if (forest === undefined) break;
    const plan = planner();
    const changes: Change[] = [];
    const waiting = new Set<Loop | undefined>();
    const { innermostFirst } = forest;
    for (let i = 0; i < innermostFirst.length && innermostFirst[i].height <= MAX_HEIGHT; i++) {
      const loop = innermostFirst[i];
      const waits = changes.length > 0 && waiting.has(loop);
      const change = waits || loop.preheader === undefined || loop.latch === undefined ? undefined : plan(loop);
      if (change !== undefined) changes.push(change);
      if (change !== undefined || waits) waiting.add(loop.parent);
    }
    if (changes.length === 0) break;
    for (const change of changes) change();
    hasChanged = true;
  }
  if (hasChanged) removeUnreachableBlocks(fn);
  return hasChanged;
}
