// Which accesses may change places. The vector loop performs an access in all its lanes before the next access in
// any, so a pair is reordered exactly when the first of the two, in a later lane, touches what the second touches.
// Within a stream that bounds the lanes. Between streams, alias analysis excludes it or a check at run time does.
import { type AliasAnalysis, loopProperty, type MemoryLocation, type ScalarEvolution } from "@ordo/analysis";
import { MetadataNode } from "@ordo/core";
import type { Candidate } from "./candidate.ts";
import { type Access, isOverwritten } from "./streams.ts";

/** The most iterations that ever run at once. */
const MAX_LANES = 32;
const MAX_CHECKS = 10;
/** A store stays this many iterations in the store buffer, which serves only a load of the very same bytes. */
const STORE_BUFFER_ITERATIONS = 16;

/**
 * Two accesses, in the order of the body, of which at least one is a store. If the vector loop may perform the second
 * before the first, they must not meet in any two lanes.
 */
export interface AccessPair {
  readonly first: Access;
  readonly second: Access;
  readonly mayBeExchanged: boolean;
}

/** The pairs between two streams that may overlap. One test at run time serves them all. */
export type OverlapCheck = readonly AccessPair[];

/** What a loop's accesses demand of its vector form. */
export interface Dependences {
  /** The most lanes that keep every dependence within a stream. */
  readonly safeLanes: number;
  /** The most lanes at which no load straddles two recent stores, and so waits for both. */
  readonly fluentLanes: number;
  readonly checks: readonly OverlapCheck[];
}

/** The least number of iterations after which `later` touches bytes that `earlier` touched, up to the limit. */
function iterationsUntilOverlap(earlier: Access, later: Access, limit: number, least = 1): number {
  for (let iterations = least; iterations < limit; iterations++) {
    const distance = later.offset + iterations * later.stream.stride - earlier.offset;
    if (distance < earlier.size && -distance < later.size) return iterations;
  }
  return limit;
}

function fluentLanesOf(store: Access, load: Access): number {
  if (store.instruction.kind !== "store" || load.instruction.kind !== "load") return MAX_LANES;
  const iterations = iterationsUntilOverlap(store, load, STORE_BUFFER_ITERATIONS);
  return iterations === STORE_BUFFER_ITERATIONS ? MAX_LANES : iterations & -iterations;
}

/** Whether the loop's metadata promises that no access depends on one of another iteration. */
function isParallel({ loop, accesses }: Candidate): boolean {
  const groups = loopProperty(loop, "llvm.loop.parallel_accesses")?.operands;
  if (groups === undefined) return false;
  return accesses.every(({ instruction }) => {
    const group = instruction.getMetadata("llvm.access.group");
    if (group === undefined) return false;
    return groups.includes(group) || group.operands.some((one) => one instanceof MetadataNode && groups.includes(one));
  });
}

function joins([{ first: a, second: b }]: OverlapCheck, { first: c, second: d }: AccessPair): boolean {
  return (a.stream === c.stream && b.stream === d.stream) || (a.stream === d.stream && b.stream === c.stream);
}

/** What the loop's accesses demand, or why they cannot run side by side. */
export function findDependences(
  candidate: Candidate,
  sinksStores: boolean,
  evolution: ScalarEvolution,
  aliasing: AliasAnalysis,
): Dependences | string {
  let safeLanes = MAX_LANES;
  let fluentLanes = MAX_LANES;
  const checks: AccessPair[][] = [];
  const accesses = isParallel(candidate) && !sinksStores && candidate.overwritten.size === 0 ? [] : candidate.accesses;
  // The base of a stream is the same in every iteration, so only the scopes need care.
  const timing = candidate.declaresScopes ? "any-iterations" : "same-iteration";
  const extents = accesses.map(({ instruction, stream }): MemoryLocation => {
    const pointer = evolution.baseOf(stream.start).value!;
    return { pointer, size: Number.POSITIVE_INFINITY, access: instruction };
  });
  for (let j = 0; j < accesses.length; j++) {
    for (let i = 0; i <= j; i++) {
      const [first, second] = [accesses[i], accesses[j]];
      if (first.instruction.kind === "load" && second.instruction.kind === "load") continue;
      if (i === j && isOverwritten(first)) continue;
      const mayBeExchanged = sinksStores && i !== j && first.instruction.kind === "store";
      if (first.stream === second.stream) {
        if (mayBeExchanged) safeLanes = iterationsUntilOverlap(first, second, safeLanes, 0);
        safeLanes = iterationsUntilOverlap(second, first, safeLanes);
        fluentLanes = Math.min(fluentLanes, fluentLanesOf(first, second), fluentLanesOf(second, first));
        if (safeLanes <= 1) return "an iteration depends on the one before, through memory";
      } else if (aliasing.alias(extents[i], extents[j], timing) !== "no") {
        const pair = { first, second, mayBeExchanged };
        const check = checks.find((other) => joins(other, pair));
        if (check !== undefined) check.push(pair);
        else if (checks.push([pair]) > MAX_CHECKS) return "too many of its arrays may overlap";
      }
    }
  }
  return { safeLanes, fluentLanes, checks };
}
