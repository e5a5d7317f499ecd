// The state that the rewrites of the control-flow graph share: a queue of blocks to look at, and which head loops.
import { ValueFacts } from "@ordo/analysis";
import { type Block, type Instruction, type IrFunction, type PassContext, reversePostorder } from "@ordo/core";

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
    /** The version at which the pass last left the function. */
    private readonly settledAt: number,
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

  /** Whether an instruction has changed since the pass last left the function. */
  isNew(instruction: Instruction): boolean {
    return instruction.changedAt > this.settledAt;
  }

  /** Whether a block's terminator, or the condition that it tests, has changed since the pass last left the function. */
  hasNewTest({ terminator }: Block): boolean {
    if (terminator.changedAt > this.settledAt) return true;
    const condition = terminator.operandCount > 0 ? terminator.operand(0) : undefined;
    return condition?.isInstruction() === true && condition.changedAt > this.settledAt;
  }

  /** Whether a test is new in a block or in one of `neighbours`, without which their tests have been compared before. */
  hasNewTestAmong(block: Block, neighbours: readonly Block[]): boolean {
    if (this.hasNewTest(block)) return true;
    for (let i = 0; i < neighbours.length; i++) if (this.hasNewTest(neighbours[i])) return true;
    return false;
  }

  /** Whether one of a block's phis has changed since the pass last left the function. */
  hasNewPhi(block: Block): boolean {
    for (let phi = block.first!; phi.kind === "phi"; phi = phi.next!) if (this.isNew(phi)) return true;
    return false;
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
