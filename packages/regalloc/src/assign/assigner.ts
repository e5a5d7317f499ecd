/**
 * The main loop. A bundle takes a free register, or evicts lighter bundles, or is split, or is spilled.
 *
 * It ends because an eviction replaces bundles by a strictly heavier one (or counts against a limit), and a split
 * yields strictly smaller bundles. Minimal bundles outweigh all others, so every operand gets its register.
 */
import { Heap } from "../heap.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import type { Segment } from "../ranges/live-value.ts";
import { Bundle, DEFERRED, FRESH, formBundles, LAST_CHANCE, MINIMAL, RELOAD } from "./bundle.ts";
import { findEviction } from "./evict.ts";
import { bestHint } from "./hints.ts";
import { RegionGraph } from "./region-graph.ts";
import { MINIMAL_WEIGHT, Spiller } from "./spill.ts";
import {
  CALLEE_SAVED_COST,
  type RegionSplit,
  regionGraphSize,
  splitByBlock,
  splitByRegion,
  splitIntoRuns,
} from "./split.ts";

/** The region graphs of a function may together have this many atoms and links for each position. */
const REGION_BUDGET = 24;
const REGION_ALLOWANCE = 20_000;
/** A graph this small is built even when the budget is spent. */
const SMALL_GRAPH = 32;
/** A bundle with more uses is cut into runs first, so that splitting it again and again stays cheap. */
const MOST_USES = 2048;
const MOST_SETBACKS = 8;
/** How often the operands of one instruction may take each other's registers before it is found impossible. */
const MOST_RETRIES = 32;
/** Exceeds any length or position. */
const TIER = 2 ** 32;

/** Gives every part of every live range a register or none, filling `pieces` of each value and `fn.reloads`. */
export function assignRegisters(fn: LiveFunction): void {
  new Assigner(fn).run();
}

class Assigner {
  private readonly fn: LiveFunction;
  private readonly queue = new Heap<Bundle>();
  private readonly bundles: Bundle[] = [];
  private readonly spiller: Spiller;
  private regionBudget: number;

  constructor(fn: LiveFunction) {
    this.fn = fn;
    this.spiller = new Spiller(fn, (bundle) => this.add(bundle));
    this.regionBudget = REGION_BUDGET * fn.flow.positionCount + REGION_ALLOWANCE;
  }

  run(): void {
    for (const bundle of formBundles(this.fn)) {
      if (this.isBestSpilled(bundle)) this.spill(bundle.segments);
      else this.add(bundle);
    }
    while (this.queue.size > 0) this.place(this.queue.pop());
    for (const bundle of this.bundles) {
      if (bundle.register < 0) continue;
      if (bundle.hasPartner || bundle.hasFixedHint) this.recolor(bundle);
      for (const segment of bundle.segments) {
        if (bundle.stage === RELOAD) this.fn.reloads.push(segment);
        else segment.value.addPiece(segment);
      }
    }
  }

  /** A value that is free to spill is better fetched at its uses, unless they are more frequent than its definition. */
  private isBestSpilled(bundle: Bundle): boolean {
    const { value } = bundle.segments[0];
    if (bundle.file.allocatable === 0) return true;
    if (!value.isFreeToSpill || value.fixedRegister >= 0) return false;
    return bundle.useCount === 0 || (bundle.useCount === 1 && bundle.cost <= this.fn.flow.frequencyAt(value.definedAt));
  }

  private add(bundle: Bundle): void {
    this.bundles.push(bundle);
    this.enqueue(bundle);
  }

  private enqueue(bundle: Bundle): void {
    this.queue.push(bundle, this.priority(bundle));
  }

  /**
   * Long bundles go before short ones, which fit in the holes. Those within one block go in order of position, which
   * colours an interval graph optimally. Those that have failed go last, the heaviest first.
   */
  private priority(bundle: Bundle): number {
    if (bundle.stage >= MINIMAL) return bundle.weight;
    if (bundle.stage !== FRESH) return -1 / (bundle.weight + Number.EPSILON ** 2);
    const { flow } = this.fn;
    const { from } = bundle.segments[0];
    const isLocal = flow.blockAt(from) === flow.blockAt(bundle.segments[bundle.segments.length - 1].to - 1);
    return (bundle.hasFixedHint ? 2 * TIER : 0) + (isLocal ? TIER - from : TIER + bundle.length);
  }

  private place(bundle: Bundle): void {
    this.fn.statistics.steps += bundle.segments.length;
    if (this.takeFree(bundle) || (bundle.mayEvict && this.evictFor(bundle, false))) return;
    if (bundle.stage >= MINIMAL) this.insist(bundle);
    else if (bundle.stage === FRESH) {
      bundle.stage = DEFERRED;
      this.enqueue(bundle);
    } else if (bundle.stage === LAST_CHANCE || bundle.useCount === 0) this.spill(bundle.segments);
    else this.split(bundle);
  }

  private takeFree(bundle: Bundle): boolean {
    const { file } = bundle;
    const free = file.freeFor(bundle);
    if (free === 0) return false;
    const paidFor = free & ~file.untouched;
    if (paidFor === 0 && bundle.stage < MINIMAL && file.thrift + bundle.cost < CALLEE_SAVED_COST) {
      if (bundle.stage !== FRESH) file.thrift += bundle.cost;
      return false;
    }
    const hint = bestHint(this.fn.flow, bundle, paidFor !== 0 ? paidFor : free);
    file.occupy(bundle, hint >= 0 ? hint : file.cheapest(free));
    return true;
  }

  private evictFor(bundle: Bundle, evictsIdle: boolean): boolean {
    const eviction = findEviction(bundle, evictsIdle, this.fn.statistics);
    if (eviction === null) return false;
    for (const victim of eviction.victims) {
      bundle.file.vacate(victim);
      if (victim.weight >= bundle.weight) {
        victim.mayEvict = false;
        victim.setbacks++;
      }
      this.enqueue(victim);
      this.fn.statistics.evictions++;
    }
    bundle.file.occupy(bundle, eviction.register);
    return true;
  }

  /** Lets an operand that the others of its instruction have crowded out choose before them. */
  private insist(bundle: Bundle): void {
    if (++bundle.setbacks > MOST_RETRIES || bundle.allowed === 0) {
      const instruction = this.fn.flow.instructionAt(bundle.segments[0].from);
      throw new Error(`register allocation: instruction ${instruction} needs more registers than there are`);
    }
    bundle.weight += 100 * MINIMAL_WEIGHT;
    this.enqueue(bundle);
  }

  private split(bundle: Bundle): void {
    const { fn } = this;
    fn.statistics.splits++;
    if (bundle.useCount > MOST_USES) {
      for (const run of splitIntoRuns(bundle, MOST_USES / 8)) this.add(new Bundle(fn, run, DEFERRED));
      return;
    }
    const size = regionGraphSize(fn.flow, bundle);
    if (bundle.setbacks > MOST_SETBACKS || (size > SMALL_GRAPH && size > this.regionBudget)) {
      const rest: Segment[] = [];
      for (const stretch of splitByBlock(fn.flow, bundle, rest)) this.add(new Bundle(fn, [stretch], LAST_CHANCE));
      this.spill(rest);
      return;
    }
    this.regionBudget -= size;
    const graph = new RegionGraph(fn, bundle);
    // An idle occupant pays at most what the bundle pays for its own boundary: the cost less the gain.
    if (bundle.mayEvict && graph.wholeGain() >= 0.45 * bundle.cost && this.evictFor(bundle, true)) return;
    const split = splitByRegion(graph, bundle, bundle.web.register);
    if (split === null) this.spill(bundle.segments);
    else this.addParts(bundle, split);
  }

  private addParts(parent: Bundle, { parts, register }: RegionSplit): void {
    for (const { segments, isInside, gain } of parts) {
      const bundle = new Bundle(this.fn, segments, DEFERRED);
      bundle.isCompact = register < 0 || (parent.isCompact && !isInside);
      bundle.mayEvict = gain > 0;
      bundle.setbacks = isInside && register >= 0 ? Math.min(parent.setbacks, 1) : parent.setbacks + 1;
      if (gain <= 0 && bundle.useCount <= 1) {
        if (segments[0].value.isFreeToSpill) {
          this.spill(segments);
          continue;
        }
        bundle.stage = LAST_CHANCE;
      }
      if (isInside && register >= 0) {
        this.bundles.push(bundle);
        bundle.file.occupy(bundle, register);
      } else this.add(bundle);
    }
  }

  private spill(segments: readonly Segment[]): void {
    for (const segment of segments) this.spiller.spill(segment);
  }

  /** Takes up a hint that was unknown or unavailable when the bundle was placed. */
  private recolor(bundle: Bundle): void {
    const { file } = bundle;
    const { flow } = this.fn;
    if (bundle.stage !== FRESH || bestHint(flow, bundle, bundle.allowed) === bundle.register) return;
    const better = bestHint(flow, bundle, (file.freeFor(bundle) & ~file.untouched) | (1 << bundle.register));
    if (better < 0 || better === bundle.register) return;
    file.vacate(bundle);
    file.occupy(bundle, better);
  }
}
