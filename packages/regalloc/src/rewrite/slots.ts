/**
 * Numbers the spill slots. A web keeps its slot from its first position to its last, even while it is in a register,
 * so a value that was stored once never needs storing again. Webs that do not overlap share slots, by linear scan.
 */
import { type Location, NOWHERE, slotLocation } from "../allocation.ts";
import { Heap } from "../heap.ts";
import { REMATERIALIZED } from "../problem.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import { SPILLED, type Web } from "../ranges/live-value.ts";

/** Replaces `SPILLED` by a real location in every piece, and puts the pieces in order. */
export function assignSlots(fn: LiveFunction): void {
  const webs = new Set<Web>();
  for (const value of fn.values) {
    const { pieces, home } = value;
    if (pieces.length > 1) pieces.sort((a, b) => a.from - b.from);
    if (value.isFreeToSpill) value.web!.spillLocation = home === REMATERIALIZED ? NOWHERE : slotLocation(home);
    else for (const piece of pieces) if (piece.location === SPILLED) webs.add(value.web!);
  }
  if (webs.size > 0) shareSlots(fn, [...webs]);
  for (const value of fn.values) {
    for (const piece of value.pieces) if (piece.location === SPILLED) piece.location = value.web!.spillLocation;
  }
}

function shareSlots(fn: LiveFunction, webs: Web[]): void {
  // Slots are pooled by class and size, so that the moves of different classes never depend on each other.
  const pools = new Map<number, Heap<Location>>();
  for (const web of webs.sort((a, b) => a.segments[0].from - b.segments[0].from)) {
    const { segments } = web;
    let size = 0;
    for (const segment of segments) size = Math.max(size, segment.value.size);
    const key = size * fn.files.length + segments[0].value.registerClass;
    const pool = pools.get(key) ?? new Heap<Location>();
    pools.set(key, pool);
    const canReuse = fn.problem.sharesSlots && pool.size > 0 && -pool.topPriority <= segments[0].from;
    web.spillLocation = canReuse ? pool.pop() : fn.addSlot(size);
    pool.push(web.spillLocation, -segments[segments.length - 1].to);
  }
}
