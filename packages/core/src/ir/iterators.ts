// Iterators over the IR's linked lists. They are written by hand because generators are slow, and each serves as its
// own result object. They look one step ahead, so the current element may be erased or moved, and what is inserted
// right after it is not visited.
import type { Block } from "./block.ts";
import type { Instruction } from "./instruction-kinds.ts";

/** @internal Walks one block, its phis only, or on through the later blocks of the function. */
export class InstructionIterator<T extends Instruction> implements IterableIterator<T> {
  done = false;
  value: T = null!;
  private block: Block | null;
  private upcoming: Instruction | null;
  private readonly extent: "phis" | "block" | "function";

  constructor(block: Block | null, extent: "phis" | "block" | "function") {
    this.block = block;
    this.upcoming = block === null ? null : block.first;
    this.extent = extent;
  }

  next(): IteratorResult<T> {
    let instruction = this.upcoming;
    if (instruction !== null && instruction.block !== this.block) instruction = this.recover(instruction);
    while (instruction === null && this.extent === "function" && this.block !== null) {
      this.block = this.block.next;
      if (this.block !== null) instruction = this.block.first;
    }
    if (instruction === null || (this.extent === "phis" && instruction.kind !== "phi")) {
      this.done = true;
    } else {
      this.value = instruction as T;
      this.upcoming = instruction.next;
    }
    return this as IteratorResult<T>;
  }

  /** Finds where to go on when the instruction that was to come next has left the block. */
  private recover(lost: Instruction): Instruction | null {
    if (this.value !== null && this.value.block === this.block) return this.value.next;
    let instruction: Instruction | null = lost;
    while (instruction !== null && !instruction.isAttached) instruction = instruction.next;
    return instruction?.block === this.block ? instruction : null;
  }

  [Symbol.iterator](): this {
    return this;
  }
}

/** @internal */
export class BlockIterator implements IterableIterator<Block> {
  done = false;
  value: Block = null!;
  private upcoming: Block | null;

  constructor(first: Block | null) {
    this.upcoming = first;
  }

  next(): IteratorResult<Block> {
    let block = this.upcoming;
    while (block !== null && !block.isAttached) block = block.next;
    if (block === null) {
      this.done = true;
    } else {
      this.value = block;
      this.upcoming = block.next;
    }
    return this as IteratorResult<Block>;
  }

  [Symbol.iterator](): this {
    return this;
  }
}
