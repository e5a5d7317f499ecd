// The loops of a machine function, and an order of its blocks in which each loop is contiguous.
//
// A depth-first search numbers the blocks. A block is a header if one of its descendants leads back to it. When the
// search leaves a header, the loops within are known, and it collects the descendants that reach its back edges,
// stepping over an inner loop at once. A cycle with several entries is taken as a loop around the entry that the
// search met first; its header then need not dominate it.
//
// In a state machine of gotos, such cycles nest as deep as there are states, and whatever looks at each loop's blocks
// would be quadratic. So a loop that already holds a tall nest is dissolved in the loop around it.
import type { Edge, MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";

const TALLEST_NEST = 12;

/** A loop, whose blocks are `blocks[start]` up to `blocks[end]` of its nest, the header first. */
export class MachineLoop {
  readonly header: MachineBlock;
  parent: MachineLoop | null = null;
  start = 0;
  end = 0;
  /** @internal The loops in its tallest nest, with itself. */
  height = 1;
  /** @internal A loop around it, or itself: the link of a union-find forest. */
  outermost: MachineLoop = this;
  /** @internal Its own blocks but the header, and the headers of its children, last first. */
  readonly members: MachineBlock[] = [];

  constructor(header: MachineBlock) {
    this.header = header;
  }

  contains({ position }: MachineBlock): boolean {
    return position >= this.start && position < this.end;
  }
}

/** The loops of a function as it was when the nest was made. Making it sets each block's `position` and `loop`. */
export class LoopNest {
  /** The reachable blocks in reverse postorder, but with each loop contiguous. */
  readonly blocks: MachineBlock[] = [];
  hasLoops = false;
  /** Whether every loop is entered only at its header. */
  readonly isReducible: boolean;
  /** The sources of edges that enter a loop elsewhere. Some may be unreachable. */
  private readonly sideEntries: MachineBlock[] = [];

  constructor(fn: MachineFunction) {
    const { blocks } = fn;
    for (let index = 0; index < blocks.length; index++) {
      const block = blocks[index];
      block.position = block.entered = -1;
      block.isLeft = false;
      block.loop = null;
    }
    const postorder = this.search(blocks[0]);
    this.isReducible = this.sideEntries.every((source) => source.entered < 0);
    if (this.hasLoops) this.arrange(postorder);
    else for (let index = postorder.length - 1; index >= 0; index--) this.append(postorder[index]);
  }

  /** Makes this the order of the function's blocks, and drops the unreachable ones with their edges. */
  applyOrder(fn: MachineFunction): void {
    if (this.blocks.length < fn.blocks.length) {
      for (const block of this.blocks) {
        if (block.predecessors.some(isUnreachable)) block.predecessors = block.predecessors.filter(isReachable);
      }
    }
    fn.blocks = this.blocks.slice();
  }

  /** Returns the blocks in postorder, having collected the loops. */
  private search(entry: MachineBlock): MachineBlock[] {
    const postorder: MachineBlock[] = [];
    const path: MachineBlock[] = [];
    const remainingOnPath: number[] = [];
    let depth = 0;
    let count = 0;
    let block = entry;
    // Successors are taken last first, so that reverse postorder lists them first first.
    let remaining = entry.successors.length;
    entry.entered = count++;
    for (;;) {
      if (remaining === 0) {
        block.isLeft = true;
        postorder.push(block);
        if (block.loop !== null) this.collectLoop(block.loop);
        if (depth === 0) return postorder;
        block = path[--depth];
        remaining = remainingOnPath[depth];
        continue;
      }
      const { target } = block.successors[--remaining];
      if (target.entered < 0) {
        path[depth] = block;
        remainingOnPath[depth++] = remaining;
        block = target;
        remaining = target.successors.length;
        target.entered = count++;
      } else if (!target.isLeft) target.loop ??= new MachineLoop(target);
    }
  }

  private collectLoop(loop: MachineLoop): void {
    const { entered: first, predecessors } = loop.header;
    // The search has just left the header, so every block that it has entered since is a descendant.
    const pending: MachineBlock[] = [];
    for (let i = 0; i < predecessors.length; i++) {
      if (predecessors[i].source.entered >= first) pending.push(predecessors[i].source);
    }
    this.hasLoops = true;
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      if (block.loop === null) block.loop = loop;
      else {
        const child = outermostAround(block.loop);
        if (child === loop) continue;
        child.parent = child.outermost = loop;
        loop.height = Math.max(loop.height, child.height + 1);
        block = child.header;
      }
      const edges = block.predecessors;
      for (let i = 0; i < edges.length; i++) {
        const { source } = edges[i];
        if (source.entered >= first) pending.push(source);
        else this.sideEntries.push(source);
      }
    }
  }

  private arrange(postorder: readonly MachineBlock[]): void {
    const outside: MachineBlock[] = [];
    dissolveTallLoops(postorder);
    for (let index = 0; index < postorder.length; index++) {
      const block = postorder[index];
      const { loop } = block;
      const owner = loop !== null && loop.header === block ? loop.parent : loop;
      (owner === null ? outside : owner.members).push(block);
    }
    let current: MachineLoop | null = null;
    for (;;) {
      const block: MachineBlock | undefined = (current === null ? outside : current.members).pop();
      if (block === undefined) {
        if (current === null) return;
        current.end = this.blocks.length;
        current = current.parent;
        continue;
      }
      const loop: MachineLoop | null = block.loop;
      if (loop !== null && loop.header === block) {
        current = loop;
        loop.start = this.blocks.length;
      }
      this.append(block);
    }
  }

  private append(block: MachineBlock): void {
    block.position = this.blocks.push(block) - 1;
  }
}

const isReachable = (edge: Edge): boolean => edge.source.position >= 0;
const isUnreachable = (edge: Edge): boolean => edge.source.position < 0;

/** Outer headers come first in reverse postorder, so each loop's parent is already one that stays. */
function dissolveTallLoops(postorder: readonly MachineBlock[]): void {
  const standIn = (loop: MachineLoop | null): MachineLoop | null =>
    loop !== null && loop.height > TALLEST_NEST ? (loop.parent ?? loop) : loop;
  for (let index = postorder.length - 1; index >= 0; index--) {
    const block = postorder[index];
    const { loop } = block;
    if (loop?.header === block) loop.parent = standIn(loop.parent);
    block.loop = standIn(loop);
  }
}

function outermostAround(loop: MachineLoop): MachineLoop {
  let current = loop;
  while (current.outermost !== current) {
    current.outermost = current.outermost.outermost;
    current = current.outermost;
  }
  return current;
}
