// Memory SSA for one set of writers, built on demand. The state of memory at a point is the last writer before it, or
// the join where differing states meet. A join is transparent if no path from its immediate dominator to it holds a
// writer, so the search climbs the dominator tree, and remembers its answer at each block that it passes.
import type { Block, DominatorTree, Instruction } from "@ordo/core";

/** The last instruction that may have written, a block above which nothing is known, as at a join of paths with different writers. */
export type MemoryState = Instruction | Block;

/** How many more writers and blocks the searches of one function may pass. Without any, each may have written. */
export interface Budget {
  steps: number;
}

/** What each question adds to the budget, so that short searches always finish. */
const STEPS_PER_QUERY = 8;

/** The states of some part of memory. */
export abstract class MemoryView {
  readonly budget: Budget;
  private readonly tree: DominatorTree;
  /** A view with at least these writers, whose answers let this one skip ahead. */
  private readonly coarser: MemoryView | undefined;
  /** By block id. */
  private readonly atStart = new Map<number, MemoryState>();

  constructor(tree: DominatorTree, budget: Budget, coarser: MemoryView | undefined) {
    this.budget = budget;
    this.tree = tree;
    this.coarser = coarser;
  }

  /** The last writer in `block` before `position`, or in the whole block. */
  abstract lastWriterIn(block: Block, position: Instruction | undefined): Instruction | undefined;

  /** Whether the block computes part of the address, which then differs from one visit to the next. */
  abstract computesAddress(block: Block): boolean;

  /** The state before `position`, or at the end of the block. */
  stateIn(block: Block, position: Instruction | undefined): MemoryState {
    this.budget.steps += STEPS_PER_QUERY;
    return this.lastWriterIn(block, position) ?? this.stateAtStart(block);
  }

  private stateAtStart(start: Block): MemoryState {
    let block = start;
    let state = this.atStart.get(block.id);
    if (state !== undefined) return state;
    const passed: Block[] = [];
    while (state === undefined) {
      passed.push(block);
      const ahead = this.coarser?.stateAtStart(block) ?? block;
      if (!this.spend()) state = block;
      else if ("kind" in ahead) {
        block = ahead.block;
        state = this.lastWriterIn(block, undefined);
      } else if (ahead !== block) block = ahead;
      else {
        const above = this.tree.immediateDominator(block);
        if (above === undefined || !this.isTransparent(block, above)) state = block;
        else state = this.lastWriterIn(above, undefined);
        block = above ?? block;
      }
      state ??= this.atStart.get(block.id);
    }
    for (const each of passed) this.atStart.set(each.id, state);
    return state;
  }

  /** Takes steps from the budget, if it has them. */
  protected spend(steps = 1): boolean {
    if (this.budget.steps < steps) return false;
    this.budget.steps -= steps;
    return true;
  }

  private isTransparent(join: Block, dominator: Block): boolean {
    if (join.predecessors.length === 1) return true;
    if (!this.spend(join.predecessors.length)) return false;
    const region = new Set(join.predecessors);
    for (const block of region) {
      if (block === dominator || !this.tree.isReachable(block)) continue;
      if (this.lastWriterIn(block, undefined) !== undefined || this.computesAddress(block)) return false;
      if (!this.spend(block.predecessors.length)) return false;
      for (const predecessor of block.predecessors) region.add(predecessor);
    }
    return true;
  }
}

/** The last of `instructions`, which are in one block and in order, that comes before `position`; -1 if none does. */
export function lastIndexBefore(instructions: readonly Instruction[], position: Instruction | undefined): number {
  let low = 0;
  let high = instructions.length;
  while (position !== undefined && low < high) {
    const middle = (low + high) >> 1;
    if (instructions[middle].comesBefore(position)) low = middle + 1;
    else high = middle;
  }
  return high - 1;
}
