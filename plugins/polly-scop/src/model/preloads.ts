// The invariant loads that are made before the new loops, and when that is safe. A load that might fault is made only
// for parameter values at which the original nest is sure to make it too.
//
// That certainty rests on the loads before it, which the nest might overwrite. If it might, the original must make the
// load in the first iteration of the loops around it. Only the stores that stand before it in the text can then have
// run, and their overlap checks come first.
import { isSafeToSpeculate } from "@ordo/analysis";
import type { Instruction, LoadInstruction, StoreInstruction } from "@ordo/core";
import type { Nest } from "../detect/nest.ts";
import { constraintsOf, exactShadow, type Form, minus, unit } from "../form.ts";
import { reject } from "../rejection.ts";
import type { Domains } from "./domains.ts";
import type { Cell, Preload, ScopArray } from "./scop.ts";
import type { Space } from "./space.ts";

/** Constraints on the parameters under which a load is sure to run. */
function guardOf(load: LoadInstruction, space: Space, domains: Domains, inFirstIteration: boolean): Form[] {
  const { loops, domain, predicates } = domains.siteOf(load.block);
  const firsts = loops.map((loop, depth) =>
    minus(unit(space.width, space.firstIterator + depth), domains.starts.get(loop)!),
  );
  const values = domain
    .map((piece) => exactShadow(piece.where([], inFirstIteration ? firsts : []), space.firstIterator))
    .find((each) => each?.isEmpty() === false);
  if (values === undefined || predicates.length > 0) reject("a size or a base cannot be loaded before the nest", load);
  return constraintsOf(values.withoutRedundancy());
}

/** The loads that the model takes as invariant: those that were made before the region, and then the others in order. */
export function modelPreloads(
  { affine: { region, invariants } }: Nest,
  space: Space,
  domains: Domains,
  cells: ReadonlyMap<Instruction, Cell>,
): Preload[] {
  const arraysOf = (stores: readonly StoreInstruction[]): ScopArray[] => [
    ...new Set(stores.map((store) => cells.get(store)!.array)),
  ];
  const standsBefore = (a: Instruction, b: Instruction): boolean =>
    a.block === b.block ? a.comesBefore(b) : region.blocks.indexOf(a.block) < region.blocks.indexOf(b.block);
  const leaders = [...invariants.loads.keys()].filter((leader) => invariants.availableFor(leader) !== undefined);
  leaders.sort((a, b) => Number(region.defines(a)) - Number(region.defines(b)));
  const threatsSoFar: StoreInstruction[] = [];
  return leaders.map((leader) => {
    const members = invariants.loads.get(leader)!;
    const mayFault = region.defines(leader) && !isSafeToSpeculate(leader);
    const guard = mayFault ? guardOf(members[0], space, domains, threatsSoFar.length > 0) : undefined;
    const writtenBefore = arraysOf(threatsSoFar.filter((store) => mayFault && standsBefore(store, members[0])));
    const threats = members.flatMap((member) => invariants.threatsTo(member));
    threatsSoFar.push(...threats);
    return { load: leader, guard, threats: arraysOf(threats), writtenBefore };
  });
}
