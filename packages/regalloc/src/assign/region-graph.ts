/**
 * Decides which parts of a bundle are worth a register.
 *
 * The bundle is cut into *atoms*: each instruction that uses it, and each stretch of a block between those. Atoms are
 * linked where control flows from one to the next. A region, a set of atoms, gains the weights of its uses, and pays
 * for one load each time control enters it. As control leaves as often as it enters, that is half the frequency of
 * its boundary, so the best region is a minimum cut.
 *
 * Its boundaries fall on the coldest edges, around loops and rare calls alike.
 */
import type { Block } from "../flow.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import { lowestRegister } from "../register-mask.ts";
import { cut, FIXED, type Segment } from "../value.ts";
import { findComponents, findCut, type Link, type Node, rootOf } from "./minimum-cut.ts";
import type { RegisterFile } from "./register-file.ts";

/** A save and a restore, less what pushes and pops gain in size over spills. */
export const CALLEE_SAVED_COST = 1.5;
/** Code on a critical edge also costs a jump. */
const CRITICAL_EDGE_FACTOR = 1.5;
/** Makes ties fall on the side of fewer boundaries. */
const BOUNDARY_FACTOR = 1.01;

/** A connected set of atoms that are all inside or all outside the region. */
export interface Part {
  readonly segments: Segment[];
  readonly isInside: boolean;
  /** What a register for this part alone would gain. */
  readonly gain: number;
  /** How many of its atoms have uses. */
  useCount: number;
}

/** A part of a segment, within one block, that is wholly in or out of a region. */
interface Atom extends Node {
  readonly segment: Segment;
  readonly block: Block;
  readonly from: number;
  readonly to: number;
  /** That of its uses. */
  readonly weight: number;
  /** The registers that it cannot have. */
  readonly busy: number;
  /** Of the root of a component. */
  part: Part | null;
}

/** The atoms of one bundle at a time, with the region chosen among them. */
export class RegionGraph {
  private readonly fn: LiveFunction;
  private atoms: Atom[] = [];
  private links: Link[] = [];
  /** By block: the atom at its end. Stale entries are told by `generations`. */
  private readonly exits: Atom[];
  private readonly generations: Int32Array;
  private generation = 0;

  constructor(fn: LiveFunction) {
    this.fn = fn;
    this.exits = new Array(fn.problem.blocks.length);
    this.generations = new Int32Array(fn.problem.blocks.length);
  }

  /** Makes this the graph of `segments`, and returns what one register for all of them would gain. */
  build(file: RegisterFile, segments: readonly Segment[]): number {
    const atoms: Atom[] = [];
    this.atoms = atoms;
    this.links = [];
    this.generation++;
    for (let index = 0; index < segments.length; index++) this.addAtoms(file, segments[index]);
    for (let index = 0; index < atoms.length; index++) this.linkBackward(index);
    let gain = 0;
    for (let index = 0; index < atoms.length; index++) gain += atoms[index].bias;
    this.fn.statistics.steps += atoms.length + this.links.length;
    return gain;
  }

  /** The register that is free at the heaviest uses, and on the way from one to the next; or -1. `hint` wins a tie. */
  mostPromising(file: RegisterFile, hint: number): number {
    const { atoms } = this;
    const { allocatable, untouched } = file;
    const promises = this.fn.workspace.scores;
    let candidates = 0;
    let unbroken = 0;
    for (let index = 0; index < atoms.length; index++) {
      const { weight, busy } = atoms[index];
      unbroken &= ~busy;
      if (weight === 0) continue;
      const free = allocatable & ~busy;
      for (let rest = free; rest !== 0; rest &= rest - 1) {
        const bit = rest & -rest;
        const register = lowestRegister(bit);
        if ((candidates & bit) === 0) promises[register] = (untouched & bit) === 0 ? 0 : -CALLEE_SAVED_COST;
        promises[register] += (unbroken & bit) === 0 ? weight / 2 : weight;
      }
      candidates |= free;
      unbroken = free;
    }
    const { order } = file.description;
    let best = hint >= 0 && (candidates & (1 << hint)) !== 0 ? hint : -1;
    for (let index = 0; index < order.length; index++) {
      const register = order[index];
      if ((candidates & (1 << register)) !== 0 && (best < 0 || promises[register] > promises[best])) best = register;
    }
    return best;
  }

  /** Chooses the best region throughout which `register` is free, and returns its gain. */
  choose(register: number): number {
    const { atoms } = this;
    for (let index = 0; index < atoms.length; index++) {
      atoms[index].isEligible = (atoms[index].busy & (1 << register)) === 0;
    }
    return findCut(atoms, this.links);
  }

  /** Cuts the segments into the connected parts of the chosen region and of the rest. */
  divide(): Part[] {
    const { atoms } = this;
    const parts: Part[] = [];
    findComponents(atoms, this.links);
    let whole: Segment | null = null;
    let segment: Segment = null!;
    let previous: Part | null = null;
    for (let index = 0; index < atoms.length; index++) {
      const atom = atoms[index];
      const root = rootOf(atom) as Atom;
      if (root.part === null) {
        root.part = { segments: [], isInside: root.isInside, gain: root.pull, useCount: 0 };
        parts.push(root.part);
      }
      const { part } = root;
      if (atom.weight > 0) part.useCount++;
      if (atom.segment !== whole) segment = whole = atom.segment;
      else if (part !== previous) segment = cut(segment, atom.from);
      else continue;
      part.segments.push(segment);
      previous = part;
    }
    return parts;
  }

  private addAtoms(file: RegisterFile, segment: Segment): void {
    const { blockAt } = this.fn.problem;
    const { reserved, occupied } = file;
    const end = segment.to;
    let use = segment.firstUse;
    // The register that a fixed use, just before the atom, has reserved for this very value.
    let ownReservation = 0;
    for (; use !== null && use.position < segment.from; use = use.next) {
      if (use.kind === FIXED) ownReservation = 1 << use.register;
    }
    for (let from = segment.from; from < end; ) {
      const block = blockAt[from >> 1];
      const { frequency } = block;
      let to = end < block.end ? end : block.end;
      if (use !== null && use.position < to) {
        const early = use.position & ~1;
        if (early > from) to = early;
        else if (early + 2 < to) to = early + 2;
      }
      let busy = occupied.within(from, to);
      if (ownReservation === 0) busy |= reserved.within(from, to);
      else busy |= (reserved.at(from) & ~ownReservation) | reserved.within(from + 1, to);
      ownReservation = 0;
      let weight = 0;
      for (; use !== null && use.position < to; use = use.next) {
        // A register spares an update in memory its load, but the result has to be stored at some point.
        weight += use.isFoldable && use.weight > frequency ? frequency : use.weight;
        if (use.register < 0) busy |= ~use.mask;
        else if (use.kind === FIXED) ownReservation = 1 << use.register;
      }
      // Both ends count as boundaries until a link says otherwise.
      const leaving = to === block.end && block.outgoing !== null ? block.outflow : frequency;
      const bias = weight - leaving / 2;
      const atom: Atom = {
        segment,
        block,
        from,
        to,
        weight,
        busy,
        bias,
        part: null,
        isEligible: false,
        isInside: false,
        pull: 0,
        parent: null,
      };
      this.atoms.push(atom);
      if (to === block.end) {
        this.exits[block.index] = atom;
        this.generations[block.index] = this.generation;
      }
      from = to;
    }
  }

  private linkBackward(index: number): void {
    const atom = this.atoms[index];
    const { block, from } = atom;
    if (from !== block.start) {
      const follows = index > 0 && this.atoms[index - 1].to === from && (from & 1) === 0;
      if (follows) this.link(this.atoms[index - 1], atom, block.frequency / 2, BOUNDARY_FACTOR);
      else atom.bias -= block.frequency / 2;
      return;
    }
    const { value } = atom.segment;
    for (let edge = block.incoming; edge !== null; edge = edge.nextIncoming) {
      const source = edge.source.index;
      const passed = value.definedAt === from ? edge.arguments![value.parameter].value : value;
      if (this.generations[source] === this.generation && this.exits[source].segment.value === passed) {
        const factor = edge.isCritical ? CRITICAL_EDGE_FACTOR * BOUNDARY_FACTOR : BOUNDARY_FACTOR;
        this.link(this.exits[source], atom, edge.frequency / 2, factor);
      } else atom.bias -= edge.frequency / 2;
    }
  }

  private link(first: Atom, second: Atom, boundaryCost: number, factor: number): void {
    first.bias += boundaryCost;
    this.links.push({ first, second, cost: boundaryCost * factor });
  }
}
