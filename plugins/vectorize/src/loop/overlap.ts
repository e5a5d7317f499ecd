// The run-time tests for streams that may overlap. Two streams of one stride stay the same distance apart, so one
// compare of that distance does, and they may overlap in any way that the lanes cannot notice. Otherwise the ranges
// that the whole loop touches must be disjoint.
import { type Builder, constants, type Value } from "@ordo/core";
import type { OverlapCheck } from "./dependences.ts";
import type { Stream } from "./streams.ts";

/** What the tests are made from. */
export interface LoopBounds {
  readonly starts: ReadonlyMap<Stream, Value>;
  readonly backedges: Value;
  readonly lanes: number;
  readonly mayOvershoot: boolean;
}

/** Whether a check is one compare of a distance. */
export function comparesDistance([{ first, second }]: OverlapCheck): boolean {
  return first.stream.stride === second.stream.stride;
}

function distanceIsHarmless(builder: Builder, check: OverlapCheck, { starts, backedges, lanes }: LoopBounds): Value {
  const [from, to] = [check[0].first.stream, check[0].second.stream];
  const furthest = from.stride * (lanes - 1);
  // `to - from` is harmful only strictly between two bounds.
  const bounds = check.flatMap(({ first, second, mayBeExchanged }) => {
    const ahead = [mayBeExchanged ? -furthest : from.stride, furthest];
    const shift = first.offset - second.offset;
    const harmful = [shift + Math.min(...ahead) - second.size, shift + Math.max(...ahead) + first.size];
    return first.stream === from ? harmful : harmful.map((bound) => -bound);
  });
  const least = Math.min(...bounds) + 1;
  const addressOf = (stream: Stream): Value => builder.cast("ptrtoint", starts.get(stream)!, backedges.type);
  const distance = builder.sub(addressOf(to), addressOf(from));
  return builder.icmp("uge", builder.add(distance, constants.int(distance.type, -least)), Math.max(...bounds) - least);
}

/** The first byte that the check's accesses touch in a stream, and the one after the last. */
function rangeOf(builder: Builder, stream: Stream, check: OverlapCheck, bounds: LoopBounds): [Value, Value] {
  const accesses = check.map(({ first, second }) => (first.stream === stream ? first : second));
  const first = bounds.starts.get(stream)!;
  const last = stream.stride === 0 ? first : builder.offset(first, builder.mul(bounds.backedges, stream.stride));
  const [low, high] = stream.stride < 0 ? [last, first] : [first, last];
  return [
    builder.offset(low, Math.min(...accesses.map(({ offset }) => offset))),
    builder.offset(high, Math.max(...accesses.map(({ offset, size }) => offset + size))),
  ];
}

function rangesAreDisjoint(builder: Builder, check: OverlapCheck, bounds: LoopBounds): Value {
  const [low, high] = rangeOf(builder, check[0].first.stream, check, bounds);
  const [otherLow, otherHigh] = rangeOf(builder, check[0].second.stream, check, bounds);
  const areApart = builder.binary("or", builder.icmp("ule", high, otherLow), builder.icmp("ule", otherHigh, low));
  if (!bounds.mayOvershoot) return areApart;
  // Such a range need not lie within an object, so it may wrap.
  const areOrdered = builder.binary("and", builder.icmp("ule", low, high), builder.icmp("ule", otherLow, otherHigh));
  return builder.binary("and", areApart, areOrdered);
}

/** A condition under which no pair of the check is reordered. */
export function isSafeAtRunTime(builder: Builder, check: OverlapCheck, bounds: LoopBounds): Value {
  return (comparesDistance(check) ? distanceIsHarmless : rangesAreDisjoint)(builder, check, bounds);
}
