// A cheap stand-in for loop analysis. In reverse postorder a loop lies within the span from its header to its last
// latch. A span may also hold blocks that leave the loop, so "deeper" is sometimes said wrongly, which only forgoes a move.
import type { Block, IrFunction } from "@ordo/core";

/** Where the blocks of a function stand with respect to its loops. */
export class LoopSpans {
  /** By block id, its index in reverse postorder. */
  private readonly position: Int32Array;
  /** By block id, the position of the innermost header whose span holds it, or -1. */
  private readonly header: Int32Array;

  constructor(fn: IrFunction, blocks: readonly Block[]) {
    const position = new Int32Array(fn.blockIdLimit);
    const header = new Int32Array(fn.blockIdLimit);
    for (let i = 0; i < blocks.length; i++) position[blocks[i].id] = i;
    const enclosing: number[] = [];
    let start = -1;
    let end = blocks.length;
    for (let i = 0; i < blocks.length; i++) {
      while (end < i) {
        end = enclosing.pop()!;
        start = enclosing.pop()!;
      }
      const { predecessors, id } = blocks[i];
      let latest = -1;
      for (let j = 0; j < predecessors.length; j++) {
        const other = position[predecessors[j].id];
        if (other > latest) latest = other;
      }
      if (latest >= i) {
        enclosing.push(start, end);
        start = i;
        end = latest;
      }
      header[id] = start;
    }
    this.position = position;
    this.header = header;
  }

  /** Whether `later`, which `earlier` dominates, may be in a loop that `earlier` is outside of. */
  isDeeper(later: Block, earlier: Block): boolean {
    return this.header[later.id] > this.position[earlier.id];
  }

  isInSameLoop(a: Block, b: Block): boolean {
    return this.header[a.id] === this.header[b.id];
  }
}
