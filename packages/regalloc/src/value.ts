/**
 * Values, the segments of positions over which they live, and the uses within those.
 *
 * The `readonly` fields state the problem, and the others are the allocator's working state. Each kind of record is
 * made by one object literal, which V8 copies from a template at a fraction of the cost of a constructor.
 */
import type { Location } from "./allocation.ts";
import type { Bundle } from "./assign/bundle.ts";
import type { Block } from "./flow.ts";

/** The location of what is in no register, until slots are numbered. */
export const SPILLED = -2;
/** The location of a value whose segments are in different places. */
export const SCATTERED = -3;

/** An operand reads the value here. */
export const READ = 0;
/** An operand writes the value here. */
export const WRITE = 1;
/** A move from or to the value happens next to here. Any location will do, but a register is cheaper. */
export const COPY = 2;
/** A copy into `Use.register`, which is reserved for the value at the next position, so the value may stay in it. */
export const FIXED = 3;

/** An operand, or another position at which it matters where a value is. */
export interface Use {
  /** The operand's number, or -1. */
  readonly index: number;
  /** The value as it was stated. */
  readonly stated: Value;
  readonly block: Block;
  /** The early position of an operand's instruction. */
  readonly early: number;
  readonly mask: number;
  readonly flags: number;
  /** The one register that an operand allows, or -1. */
  readonly register: number;
  /** The value that is in question here, once copies are resolved and instructions commuted. */
  value: Value;
  kind: number;
  position: number;
  /** What it costs if the value is in no register here, in memory accesses per run of the function. */
  weight: number;
  /** Whether the operand may be a stack slot. */
  isFoldable: boolean;
  /** A value whose register saves a move. */
  partner: Value | null;
  next: Use | null;
}

/** A def that overwrites a use. */
export interface Tie {
  readonly def: Use;
  readonly use: Use;
  /** A use that may trade places with the tied one. */
  readonly other: Use | null;
  isCommuted: boolean;
}

/** The positions `from` up to `to` of one value, throughout which it has one location. */
export interface Segment {
  readonly value: Value;
  from: number;
  to: number;
  /** Its uses are this one and those that follow, as long as their positions are below `to`. */
  firstUse: Use | null;
  location: Location;
  bundle: Bundle | null;
  /** What was cut off its end. */
  rest: Segment | null;
}

/** Values that are never live together and are joined by moves. They share a spill slot and, ideally, a register. */
export interface Web {
  /** The live ranges of all members, in order. */
  readonly segments: Segment[];
  /** The register last given to any part of the web, or -1. */
  register: number;
}

/** An SSA value together with all its copies. */
export interface Value {
  readonly id: number;
  readonly registerClass: number;
  readonly size: number;
  /** Where it can be had at any time without being stored: a slot, or `NOWHERE` if recomputed. Otherwise `SPILLED`. */
  home: Location;
  /** The value that this one is a copy of. */
  source: Value | null;
  /** The block and position of the definition. */
  block: Block | null;
  definedAt: number;
  /** The index among the parameters of its block, or -1. */
  parameter: number;
  /** The register that the definition must write, or -1. */
  fixedRegister: number;

  /** The position up to which reads keep it live in its own block, or -1; and its reads in other blocks. */
  liveEnd: number;
  farReads: Use | null;
  /** The live range, in order; `null` for a parameter that nothing reads. */
  segments: Segment[] | null;
  /** The first use by position. */
  uses: Use | null;
  web: Web | null;
  /** For commuting: the most frequent argument that it flows into, and the parameter that it is an update of. */
  goal: Use | null;
  carries: Value | null;
  /** The register last given to any part of it, or -1. */
  register: number;
  /** Whether some segment has a `rest`. */
  isCut: boolean;
  /** In the end: the location of all its segments, or `SCATTERED`. */
  location: Location;
  /** Where it is when in no register. */
  spillLocation: Location;
  /** Whether the spill slot holds the value from its definition on, so that no later store is needed. */
  isStoredOnce: boolean;
}

/** A value that is not defined yet. */
export function newValue(id: number, registerClass: number, size: number): Value {
  return {
    id,
    registerClass,
    size,
    home: SPILLED,
    source: null,
    block: null,
    definedAt: -1,
    parameter: -1,
    fixedRegister: -1,
    liveEnd: -1,
    farReads: null,
    segments: null,
    uses: null,
    web: null,
    goal: null,
    carries: null,
    register: -1,
    isCut: false,
    location: SCATTERED,
    spillLocation: SPILLED,
    isStoredOnce: false,
  };
}

/** A use that is in no list yet. */
export function newUse(
  index: number,
  value: Value,
  block: Block,
  early: number,
  mask: number,
  flags: number,
  register: number,
): Use {
  return {
    index,
    stated: value,
    block,
    early,
    mask,
    flags,
    register,
    value,
    kind: READ,
    position: early,
    weight: 0,
    isFoldable: false,
    partner: null,
    next: null,
  };
}

/** A segment that is in no register. */
export function newSegment(value: Value, from: number, to: number): Segment {
  return { value, from, to, firstUse: null, location: SPILLED, bundle: null, rest: null };
}

/** Ends `segment` at a position within it, and returns the rest. */
export function cut(segment: Segment, position: number): Segment {
  const { value } = segment;
  const rest = newSegment(value, position, segment.to);
  let use = segment.firstUse;
  while (use !== null && use.position < position) use = use.next;
  rest.firstUse = use;
  rest.rest = segment.rest;
  segment.rest = rest;
  segment.to = position;
  value.isCut = true;
  return rest;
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

/** The segment of `value` that covers `position`, if any. */
export function segmentAt(value: Value, position: number): Segment | null {
  const segments = value.segments!;
  const index = segments.length === 1 ? 0 : firstEndingAfter(segments, position);
  if (index === segments.length) return null;
  const segment = segments[index];
  return segment.from <= position && position < segment.to ? segment : null;
}

/** The gap that follows the definition. */
export function afterDefinition(value: Value): number {
  return (value.definedAt | 1) + 1;
}
