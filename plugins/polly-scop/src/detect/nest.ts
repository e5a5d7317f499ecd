// Detection: reads every bound, condition and address of a loop nest as affine forms, or says which is not one.
import type { Loop } from "@ordo/analysis";
import type { Block, LoadInstruction, StoreInstruction, Value } from "@ordo/core";
import type { Form } from "../form.ts";
import { reject } from "../rejection.ts";
import type { AffineTranslator, Term } from "./affine.ts";
import { chooseStart, continuationOf, type Formula, formulaOf } from "./conditions.ts";
import { delinearize, type Shape } from "./subscripts.ts";

/** The accesses through one base pointer. `subscripts` is parallel to `accesses`. */
export interface DetectedArray extends Shape {
  readonly base: Value;
  readonly elementSize: number;
  readonly accesses: readonly (LoadInstruction | StoreInstruction)[];
}

/** A static control part, in the columns of its translator. */
export interface Nest {
  readonly affine: AffineTranslator;
  /** For each loop, outer ones first, when an iteration is followed by another. */
  readonly continuations: ReadonlyMap<Loop, readonly Form[]>;
  /** For each affine branch within an iteration, when it takes each of its two successors. */
  readonly branches: ReadonlyMap<Block, readonly Formula[]>;
  /** The phis that are affine in the iterators. */
  readonly counters: ReadonlyMap<Value, Form>;
  readonly arrays: readonly DetectedArray[];
}

function detectArrays(affine: AffineTranslator): DetectedArray[] {
  const { evolution, root } = affine;
  const layout = root.header.function.module.dataLayout;
  const groups = new Map<Value, { accesses: (LoadInstruction | StoreInstruction)[]; offsets: Term[][] }>();
  for (const block of root.blocks) {
    for (let access = block.first; access !== null; access = access.next) {
      if (access.kind !== "load" && access.kind !== "store") continue;
      const address = evolution.of(access.pointer);
      const base = evolution.baseOf(address).value;
      if (base === undefined || !root.isInvariant(base)) reject("the base of an access changes in the nest", access);
      if (evolution.integerType(base.type) !== layout.indexType) reject("a pointer has an unusual width", access);
      const group = groups.get(base) ?? { accesses: [], offsets: [] };
      groups.set(base, group);
      group.accesses.push(access);
      group.offsets.push(affine.terms(evolution.offsetOf(address), block));
    }
  }
  return [...groups].map(([base, { accesses, offsets }]) => {
    const elementSize = layout.sizeOf(accesses[0].accessType);
    const misfit = accesses.find(({ accessType }) => elementSize === 0 || layout.sizeOf(accessType) !== elementSize);
    if (misfit !== undefined) reject("an array is accessed with several sizes", misfit);
    return { base, elementSize, accesses, ...delinearize(affine, offsets, elementSize, layout.indexType) };
  });
}

/** Reads a nest whose shape is acceptable. */
export function detectNest(affine: AffineTranslator): Nest {
  const { evolution, root } = affine;
  const continuations = new Map<Loop, readonly Form[]>();
  const branches = new Map<Block, readonly Formula[]>();
  const counters = new Map<Value, Form>();
  for (const block of root.blocks) {
    const loop = evolution.forest.loopOf(block)!;
    if (block === loop.header) {
      affine.starts.set(loop, chooseStart(affine, loop));
      continuations.set(loop, continuationOf(affine, loop));
      for (const phi of block.phis) {
        if (phi.type.kind !== "int" || evolution.of(phi).loop !== loop) continue;
        const form = affine.attempt(() => affine.congruent(evolution.of(phi), block));
        if (form !== undefined) counters.set(phi, form);
      }
    }
    const branch = block.terminator;
    if (branch.kind !== "condbr" || block === loop.latch) continue;
    const formulas = affine.attempt(() =>
      [true, false].map((side) => formulaOf(affine, branch.condition, side, block)),
    );
    if (formulas !== undefined) branches.set(block, formulas);
  }
  return { affine, continuations, branches, counters, arrays: detectArrays(affine) };
}
