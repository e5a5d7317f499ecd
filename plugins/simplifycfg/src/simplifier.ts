// The state that the rewrites of the control-flow graph share: a queue of blocks to look at, and which head loops.
import { ValueFacts } from "@ordo/analysis";
import { type Block, BlockSet, type IrFunction, type PassContext, reversePostorder } from "@ordo/core";

/** The options of `simplifycfg`. */
export interface SimplifyOptions {
  readonly "move-common": boolean;
  readonly "lookup-tables": boolean;
  readonly "thread-size": number;
  readonly "speculation-cost": number;
}

/** Past this many, the predecessors of a changed block are not looked at again: a large join changes often. */
const MAX_REVISITED_PREDECESSORS = 8;
const MIN_THREADING_BUDGET = 16;

/** One run over a function whose blocks are all reachable at the start. */
export class Simplifier {
  readonly facts: ValueFacts;
  readonly options: SimplifyOptions;
  /** The targets of retreating edges. Copying or bypassing one could give a loop a second entry. */
  readonly loopHeaders: BlockSet;
  /** How many more edges may be threaded. Threading copies code, and nothing else bounds it. */
  threadingBudget: number;
  private readonly queue: Block[];
  private readonly queued: BlockSet;
  private cursor = 0;

  constructor(
    fn: IrFunction,
    readonly context: PassContext<SimplifyOptions>,
    /** The version at which the pass last left the function. */
    readonly settledAt: number,
  ) {
    this.facts = new ValueFacts(fn);
    this.options = context.options;
    this.loopHeaders = new BlockSet(fn);
    this.queued = new BlockSet(fn);
    this.queue = fn.analysis(reversePostorder).slice();
    this.threadingBudget = this.queue.length + MIN_THREADING_BUDGET;
    for (const block of this.queue) {
      this.queued.add(block);
      const { successors } = block;
      for (let i = 0; i < successors.length; i++)
        if (this.queued.has(successors[i])) this.loopHeaders.add(successors[i]);
    }
  }

  /** The next block to look at. */
  next(): Block | undefined {
    while (this.cursor < this.queue.length) {
      const block = this.queue[this.cursor++];
      this.queued.delete(block);
      if (block.isAttached) return block;
    }
    return undefined;
  }

  revisit(block: Block): void {
    if (this.queued.add(block)) this.queue.push(block);
  }

  revisitAll(blocks: readonly Block[]): void {
    for (let i = 0; i < blocks.length; i++) this.revisit(blocks[i]);
  }

  revisitNeighbours(block: Block): void {
    this.revisitAll(block.successors);
    if (block.predecessors.length <= MAX_REVISITED_PREDECESSORS) this.revisitAll(block.predecessors);
  }
}
