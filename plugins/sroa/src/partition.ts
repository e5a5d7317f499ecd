// Dividing a slot into parts, and choosing the type that holds each.
//
// A part ends wherever some access or transfer does, unless that would cut a scalar in two. A float, pointer or vector
// is never cut, nor is an integer that the slot was declared as. Any other is cut only where a store ends: narrower
// loads are cheap to take out of the whole, but a narrower store would have to be merged into it each time.
import { type DataLayout, elementType, type Type, types } from "@ordo/core";
import type { Access, SlotUses, Transfer } from "./slices.ts";

/** A range of a slot's bytes that becomes a slot of its own. */
export interface Part {
  readonly start: number;
  readonly end: number;
  /** The type of the SSA value that it becomes, or `undefined` if it stays in memory. */
  readonly type: Type | undefined;
  /** Whether it is both written and read. Otherwise its contents never matter. */
  readonly isLive: boolean;
}

const MAX_MIXED_BYTES = 16;
const MAX_COPIED_BYTES = 8;

/** The index of the last of the ascending `points` that is at most `offset`. */
export function indexAtOrBefore(points: readonly number[], offset: number): number {
  let low = 0;
  for (let high = points.length - 1; low < high; ) {
    const middle = (low + high + 1) >> 1;
    if (points[middle] <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

function isCuttable({ instruction: { accessType } }: Access, slotType: Type): boolean {
  return accessType.kind === "int" && accessType.bits % 8 === 0 && accessType !== slotType;
}

/** Whether a range is the whole slot. */
const isWhole = ({ start, end }: Access | Transfer, size: number): boolean => start === 0 && end === size;

function findCuts({ accesses, transfers }: SlotUses, slotType: Type, size: number): number[] {
  let whole = 0;
  for (let i = 0; i < transfers.length; i++) if (isWhole(transfers[i], size)) whole++;
  for (let i = 0; i < accesses.length; i++) if (isWhole(accesses[i], size)) whole++;
  if (whole === transfers.length + accesses.length) return [0, size];

  /** Whether a store ends at each point. */
  const ends = new Map<number, boolean>().set(0, false).set(size, false);
  for (let i = 0; i < transfers.length; i++) ends.set(transfers[i].start, false).set(transfers[i].end, false);
  for (let i = 0; i < accesses.length; i++) {
    const { start, end, instruction } = accesses[i];
    const isStore = instruction.kind === "store";
    if (isStore || !ends.has(start)) ends.set(start, isStore);
    if (isStore || !ends.has(end)) ends.set(end, isStore);
  }
  const points = Array.from(ends.keys()).sort((a, b) => a - b);
  for (let a = 0; a < accesses.length; a++) {
    const access = accesses[a];
    for (let i = indexAtOrBefore(points, access.start) + 1; points[i] < access.end; i++) {
      if (!isCuttable(access, slotType) || !ends.get(points[i])) ends.delete(points[i]);
    }
  }
  return ends.size === points.length ? points : points.filter((point) => ends.has(point));
}

/** The scalar member of `type` that covers exactly these bytes. */
function memberAt(type: Type, start: number, size: number, layout: DataLayout): Type | undefined {
  if (type.kind === "array") {
    const step = layout.sizeOf(type.element);
    return step === 0 ? undefined : memberAt(type.element, start % step, size, layout);
  }
  if (type.kind !== "struct") return start === 0 && layout.bitsOf(type) === size * 8 ? type : undefined;
  const offsets = layout.fieldOffsets(type);
  const index = indexAtOrBefore(offsets, start);
  return offsets.length === 0 ? undefined : memberAt(elementType(type, index)!, start - offsets[index], size, layout);
}

/** What the accesses and transfers say about one part. */
class Usage {
  isRead = false;
  isWritten = false;
  isAccessed = false;
  /** Whether something touches less than all of it. */
  isPartial = false;
  isTransferred = false;
  readonly wholeTypes: Type[] = [];
  storedType: Type | undefined = undefined;
}

function chooseType(usage: Usage, size: number, declared: Type | undefined, layout: DataLayout): Type | undefined {
  if (!usage.isAccessed)
    return size <= MAX_COPIED_BYTES || declared?.kind === "vector" ? (declared ?? types.int(size * 8)) : undefined;
  const { wholeTypes, isPartial } = usage;
  if (wholeTypes.length === 1 && !isPartial && !usage.isTransferred) return wholeTypes[0];
  if (wholeTypes.length === 1 && !isPartial && layout.bitsOf(wholeTypes[0]) === size * 8) return wholeTypes[0];
  const exact = wholeTypes.filter((type) => layout.bitsOf(type) === size * 8);
  const vector = exact.find((type) => type.kind === "vector" && type.element.bits >= 8);
  if (vector !== undefined) return vector;
  // A pointer that passed through an integer would hide what it points to.
  const scalar =
    exact.find((type) => type.kind === "pointer") ?? exact.find((type) => type === usage.storedType) ?? exact[0];
  if (scalar !== undefined && !isPartial) return scalar;
  return size <= MAX_MIXED_BYTES ? types.int(size * 8) : undefined;
}

/** The parts of a slot, in order, which together cover it. */
export function partition(uses: SlotUses, slotType: Type, size: number, layout: DataLayout): Part[] {
  const cuts = findCuts(uses, slotType, size);
  const { accesses, transfers } = uses;
  const usages: Usage[] = [];
  for (let i = 1; i < cuts.length; i++) usages.push(new Usage());
  for (let a = 0; a < accesses.length; a++) {
    const { start, end, instruction } = accesses[a];
    for (let i = indexAtOrBefore(cuts, start); cuts[i] < end; i++) {
      const usage = usages[i];
      const isExact = start === cuts[i] && end === cuts[i + 1];
      usage.isAccessed = true;
      usage.isPartial ||= start > cuts[i] || end < cuts[i + 1];
      usage.isTransferred ||= !isExact;
      if (instruction.kind === "load") usage.isRead = true;
      else usage.isWritten = true;
      if (!isExact) continue;
      if (!usage.wholeTypes.includes(instruction.accessType)) usage.wholeTypes.push(instruction.accessType);
      if (instruction.kind === "store") usage.storedType = instruction.accessType;
    }
  }
  for (let t = 0; t < transfers.length; t++) {
    const { start, end, direction } = transfers[t];
    for (let i = indexAtOrBefore(cuts, start); cuts[i] < end; i++) {
      const usage = usages[i];
      usage.isTransferred = true;
      usage.isPartial ||= start > cuts[i] || end < cuts[i + 1];
      if (direction === "out") usage.isRead = true;
      else usage.isWritten = true;
    }
  }
  return usages.map((usage, i) => {
    const start = cuts[i];
    const end = cuts[i + 1];
    const isLive = usage.isRead && usage.isWritten;
    const declared = isLive && !usage.isAccessed ? memberAt(slotType, start, end - start, layout) : undefined;
    return { start, end, isLive, type: isLive ? chooseType(usage, end - start, declared, layout) : undefined };
  });
}
