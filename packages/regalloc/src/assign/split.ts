/** The ways to cut up a bundle that gets no register as a whole. */
import type { ControlFlow } from "../ranges/control-flow.ts";
import type { Segment } from "../ranges/live-value.ts";
import type { Bundle } from "./bundle.ts";
import type { Part, RegionGraph } from "./region-graph.ts";

/** A save and a restore, less what pushes and pops gain in size over spills. */
export const CALLEE_SAVED_COST = 1.5;
/** A compact region has yet to win a register, so it must promise more than one that is there for the taking. */
const COMPACT_HANDICAP = 1.05;
/** A gain below this share of the bundle's cost is rounding error. */
const NEGLIGIBLE = 1e-9;

/** A cut takes time in the size of the bundle, so only the most promising registers get one. */
const MOST_REGISTERS_TRIED = 2;
/** The share of its frequency that an atom in which the register is busy is guessed to cost. */
const OBSTACLE_COST = 0.25;

const limits = new Float64Array(32);
const obstacles = new Float64Array(32);

/** The parts of a bundle, and the register that is free for those inside the region, or -1. */
export interface RegionSplit {
  readonly parts: readonly Part[];
  readonly register: number;
}

/** The most gainful region: where some register is free or, failing that, where the uses are dense or hot. */
export function splitByRegion(graph: RegionGraph, bundle: Bundle, hint: number): RegionSplit | null {
  const { file } = bundle;
  let bestGain = bundle.cost * NEGLIGIBLE;
  let best = -1;
  let latest = -1;
  graph.findGainLimits(limits);
  let candidates = 0;
  for (const register of file.description.order)
    if (limits[register] > priceOf(bundle, register)) candidates |= 1 << register;
  graph.weighObstacles(candidates, obstacles);
  for (let tries = 0; tries < MOST_REGISTERS_TRIED; tries++) {
    const register = mostPromising(bundle, candidates, hint, bestGain);
    if (register < 0) break;
    const price = priceOf(bundle, register);
    const gain = graph.chooseFree(register) - price;
    latest = register;
    candidates &= ~(graph.outdoneBy(register) & (price > 0 ? file.untouched : -1));
    if (gain <= bestGain) continue;
    bestGain = gain * (1 + NEGLIGIBLE);
    best = register;
  }
  const bar = bestGain * COMPACT_HANDICAP;
  if (bar < bundle.cost) {
    latest = -1;
    if (!bundle.isCompact && graph.chooseCompact() > bar && graph.isProper())
      return { parts: graph.parts(), register: -1 };
    if (graph.chooseHot() > bar && graph.isProper()) return { parts: graph.parts(), register: -1 };
  }
  if (best < 0) return null;
  if (latest !== best) graph.chooseFree(best);
  return { parts: graph.parts(), register: best };
}

function priceOf(bundle: Bundle, register: number): number {
  return (bundle.file.untouched & (1 << register)) !== 0 ? CALLEE_SAVED_COST : 0;
}

/** Of the candidates that could gain more than `least`, the one that covers the most uses and is least in the way. */
function mostPromising(bundle: Bundle, candidates: number, hint: number, least: number): number {
  const { order } = bundle.file.description;
  let best = -1;
  let bestPromise = -Infinity;
  for (let index = hint < 0 ? 0 : -1; index < order.length; index++) {
    const register = index < 0 ? hint : order[index];
    const limit = limits[register] - priceOf(bundle, register);
    if ((candidates & (1 << register)) === 0 || limit <= least) continue;
    const promise = limit - OBSTACLE_COST * obstacles[register];
    if (promise <= bestPromise) continue;
    best = register;
    bestPromise = promise;
  }
  return best;
}

/** Roughly how many atoms and links the region graph of `bundle` has. */
export function regionGraphSize(flow: ControlFlow, bundle: Bundle): number {
  let size = 0;
  for (const { from, to, firstUse, endUse } of bundle.segments) {
    const first = flow.blockAt(from);
    const end = flow.blockAt(to - 1) + 1;
    size += end - first + flow.firstIncoming[end] - flow.firstIncoming[first] + 4 * (endUse - firstUse);
  }
  return size;
}

/** Cuts `bundle` into runs of about `usesPerRun` uses. */
export function splitIntoRuns(bundle: Bundle, usesPerRun: number): Segment[][] {
  const runs: Segment[][] = [[]];
  let count = 0;
  for (const { value, from, to, firstUse, endUse } of bundle.segments) {
    let start = from;
    for (let index = firstUse; index < endUse; index++) {
      if (++count <= usesPerRun) continue;
      const gap = value.uses[index].position & ~1;
      if (gap > start) runs[runs.length - 1].push(value.slice(start, gap));
      start = Math.max(start, gap);
      runs.push([]);
      count = 0;
    }
    runs[runs.length - 1].push(value.slice(start, to));
  }
  return runs.filter((run) => run.length > 0);
}

/**
 * Cuts out, from each block with several uses, the stretch from the first to the last; `rest` receives what remains.
 * The time depends on the uses alone, not on the blocks crossed.
 */
export function splitByBlock(flow: ControlFlow, bundle: Bundle, rest: Segment[]): Segment[] {
  const stretches: Segment[] = [];
  for (const { value, from, to, firstUse, endUse } of bundle.segments) {
    let start = from;
    for (let first = firstUse, last = first; first < endUse; first = ++last) {
      const block = flow.blockAt(value.uses[first].position);
      while (last + 1 < endUse && flow.blockAt(value.uses[last + 1].position) === block) last++;
      if (last === first) continue;
      const begin = Math.max(from, value.uses[first].position & ~1);
      if (start < begin) rest.push(value.slice(start, begin));
      start = Math.min(to, (value.uses[last].position | 1) + 1);
      stretches.push(value.slice(begin, start));
    }
    if (start < to) rest.push(value.slice(start, to));
  }
  return stretches;
}
