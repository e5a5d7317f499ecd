/**
 * Finds the moves that connect the segments of values: in gaps, on edges, into parameters, and around fixed, tied and
 * reloaded operands. All the moves of one gap or edge happen at once.
 *
 * A value is stored either wherever it leaves a register or once, after its definition, whichever runs less often.
 */
import { isRegister, type Location } from "../allocation.ts";
import type { Block, Edge } from "../flow.ts";
import { DEF } from "../problem.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import { afterDefinition, SCATTERED, type Segment, SPILLED, segmentAt, type Value } from "../value.ts";

/** A transfer of `value`, in the gap at position `at` or on the edge `at`. */
export interface Move {
  readonly at: number;
  readonly value: Value;
  from: Location;
  readonly to: Location;
  readonly size: number;
  /** Whether it is needless if the value is stored once. */
  readonly isStore: boolean;
}

/** The moves of a function, once every segment and operand has its location. */
export class Moves {
  /** Each list is in order of `at`, and then of class. */
  inGaps: Move[] = [];
  onEdges: Move[] = [];
  private readonly fn: LiveFunction;
  private readonly blockAt: readonly Block[];
  /** For each value that has any: the summed frequency of the moves from a register to its spill slot. */
  private readonly storeCosts = new Map<Value, number>();

  /** `scattered` lists the values whose segments are in different places. */
  constructor(fn: LiveFunction, locations: Int32Array, scattered: readonly Value[]) {
    this.fn = fn;
    this.blockAt = fn.problem.blockAt;
    const { edges, ties } = fn.problem;
    const { reloads, spilled } = fn;
    this.connectFixedOperands();
    for (let index = 0; index < ties.length; index++) {
      const { def, use } = ties[index];
      const to = locations[def.index];
      if (def.register < 0 && use.value.location !== to) this.addInGap(def.early, use.value, to, def.value.size);
    }
    for (let index = 0; index < reloads.length; index++) {
      const { value, from, location } = reloads[index];
      this.addInGap(from, value, location, value.size);
    }
    for (let index = 0; index < scattered.length; index++) this.connectSegments(scattered[index]);
    for (let index = 0; index < edges.length; index++) {
      if (edges[index].arguments !== null) this.passArguments(edges[index]);
    }
    if (spilled.length > 0) this.placeStores();
    if (this.inGaps.length > 1) this.inGaps.sort(byPlace);
    if (this.onEdges.length > 1) this.onEdges.sort(byPlace);
  }

  private connectFixedOperands(): void {
    const { fixedOperands } = this.fn;
    for (let index = fixedOperands.length - 1; index >= 0; index--) {
      const { value, register, flags, early, block } = fixedOperands[index];
      if ((flags & DEF) === 0) {
        this.addInGap(early, value, register, value.size);
      } else if (early + 2 < block.end) {
        const segment = segmentAt(value, early + 2);
        if (segment !== null) this.addInGap(early + 2, value, segment.location, value.size);
      } else {
        // A scattered value gets its moves into registers from `connectEdges`.
        const toAnywhere = value.location !== SCATTERED;
        for (let edge = block.outgoing; edge !== null; edge = edge.nextOutgoing) this.leave(edge, value, toAnywhere);
      }
    }
  }

  private connectSegments(value: Value): void {
    const segments = value.segments!;
    for (let index = 0; index < segments.length; index++) {
      const segment = segments[index];
      const { from, location } = segment;
      if (index > 0 && segments[index - 1].to === from && this.blockAt[from >> 1].start !== from) {
        this.addInGap(from, value, location, value.size);
      }
      // Every edge that needs a move has a register at one end, and registers bound the work.
      if (isRegister(location) && from < segment.to) this.connectEdges(segment);
    }
  }

  /** Adds the moves on edges into a segment that is in a register, and on edges from it to memory. */
  private connectEdges({ value, from, to, location }: Segment): void {
    const { blockAt } = this;
    for (let position = from; position < to; ) {
      const block = blockAt[position >> 1];
      this.fn.statistics.steps++;
      if (block.start >= from && block.start !== value.definedAt) {
        for (let edge = block.incoming; edge !== null; edge = edge.nextIncoming) {
          const { end } = edge.source;
          if (end <= from || end > to) this.addOnEdge(edge, value, location, value.size);
        }
      }
      position = block.end;
      for (let edge = position > to ? null : block.outgoing; edge !== null; edge = edge.nextOutgoing) {
        const label = edge.target.start;
        if (label < from || label >= to) this.leave(edge, value, false);
      }
    }
  }

  /** Adds the move on `edge` if the value lives on beyond it: in memory, or with `toAnywhere` also in a register. */
  private leave(edge: Edge, value: Value, toAnywhere: boolean): void {
    const label = edge.target.start;
    const next = label === value.definedAt || edge.exit >= 0 ? null : segmentAt(value, label);
    if (next !== null && (toAnywhere || !isRegister(next.location)))
      this.addOnEdge(edge, value, next.location, value.size);
  }

  private passArguments(edge: Edge): void {
    const passed = edge.arguments!;
    for (let index = 0; index < passed.length; index++) {
      const { value, partner: parameter } = passed[index];
      if (parameter === null) continue;
      const to = locationAt(parameter, parameter.definedAt);
      if (edge.exit >= 0) this.addInGap(edge.exit, value, to, parameter.size);
      else this.addOnEdge(edge, value, to, parameter.size);
    }
  }

  private placeStores(): void {
    const { definitions } = this.fn.problem;
    for (let index = 0; index < definitions.length; index++) {
      const value = definitions[index];
      if (value.isStoredOnce || this.storeCosts.has(value)) this.placeStore(value);
    }
    this.inGaps = this.inGaps.filter(isNeeded);
    this.onEdges = this.onEdges.filter(isNeeded);
  }

  private placeStore(value: Value): void {
    const { size, spillLocation: to } = value;
    const block = value.block!;
    const gap = afterDefinition(value);
    const from = locationAt(value, gap - 1);
    if (from === to) value.isStoredOnce = true;
    else if (gap < block.end) {
      value.isStoredOnce ||= this.storeCosts.get(value)! >= block.frequency * 0.999 && segmentAt(value, gap) !== null;
      if (value.isStoredOnce) this.inGaps.push({ at: gap, value, from, to, size, isStore: false });
    } else if (value.isStoredOnce) {
      for (let edge = block.outgoing; edge !== null; edge = edge.nextOutgoing) {
        if (segmentAt(value, edge.target.start) === null) continue;
        this.onEdges.push({ at: edge.index, value, from, to, size, isStore: false });
      }
    }
  }

  private addStoreCost(value: Value, frequency: number): void {
    this.storeCosts.set(value, (this.storeCosts.get(value) ?? 0) + frequency);
  }

  /** A target in memory has `room` bytes. */
  private addInGap(gap: number, value: Value, to: Location, room: number): void {
    const from = locationAt(value, gap - 1);
    if (from === to) return;
    const isStore = to === value.spillLocation;
    if (isStore) {
      if (value.home !== SPILLED) return;
      this.addStoreCost(value, this.blockAt[gap >> 1].frequency);
    }
    this.inGaps.push({ at: gap, value, from, to, size: movedSize(value, to, room), isStore });
  }

  private addOnEdge(edge: Edge, value: Value, to: Location, room: number): void {
    const { end } = edge.source;
    const from = locationAt(value, end - 1);
    if (from === to) return;
    let isStore = to === value.spillLocation;
    if (isStore) {
      if (value.home !== SPILLED) return;
      this.addStoreCost(value, edge.isCritical ? 2 * edge.frequency : edge.frequency);
      // What a branch defines is stored on its edges, and only on those where the value itself lives on.
      isStore = afterDefinition(value) !== end || segmentAt(value, edge.target.start) !== null;
    }
    this.onEdges.push({ at: edge.index, value, from, to, size: movedSize(value, to, room), isStore });
  }
}

/** Where `value` is at a position at which it lives. */
function locationAt(value: Value, position: number): Location {
  if (value.fixedRegister >= 0 && position === (value.definedAt | 1)) return value.fixedRegister;
  return value.location !== SCATTERED ? value.location : segmentAt(value, position)!.location;
}

function movedSize({ size }: Value, to: Location, room: number): number {
  return room < size && !isRegister(to) ? room : size;
}

function isNeeded(move: Move): boolean {
  return !(move.isStore && move.value.isStoredOnce);
}

function byPlace(first: Move, second: Move): number {
  return first.at - second.at || first.value.registerClass - second.value.registerClass;
}
