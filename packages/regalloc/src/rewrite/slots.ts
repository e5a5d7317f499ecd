/**
 * Numbers the spill slots. A web keeps its slot from its first position to its last, even while it is in a register,
 * so a value that was stored once never needs storing again. Webs that do not overlap share slots, by linear scan.
 */
import { type Location, NOWHERE } from "../allocation.ts";
import { Heap } from "../heap.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import { type Segment, SPILLED } from "../value.ts";

/** Sets the `spillLocation` of every member of a web that has a spilled segment. */
export function assignSlots(fn: LiveFunction): void {
  const webs: (readonly Segment[])[] = [];
  for (let index = 0; index < fn.spilled.length; index++) {
    const { web, segments } = fn.spilled[index];
    const whole = web === null ? segments! : web.segments;
    if (whole[0].value.spillLocation !== SPILLED) continue;
    // Any location but `SPILLED` says that the web is listed.
    whole[0].value.spillLocation = NOWHERE;
    webs.push(whole);
  }
  webs.sort((a, b) => a[0].from - b[0].from);
  // Slots are pooled by class and size, so that the moves of different classes never depend on each other.
  const pools: Heap<Location>[] = [];
  for (const segments of webs) {
    let size = 0;
    for (let index = 0; index < segments.length; index++) size = Math.max(size, segments[index].value.size);
    const key = size * fn.files.length + segments[0].value.registerClass;
    pools[key] ??= new Heap();
    const pool = pools[key];
    const canReuse = fn.problem.sharesSlots && pool.size > 0 && -pool.topPriority <= segments[0].from;
    const slot = canReuse ? pool.pop() : fn.addSlot(size);
    let last = segments[segments.length - 1];
    while (last.rest !== null) last = last.rest;
    pool.push(slot, -last.to);
    for (let index = 0; index < segments.length; index++) segments[index].value.spillLocation = slot;
  }
}
