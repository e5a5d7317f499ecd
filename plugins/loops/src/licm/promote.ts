// Keeping a memory location in a register for the length of a loop: it is loaded before, and stored at the exits.
//
// The load must not trap, and the store must not write where the program would not have, since the memory may be
// read-only or another thread's. Where only the load is safe, the stores stay and the loads still go.
import {
  Effect,
  haveSameVariablePart,
  isDereferenceable,
  type LinearAddress,
  type Loop,
  locationOf,
  type MemoryLocation,
} from "@ordo/analysis";
import {
  Builder,
  type DominatorTree,
  type Instruction,
  type LoadInstruction,
  type StoreInstruction,
  type Value,
} from "@ordo/core";
import { SsaUpdater } from "@ordo/transform";
import type { LoopMemory } from "./memory.ts";

type Access = LoadInstruction | StoreInstruction;

const MAX_LOCATIONS = 32;
const MAX_EXITS = 12;
const TAGS = ["tbaa", "alias.scope", "noalias"];

const isSimpleAccess = (instruction: Instruction): instruction is Access =>
  (instruction.kind === "load" || instruction.kind === "store") && instruction.isAttached && instruction.isSimple;

/** The accesses of each invariant address that the loop stores to and no call may, a store first. */
function groupAccesses(loop: Loop, memory: LoopMemory): Access[][] {
  const { aliases } = memory;
  const { writers, readers } = memory.accesses;
  const groups: Access[][] = [];
  const addresses: LinearAddress[] = [];
  const add = (access: Instruction): void => {
    if (!isSimpleAccess(access) || !loop.isInvariant(access.pointer) || !loop.contains(access.block)) return;
    const address = aliases.addressOf(access.pointer);
    for (let i = 0; i < groups.length; i++) {
      if (addresses[i].offset !== address.offset || !haveSameVariablePart(addresses[i], address)) continue;
      if (groups[i][0].accessType !== access.accessType) continue;
      groups[i].push(access);
      return;
    }
    if (access.kind !== "store" || groups.length === MAX_LOCATIONS || memory.isExposed(access.pointer)) return;
    groups.push([access]);
    addresses.push(address);
  };
  writers.forEach(add);
  if (groups.length > 0) readers.forEach(add);
  return groups;
}

/** The location of a group. Metadata counts only if all its accesses agree on it. */
function locationOfGroup(group: readonly Access[]): MemoryLocation {
  const location = locationOf(group[0]);
  const [first] = group;
  const agree = group.every(
    (access) =>
      access.attachments === first.attachments ||
      TAGS.every((name) => access.getMetadata(name) === first.getMetadata(name)),
  );
  return agree ? location : { pointer: location.pointer, size: location.size, access: undefined };
}

function promote(loop: Loop, group: readonly Access[], align: number, sinksStores: boolean): void {
  const { accessType, pointer } = group[0];
  const tbaa = group.every((access) => access.getMetadata("tbaa") === group[0].getMetadata("tbaa"))
    ? group[0].getMetadata("tbaa")
    : undefined;
  const initial = new Builder(loop.preheader!.terminator).load(accessType, pointer, { align });
  initial.setMetadata("tbaa", tbaa);
  const ordered = group.toSorted((a, b) => a.block.id - b.block.id || (a.comesBefore(b) ? -1 : 1));
  const updater = new SsaUpdater(accessType, "promoted");
  updater.define(initial.block, initial);
  for (const access of ordered) if (access.kind === "store") updater.define(access.block, access.value);
  for (const exit of sinksStores ? loop.exitBlocks : []) {
    const position = exit.firstInsertionPoint;
    new Builder(position).store(updater.valueAtStart(exit), pointer, { align }).setMetadata("tbaa", tbaa);
  }

  // A stored value may itself be one of the loads, so all are looked up before any is replaced.
  const replacements = new Map<Value, Value>();
  let stored: StoreInstruction | undefined;
  for (const access of ordered) {
    if (access.kind === "store") stored = access;
    else replacements.set(access, stored?.block === access.block ? stored.value : updater.valueAtStart(access.block));
  }
  for (const access of ordered) {
    let value: Value = access;
    while (replacements.has(value)) value = replacements.get(value)!;
    if (access.kind === "load") access.replaceWith(value);
    else if (sinksStores) access.erase();
  }
  if (!initial.hasUses) initial.erase();
}

/** Promotes what it can in a canonical loop, and returns how many locations. */
export function promoteMemory(
  loop: Loop,
  memory: LoopMemory,
  isCertain: (access: Instruction) => boolean,
  tree: DominatorTree,
): number {
  const { aliases } = memory;
  let count = 0;
  for (const group of groupAccesses(loop, memory)) {
    const location = locationOfGroup(group);
    const members = new Set<Instruction>(group);
    if (memory.affects(memory.accesses.writers, location, Effect.Write, members)) continue;
    const { pointer, size } = location;
    const align = Math.min(...group.map((access) => access.align));
    if (!group.some(isCertain) && !isDereferenceable(pointer, size, align, loop.header.function.module.dataLayout))
      continue;

    const isLocal = aliases.isPrivate(pointer) && aliases.objectsOf(pointer)!.every(({ kind }) => kind === "alloca");
    const isAlwaysStored = group.some(
      ({ kind, block }) => kind === "store" && loop.exitingBlocks.every((exiting) => tree.dominates(block, exiting)),
    );
    const exitCount = loop.exitingBlocks.length;
    const sinksStores =
      (isLocal || (isAlwaysStored && !memory.accesses.mayThrow)) &&
      exitCount > 0 &&
      exitCount <= MAX_EXITS &&
      !memory.affects(memory.accesses.readers, location, Effect.Read, members) &&
      !memory.affects(memory.accesses.writers, location, Effect.Read, members) &&
      loop.isCanonical;
    if (!sinksStores && group.every(({ kind }) => kind === "store")) continue;
    promote(loop, group, align, sinksStores);
    count++;
  }
  return count;
}
