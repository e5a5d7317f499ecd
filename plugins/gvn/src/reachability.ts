// The order of the blocks, and which edges between them are taken. No edge is removed while a function is numbered, so
// one dominator tree serves throughout.
import { cycles, type Loop } from "@ordo/analysis";
import { type Block, type DominatorTree, dominators, type IrFunction, type Value } from "@ordo/core";
import { chosenSuccessor } from "@ordo/transform";

/** An outermost cycle, irreducible or not, or a run of blocks that are on none. */
export interface Region {
  readonly blocks: readonly Block[];
  readonly cycle: Loop | undefined;
}

/** Every block counts as reached, and every edge as taken, until a visit says otherwise. */
export class Reachability {
  /** Each after those that lead to it. Within one, only back edges lead to an earlier block. */
  readonly regions: Region[] = [];
  /** The guess with which a fixed point begins: that no back edge is taken. */
  ignoresBackEdges = false;
  /** How many branches go only one way. */
  decided = 0;
  private readonly tree: DominatorTree;
  // All by block id.
  private readonly positions: number[];
  private readonly reached: boolean[];
  private readonly exits: (Block | undefined)[];

  constructor(fn: IrFunction) {
    this.tree = fn.analysis(dominators);
    this.positions = new Array(fn.blockIdLimit).fill(-1);
    this.reached = new Array(fn.blockIdLimit).fill(true);
    this.exits = new Array(fn.blockIdLimit).fill(undefined);
    const forest = fn.analysis(cycles);
    let run: Block[] | undefined;
    let count = 0;
    for (const block of this.tree.reversePostorder) {
      if (this.positions[block.id] >= 0) continue;
      const cycle = forest.loopOf(block);
      if (cycle !== undefined) {
        this.regions.push({ blocks: cycle.blocks, cycle });
        for (const { id } of cycle.blocks) this.positions[id] = count++;
        run = undefined;
        continue;
      }
      if (run === undefined) {
        run = [];
        this.regions.push({ blocks: run, cycle });
      }
      run.push(block);
      this.positions[block.id] = count++;
    }
  }

  isBackEdge(from: Block, to: Block): boolean {
    return this.positions[from.id] >= this.positions[to.id];
  }

  /** Whether a back edge leads to the block. */
  isHead(block: Block): boolean {
    const { predecessors } = block;
    for (let i = 0; i < predecessors.length; i++) if (this.isBackEdge(predecessors[i], block)) return true;
    return false;
  }

  isReached(block: Block): boolean {
    return this.reached[block.id];
  }

  private permits(from: Block, to: Block): boolean {
    return (this.exits[from.id] ?? to) === to && !(this.ignoresBackEdges && this.isBackEdge(from, to));
  }

  /**
   * Whether the edge brings values to the phis of `to`. A block that is not reached is numbered as if it were, so that
   * each loop of a row need not wait until the one before it is seen to end.
   */
  isLive(from: Block, to: Block): boolean {
    return this.permits(from, to) && (this.reached[from.id] || !this.reached[to.id]);
  }

  /** Finds whether a block is reached, and says whether the answer changed. */
  enter(block: Block): boolean {
    const { predecessors } = block;
    let isReached = this.decided === 0 || predecessors.length === 0;
    for (let i = 0; !isReached && i < predecessors.length; i++) {
      const from = predecessors[i];
      // A block is not first reached from one that it dominates.
      isReached = this.reached[from.id] && this.permits(from, block) && !this.tree.dominates(block, from);
    }
    const hasChanged = isReached !== this.reached[block.id];
    this.reached[block.id] = isReached;
    return hasChanged;
  }

  /** Finds where a block leads when its branch tests `condition`, and says whether the answer changed. */
  leave(block: Block, condition: Value | undefined): boolean {
    const old = this.exits[block.id];
    const exit = condition?.kind === "int" ? chosenSuccessor(block.terminator, condition) : undefined;
    if (exit === old) return false;
    this.exits[block.id] = exit;
    this.decided += Number(exit !== undefined) - Number(old !== undefined);
    return true;
  }
}
