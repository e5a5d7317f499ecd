// The iterations in which each block runs, from the conditions on the paths to it.
//
// A rotated loop runs once before it tests anything. Its domain is convex if the test would also have passed before
// the first iteration, which the loop's guard usually proves and which is assumed otherwise. A branch on data does not
// restrict domains: the blocks under it carry it as a predicate.
import type { Loop } from "@ordo/analysis";
import { type Block, dominators, type Value } from "@ordo/core";
import { IntegerSet, type Polyhedron } from "@ordo/presburger";
import type { Nest } from "../detect/nest.ts";
import { type Form, isZeroFrom, magnitude, minus, offset, substitute, unit } from "../form.ts";
import { reject } from "../rejection.ts";
import type { Space } from "./space.ts";

/** A branch on data that must have gone one way. */
export interface Predicate {
  readonly branch: Block;
  readonly condition: Value;
  readonly expected: boolean;
}

/** When a block runs. */
export interface Site {
  readonly loops: readonly Loop[];
  /** Disjoint polyhedra. */
  readonly domain: readonly Polyhedron[];
  /** Outermost first. */
  readonly predicates: readonly Predicate[];
  /** The chance of running if every branch were a coin toss. A block that has its dominator's postdominates it. */
  readonly share: number;
}

const MAX_PIECES = 6;
const LEAST_SHARE = 2 ** -40;
/** Loops with fewer iterations cannot repay the set-up of tiles and jammed kernels. */
export const LEAST_USEFUL_TRIPS = 8;

function disjointUnion(pieces: readonly Polyhedron[], { width }: Space): Polyhedron[] {
  if (pieces.length <= 1) return [...pieces];
  const tuples = [{ name: "", size: width - 1 }];
  const union = pieces
    .map((polyhedron) => new IntegerSet([], [{ tuples, polyhedron }]))
    .reduce((all, next) => all.union(next.subtract(all)))
    .coalesce();
  if (union.pieces.length > MAX_PIECES) reject("a domain has too many pieces");
  return union.pieces.map(({ polyhedron }) => polyhedron);
}

/** The sites of a region's blocks, and of the block before it. */
export class Domains {
  readonly sites = new Map<Block, Site>();
  /** The first value of each loop's iterator. */
  readonly starts = new Map<Loop, Form>();
  readonly tooShort: Polyhedron[] = [];
  private readonly nest: Nest;
  private readonly space: Space;

  constructor(nest: Nest, space: Space) {
    this.nest = nest;
    this.space = space;
    const { region, evolution, obligations } = nest.affine;
    const outside = { loops: [], domain: [space.universe], predicates: [], share: 1 };
    this.sites.set(region.entry, outside);
    for (const block of region.blocks) {
      const loop = region.links.has(block) ? undefined : evolution.forest.loopOf(block);
      if (loop === undefined) this.sites.set(block, outside);
      else this.sites.set(block, block === loop.header ? this.enter(loop) : this.merge(block, loop));
    }
    for (const [link, before] of region.links) if (region.links.has(before)) this.follow(before, link);
    const seen = new Set<string>();
    for (const { block, form, bits, isUnsigned } of obligations) {
      if (seen.size === seen.add(`${block.id} ${form} ${bits} ${isUnsigned}`).size) continue;
      const { domain } = this.siteOf(block);
      space.assumeFits(domain, space.form(form), bits);
      if (isUnsigned) space.assume(domain, space.form(form), "an unsigned index wraps");
    }
    // The guard `n != 0` of an unsigned loop leaves a piece for negative `n`, which by now is excluded.
    for (const [block, site] of this.sites) {
      if (site.domain.length > 1)
        this.sites.set(block, { ...site, domain: site.domain.filter((piece) => !space.isExcluded(piece)) });
    }
  }

  /** A branch between two loops must do no more than guard them, or the new loops would often not be taken. */
  private follow(from: Block, to: Block): void {
    const { space } = this;
    const branch = from.terminator;
    if (branch.kind !== "condbr") return;
    const elsewhere = this.nest.branches.get(from)?.[branch.trueTarget === to ? 1 : 0];
    const isRuledOut = (all: readonly Form[]): boolean =>
      space.isExcluded(space.universe.where(all.map((form) => space.form(form))));
    if (!elsewhere?.every(isRuledOut)) reject("a nest does not always follow the one before", branch);
  }

  siteOf(block: Block): Site {
    return this.sites.get(block) ?? reject("a cycle has several entries", block.terminator);
  }

  private enter(loop: Loop): Site {
    const { space, nest } = this;
    const { loops, domain, predicates, share } = this.siteOf(loop.preheader!);
    if (predicates.length > 0) reject("a loop runs under a condition on data", loop.header.terminator);
    const column = space.firstIterator + loops.length;
    const iterator = unit(space.width, column);
    const start = space.form(nest.affine.starts.get(loop)!);
    this.starts.set(loop, start);
    const bounds = nest.continuations
      .get(loop)!
      .map((form) => substitute(space.form(form), column, offset(iterator, -1)));
    let greatest = Number.POSITIVE_INFINITY;
    for (const bound of bounds) {
      space.assume(domain, substitute(bound, column, start), "a loop's bound lies before its start");
      if (bound[column] >= 0) continue;
      greatest = Math.min(greatest, magnitude(bound.with(column, 0), space.magnitudes) / -bound[column]);
      const isLong = substitute(bound, column, offset(start, LEAST_USEFUL_TRIPS - 1));
      if (loops.length > 0 && isZeroFrom(isLong, space.firstIterator) && !isZeroFrom(isLong, 1)) {
        this.tooShort.push(...space.violations([space.universe], isLong));
      }
    }
    space.magnitudes[column] = Math.max(space.magnitudes[column], magnitude(start, space.magnitudes), greatest);
    const inside = domain.map((piece) => piece.where([minus(iterator, start), ...bounds]).withoutRedundancy());
    return { loops: [...loops, loop], domain: inside.filter((piece) => !piece.isEmpty()), predicates, share };
  }

  /** When control passes along an edge that is no back edge. */
  private edge(from: Block, to: Block): Site {
    const site = this.siteOf(from);
    const branch = from.terminator;
    const loop = site.loops.at(-1)!;
    if (from === loop.latch) return this.siteOf(loop.preheader!);
    if (branch.kind !== "condbr") return site;
    const expected = branch.trueTarget === to;
    const share = site.share / 2;
    if (share < LEAST_SHARE || branch.trueTarget === branch.falseTarget)
      reject("the control flow is too intricate", branch);
    const formula = this.nest.branches.get(from)?.[expected ? 0 : 1];
    if (formula === undefined) {
      return {
        ...site,
        share,
        predicates: [...site.predicates, { branch: from, condition: branch.condition, expected }],
      };
    }
    const pieces = site.domain.flatMap((piece) =>
      formula.map((all) => piece.where(all.map((form) => this.space.form(form)))),
    );
    return { ...site, share, domain: pieces.filter((piece) => !piece.isEmpty()) };
  }

  private merge(block: Block, loop: Loop): Site {
    const edges = block.predecessors.map((from) => this.edge(from, block));
    const share = edges.reduce((sum, edge) => sum + edge.share, 0);
    let dominator = this.siteOf(block.function.analysis(dominators).immediateDominator(block)!);
    while (dominator.loops.at(-1) !== loop) dominator = this.siteOf(dominator.loops.at(-1)!.preheader!);
    if (share === dominator.share) return dominator;
    const { loops, predicates } = edges[0];
    if (edges.some((edge) => edge.predicates !== predicates))
      reject("conditions on data are not nested", block.terminator);
    const pieces = edges.flatMap(({ domain }) => domain);
    return { loops, predicates, share, domain: disjointUnion(pieces, this.space) };
  }
}
