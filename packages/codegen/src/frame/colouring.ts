// Lets allocas share memory when their lifetime markers show that they are never alive together.
//
// Lifetimes are measured in whole blocks of the IR. The scheduler takes distinct allocas to be distinct memory and
// reorders their accesses within a block, so two that meet in one block must stay apart even if their markers do not
// overlap. An alloca is alive in the blocks with its markers or accesses, and wherever a start leads before an end.
import type { AllocaInstruction, Block, CallInstruction } from "@ordo/core";
import type { FrameObject } from "../machine/frame.ts";
import type { MachineFunction } from "../machine/function.ts";

/** Bounds the work, which could otherwise grow with the allocas times the blocks. */
const MOST_STEPS_PER_BLOCK = 64;
const MOST_SHARED_SLOTS = 32;

interface SharedSlot {
  readonly objects: FrameObject[];
  readonly blocks: Set<Block>;
}

/** Groups `locals` into the sets that may have one place. */
export function shareSlots(fn: MachineFunction, locals: readonly FrameObject[]): FrameObject[][] {
  const candidates = locals.filter((object) => object.alloca !== null);
  if (candidates.length < 2 || fn.options.level === 0 || fn.callsReturnsTwice) return locals.map((object) => [object]);
  const groups = locals.filter((object) => object.alloca === null).map((object) => [object]);
  const slots: SharedSlot[] = [];
  let budget = MOST_STEPS_PER_BLOCK * fn.source.blockIdLimit;
  for (const object of candidates.sort((a, b) => b.size - a.size)) {
    const blocks = budget > 0 ? liveBlocks(object.alloca!) : null;
    budget -= blocks?.size ?? 0;
    const slot = blocks === null ? undefined : slots.find((other) => areDisjoint(blocks, other.blocks));
    if (slot !== undefined) {
      slot.objects.push(object);
      for (const block of blocks!) slot.blocks.add(block);
      continue;
    }
    const objects = [object];
    groups.push(objects);
    if (blocks !== null && slots.length < MOST_SHARED_SLOTS) slots.push({ objects, blocks });
  }
  return groups;
}

function areDisjoint(few: ReadonlySet<Block>, many: ReadonlySet<Block>): boolean {
  for (const block of few) if (many.has(block)) return false;
  return true;
}

/** `null` if no marker starts the alloca's life, which is then the whole function. */
function liveBlocks(alloca: AllocaInstruction): Set<Block> | null {
  const lastMarkers = new Map<Block, CallInstruction>();
  const blocks = new Set<Block>();
  let hasStart = false;
  for (const user of alloca.users) {
    if (user.kind === "load" || user.kind === "store" || user.kind === "call") blocks.add(user.block);
    if (user.kind !== "call" || !user.intrinsic.startsWith("lifetime.")) continue;
    hasStart ||= user.intrinsic === "lifetime.start";
    const latest = lastMarkers.get(user.block);
    if (latest === undefined || latest.comesBefore(user)) lastMarkers.set(user.block, user);
  }
  if (!hasStart) return null;
  // A set that grows while it is iterated serves as the worklist of the blocks that the alloca outlives.
  const outlived = new Set<Block>();
  for (const [block, marker] of lastMarkers) if (marker.intrinsic === "lifetime.start") outlived.add(block);
  for (const block of outlived) {
    for (const successor of block.successors) {
      blocks.add(successor);
      if (!lastMarkers.has(successor)) outlived.add(successor);
    }
  }
  return blocks;
}
