// Promoting stack slots to SSA values, as Cytron and others do it.
//
// Most slots have one store, which comes before all their loads, and need nothing but their use lists. Any other gets a
// phi in each block of the iterated dominance frontier of its stores in which it is live. One walk of the dominator tree
// then renames all those slots at once. The start of a slot's lifetime counts as a store of undef, which keeps a
// variable of a loop's body from being carried round the loop.
//
// Many variables that meet at a join of many edges make SSA form itself quadratic, and no machine has registers for
// them. So the work on a function has a budget in proportion to its size, which goes to the busiest slots first. The
// others stay in memory, where they would have been spilled.
import { simplifyPhi } from "@ordo/analysis";
import {
  type AllocaInstruction,
  type Block,
  constants,
  type DebugRecord,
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

/** The budget counts edges that are searched. An operand of a phi costs more, as every later pass meets it. */
const PHI_OPERAND_COST = 128;
const BUDGET_OF_FUNCTION = 16384 * PHI_OPERAND_COST;
const BUDGET_OF_INSTRUCTION = 2 * PHI_OPERAND_COST;

const NO_VARIABLES: readonly DebugRecord[] = [];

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

/** The variables that live in a slot, each as the record that declared it. */
function takeVariables(slot: AllocaInstruction): readonly DebugRecord[] {
  const declarations = slot.function.debugRecords?.takeDeclarations(slot);
  return declarations?.filter(({ expression }) => expression.operations.length === 0) ?? NO_VARIABLES;
}

/** Says that the variables have the value of a store, or of a phi, from there on. */
function describe(variables: readonly DebugRecord[], definition: StoreInstruction | PhiInstruction): void {
  const value = definition.kind === "store" ? definition.value : definition;
  for (const variable of variables) definition.function.addDebugRecord(variable.holding(value), definition);
}

/** Promotes a slot that only ever holds one value. Returns whether it is such. */
function promoteSingleValue(slot: AllocaInstruction): boolean {
  const store = onlyStore(slot);
  if (store === undefined || (store !== null && !precedesAllLoads(store, slot))) return false;
  const variables = takeVariables(slot);
  if (store !== null) describe(variables, store);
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

/** What is left of a function's budget, given the phis that it already has. */
function budgetOf(fn: IrFunction): number {
  let budget = BUDGET_OF_FUNCTION;
  for (const block of fn.blocks) {
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      budget += instruction.kind === "phi" ? -PHI_OPERAND_COST * instruction.operandCount : BUDGET_OF_INSTRUCTION;
    }
  }
  return Math.max(budget, 0);
}

function accessCount(slot: AllocaInstruction): number {
  let count = 0;
  for (let use = slot.firstUse; use !== null; use = use.next) count++;
  return count;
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
  /** What the slot in hand may still cost. */
  private allowance = 0;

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

  /** Returns how many slots it promoted. */
  run(): number {
    const { slots } = this;
    const counts = slots.map(accessCount);
    const joins: (Block[] | undefined)[] = new Array(slots.length);
    let budget = budgetOf(this.fn);
    for (const index of [...slots.keys()].sort((a, b) => counts[b] - counts[a])) {
      // A slot's own share lets the cheap ones through when the budget is spent.
      this.allowance = budget + counts[index] * BUDGET_OF_INSTRUCTION;
      joins[index] = this.findJoins(slots[index], index + 1);
      budget = Math.max(0, Math.min(budget, this.allowance));
    }
    for (let index = 0; index < slots.length; index++) if (joins[index]) this.placePhis(index, joins[index]!);
    this.rename();
    const promoted = slots.filter((_, index) => joins[index] !== undefined);
    for (const slot of promoted) slot.erase();
    this.removeTrivialPhis();
    return promoted.length;
  }

  private placePhis(index: number, joins: readonly Block[]): void {
    const { slotNumbers, accessCounts } = this;
    const slot = this.slots[index];
    const variables = takeVariables(slot);
    for (let use = slot.firstUse; use !== null; use = use.next) {
      if (use.user.kind === "store") describe(variables, use.user);
      slotNumbers[use.user.id] = index + 1;
      accessCounts[use.user.block.id]++;
    }
    for (const join of joins) {
      const phi = addPhi(join, slot.allocatedType, slot.name);
      this.phis.push(phi);
      describe(variables, phi);
      slotNumbers.push(index + 1);
      accessCounts[join.id]++;
    }
  }

  /** The blocks in which the slot needs a phi, unless they cost more than its allowance. */
  private findJoins(slot: AllocaInstruction, mark: number): Block[] | undefined {
    const { defines, firstDefinitions, hasPhi, isLiveIn } = this;
    const defining: Block[] = [];
    const joins: Block[] = [];
    for (let use = slot.firstUse; use !== null; use = use.next) {
      const { user } = use;
      const { id } = user.block;
      if (user.kind === "load") continue;
      if (defines[id] !== mark) defining.push(user.block);
      else if (firstDefinitions[id]!.comesBefore(user)) continue;
      defines[id] = mark;
      firstDefinitions[id] = user;
    }
    if (!this.markLiveIn(slot, mark)) return joins;
    this.frontiers ??= dominanceFrontiers(this.fn, this.tree);
    for (let block = defining.pop(); block !== undefined && this.allowance >= 0; block = defining.pop()) {
      const frontier = this.frontiers[block.id];
      for (let i = 0; frontier !== undefined && i < frontier.length; i++) {
        const join = frontier[i];
        const { id } = join;
        if (hasPhi[id] === mark || isLiveIn[id] !== mark) continue;
        hasPhi[id] = mark;
        joins.push(join);
        this.allowance -= PHI_OPERAND_COST * join.predecessors.length;
        if (defines[id] !== mark) defining.push(join);
      }
    }
    return this.allowance >= 0 ? joins : undefined;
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
      this.allowance -= predecessors.length;
      if (this.allowance < 0) break;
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

/**
 * Replaces promotable stack slots of the entry block by SSA values, as far as the budget goes, and returns how many.
 * Unreachable blocks are erased first.
 */
export function promoteSlots(fn: IrFunction, slots: readonly AllocaInstruction[]): number {
  if (slots.length === 0) return 0;
  removeUnreachableBlocks(fn);
  const others = slots.filter((slot) => !promoteSingleValue(slot));
  return slots.length - others.length + (others.length > 0 ? new Promotion(fn, others).run() : 0);
}
