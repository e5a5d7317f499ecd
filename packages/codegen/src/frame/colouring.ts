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
/** A set of shared slots is one mask. */
const MOST_SHARED_SLOTS = 32;

/** Groups `locals` into the sets that may have one place. */
export function shareSlots(fn: MachineFunction, locals: readonly FrameObject[]): FrameObject[][] {
  const candidates = locals.filter((object) => object.alloca !== null);
  if (candidates.length < 2 || fn.options.level === 0 || fn.callsReturnsTwice) return locals.map((object) => [object]);
  const groups = locals.filter((object) => object.alloca === null).map((object) => [object]);
  const { blockIdLimit } = fn.source;
  const lifetimes = new Lifetimes(blockIdLimit);
  const slots: FrameObject[][] = [];
  const slotsInUseByBlock = new Int32Array(blockIdLimit);
  let budget = MOST_STEPS_PER_BLOCK * blockIdLimit;
  for (const object of candidates.sort((a, b) => b.size - a.size)) {
    const blocks = budget > 0 ? lifetimes.blocksOf(object.alloca!) : null;
    let inUse = blocks === null ? -1 : 0;
    for (let i = 0; blocks !== null && i < blocks.length; i++) inUse |= slotsInUseByBlock[blocks[i]];
    budget -= blocks?.length ?? 0;
    let slot = 0;
    while (slot < MOST_SHARED_SLOTS && (inUse & (1 << slot)) !== 0) slot++;
    if (slot === MOST_SHARED_SLOTS) {
      groups.push([object]);
      continue;
    }
    if (slot < slots.length) slots[slot].push(object);
    else groups.push(slots[slots.push([object]) - 1]);
    for (let i = 0; i < blocks!.length; i++) slotsInUseByBlock[blocks![i]] |= 1 << slot;
  }
  return groups;
}

/** What is known of a block, for the alloca that last came by. */
interface Visit {
  readonly alloca: AllocaInstruction;
  lastMarker: CallInstruction | null;
  isOutlived: boolean;
}

class Lifetimes {
  /** By block id. */
  private readonly visits: (Visit | undefined)[];
  private alive: number[] = [];

  constructor(blockIdLimit: number) {
    this.visits = new Array(blockIdLimit);
  }

  /** The ids of the blocks that `alloca` is alive in; `null` if no marker starts its life, which is then all of them. */
  blocksOf(alloca: AllocaInstruction): number[] | null {
    const starts: CallInstruction[] = [];
    this.alive = [];
    for (const user of alloca.users) {
      if (user.kind !== "load" && user.kind !== "store" && user.kind !== "call") continue;
      const visit = this.visit(alloca, user.block);
      if (user.kind !== "call") continue;
      const { intrinsic } = user;
      if (intrinsic === "lifetime.start") starts.push(user);
      else if (intrinsic !== "lifetime.end") continue;
      if (visit.lastMarker === null || visit.lastMarker.comesBefore(user)) visit.lastMarker = user;
    }
    if (starts.length === 0) return null;
    const outlived = starts
      .filter((start) => this.visits[start.block.id]!.lastMarker === start)
      .map(({ block }) => block);
    for (let next = 0; next < outlived.length; next++) {
      const { successors } = outlived[next];
      for (let i = 0; i < successors.length; i++) {
        const visit = this.visit(alloca, successors[i]);
        if (visit.lastMarker !== null || visit.isOutlived) continue;
        visit.isOutlived = true;
        outlived.push(successors[i]);
      }
    }
    return this.alive;
  }

  private visit(alloca: AllocaInstruction, block: Block): Visit {
    const { id } = block;
    const known = this.visits[id];
    if (known?.alloca === alloca) return known;
    this.alive.push(id);
    this.visits[id] = { alloca, lastMarker: null, isOutlived: false };
    return this.visits[id];
  }
}
