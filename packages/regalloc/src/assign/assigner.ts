/**
 * The main loop. A bundle takes a free register, or evicts lighter bundles, or is split, or is spilled.
 *
 * It ends because an eviction replaces bundles by a strictly heavier one (or counts against a limit), and a split
 * yields strictly smaller bundles. Minimal bundles outweigh all others, so every operand gets its register.
 */
import { instructionAt } from "../flow.ts";
import { Heap } from "../heap.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import { countRegisters } from "../register-mask.ts";
import { type Segment, SPILLED, type Value } from "../value.ts";
import { type Bundle, DEFERRED, FRESH, MINIMAL, newBundle, openParts, prepareSegments } from "./bundle.ts";
import { findEviction } from "./evict.ts";
import { bestHint } from "./hints.ts";
import { CALLEE_SAVED_COST } from "./region-graph.ts";
import { Spiller } from "./spill.ts";
import { type Placer, Splitter } from "./split.ts";

/** Heavier than any bundle that can be split. */
const MINIMAL_WEIGHT = 1e30;
/** How often the operands of one instruction may take each other's registers before it is found impossible. */
const MOST_RETRIES = 32;

/** Gives every part of every live range a register or none. */
export function assignRegisters(fn: LiveFunction): void {
  new Assigner(fn).run();
}

class Assigner implements Placer {
  private readonly fn: LiveFunction;
  /** Minimal bundles and evicted fresh ones, which go before all others. */
  private readonly urgent: Bundle[] = [];
  /** Bundles that have failed, which go last, the heaviest first. */
  private readonly deferred = new Heap<Bundle>();
  private readonly spiller: Spiller;
  private splitter: Splitter | null = null;

  constructor(fn: LiveFunction) {
    this.fn = fn;
    this.spiller = new Spiller(fn, (segment) => this.require(segment));
  }

  run(): void {
    const { deferred } = this;
    const fresh = this.formBundles();
    for (let index = 0; index < fresh.length; index++) {
      if (this.takeFree(fresh[index])) continue;
      this.struggle(fresh[index]);
      this.placeUrgent();
    }
    while (deferred.size > 0) {
      const bundle = deferred.pop();
      if (!this.takeFree(bundle)) this.struggle(bundle);
      this.placeUrgent();
    }
  }

  enqueue(bundle: Bundle): void {
    if (bundle.stage === DEFERRED) this.deferred.push(bundle, bundle.weight);
    else this.urgent.push(bundle);
  }

  spill(segments: readonly Segment[]): void {
    for (let index = 0; index < segments.length; index++) this.spiller.spill(segments[index]);
  }

  evictFor(bundle: Bundle, evictsIdle: boolean): boolean {
    if (!bundle.mayEvict || bundle.allowed === 0) return false;
    const { statistics } = this.fn;
    const eviction = findEviction(bundle, evictsIdle, statistics);
    if (eviction === null) return false;
    for (const victim of eviction.victims) {
      bundle.file.vacate(victim);
      if (victim.weight >= bundle.weight) {
        victim.mayEvict = false;
        victim.setbacks++;
      }
      this.enqueue(victim);
      statistics.evictions++;
      statistics.steps += victim.length;
    }
    bundle.file.occupy(bundle, eviction.register);
    return true;
  }

  /**
   * One bundle for each web, in the order to place them. Those with a fixed hint go first. Then long bundles go before
   * short ones, which fit in the holes; those within one block go by position, which colours an interval graph optimally.
   * What is fetched at its use comes last, or a constant would take the register that an argument arrives in.
   */
  private formBundles(): Bundle[] {
    const { fn } = this;
    const { definitions, blockAt } = fn.problem;
    const longHinted: Bundle[] = [];
    const localHinted: Bundle[] = [];
    const long: Bundle[] = [];
    const local: Bundle[] = [];
    for (let index = 0; index < definitions.length; index++) {
      if (definitions[index].segments !== null) prepareSegments(definitions[index]);
    }
    for (let index = 0; index < definitions.length; index++) {
      const value = definitions[index];
      const whole = value.web === null ? value.segments : value.web.segments;
      if (whole === null || whole[0].value !== value) continue;
      // A fixed def that the next instruction overwrites has no open part to carry its hint.
      if (value.web !== null && value.fixedRegister >= 0) value.web.register = value.fixedRegister;
      const segments = openParts(fn, whole);
      if (segments.length === 0) continue;
      if (fn.files[value.registerClass].allocatable === 0 || (value.home !== SPILLED && isBestFetched(value))) {
        this.spill(segments);
        continue;
      }
      const bundle = newBundle(fn, segments, FRESH);
      const isLocal = blockAt[segments[0].from >> 1].end >= segments[segments.length - 1].to;
      if (bundle.hasFixedHint) (isLocal ? localHinted : longHinted).push(bundle);
      else (isLocal ? local : long).push(bundle);
    }
    return longHinted.sort(byLength).concat(localHinted, long.sort(byLength), local, this.urgent.splice(0).reverse());
  }

  private placeUrgent(): void {
    const { urgent } = this;
    while (urgent.length > 0) {
      const bundle = urgent.pop()!;
      if (!this.takeFree(bundle)) this.struggle(bundle);
    }
  }

  private takeFree(bundle: Bundle): boolean {
    const { file } = bundle;
    const free = file.freeFor(bundle);
    if (free === 0) return false;
    const paidFor = free & ~file.untouched;
    if (paidFor === 0 && bundle.stage !== MINIMAL && file.thrift + bundle.cost < CALLEE_SAVED_COST) {
      if (bundle.stage !== FRESH) file.thrift += bundle.cost;
      return false;
    }
    const hint = bestHint(this.fn, bundle, paidFor !== 0 ? paidFor : free);
    file.occupy(bundle, hint >= 0 ? hint : file.cheapest(free));
    return true;
  }

  /** Deals with a bundle that has no free register. */
  private struggle(bundle: Bundle): void {
    this.fn.statistics.steps += bundle.segments.length;
    if (this.evictFor(bundle, false)) return;
    if (bundle.stage === MINIMAL) this.insist(bundle);
    else if (bundle.stage === FRESH) {
      bundle.stage = DEFERRED;
      this.enqueue(bundle);
    } else {
      this.splitter ??= new Splitter(this.fn, this);
      this.splitter.split(bundle);
    }
  }

  private require(segment: Segment): void {
    const bundle = newBundle(this.fn, [segment], MINIMAL);
    // Among the operands of one instruction, those with fewer choices outweigh the others.
    bundle.weight = MINIMAL_WEIGHT * (2 * (33 - countRegisters(bundle.allowed)) + bundle.length);
    this.urgent.push(bundle);
  }

  /** Lets an operand that the others of its instruction have crowded out choose before them. */
  private insist(bundle: Bundle): void {
    if (++bundle.setbacks > MOST_RETRIES || bundle.allowed === 0) {
      const { from } = bundle.segments[0];
      const instruction = instructionAt(this.fn.problem.blockAt[from >> 1], from);
      throw new Error(`register allocation: instruction ${instruction} needs more registers than there are`);
    }
    bundle.weight += 100 * MINIMAL_WEIGHT;
    this.enqueue(bundle);
  }
}

function byLength(first: Bundle, second: Bundle): number {
  return second.length - first.length;
}

/** A value that has a home is better fetched at its one use, unless that is more frequent than its definition. */
function isBestFetched(value: Value): boolean {
  if (value.fixedRegister >= 0) return false;
  let cost = 0;
  for (let use = value.uses; use !== null; use = use.next) {
    if (use.weight > 0 && cost > 0) return false;
    cost += use.weight;
  }
  return cost <= value.block!.frequency;
}
