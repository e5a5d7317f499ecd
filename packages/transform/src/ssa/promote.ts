// Promoting stack slots to SSA values, as Cytron and others do it.
//
// Most slots have one store, which comes before all their loads, and need nothing but their use lists. Any other gets a
// phi in each block of the iterated dominance frontier of its stores in which it is live. One walk of the dominator tree
// then renames all those slots at once. The start of a slot's lifetime counts as a store of undef, which keeps a
// variable of a loop's body from being carried round the loop.
import { simplifyPhi } from "@ordo/analysis";
import {
  type AllocaInstruction,
  type Block,
  constants,
  type DominatorTree,
  dominators,
  type Instruction,
  type IrFunction,
  type PhiInstruction,
  type StoreInstruction,
  type Value,
} from "@ordo/core";
import { isLifetimeMarker, removeUnreachableBlocks } from "../cfg/dead-code.ts";
import { addPhi } from "../cfg/split.ts";

/** Whether a stack slot is only ever loaded and stored whole, as its own type, and not as volatile. */
export function isPromotable(slot: AllocaInstruction): boolean {
  if (slot.count.kind !== "int" || slot.count.small !== 1) return false;
  for (let use = slot.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if (user.kind === "load" || (user.kind === "store" && use.index === 1)) {
      if (user.accessType !== slot.allocatedType || user.isVolatile) return false;
    } else if (!isLifetimeMarker(user)) return false;
  }
  return true;
}

/** The only store to a slot: `null` if it has none, and `undefined` if it has several. */
function onlyStore(slot: AllocaInstruction): StoreInstruction | null | undefined {
  let store: StoreInstruction | null = null;
  for (let use = slot.firstUse; use !== null; use = use.next) {
    if (use.user.kind !== "store") continue;
    if (store !== null) return undefined;
    store = use.user;
  }
  return store;
}

function precedesAllLoads(store: Instruction, slot: AllocaInstruction): boolean {
  const { block } = store;
  const fn = block.function;
  let tree: DominatorTree | undefined;
  for (let use = slot.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if (user.kind !== "load") continue;
    if (user.block === block) {
      if (!store.comesBefore(user)) return false;
    } else if (block !== fn.entry) {
      tree ??= fn.analysis(dominators);
      if (!tree.dominates(block, user.block)) return false;
    }
  }
  return true;
}

/** Promotes a slot that only ever holds one value. Returns whether it is such. */
function promoteSingleValue(slot: AllocaInstruction): boolean {
  const store = onlyStore(slot);
  if (store === undefined || (store !== null && !precedesAllLoads(store, slot))) return false;
  const value = store === null ? constants.undef(slot.allocatedType) : store.value;
  for (let use = slot.firstUse; use !== null; use = slot.firstUse) {
    if (use.user.kind === "load") use.user.replaceWith(value);
    else use.user.erase();
  }
  slot.erase();
  return true;
}

/** By block id, the joins at which the block's dominance ends. */
function dominanceFrontiers(fn: IrFunction, tree: DominatorTree): (Block[] | undefined)[] {
  const frontiers: (Block[] | undefined)[] = new Array(fn.blockIdLimit).fill(undefined);
  const { preorder } = tree;
  for (let b = 1; b < preorder.length; b++) {
    const join = preorder[b];
    const { predecessors } = join;
    if (predecessors.length < 2) continue;
    const parent = tree.immediateDominator(join);
    for (let i = 0; i < predecessors.length; i++) {
      for (let runner = predecessors[i]; runner !== parent; runner = tree.immediateDominator(runner)!) {
        const frontier = frontiers[runner.id];
        if (frontier === undefined) frontiers[runner.id] = [join];
        else if (frontier[frontier.length - 1] === join) break;
        else frontier.push(join);
      }
    }
  }
  return frontiers;
}

class Promotion {
  private readonly tree: DominatorTree;
  private frontiers: (Block[] | undefined)[] | undefined = undefined;
  /** By value id, one more than the number of the slot that an instruction defines or loads. */
  private readonly slotNumbers: number[];
  // By block id. Each holds one more than the number of the slot that it was last true of, so none is ever cleared.
  private readonly defines: number[];
  private readonly isLiveIn: number[];
  private readonly hasPhi: number[];
  private readonly firstDefinitions: (Instruction | null)[];
  /** By block id, how many of its instructions define or load a slot. */
  private readonly accessCounts: number[];
  private readonly phis: PhiInstruction[] = [];
  /** The new phis have consecutive ids, from this one. */
  private readonly firstPhiId: number;

  constructor(
    private readonly fn: IrFunction,
    private readonly slots: readonly AllocaInstruction[],
  ) {
    this.tree = fn.analysis(dominators);
    this.firstPhiId = fn.valueIdLimit;
    this.slotNumbers = new Array(fn.valueIdLimit).fill(0);
    this.defines = new Array(fn.blockIdLimit).fill(0);
    this.isLiveIn = this.defines.slice();
    this.hasPhi = this.defines.slice();
    this.accessCounts = this.defines.slice();
    this.firstDefinitions = new Array(fn.blockIdLimit).fill(null);
  }

  run(): void {
    const { slots } = this;
    for (let index = 0; index < slots.length; index++) this.placePhis(index);
    this.rename();
    for (let index = 0; index < slots.length; index++) slots[index].erase();
    this.removeTrivialPhis();
  }

  private placePhis(index: number): void {
    const { defines, firstDefinitions, slotNumbers, accessCounts, hasPhi, isLiveIn } = this;
    const slot = this.slots[index];
    const mark = index + 1;
    const defining: Block[] = [];
    for (let use = slot.firstUse; use !== null; use = use.next) {
      const { user } = use;
      const { id } = user.block;
      slotNumbers[user.id] = mark;
      accessCounts[id]++;
      if (user.kind === "load") continue;
      if (defines[id] !== mark) defining.push(user.block);
      else if (firstDefinitions[id]!.comesBefore(user)) continue;
      defines[id] = mark;
      firstDefinitions[id] = user;
    }
    if (!this.markLiveIn(slot, mark)) return;
    this.frontiers ??= dominanceFrontiers(this.fn, this.tree);
    for (let block = defining.pop(); block !== undefined; block = defining.pop()) {
      const frontier = this.frontiers[block.id];
      for (let i = 0; frontier !== undefined && i < frontier.length; i++) {
        const join = frontier[i];
        const { id } = join;
        if (hasPhi[id] === mark || isLiveIn[id] !== mark) continue;
        hasPhi[id] = mark;
        this.phis.push(addPhi(join, slot.allocatedType, slot.name));
        slotNumbers.push(mark);
        accessCounts[id]++;
        if (defines[id] !== mark) defining.push(join);
      }
    }
  }

  /** Marks the blocks on entry to which the slot holds something that a load may see. Returns whether there are any. */
  private markLiveIn(slot: AllocaInstruction, mark: number): boolean {
    const { defines, isLiveIn } = this;
    const pending: Block[] = [];
    for (let use = slot.firstUse; use !== null; use = use.next) {
      const { user } = use;
      const { id } = user.block;
      if (user.kind !== "load" || isLiveIn[id] === mark) continue;
      if (defines[id] === mark && this.firstDefinitions[id]!.comesBefore(user)) continue;
      isLiveIn[id] = mark;
      pending.push(user.block);
    }
    if (pending.length === 0) return false;
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      const { predecessors } = block;
      for (let i = 0; i < predecessors.length; i++) {
        const { id } = predecessors[i];
        if (isLiveIn[id] === mark || defines[id] === mark) continue;
        isLiveIn[id] = mark;
        pending.push(predecessors[i]);
      }
    }
    return true;
  }

  private rename(): void {
    const { tree, slotNumbers, accessCounts, firstPhiId } = this;
    const undefs: Value[] = this.slots.map((slot) => constants.undef(slot.allocatedType));
    const current = undefs.slice();
    // What each definition hid, and by depth in the tree how much of that belongs to the blocks above.
    const hiddenSlots: number[] = [];
    const hiddenValues: Value[] = [];
    const heights = [0];
    const { preorder } = tree;
    for (let b = 0; b < preorder.length; b++) {
      const block = preorder[b];
      const depth = tree.depth(block);
      while (hiddenSlots.length > heights[depth]) current[hiddenSlots.pop()!] = hiddenValues.pop()!;
      for (let instruction = block.first!, left = accessCounts[block.id]; left > 0; instruction = instruction.next!) {
        const slot = slotNumbers[instruction.id] - 1;
        if (slot < 0) continue;
        left--;
        if (instruction.kind === "load") {
          instruction.replaceWith(current[slot]);
          continue;
        }
        hiddenSlots.push(slot);
        hiddenValues.push(current[slot]);
        if (instruction.kind === "phi") current[slot] = instruction;
        else {
          current[slot] = instruction.kind === "store" ? instruction.value : undefs[slot];
          instruction.erase();
        }
      }
      heights[depth + 1] = hiddenSlots.length;
      const { successors } = block;
      for (let i = 0; i < successors.length; i++) {
        for (let phi = successors[i].first!; phi.id >= firstPhiId; phi = phi.next!)
          (phi as PhiInstruction).addIncoming(current[slotNumbers[phi.id] - 1], block);
      }
    }
  }

  private removeTrivialPhis(): void {
    const pending = this.phis;
    for (let phi = pending.pop(); phi !== undefined; phi = pending.pop()) {
      const value = phi.isAttached ? simplifyPhi(phi, this.tree) : undefined;
      if (value === undefined) continue;
      for (let use = phi.firstUse; use !== null; use = use.next) if (use.user.kind === "phi") pending.push(use.user);
      phi.replaceWith(value);
    }
  }
}

/** Replaces promotable stack slots of the entry block by SSA values. Unreachable blocks are erased first. */
export function promoteSlots(fn: IrFunction, slots: readonly AllocaInstruction[]): void {
  if (slots.length === 0) return;
  removeUnreachableBlocks(fn);
  const others = slots.filter((slot) => !promoteSingleValue(slot));
  if (others.length > 0) new Promotion(fn, others).run();
}
