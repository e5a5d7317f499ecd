/**
 * Decides which parts of a bundle are worth a register.
 *
 * The bundle is cut into *atoms*: each instruction that uses it, and each stretch of a block between those. Atoms are
 * linked where control flows from one to the next. A region, a set of atoms, gains the weights of its uses, and pays
 * for one load each time control enters it. As control leaves as often as it enters, that is half the frequency of
 * its boundary, so the best region is a minimum cut.
 *
 * The cut is approximated in nearly linear time. Links are contracted from the most frequent down, summing the biases
 * of the clusters; a link is left cut only if its two sides pull apart, each by more than the link costs. Boundaries
 * therefore fall on the coldest edges, around loops and rare calls alike, with no notion of a loop.
 */
import { IntList } from "../int-list.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import type { Segment } from "../ranges/live-value.ts";
import type { Bundle } from "./bundle.ts";

/** Code on a critical edge also costs a jump. */
const CRITICAL_EDGE_FACTOR = 1.5;
/** Makes ties fall on the side of fewer boundaries. */
const BOUNDARY_FACTOR = 1.01;
/** What holding a register across one instruction is taken to cost the other values. */
const RENT = 0.03;
/** An atom below this share of the hottest use's frequency is cold, and pays `COLD_RENT` to be in a hot region. */
const COLD_SHARE = 0.25;
const COLD_RENT = 0.1;

/** A part of a segment, within one block, that is wholly in or out of a region. */
export class Atom {
  readonly segment: Segment;
  readonly from: number;
  readonly to: number;
  /** The weight of its uses. */
  weight = 0;
  /** What it gains by being in a region, if all its neighbours are. */
  bias = 0;
  /** The registers that it can never have, and those that it cannot have now. */
  denied = 0;
  busy = 0;
  isInside = false;
  /** The union-find structure of clusters, and at a root the cluster's pull toward the inside. */
  parent: Atom = this;
  pull = 0;
  /** The index of its connected part, once `parts` has run. */
  part = -1;

  constructor(segment: Segment, from: number, to: number) {
    this.segment = segment;
    this.from = from;
    this.to = to;
  }

  root(): Atom {
    let atom: Atom = this;
    while (atom.parent !== atom) {
      atom.parent = atom.parent.parent;
      atom = atom.parent;
    }
    return atom;
  }
}

interface Link {
  readonly first: Atom;
  readonly second: Atom;
  readonly cost: number;
}

/** A connected set of atoms that are all inside or all outside the region. */
export interface Part {
  readonly segments: Segment[];
  readonly isInside: boolean;
  /** What a register for this part alone would gain. */
  gain: number;
}

/** For each block, the index of the atom at its end. Stale entries are told by their position. */
const exitAtoms = new IntList();

/** The atoms of one bundle, with the region last chosen. */
export class RegionGraph {
  readonly atoms: Atom[] = [];
  readonly links: Link[] = [];
  private readonly fn: LiveFunction;
  private readonly bundle: Bundle;

  constructor(fn: LiveFunction, bundle: Bundle) {
    this.fn = fn;
    this.bundle = bundle;
    if (exitAtoms.length < fn.flow.blockCount) exitAtoms.filled(fn.flow.blockCount, 0);
    for (const segment of bundle.segments) this.addAtoms(segment);
    for (let index = 0; index < this.atoms.length; index++) this.linkBackward(index);
    this.links.sort((a, b) => b.cost - a.cost);
  }

  /** What a register for the whole bundle would gain. */
  wholeGain(): number {
    let gain = 0;
    for (const atom of this.atoms) gain += atom.bias;
    return gain;
  }

  /** No region in `register` gains more than this. */
  gainLimit(register: number): number {
    let limit = 0;
    for (const atom of this.atoms) if ((atom.busy & (1 << register)) === 0) limit += atom.weight;
    return limit;
  }

  /** Chooses the best region throughout which `register` is free, and returns its gain. */
  chooseFree(register: number): number {
    for (const atom of this.atoms) atom.pull = (atom.busy & (1 << register)) !== 0 ? -Infinity : atom.bias;
    return this.cut();
  }

  /** Chooses the region where the uses are dense, whatever the other bundles occupy, and returns its gain. */
  chooseCompact(): number {
    const { flow } = this.fn;
    const { allocatable } = this.bundle.file;
    for (const atom of this.atoms) {
      const rent = (RENT * flow.frequencyAt(atom.from) * (atom.to - atom.from)) / 2;
      atom.pull = (allocatable & ~atom.denied) === 0 ? -Infinity : atom.bias - rent;
    }
    return this.cut();
  }

  /** Chooses the region around the most frequent uses alone, typically one loop, and returns its gain. */
  chooseHot(): number {
    const { flow } = this.fn;
    const { allocatable } = this.bundle.file;
    let hottest = 0;
    for (const atom of this.atoms) if (atom.weight > 0) hottest = Math.max(hottest, flow.frequencyAt(atom.from));
    for (const atom of this.atoms) {
      const frequency = flow.frequencyAt(atom.from);
      const handicap = frequency < hottest * COLD_SHARE ? atom.weight + COLD_RENT * frequency : 0;
      atom.pull = (allocatable & ~atom.denied) === 0 ? -Infinity : atom.bias - handicap;
    }
    return this.cut();
  }

  /** Whether the chosen region leaves anything out. */
  isProper(): boolean {
    return this.atoms.some((atom) => !atom.isInside);
  }

  /** The connected parts of the chosen region and of the rest. */
  parts(): Part[] {
    for (const atom of this.atoms) atom.parent = atom;
    for (const { first, second } of this.links) {
      if (first.isInside === second.isInside) second.root().parent = first.root();
    }
    const parts: Part[] = [];
    let previous: Atom | null = null;
    for (const atom of this.atoms) {
      const root = atom.root();
      if (root.part < 0) root.part = parts.push({ segments: [], isInside: atom.isInside, gain: 0 }) - 1;
      atom.part = root.part;
      const part = parts[atom.part];
      part.gain += atom.bias;
      if (previous?.segment === atom.segment && previous.part === atom.part) {
        part.segments[part.segments.length - 1].to = atom.to;
      } else part.segments.push(atom.segment.value.slice(atom.from, atom.to));
      previous = atom;
    }
    for (const { first, second, cost } of this.links) {
      if (first.part === second.part) continue;
      parts[first.part].gain -= cost;
      parts[second.part].gain -= cost;
    }
    for (const part of parts) for (const segment of part.segments) segment.findUses();
    return parts;
  }

  private cut(): number {
    const { atoms, links } = this;
    this.fn.statistics.steps += atoms.length + links.length;
    for (const atom of atoms) atom.parent = atom;
    for (const link of links) contract(link.first.root(), link.second.root(), link.cost);
    let gain = 0;
    for (const atom of atoms) {
      atom.isInside = atom.root().pull > 0;
      if (atom.isInside) gain += atom.bias;
    }
    for (const link of links) if (link.first.isInside !== link.second.isInside) gain -= link.cost;
    return gain;
  }

  private addAtoms(segment: Segment): void {
    const { flow } = this.fn;
    const { file } = this.bundle;
    const { value } = segment;
    let next = segment.firstUse;
    for (let from = segment.from; from < segment.to; ) {
      const block = flow.blockAt(from);
      const blockEnd = flow.start[block + 1];
      let to = Math.min(segment.to, blockEnd);
      if (next < segment.endUse) {
        const instruction = value.uses[next].position & ~1;
        to = Math.min(to, instruction > from ? instruction : instruction + 2);
      }
      const atom = new Atom(segment, from, to);
      const firstUse = next;
      for (; next < segment.endUse && value.uses[next].position < to; next++) {
        const { weight, foldable, mask } = value.uses[next];
        // A register spares an update in memory its load, but the result has to be stored at some point.
        atom.weight += foldable ? Math.min(weight, flow.frequency[block]) : weight;
        atom.denied |= ~mask;
      }
      atom.denied |= file.deniedTo(value, from, to, firstUse, next);
      atom.busy = atom.denied | file.occupiedWithin(from, to);
      // Both ends count as boundaries until a link says otherwise.
      const leaving = to === blockEnd && flow.outflow[block] > 0 ? flow.outflow[block] : flow.frequency[block];
      atom.bias = atom.weight - leaving / 2;
      if (to === blockEnd) exitAtoms.data[block] = this.atoms.length;
      this.atoms.push(atom);
      from = to;
    }
  }

  private linkBackward(index: number): void {
    const { flow } = this.fn;
    const atom = this.atoms[index];
    const block = flow.blockAt(atom.from);
    if (atom.from !== flow.start[block]) {
      atom.bias -= flow.frequency[block] / 2;
      const previous = index > 0 ? this.atoms[index - 1] : null;
      if (previous?.to === atom.from && (atom.from & 1) === 0) this.link(previous, atom, flow.frequency[block], 1);
      return;
    }
    const { value } = atom.segment;
    for (let entry = flow.firstIncoming[block]; entry < flow.firstIncoming[block + 1]; entry++) {
      const edge = flow.incoming[entry];
      atom.bias -= flow.edgeFrequency[edge] / 2;
      const exitIndex = exitAtoms.data[flow.problem.edgeSource.data[edge]];
      if (exitIndex >= this.atoms.length) continue;
      const exit = this.atoms[exitIndex];
      const source = value.definedAt === atom.from ? this.fn.argument(edge, value.parameter) : value;
      if (exit.to !== flow.exitOf(edge) + 1 || exit.segment.value !== source) continue;
      this.link(exit, atom, flow.edgeFrequency[edge], flow.isCritical(edge) ? CRITICAL_EDGE_FACTOR : 1);
    }
  }

  private link(first: Atom, second: Atom, frequency: number, factor: number): void {
    first.bias += frequency / 2;
    second.bias += frequency / 2;
    this.links.push({ first, second, cost: (frequency / 2) * factor * BOUNDARY_FACTOR });
  }
}

function contract(first: Atom, second: Atom, cost: number): void {
  if (first === second) return;
  const inner = first.pull > second.pull ? first : second;
  const outer = inner === first ? second : first;
  if (inner.pull > cost && outer.pull < -cost) {
    inner.pull -= cost;
    outer.pull += cost;
  } else {
    second.parent = first;
    first.pull += second.pull;
  }
}
