/** Finding the register whose occupants are the cheapest to throw out. */
import type { Statistics } from "../ranges/live-function.ts";
import type { Segment } from "../value.ts";
import type { Bundle } from "./bundle.ts";

/** With more occupants than this in the way, one of them is almost certainly heavier. */
const MOST_VICTIMS = 12;
/**
 * Evicting takes time in the length of the victim. So a long one gives way only to a bundle that is heavier by a factor,
 * which keeps a register from changing hands once for each of many bundles that are nearly alike.
 */
const LONG_BUNDLE = 256;
const LONG_BUNDLE_FACTOR = 1.25;
/** Evicting by idleness ignores weights, so only a limit makes it end. */
const MOST_SETBACKS = 4;
/** An occupant is searched for an idle stretch only this many uses far. */
const MOST_USES_SEARCHED = 32;

/** A register and the bundles to remove from it. */
export interface Eviction {
  readonly register: number;
  readonly victims: readonly Bundle[];
}

/**
 * The eviction that makes room for `bundle` and whose heaviest victim is lightest. All victims are lighter than the
 * bundle, except that with `evictsIdle` an occupant that has no use while the bundle lives counts as weightless: it is
 * heavy because of some other place, and can be split around this one.
 */
export function findEviction(bundle: Bundle, evictsIdle: boolean, statistics: Statistics): Eviction | null {
  const { file, segments, allowed } = bundle;
  const { order } = file.description;
  let best: Eviction | null = null;
  let limit = bundle.weight;
  registers: for (let choice = 0; choice < order.length; choice++) {
    const register = order[choice];
    if ((allowed & (1 << register)) === 0) continue;
    let victims: Bundle[] | null = null;
    let heaviest = 0;
    for (let index = 0; index < segments.length; index++) {
      const { from, to } = segments[index];
      let other = file.firstOccupant(register, from, to);
      for (; other !== null; other = file.firstOccupant(register, other.to, to)) {
        const victim = other.bundle!;
        statistics.steps++;
        const isWeightless = evictsIdle && victim.setbacks < MOST_SETBACKS && isIdle(other, from, to);
        const weight = victim.length > LONG_BUNDLE ? victim.weight * LONG_BUNDLE_FACTOR : victim.weight;
        if (!isWeightless && weight > heaviest) heaviest = weight;
        if (heaviest >= limit) continue registers;
        if (victims === null) victims = [victim];
        else if (!victims.includes(victim) && victims.push(victim) > MOST_VICTIMS) continue registers;
      }
    }
    if (victims === null) continue;
    limit = heaviest;
    best = { register, victims };
  }
  return best;
}

function isIdle(occupant: Segment, from: number, to: number): boolean {
  let use = occupant.firstUse;
  for (let steps = 0; use !== null && use.position < (from & ~1); use = use.next) {
    if (++steps > MOST_USES_SEARCHED) return false;
  }
  return use === null || use.position >= occupant.to || use.position > to;
}
