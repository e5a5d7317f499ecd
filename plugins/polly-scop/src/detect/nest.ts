// Detection: reads every bound, condition and address of a region as affine forms, or says which is not one.
import type { Loop } from "@ordo/analysis";
import type { Block, Value } from "@ordo/core";
import type { Form } from "../form.ts";
import { reject } from "../rejection.ts";
import { type DetectedArray, detectArrays } from "./accesses.ts";
import type { AffineTranslator, FlatIndex } from "./affine.ts";
import { chooseStart, continuationOf, type Formula, formulasOf } from "./conditions.ts";
import { delinearize, type Shape } from "./subscripts.ts";

/** A static control part, in the columns of its translator. */
export interface Nest {
  readonly affine: AffineTranslator;
  /** For each loop, outer ones first, when an iteration is followed by another. */
  readonly continuations: ReadonlyMap<Loop, readonly Form[]>;
  /** For each affine branch within an iteration or at a link, when it takes each of its two successors. */
  readonly branches: ReadonlyMap<Block, readonly Formula[]>;
  /** The phis that are affine in the iterators. */
  readonly counters: ReadonlyMap<Value, Form>;
  readonly arrays: readonly DetectedArray[];
  readonly flatIndices: readonly (FlatIndex & Shape)[];
}

/** What stands between two loops is done before the new ones, or again wherever its result is needed. */
function detectLink({ region, invariants, evolution }: AffineTranslator, link: Block): void {
  for (let each = link.first!; each !== link.terminator; each = each.next!) {
    if (invariants.leaderOf(each) !== undefined) invariants.require(evolution.unknown(each));
    else if (!each.isPure || each.kind === "phi" || each.kind === "freeze" || region.isUsedAfter(each))
      reject("code stands between two nests", each);
  }
}

/** Reads a region whose shape is acceptable. */
export function detectNest(affine: AffineTranslator): Nest {
  const { evolution, region, invariants } = affine;
  const continuations = new Map<Loop, readonly Form[]>();
  const branches = new Map<Block, readonly Formula[]>();
  const counters = new Map<Value, Form>();
  for (const block of region.blocks) {
    const loop = region.links.has(block) ? undefined : evolution.forest.loopOf(block);
    if (loop === undefined) detectLink(affine, block);
    else if (block === loop.header) {
      affine.starts.set(loop, chooseStart(affine, loop));
      continuations.set(loop, continuationOf(affine, loop));
      for (const phi of block.phis) {
        if (phi.type.kind !== "int" || !evolution.of(phi).hasRecurrence) continue;
        const form = affine.attempt(() => affine.congruent(invariants.expressionOf(phi), block));
        if (form !== undefined) counters.set(phi, form);
      }
    }
    const branch = block.terminator;
    if (branch.kind !== "condbr" || block === loop?.latch) continue;
    const formulas = affine.attempt(() => formulasOf(affine, branch));
    if (formulas !== undefined) branches.set(block, formulas);
  }
  const arrays = detectArrays(affine);
  const flatIndices = affine.flatIndices.map((each) => ({
    ...each,
    ...delinearize(affine, [each.terms], 1, each.type),
  }));
  for (const parameter of affine.parameters) invariants.require(parameter);
  return { affine, continuations, branches, counters, arrays, flatIndices };
}
