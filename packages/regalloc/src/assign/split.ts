/**
 * Cuts up a bundle that gets no register as a whole. What lies outside its windows goes to memory. Within each window,
 * the region where some register is free takes that register, unless the window or its hottest loop has more to gain by evicting.
 */
import type { LiveFunction } from "../ranges/live-function.ts";
import type { Segment } from "../value.ts";
import { type Bundle, DEFERRED, newBundle } from "./bundle.ts";
import { CALLEE_SAVED_COST, RegionGraph } from "./region-graph.ts";
import { cutAround, Windows } from "./windows.ts";

/** A bundle that has been left over more often than this is spilled. */
const MOST_SETBACKS = 4;
/** An eviction must promise this many times what a register that is there for the taking gains, and at least so much. */
const EVICTION_HANDICAP = 1.5;
const LEAST_GAIN_TO_EVICT = 4;
/** An idle occupant pays at most what its evictor pays for its own boundary: the cost less the gain. */
const GAIN_SHARE_TO_EVICT = 0.45;
/** A gain below this share of the bundle's cost is rounding error. */
const NEGLIGIBLE = 1e-9;

/** What becomes of the parts. */
export interface Placer {
  enqueue(bundle: Bundle): void;
  /** Gives `bundle` a register by evicting, if it can. */
  evictFor(bundle: Bundle, evictsIdle: boolean): boolean;
  spill(segments: readonly Segment[]): void;
}

/** Splits the bundles of one function. */
export class Splitter {
  private readonly fn: LiveFunction;
  private readonly placer: Placer;
  private readonly windows: Windows;
  private readonly graph: RegionGraph;

  constructor(fn: LiveFunction, placer: Placer) {
    this.fn = fn;
    this.placer = placer;
    this.windows = new Windows(fn.problem);
    this.graph = new RegionGraph(fn);
  }

  split(bundle: Bundle): void {
    const { segments } = bundle;
    this.fn.statistics.splits++;
    if (bundle.setbacks <= MOST_SETBACKS && this.windows.deserveOneWindow(segments)) {
      this.splitWindow(bundle);
      return;
    }
    const windows = bundle.setbacks > MOST_SETBACKS ? [] : this.windows.around(segments);
    const outside: Segment[] = [];
    const groups = cutAround(segments, windows, outside);
    this.placer.spill(outside);
    if (groups.length === 1 && outside.length === 0) this.splitWindow(bundle);
    else for (const group of groups) this.splitWindow(this.newPart(group, bundle.setbacks, bundle.mayEvict));
  }

  private splitWindow(bundle: Bundle): void {
    const { graph, placer } = this;
    const { file, segments, cost } = bundle;
    const wholeGain = graph.build(file, segments);
    const { web, register: latest } = segments[0].value;
    const register = graph.mostPromising(file, web === null ? latest : web.register);
    const price = (file.untouched & (1 << register)) !== 0 ? CALLEE_SAVED_COST : 0;
    const gain = register < 0 ? 0 : graph.choose(register) - price;
    const least = Math.max(gain * EVICTION_HANDICAP, LEAST_GAIN_TO_EVICT);
    if (wholeGain > least && wholeGain >= GAIN_SHARE_TO_EVICT * cost && placer.evictFor(bundle, true)) return;
    if (bundle.mayEvict && cost > least && this.carveLoop(bundle, least)) return;
    if (gain > cost * NEGLIGIBLE) this.takeRegion(bundle, register);
    else placer.spill(segments);
  }

  /** Makes a bundle of the hottest loop alone, which is heavier than the whole. */
  private carveLoop({ segments, setbacks }: Bundle, least: number): boolean {
    const loop = this.windows.hottestLoop(segments, least);
    if (loop === null || (loop.from <= segments[0].from && loop.to >= segments[segments.length - 1].to)) return false;
    const outside: Segment[] = [];
    const [inside] = cutAround(segments, [loop], outside);
    this.placer.enqueue(this.newPart(inside, setbacks, true));
    const rest = this.newPart(outside, setbacks + 1, true);
    if (rest.cost > 0) this.placer.enqueue(rest);
    else this.placer.spill(outside);
    return true;
  }

  private takeRegion(parent: Bundle, register: number): void {
    const parts = this.graph.divide();
    for (let index = 0; index < parts.length; index++) {
      const { segments, isInside, gain, useCount } = parts[index];
      if (isInside) parent.file.occupy(this.newPart(segments, Math.min(parent.setbacks, 1), gain > 0), register);
      else if (gain <= 0 && useCount <= 1) this.placer.spill(segments);
      else this.placer.enqueue(this.newPart(segments, parent.setbacks + 1, gain > 0));
    }
  }

  private newPart(segments: readonly Segment[], setbacks: number, mayEvict: boolean): Bundle {
    const bundle = newBundle(this.fn, segments, DEFERRED);
    bundle.setbacks = setbacks;
    bundle.mayEvict = mayEvict;
    return bundle;
  }
}
