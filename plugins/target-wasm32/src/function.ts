// A function between selection and structuring: blocks of stack code, over as many locals as it likes.
import type { Instruction, Signature, ValueType } from "./instructions.ts";

/** Code that starts and ends with an empty stack, but for what its exit takes. */
export class CodeBlock {
  code: Instruction[] = [];
  /**
   * How it ends: in an instruction of its own that does not go on; by a `jump` to its successor; by a `branch` to its
   * first successor if the top of the stack is not zero, and otherwise to its second; or by a `table` of them all.
   */
  exit: "none" | "jump" | "branch" | "table" = "none";
  successors: CodeBlock[] = [];
  /** Until locals are shared: the locals that a jump here sets, and those from which its own jump sets them. */
  parameters: readonly number[] = [];
  arguments: readonly number[] = [];
  /** Its index in the latest reverse postorder. */
  id = -1;
}

/** Until they are shared, each local is set in one place, which dominates its uses. */
export class CodeFunction {
  /** The entry is first, and nothing leads to it. */
  blocks: CodeBlock[] = [];
  locals: ValueType[] = [];
  /** The local of each parameter. */
  parameters: readonly number[] = [];
  signature: Signature = { parameters: [], results: [] };

  newLocal(type: ValueType): number {
    return this.locals.push(type) - 1;
  }

  /** Leaves the blocks that can be reached, in reverse postorder. */
  sortBlocks(): void {
    const postorder: CodeBlock[] = [];
    const seen = new Set([this.blocks[0]]);
    const path = [{ block: this.blocks[0], left: this.blocks[0].successors.length }];
    for (let top = path.at(-1); top !== undefined; top = path.at(-1)) {
      const block = top.block.successors[--top.left];
      if (top.left < 0) postorder.push(path.pop()!.block);
      else if (seen.size < seen.add(block).size) path.push({ block, left: block.successors.length });
    }
    this.blocks = postorder.reverse();
    for (const [id, block] of this.blocks.entries()) block.id = id;
  }
}
