/** Bundles, the units that compete for registers, and the first one of each web. */
import type { LiveFunction } from "../ranges/live-function.ts";
import { COPY, type LiveValue, RESERVED, type Segment, Web } from "../ranges/live-value.ts";
import type { RegisterFile } from "./register-file.ts";

/** Added to every length, so that among short bundles the frequency of the uses counts for more than the length. */
const LENGTH_BIAS = 50;

/** Not yet tried, or tried and placed. */
export const FRESH = 0;
/** Failed once, or made by splitting: it waits for the fresh ones, so that a split sees all the interference. */
export const DEFERRED = 1;
/** To be spilled if it fails again. */
export const LAST_CHANCE = 2;
/** One operand of a spilled value, which must get a register. */
export const MINIMAL = 3;
/** A minimal bundle that holds a copy, while the value stays in its slot. */
export const RELOAD = 4;

/** Disjoint segments of one web that get one register together. */
export class Bundle {
  /** In order. */
  readonly segments: Segment[];
  readonly file: RegisterFile;
  readonly web: Web;
  stage: number;
  /** The registers that suit every operand, and that no reservation denies. */
  allowed: number;
  /** What spilling it would cost. */
  cost = 0;
  /** The cost for each position occupied. A bundle evicts only lighter ones. */
  weight = 0;
  length = 0;
  /** How many uses are operands or have a cost. */
  useCount = 0;
  hasFixedHint = false;
  hasPartner = false;
  register = -1;
  mayEvict = true;
  /** Whether the parts that are far from any use are already cut off. */
  isCompact = false;
  /** How many times in a row it was what a split left over, or was evicted out of turn. */
  setbacks = 0;

  constructor(fn: LiveFunction, segments: Segment[], stage: number) {
    this.segments = segments;
    this.file = fn.files[segments[0].value.registerClass];
    this.web = segments[0].value.web!;
    this.stage = stage;
    this.allowed = this.file.allocatable;
    for (const segment of segments) this.include(segment);
    this.weight = this.cost / (this.length + LENGTH_BIAS);
    fn.statistics.bundles++;
  }

  private include(segment: Segment): void {
    const { value, from, to, firstUse, endUse } = segment;
    segment.bundle = this;
    this.length += to - from;
    this.allowed &= ~this.file.deniedTo(value, from, to, firstUse, endUse);
    for (let index = firstUse; index < endUse; index++) {
      const use = value.uses[index];
      if (use.kind === RESERVED) continue;
      this.allowed &= use.mask;
      this.cost += use.weight;
      if (use.weight > 0 || (use.kind !== COPY && !value.isFreeToSpill)) this.useCount++;
      if (use.register >= 0) this.hasFixedHint = true;
      if (use.partner !== null) this.hasPartner = true;
    }
  }
}

/** One bundle for each web, less the pieces whose location is settled from the start. */
export function formBundles(fn: LiveFunction): Bundle[] {
  const bundles: Bundle[] = [];
  for (const value of fn.values) {
    if (value.segments.length === 0) continue;
    value.web ??= new Web(value.segments);
    if (value.web.segments[0].value !== value) continue;
    const open: Segment[] = [];
    for (const segment of value.web.segments) addOpenParts(fn, segment, open);
    if (open.length > 0) bundles.push(new Bundle(fn, open, FRESH));
  }
  return bundles;
}

function addOpenParts(fn: LiveFunction, segment: Segment, open: Segment[]): void {
  const { value, to } = segment;
  const labels = fn.flow.abnormalLabels;
  let from = segment.from;
  if (from === value.definedAt && value.fixedRegister >= 0) {
    from = value.afterDefinition;
    settle(value, value.definedAt, from).location = value.fixedRegister;
  }
  // Across an abnormal edge, and until its target has taken the registers set on arrival, values are in memory.
  for (let index = firstAtLeast(labels, from); index < labels.length && labels[index] < to; index++) {
    const label = labels[index];
    if (from < label) open.push(value.slice(from, label));
    from = label;
    if (label === value.definedAt) {
      // The parameter's own slot may still be in use on another path when the argument is stored.
      from += 2;
      settle(value, label, from).location = fn.addSlot(value.size);
    }
    const end = Math.min(label + 4, to);
    if (from < end) settle(value, from, end);
    from = end;
    value.isStoredOnce = !value.isFreeToSpill;
  }
  if (from < to) open.push(from === segment.from ? segment.findUses() : value.slice(from, to));
}

function settle(value: LiveValue, from: number, to: number): Segment {
  const piece = value.slice(from, to);
  value.addPiece(piece);
  return piece;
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
