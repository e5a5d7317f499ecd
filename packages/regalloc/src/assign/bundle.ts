/** Bundles, the units that compete for registers, and the segments that the first one of each web is made of. */
import type { LiveFunction } from "../ranges/live-function.ts";
import { afterDefinition, cut, FIXED, type Segment, SPILLED, type Value } from "../value.ts";
import type { RegisterFile } from "./register-file.ts";

/** Added to every length, so that among short bundles the frequency of the uses counts for more than the length. */
const LENGTH_BIAS = 50;

/** Not yet tried, or tried and placed. */
export const FRESH = 0;
/** Failed once, or made by splitting: it waits for the fresh ones, so that a split sees all the interference. */
export const DEFERRED = 1;
/** One operand of a spilled value, which must get a register. */
export const MINIMAL = 2;

/** Disjoint segments of one web that get one register together. */
export interface Bundle {
  /** In order. */
  readonly segments: readonly Segment[];
  readonly file: RegisterFile;
  stage: number;
  /** The registers that suit every operand, and that no reservation denies. */
  allowed: number;
  /** What spilling it would cost. */
  cost: number;
  /** The cost for each position occupied. A bundle evicts only lighter ones. */
  weight: number;
  length: number;
  hasFixedHint: boolean;
  hasPartner: boolean;
  register: number;
  mayEvict: boolean;
  /** How many times in a row it was what a split left over, or was evicted out of turn. */
  setbacks: number;
}

/** Makes `segments`, which are in no register, the members of a new bundle. */
export function newBundle(fn: LiveFunction, segments: readonly Segment[], stage: number): Bundle {
  const file = fn.files[segments[0].value.registerClass];
  const bundle: Bundle = {
    segments,
    file,
    stage,
    allowed: 0,
    cost: 0,
    weight: 0,
    length: 0,
    hasFixedHint: false,
    hasPartner: false,
    register: -1,
    mayEvict: true,
    setbacks: 0,
  };
  let allowed = file.allocatable;
  let cost = 0;
  let length = 0;
  for (let index = 0; index < segments.length; index++) {
    const segment = segments[index];
    const { from, to, firstUse } = segment;
    let hasFixedUse = false;
    segment.bundle = bundle;
    length += to - from;
    for (let use = firstUse; use !== null && use.position < to; use = use.next) {
      cost += use.weight;
      if (use.partner !== null) bundle.hasPartner = true;
      if (use.register < 0) allowed &= use.mask;
      else {
        bundle.hasFixedHint = true;
        hasFixedUse ||= use.kind === FIXED;
      }
    }
    allowed &= ~(hasFixedUse ? file.denied(from, to, firstUse) : file.reserved.within(from, to));
  }
  bundle.allowed = allowed;
  bundle.cost = cost;
  bundle.length = length;
  bundle.weight = cost / (length + LENGTH_BIAS);
  fn.statistics.bundles++;
  return bundle;
}

/** Gives each segment of `value` its first use. The position of a fixed def is left to the reservation. */
export function prepareSegments(value: Value): void {
  const segments = value.segments!;
  let use = value.uses;
  for (let index = 0; index < segments.length; index++) {
    const segment = segments[index];
    if (value.fixedRegister >= 0 && segment.from === value.definedAt) {
      segment.from = afterDefinition(value);
      if (segment.from === segment.to) segment.location = value.fixedRegister;
    }
    const { from } = segment;
    // A fixed use right after a fixed def is kept, as it lets the segment stay in the reserved register.
    while (use !== null && use.position < from && (use.kind !== FIXED || use.early !== from)) use = use.next;
    segment.firstUse = use;
  }
}

/** The parts of prepared segments whose location is not settled from the start. */
export function openParts(fn: LiveFunction, segments: readonly Segment[]): readonly Segment[] {
  let index = 0;
  while (index < segments.length && segments[index].location === SPILLED && !mayCrossAbnormalEdge(fn, segments[index]))
    index++;
  if (index === segments.length) return segments;
  const open = segments.slice(0, index);
  for (; index < segments.length; index++) {
    if (segments[index].location === SPILLED) cutAtAbnormalLabels(fn, segments[index], open);
  }
  return open;
}

function mayCrossAbnormalEdge({ abnormalLabels, problem }: LiveFunction, { from, to }: Segment): boolean {
  if (abnormalLabels.length === 0) return false;
  const { start, end } = problem.blockAt[from >> 1];
  return from === start || to > end;
}

/** Across an abnormal edge, and until its target has taken the registers set on arrival, values are in memory. */
function cutAtAbnormalLabels(fn: LiveFunction, whole: Segment, open: Segment[]): void {
  const labels = fn.abnormalLabels;
  const { value, to } = whole;
  let segment = whole;
  for (let index = firstAtLeast(labels, whole.from); index < labels.length && labels[index] < to; index++) {
    const label = labels[index];
    if (segment.from < label) {
      open.push(segment);
      segment = cut(segment, label);
    }
    if (value.home === SPILLED) {
      value.isStoredOnce = true;
      fn.spilled.push(value);
    }
    if (label === value.definedAt) {
      // The parameter's own slot may still be in use on another path when the argument is stored.
      segment.location = fn.addSlot(value.size);
      if (label + 2 < to) segment = cut(segment, label + 2);
    }
    if (label + 4 >= to) return;
    segment = cut(segment, label + 4);
  }
  open.push(segment);
}

function firstAtLeast(sorted: readonly number[], bound: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] >= bound) high = middle;
    else low = middle + 1;
  }
  return low;
}
