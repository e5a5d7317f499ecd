/**
 * Decides which parts of a bundle are worth a register.
 *
 * The bundle is cut into *atoms*: each instruction that uses it, and each stretch of a block between those. Atoms are
 * linked where control flows from one to the next. A region, a set of atoms, gains the weights of its uses, and pays
 * for one load each time control enters it. As control leaves as often as it enters, that is half the frequency of
 * its boundary, so the best region is a minimum cut.
 *
 * Its boundaries fall on the coldest edges, around loops and rare calls alike, with no notion of a loop.
 */
import { IntList } from "../int-list.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import { Segment } from "../ranges/live-value.ts";
import { lowestRegister } from "../register-mask.ts";
import type { Bundle } from "./bundle.ts";
import { MinimumCut } from "./minimum-cut.ts";

/** Code on a critical edge also costs a jump. */
const CRITICAL_EDGE_FACTOR = 1.5;
/** Makes ties fall on the side of fewer boundaries. */
const BOUNDARY_FACTOR = 1.01;
/** What holding a register across one instruction is taken to cost the other values. */
const RENT = 0.03;
/** An atom below this share of the hottest use's frequency is cold, and pays `COLD_RENT` to be in a hot region. */
const COLD_SHARE = 0.25;
const COLD_RENT = 0.1;

/** A connected set of atoms that are all inside or all outside the region. */
export interface Part {
  readonly segments: Segment[];
  readonly isInside: boolean;
  /** What a register for this part alone would gain. */
  gain: number;
}

/** For each block, the index of the atom at its end. Stale entries are told by their position. */
const exitAtoms = new IntList();

// By atom: a part of a segment, within one block, that is wholly in or out of a region.
const segmentIndices = new IntList();
const starts = new IntList();
const ends = new IntList();
/** The registers that it can never have, and those that it cannot have now. */
const denied = new IntList();
const busy = new IntList();
/** The weight of its uses. */
const weights: number[] = [];
const graph = new MinimumCut();

/** The atoms of one bundle, with the region last chosen. Only the latest instance is valid, as they share storage. */
export class RegionGraph {
  private readonly fn: LiveFunction;
  private readonly bundle: Bundle;

  constructor(fn: LiveFunction, bundle: Bundle) {
    this.fn = fn;
    this.bundle = bundle;
    if (exitAtoms.length < fn.flow.blockCount) exitAtoms.filled(fn.flow.blockCount, 0);
    segmentIndices.length = starts.length = ends.length = denied.length = busy.length = 0;
    graph.clear();
    for (let index = 0; index < bundle.segments.length; index++) this.addAtoms(index);
    for (let atom = 0; atom < graph.size; atom++) this.linkBackward(atom);
  }

  /** What a register for the whole bundle would gain. */
  wholeGain(): number {
    let gain = 0;
    for (let atom = 0; atom < graph.size; atom++) gain += graph.biases[atom];
    return gain;
  }

  /** Fills `limits`, by register, with a bound on what any region in that register gains. */
  findGainLimits(limits: Float64Array): void {
    limits.fill(0);
    const { allocatable } = this.bundle.file;
    for (let atom = 0; atom < graph.size; atom++) {
      if (weights[atom] === 0) continue;
      for (let free = allocatable & ~busy.data[atom]; free !== 0; free &= free - 1) {
        limits[lowestRegister(free)] += weights[atom];
      }
    }
  }

  /** The registers that are free nowhere that `register` is not, and so can gain no more. */
  outdoneBy(register: number): number {
    let outdone = -1;
    for (let atom = 0; atom < graph.size; atom++)
      if ((busy.data[atom] & (1 << register)) !== 0) outdone &= busy.data[atom];
    return outdone;
  }

  /** Fills `obstacles`, for each register of `candidates`, with the summed frequency of the atoms in which it is busy. */
  weighObstacles(candidates: number, obstacles: Float64Array): void {
    obstacles.fill(0);
    for (let atom = 0; atom < graph.size; atom++) {
      const frequency = this.fn.flow.frequencyAt(starts.data[atom]);
      for (let taken = candidates & busy.data[atom]; taken !== 0; taken &= taken - 1) {
        obstacles[lowestRegister(taken)] += frequency;
      }
    }
  }

  /** Chooses the best region throughout which `register` is free, and returns its gain. */
  chooseFree(register: number): number {
    const { pulls, biases, size } = graph;
    for (let atom = 0; atom < size; atom++)
      pulls[atom] = (busy.data[atom] & (1 << register)) !== 0 ? -Infinity : biases[atom];
    return this.cut();
  }

  /** Chooses the region where the uses are dense, whatever the other bundles occupy, and returns its gain. */
  chooseCompact(): number {
    const { flow } = this.fn;
    const { allocatable } = this.bundle.file;
    const { pulls, biases, size } = graph;
    for (let atom = 0; atom < size; atom++) {
      const rent = (RENT * flow.frequencyAt(starts.data[atom]) * (ends.data[atom] - starts.data[atom])) / 2;
      pulls[atom] = (allocatable & ~denied.data[atom]) === 0 ? -Infinity : biases[atom] - rent;
    }
    return this.cut();
  }

  /** Chooses the region around the most frequent uses alone, typically one loop, and returns its gain. */
  chooseHot(): number {
    const { flow } = this.fn;
    const { allocatable } = this.bundle.file;
    const { pulls, biases, size } = graph;
    let hottest = 0;
    for (let atom = 0; atom < size; atom++) {
      if (weights[atom] > 0) hottest = Math.max(hottest, flow.frequencyAt(starts.data[atom]));
    }
    for (let atom = 0; atom < size; atom++) {
      const frequency = flow.frequencyAt(starts.data[atom]);
      const handicap = frequency < hottest * COLD_SHARE ? weights[atom] + COLD_RENT * frequency : 0;
      pulls[atom] = (allocatable & ~denied.data[atom]) === 0 ? -Infinity : biases[atom] - handicap;
    }
    return this.cut();
  }

  /** Whether the chosen region leaves anything out. */
  isProper(): boolean {
    return graph.insideCount < graph.size;
  }

  /** The connected parts of the chosen region and of the rest. */
  parts(): Part[] {
    const { segments } = this.bundle;
    const parts: Part[] = [];
    const partOf = graph.findComponents();
    for (let atom = 0; atom < graph.size; atom++) {
      if (partOf[atom] === parts.length) {
        parts.push({ segments: [], isInside: graph.isInside(atom), gain: graph.componentGains[parts.length] });
      }
      const part = parts[partOf[atom]];
      const index = segmentIndices.data[atom];
      if (atom > 0 && segmentIndices.data[atom - 1] === index && partOf[atom - 1] === partOf[atom]) {
        part.segments[part.segments.length - 1].to = ends.data[atom];
      } else part.segments.push(new Segment(segments[index].value, starts.data[atom], ends.data[atom]));
    }
    for (const part of parts) for (const segment of part.segments) segment.findUses();
    return parts;
  }

  private cut(): number {
    this.fn.statistics.steps += graph.size + graph.linkCount;
    return graph.cut();
  }

  private addAtoms(index: number): void {
    const { flow } = this.fn;
    const { file, segments } = this.bundle;
    const { value, to: end, endUse } = segments[index];
    let next = segments[index].firstUse;
    for (let from = segments[index].from; from < end; ) {
      const block = flow.blockAt(from);
      const blockEnd = flow.start[block + 1];
      let to = Math.min(end, blockEnd);
      if (next < endUse) {
        const instruction = value.uses[next].position & ~1;
        to = Math.min(to, instruction > from ? instruction : instruction + 2);
      }
      const firstUse = next;
      let weight = 0;
      let mask = 0;
      for (; next < endUse && value.uses[next].position < to; next++) {
        const use = value.uses[next];
        // A register spares an update in memory its load, but the result has to be stored at some point.
        weight += use.foldable ? Math.min(use.weight, flow.frequency[block]) : use.weight;
        mask |= ~use.mask;
      }
      mask |= file.deniedTo(value, from, to, firstUse, next);
      // Both ends count as boundaries until a link says otherwise.
      const leaving = to === blockEnd && flow.outflow[block] > 0 ? flow.outflow[block] : flow.frequency[block];
      const atom = graph.addNode(weight - leaving / 2);
      if (to === blockEnd) exitAtoms.data[block] = atom;
      segmentIndices.push(index);
      starts.push(from);
      ends.push(to);
      denied.push(mask);
      busy.push(mask | file.occupiedWithin(from, to));
      weights[atom] = weight;
      from = to;
    }
  }

  private linkBackward(atom: number): void {
    const { flow } = this.fn;
    const { segments } = this.bundle;
    const from = starts.data[atom];
    const block = flow.blockAt(from);
    if (from !== flow.start[block]) {
      graph.biases[atom] -= flow.frequency[block] / 2;
      if (atom > 0 && ends.data[atom - 1] === from && (from & 1) === 0) link(atom - 1, atom, flow.frequency[block], 1);
      return;
    }
    const { value } = segments[segmentIndices.data[atom]];
    for (let entry = flow.firstIncoming[block]; entry < flow.firstIncoming[block + 1]; entry++) {
      const edge = flow.incoming[entry];
      graph.biases[atom] -= flow.edgeFrequency[edge] / 2;
      const exit = exitAtoms.data[flow.problem.edgeSource.data[edge]];
      if (exit >= graph.size || ends.data[exit] !== flow.exitOf(edge) + 1) continue;
      const source = value.definedAt === from ? this.fn.argument(edge, value.parameter) : value;
      if (segments[segmentIndices.data[exit]].value !== source) continue;
      link(exit, atom, flow.edgeFrequency[edge], flow.isCritical(edge) ? CRITICAL_EDGE_FACTOR : 1);
    }
  }
}

function link(first: number, second: number, frequency: number, factor: number): void {
  graph.biases[first] += frequency / 2;
  graph.biases[second] += frequency / 2;
  graph.addLink(first, second, (frequency / 2) * factor * BOUNDARY_FACTOR);
}
