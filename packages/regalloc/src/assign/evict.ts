/** Finding the register whose occupants are the cheapest to throw out. */
import type { Statistics } from "../ranges/live-function.ts";
import type { Segment } from "../ranges/live-value.ts";
import type { Bundle } from "./bundle.ts";

/** With more occupants than this in the way, one of them is almost certainly heavier. */
const MOST_VICTIMS = 12;
/** Evicting by idleness ignores weights, so only a limit makes it end. */
const MOST_SETBACKS = 4;

/** A register and the bundles to remove from it. */
export interface Eviction {
  readonly register: number;
  readonly victims: readonly Bundle[];
}

const found: Bundle[] = [];

/**
 * The eviction that makes room for `bundle` and whose heaviest victim is lightest. All victims are lighter than the
 * bundle, except that with `evictsIdle` an occupant that has no use while the bundle lives counts as weightless: it is
 * heavy because of some other place, and can be split around this one.
 */
export function findEviction(bundle: Bundle, evictsIdle: boolean, statistics: Statistics): Eviction | null {
  let best: Eviction | null = null;
  let limit = bundle.weight;
  for (const register of bundle.file.description.order) {
    if ((bundle.allowed & (1 << register)) === 0) continue;
    const heaviest = collectVictims(bundle, register, limit, evictsIdle, statistics);
    if (heaviest >= limit || found.length === 0) continue;
    limit = heaviest;
    best = { register, victims: found.slice() };
  }
  return best;
}

/** Fills `found` and returns the greatest weight in it, giving up once that reaches `limit`. */
function collectVictims(
  bundle: Bundle,
  register: number,
  limit: number,
  evictsIdle: boolean,
  statistics: Statistics,
): number {
  const occupants = bundle.file.occupantsOf(register);
  let heaviest = 0;
  found.length = 0;
  for (const { from, to } of bundle.segments) {
    for (let other = occupants.firstWithin(from, to); other !== null; other = occupants.firstWithin(other.to, to)) {
      const victim = other.bundle!;
      statistics.steps++;
      if (!(evictsIdle && victim.setbacks < MOST_SETBACKS && isIdle(other, from, to))) {
        heaviest = Math.max(heaviest, victim.weight);
      }
      if (heaviest >= limit) return limit;
      if (!found.includes(victim) && found.push(victim) > MOST_VICTIMS) return limit;
    }
  }
  return heaviest;
}

function isIdle(occupant: Segment, from: number, to: number): boolean {
  const { value } = occupant;
  const next = value.firstUseFrom(Math.max(from & ~1, occupant.from));
  return next >= occupant.endUse || value.uses[next].position > to;
}
