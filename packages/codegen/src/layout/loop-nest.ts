// The loops of a machine function, and an order of its blocks in which each loop is contiguous.
//
// A depth-first search numbers the blocks. A block is a header if one of its descendants leads back to it. Headers
// are visited from the last to the first, so inner loops are found first, and each collects the descendants that
// reach its back edges, stepping over an inner loop at once. A cycle with several entries is taken as a loop around
// the entry that the search met first; its header then need not dominate it.
import type { MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";

/** A loop, whose blocks are `blocks[start]` up to `blocks[end]` of its nest, the header first. */
export class MachineLoop {
  readonly header: MachineBlock;
  parent: MachineLoop | null = null;
  start = 0;
  end = 0;
  /** @internal A loop around it, or itself: the link of a union-find forest. */
  outermost: MachineLoop = this;
  /** @internal Its own blocks but the header, and the headers of its children, last first. */
  readonly members: MachineBlock[] = [];

  constructor(header: MachineBlock) {
    this.header = header;
  }
}

/** The loops of a function as it was when the nest was made. */
export class LoopNest {
  /** The reachable blocks in reverse postorder, but with each loop contiguous. */
  readonly blocks: MachineBlock[] = [];
  hasLoops = false;
  /** Whether every loop is entered only at its header. */
  isReducible = true;
  // The rest are by block id.
  private readonly loops: (MachineLoop | null)[];
  private readonly positions: number[];
  private readonly entered: number[];
  private readonly lastDescendant: number[];

  constructor(fn: MachineFunction) {
    this.loops = new Array(fn.labelLimit).fill(null);
    this.positions = new Array(fn.labelLimit).fill(-1);
    this.entered = this.positions.slice();
    this.lastDescendant = this.positions.slice();
    const postorder = this.search(fn.blocks[0]);
    for (const block of postorder) this.collectLoop(block);
    this.arrange(postorder);
  }

  /** The innermost loop around a block. */
  loopOf(block: MachineBlock): MachineLoop | null {
    return this.loops[block.id];
  }

  /** The index of a block in {@link blocks}; -1 if it is unreachable. */
  positionOf(block: MachineBlock): number {
    return this.positions[block.id];
  }

  contains(loop: MachineLoop, block: MachineBlock): boolean {
    const position = this.positions[block.id];
    return position >= loop.start && position < loop.end;
  }

  /** Makes this the order of the function's blocks, and drops the unreachable ones with their edges. */
  applyOrder(fn: MachineFunction): void {
    if (this.blocks.length < fn.blocks.length) {
      for (const block of this.blocks) {
        block.predecessors = block.predecessors.filter((edge) => this.positionOf(edge.source) >= 0);
      }
    }
    fn.blocks = this.blocks.slice();
  }

  private search(entry: MachineBlock): MachineBlock[] {
    const postorder: MachineBlock[] = [];
    const path = [entry];
    // Successors are taken last first, so that reverse postorder lists them first first.
    const remaining = [entry.successors.length];
    let count = 0;
    this.entered[entry.id] = count++;
    while (path.length > 0) {
      const top = path.length - 1;
      if (remaining[top] === 0) {
        this.lastDescendant[path[top].id] = count - 1;
        postorder.push(path.pop()!);
        remaining.pop();
        continue;
      }
      const { target } = path[top].successors[--remaining[top]];
      if (this.entered[target.id] >= 0) continue;
      this.entered[target.id] = count++;
      path.push(target);
      remaining.push(target.successors.length);
    }
    return postorder;
  }

  private descendsFrom(block: MachineBlock, ancestor: MachineBlock): boolean {
    const number = this.entered[block.id];
    return number >= this.entered[ancestor.id] && number <= this.lastDescendant[ancestor.id];
  }

  private collectLoop(header: MachineBlock): void {
    let pending: MachineBlock[] | null = null;
    for (const { source } of header.predecessors) {
      if (!this.descendsFrom(source, header)) continue;
      pending ??= [];
      pending.push(source);
    }
    if (pending === null) return;
    const loop = new MachineLoop(header);
    this.loops[header.id] = loop;
    this.hasLoops = true;
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      const inner = this.loops[block.id];
      if (inner === null) this.loops[block.id] = loop;
      else {
        const child = outermostAround(inner);
        if (child === loop) continue;
        child.parent = child.outermost = loop;
        block = child.header;
      }
      for (const { source } of block.predecessors) {
        if (this.descendsFrom(source, header)) pending.push(source);
        else if (this.entered[source.id] >= 0) this.isReducible = false;
      }
    }
  }

  private arrange(postorder: readonly MachineBlock[]): void {
    const outside: MachineBlock[] = [];
    for (const block of postorder) {
      const loop = this.loops[block.id];
      const owner = loop?.header === block ? loop.parent : loop;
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
      const loop: MachineLoop | null = this.loops[block.id];
      if (loop?.header === block) {
        current = loop;
        loop.start = this.blocks.length;
      }
      this.positions[block.id] = this.blocks.push(block) - 1;
    }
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
