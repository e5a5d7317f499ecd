/** Values, the segments of positions over which they live, and the uses within those. */
import type { Location } from "../allocation.ts";
import type { Bundle } from "../assign/bundle.ts";
import { ANY_REGISTER, NO_HOME } from "../problem.ts";

/** The location of a segment that is in no register, until slots are numbered. */
export const SPILLED = -2;

/** An operand reads the value here. */
export const READ = 0;
/** An operand writes the value here. */
export const WRITE = 1;
/** A move from or to the value happens next to here. Any location will do, but a register is cheaper. */
export const COPY = 2;
/** `Use.register` is reserved here for a copy of the value, so the value itself may stay in it. */
export const RESERVED = 3;

/** A position at which it matters where a value is. */
export class Use {
  readonly kind: number;
  readonly position: number;
  /** What it costs if the value is in no register here, in memory accesses per run of the function. */
  readonly weight: number;
  operand = -1;
  mask = ANY_REGISTER;
  /** Whether the operand may be a stack slot. */
  foldable = false;
  /** A register that saves a move, or -1. */
  register = -1;
  /** A value whose register saves a move. */
  partner: LiveValue | null = null;

  constructor(kind: number, position: number, weight: number) {
    this.kind = kind;
    this.position = position;
    this.weight = weight;
  }
}

/** The positions `from` up to `to` of one value, throughout which it has one location. */
export class Segment {
  readonly value: LiveValue;
  readonly from: number;
  to: number;
  /** The segment's uses are `value.uses[firstUse]` up to `value.uses[endUse]`. */
  firstUse = 0;
  endUse = 0;
  location: Location = SPILLED;
  bundle: Bundle | null = null;

  constructor(value: LiveValue, from: number, to: number) {
    this.value = value;
    this.from = from;
    this.to = to;
  }

  /** Looks up the uses that fall within the segment. */
  findUses(): this {
    this.firstUse = this.value.firstUseFrom(this.from);
    this.endUse = this.value.firstUseFrom(this.to);
    return this;
  }
}

/** The index of the first of the ordered, disjoint `segments` that ends after `position`. */
export function firstEndingAfter(segments: readonly Segment[], position: number): number {
  let low = 0;
  let high = segments.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (segments[middle].to > position) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Values that are never live together and are joined by moves. They share a spill slot and, ideally, a register. */
export class Web {
  /** The live ranges of all members, in order. */
  readonly segments: Segment[];
  /** The register last given to any part of the web, or -1. */
  register = -1;
  /** Where the members are when in no register. */
  spillLocation: Location = SPILLED;

  constructor(segments: Segment[]) {
    this.segments = segments;
  }
}

/** An SSA value together with all its copies. */
export class LiveValue {
  readonly id: number;
  readonly registerClass: number;
  readonly size: number;
  /** A slot, `NO_HOME` or `REMATERIALIZED`. */
  readonly home: number;
  /** The position of the definition. */
  readonly definedAt: number;
  /** The index among the parameters of its block, or -1. */
  parameter = -1;
  /** The register that the definition must write, or -1. */
  fixedRegister = -1;
  /** The live range, in order. */
  segments: Segment[];
  /** In order of position. */
  uses: Use[] = NO_USES;
  /** Set for the members of a web of several values, and for all once bundles are formed. */
  web: Web | null = null;
  /** The register last given to any part of the value, or -1. */
  register = -1;
  /** The parts of the live range whose location is final. In the end they cover it, in order. */
  pieces: Segment[] = NO_SEGMENTS;
  /** The summed frequency of the moves from a register to the spill slot. */
  storeCost = 0;
  /** Whether the spill slot holds the value from its definition on, so that no later store is needed. */
  isStoredOnce = false;

  constructor(id: number, registerClass: number, size: number, home: number, definedAt: number) {
    this.id = id;
    this.registerClass = registerClass;
    this.size = size;
    this.home = home;
    this.definedAt = definedAt;
    this.segments = NO_SEGMENTS;
  }

  /** Whether the value can be had at any time without ever being stored. */
  get isFreeToSpill(): boolean {
    return this.home !== NO_HOME;
  }

  /** The gap that follows the definition. */
  get afterDefinition(): number {
    return (this.definedAt | 1) + 1;
  }

  segmentAt(position: number): Segment | null {
    return covering(this.segments, position);
  }

  pieceAt(position: number): Segment | null {
    return covering(this.pieces, position);
  }

  /** Adds a use, which is not much earlier than the latest one. */
  addUse(kind: number, position: number, weight: number): Use {
    const use = new Use(kind, position, weight);
    let index = this.uses.length;
    this.uses = appended(this.uses, use);
    const { uses } = this;
    for (; index > 0 && uses[index - 1].position > position; index--) uses[index] = uses[index - 1];
    uses[index] = use;
    return use;
  }

  addPiece(piece: Segment): void {
    this.pieces = appended(this.pieces, piece);
  }

  /** The index of the first use at or after `position`. */
  firstUseFrom(position: number): number {
    const { uses } = this;
    let low = 0;
    let high = uses.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (uses[middle].position >= position) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** A new segment of this value, with its uses. */
  slice(from: number, to: number): Segment {
    return new Segment(this, from, to).findUses();
  }
}

const NO_SEGMENTS: Segment[] = [];
const NO_USES: Use[] = [];

/** Most lists stay short, and `push` would reserve room for seventeen. An empty list is never changed. */
function appended<T>(list: T[], item: T): T[] {
  if (list.length === 0) return [item];
  if (list.length === 1) return [list[0], item];
  if (list.length === 2) return [list[0], list[1], item];
  list.push(item);
  return list;
}

function covering(segments: readonly Segment[], position: number): Segment | null {
  const index = firstEndingAfter(segments, position);
  return index < segments.length && segments[index].from <= position ? segments[index] : null;
}
