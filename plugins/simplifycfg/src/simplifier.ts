// The state that the rewrites of the control-flow graph share: a queue of blocks to look at, and which head loops.
import { ValueFacts } from "@ordo/analysis";
import { type Block, type IrFunction, type PassContext, reversePostorder } from "@ordo/core";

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

const Mark = { Queued: 1, LoopHeader: 2 } as const;

/** One run over a function whose blocks are all reachable at the start. */
export class Simplifier {
  readonly facts: ValueFacts;
  readonly options: SimplifyOptions;
  readonly movesCommonCode: boolean;
  /** How many more edges may be threaded. Threading copies code, and nothing else bounds it. */
  threadingBudget: number;
  private readonly queue: Block[];
  /** `Mark` bits, by block id. */
  private readonly marks: number[];
  private cursor = 0;

  constructor(
    fn: IrFunction,
    readonly context: PassContext<SimplifyOptions>,
  ) {
    const queue = fn.analysis(reversePostorder).slice();
    const marks: number[] = new Array(fn.blockIdLimit).fill(0);
    for (let i = 0; i < queue.length; i++) {
      const { id, successors } = queue[i];
      marks[id] = Mark.Queued;
      for (let j = 0; j < successors.length; j++) {
        const target = successors[j].id;
        if (marks[target] !== 0) marks[target] = Mark.Queued | Mark.LoopHeader;
      }
    }
    this.facts = new ValueFacts(fn);
    this.options = context.options;
    this.movesCommonCode = context.options["move-common"];
    this.threadingBudget = queue.length + MIN_THREADING_BUDGET;
    this.queue = queue;
    this.marks = marks;
  }

  /** Whether a retreating edge led to the block at the start. Copying or bypassing it could give a loop a second entry. */
  isLoopHeader({ id }: Block): boolean {
    return id < this.marks.length && (this.marks[id] & Mark.LoopHeader) !== 0;
  }

  /** The next block to look at. */
  next(): Block | undefined {
    const { queue } = this;
    while (this.cursor < queue.length) {
      const block = queue[this.cursor++];
      if (!block.isAttached) continue;
      this.marks[block.id] &= ~Mark.Queued;
      return block;
    }
    return undefined;
  }

  revisit(block: Block): void {
    const { marks } = this;
    const { id } = block;
    while (marks.length <= id) marks.push(0);
    if ((marks[id] & Mark.Queued) !== 0) return;
    marks[id] |= Mark.Queued;
    this.queue.push(block);
  }

  revisitAll(blocks: readonly Block[]): void {
    for (let i = 0; i < blocks.length; i++) this.revisit(blocks[i]);
  }

  revisitNeighbours(block: Block): void {
    this.revisitAll(block.successors);
    if (block.predecessors.length <= MAX_REVISITED_PREDECESSORS) this.revisitAll(block.predecessors);
  }
}
