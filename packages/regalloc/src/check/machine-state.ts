/** The checker's abstract machine: what is known to be in each register and slot. */
import { isRegister, type Location, slotOf } from "../allocation.ts";

/** For each value in a place, how many of its low bytes are there. Never changed once made, so states share them. */
export type Contents = ReadonlyMap<number, number>;

const NOTHING: Contents = new Map();

/** A number for a location that is unique across classes: negative for registers. */
export function placeOf(registerClass: number, location: Location): number {
  return isRegister(location) ? -1 - (32 * registerClass + location) : slotOf(location);
}

/** The facts that hold at one point, on every path to it. */
export class MachineState {
  private readonly places: Map<number, Contents>;

  constructor(original?: MachineState) {
    this.places = new Map(original?.places);
  }

  get(place: number): Contents {
    return this.places.get(place) ?? NOTHING;
  }

  set(place: number, contents: Contents): void {
    this.places.set(place, contents);
  }

  erase(place: number): void {
    this.places.delete(place);
  }

  eraseRegisters(): void {
    for (const place of this.places.keys()) if (place < 0) this.places.delete(place);
  }

  /** Binds all `parameters` at once: each is now where its argument is, and nowhere else. */
  bind(parameters: ReadonlySet<number>, parametersOfArgument: ReadonlyMap<number, readonly number[]>): void {
    for (const [place, contents] of this.places) {
      const bound = new Map<number, number>();
      for (const [value, bytes] of contents) {
        if (!parameters.has(value)) bound.set(value, bytes);
        for (const parameter of parametersOfArgument.get(value) ?? []) bound.set(parameter, bytes);
      }
      this.places.set(place, bound);
    }
  }

  /** Keeps only the facts that `other` has too, and returns whether any were lost. */
  meet(other: MachineState): boolean {
    let changed = false;
    for (const [place, mine] of this.places) {
      const theirs = other.get(place);
      if (mine === theirs) continue;
      const common = new Map<number, number>();
      for (const [value, bytes] of mine) {
        const shared = Math.min(bytes, theirs.get(value) ?? 0);
        if (shared > 0) common.set(value, shared);
        if (shared < bytes) changed = true;
      }
      if (common.size > 0) this.places.set(place, common);
      else this.places.delete(place);
    }
    return changed;
  }
}
