// The state that the rewrites of the control-flow graph share: a queue of blocks to look at, and which head loops.
import { cycles, ValueFacts } from "@ordo/analysis";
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
const MAX_BLOCKS_SEARCHED = 256;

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
  /** Once that is so, it stays so, and its loops keep their headers. */
  private isReducible: boolean | undefined = undefined;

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

  /** Whether a retreating edge has led to the block. Copying or bypassing it could give a loop a second entry. */
  isLoopHeader({ id }: Block): boolean {
    return id < this.marks.length && (this.marks[id] & Mark.LoopHeader) !== 0;
  }

  /**
   * Whether control may have to pass `block` before it reaches `source`, whose values would then be those of an earlier
   * turn. A cycle with several entries can lose some at any step, which makes a header of a block that has no mark.
   */
  mayLeadBack(source: Block, block: Block): boolean {
    if (this.isReducible === undefined) {
      const { all, isReducible } = block.function.analysis(cycles);
      this.isReducible = isReducible;
      for (const { header } of isReducible ? all : []) this.mark(header, Mark.LoopHeader);
    }
    if (this.isReducible) return this.isLoopHeader(block);
    const above = new Set([source]);
    for (const each of above) {
      if (each === block.function.entry) return false;
      if (above.size > MAX_BLOCKS_SEARCHED) break;
      if (each !== block) for (const earlier of each.predecessors.slice(0, MAX_BLOCKS_SEARCHED)) above.add(earlier);
    }
    return true;
  }

  /** Returns whether the mark is new. */
  private mark({ id }: Block, mark: number): boolean {
    const { marks } = this;
    while (marks.length <= id) marks.push(0);
    const isNew = (marks[id] & mark) === 0;
    marks[id] |= mark;
    return isNew;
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
    if (this.mark(block, Mark.Queued)) this.queue.push(block);
  }

  revisitAll(blocks: readonly Block[]): void {
    for (let i = 0; i < blocks.length; i++) this.revisit(blocks[i]);
  }

  revisitNeighbours(block: Block): void {
    this.revisitAll(block.successors);
    if (block.predecessors.length <= MAX_REVISITED_PREDECESSORS) this.revisitAll(block.predecessors);
  }
}
