// Promoting stack slots to SSA values, as Cytron and others do it.
//
// A slot gets a phi in each block of the iterated dominance frontier of its stores in which it is live. One walk of
// the dominator tree then renames all slots at once. The start of a slot's lifetime counts as a store of undef, which
// keeps a variable of a loop's body from being carried round the loop.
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

/** By block id, the joins at which the block's dominance ends. */
function dominanceFrontiers(fn: IrFunction, tree: DominatorTree): (Block[] | undefined)[] {
  const frontiers: (Block[] | undefined)[] = new Array(fn.blockIdLimit).fill(undefined);
  for (const join of tree.preorder) {
    if (join.predecessors.length < 2) continue;
    const parent = tree.immediateDominator(join);
    for (const predecessor of join.predecessors) {
      for (let runner = predecessor; runner !== parent; runner = tree.immediateDominator(runner)!) {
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
  /** By value id, one more than the number of the slot that it is. */
  private readonly slotNumbers: Int32Array;
  // By block id. Each holds one more than the number of the slot that it was last true of, so none is ever cleared.
  private readonly defines: Int32Array;
  private readonly isLiveIn: Int32Array;
  private readonly hasPhi: Int32Array;
  private readonly firstDefinitions: (Instruction | null)[];
  private readonly phis: PhiInstruction[] = [];
  /** The new phis have consecutive ids, from this one. */
  private readonly firstPhiId: number;
  private readonly phiSlots: number[] = [];

  constructor(
    private readonly fn: IrFunction,
    private readonly slots: readonly AllocaInstruction[],
  ) {
    this.tree = fn.analysis(dominators);
    this.firstPhiId = fn.valueIdLimit;
    this.slotNumbers = new Int32Array(fn.valueIdLimit);
    this.defines = new Int32Array(fn.blockIdLimit);
    this.isLiveIn = new Int32Array(fn.blockIdLimit);
    this.hasPhi = new Int32Array(fn.blockIdLimit);
    this.firstDefinitions = new Array(fn.blockIdLimit).fill(null);
  }

  run(): void {
    for (let index = 0; index < this.slots.length; index++) {
      this.slotNumbers[this.slots[index].id] = index + 1;
      this.placePhis(index);
    }
    this.rename();
    for (const slot of this.slots) slot.erase();
    this.removeTrivialPhis();
  }

  private placePhis(index: number): void {
    const slot = this.slots[index];
    const mark = index + 1;
    const defining: Block[] = [];
    let stores = 0;
    let store: Instruction | null = null;
    for (let use = slot.firstUse; use !== null; use = use.next) {
      const { user } = use;
      if (user.kind === "load") continue;
      if (user.kind === "store") {
        stores++;
        store = user;
      }
      const { id } = user.block;
      if (this.defines[id] !== mark) defining.push(user.block);
      else if (this.firstDefinitions[id]!.comesBefore(user)) continue;
      this.defines[id] = mark;
      this.firstDefinitions[id] = user;
    }
    if (stores === 0 || (stores === 1 && this.precedesAllLoads(store!, slot)) || !this.markLiveIn(slot, mark)) return;
    this.frontiers ??= dominanceFrontiers(this.fn, this.tree);
    for (let block = defining.pop(); block !== undefined; block = defining.pop()) {
      const frontier = this.frontiers[block.id];
      if (frontier === undefined) continue;
      for (const join of frontier) {
        if (this.hasPhi[join.id] === mark || this.isLiveIn[join.id] !== mark) continue;
        this.hasPhi[join.id] = mark;
        this.phis.push(addPhi(join, slot.allocatedType, slot.name));
        this.phiSlots.push(index);
        if (this.defines[join.id] !== mark) defining.push(join);
      }
    }
  }

  private precedesAllLoads(store: Instruction, slot: AllocaInstruction): boolean {
    for (let use = slot.firstUse; use !== null; use = use.next) {
      if (use.user.kind === "load" && !this.tree.isAvailableAt(store, use.user)) return false;
    }
    return true;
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

  /** The number of the slot that an instruction defines or loads, or -1. */
  private slotOf(instruction: Instruction): number {
    let pointer: Value;
    if (instruction.kind === "load" || instruction.kind === "store") pointer = instruction.pointer;
    else if (instruction.kind === "phi")
      return instruction.id >= this.firstPhiId ? this.phiSlots[instruction.id - this.firstPhiId] : -1;
    else if (instruction.kind === "call" && isLifetimeMarker(instruction)) pointer = instruction.operand(0);
    else return -1;
    return pointer.kind === "alloca" ? this.slotNumbers[pointer.id] - 1 : -1;
  }

  private rename(): void {
    const { tree } = this;
    const current: Value[] = this.slots.map((slot) => constants.undef(slot.allocatedType));
    // What each definition hid, and by depth in the tree how much of that belongs to the blocks above.
    const hiddenSlots: number[] = [];
    const hiddenValues: Value[] = [];
    const heights = [0];
    for (const block of tree.preorder) {
      const depth = tree.depth(block);
      while (hiddenSlots.length > heights[depth]) current[hiddenSlots.pop()!] = hiddenValues.pop()!;
      for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
        const slot = this.slotOf(instruction);
        if (slot < 0) continue;
        if (instruction.kind === "load") {
          instruction.replaceWith(current[slot]);
          continue;
        }
        hiddenSlots.push(slot);
        hiddenValues.push(current[slot]);
        if (instruction.kind === "phi") current[slot] = instruction;
        else {
          current[slot] = instruction.kind === "store" ? instruction.value : constants.undef(current[slot].type);
          instruction.erase();
        }
      }
      heights[depth + 1] = hiddenSlots.length;
      if (this.phis.length > 0) this.fillPhis(block, current);
    }
  }

  private fillPhis(block: Block, current: readonly Value[]): void {
    const { successors } = block;
    for (let i = 0; i < successors.length; i++) {
      for (let phi = successors[i].first; phi?.kind === "phi" && phi.id >= this.firstPhiId; phi = phi.next) {
        phi.addIncoming(current[this.phiSlots[phi.id - this.firstPhiId]], block);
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
  new Promotion(fn, slots).run();
}
