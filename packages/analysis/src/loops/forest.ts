// The forest of natural loops. A loop is a header and the blocks that reach one of its back edges without leaving
// what the header dominates. A cycle with several entries is no loop; its blocks belong to the loop around it.
//
// Headers are taken innermost first, and each walks backwards from its latches, stepping over finished loops by
// union-find. The blocks are then laid out so that every loop is one range, which makes membership two comparisons.
//
// Nearly every function is reducible, and then its back edges are those that do not lead on in reverse postorder. The
// dominator tree is built only once a walk from such an edge has come out above its header.
import {
  type Analysis,
  type Block,
  type DominatorTree,
  defineAnalysis,
  dominators,
  type IrFunction,
  reversePostorder,
  type Value,
} from "@ordo/core";

/** Where each block stands in an order that keeps every loop together. */
interface Layout {
  readonly blocks: Block[];
  /** By block id; -1 outside every loop. */
  readonly positions: number[];
}

/** A natural loop. A block that was added after the forest was computed counts as outside it. */
export class Loop {
  readonly header: Block;
  /** The loop immediately around it. */
  parent: Loop | undefined = undefined;
  /** The loops immediately within it, in reverse postorder. */
  readonly children: Loop[] = [];
  /** 1 for an outermost loop. */
  depth = 1;
  /** 0 for an innermost loop, and otherwise one more than its highest child. Loops of one height are disjoint. */
  height = 0;
  /** How many blocks it has, those of inner loops included. */
  blockCount = 0;
  /** @internal Its range in the layout begins here. */
  first = 0;
  /** @internal */
  filled = 0;
  /** @internal A loop around it, for union-find. */
  ancestor: Loop | undefined = undefined;
  private readonly layout: Layout;
  private readonly positions: readonly number[];
  /** The `controlFlowVersion` for which the next two were found. */
  private edgesVersion = -1;
  private onlyEntry: Block | undefined = undefined;
  private onlyLatch: Block | undefined = undefined;
  private blockList: Block[] | undefined = undefined;
  private exitingList: Block[] | undefined = undefined;

  /** @internal */
  constructor(header: Block, layout: Layout) {
    this.header = header;
    this.layout = layout;
    this.positions = layout.positions;
  }

  /** Its blocks and those of inner loops: the header first, and each before its successors except along back edges. */
  get blocks(): readonly Block[] {
    this.blockList ??= this.layout.blocks.slice(this.first, this.first + this.blockCount);
    return this.blockList;
  }

  contains(block: Block): boolean {
    const offset = (this.positions[block.id] ?? -1) - this.first;
    return offset >= 0 && offset < this.blockCount;
  }

  /** Whether `other` is this loop or lies within it. */
  containsLoop(other: Loop): boolean {
    return this.contains(other.header);
  }

  /** Whether a value is defined outside the loop. */
  isInvariant(value: Value): boolean {
    return !value.isInstruction() || !this.contains(value.block);
  }

  /** The source of the only edge into the loop, if that block ends in an unconditional branch. */
  get preheader(): Block | undefined {
    const block = this.entering;
    return block?.terminator.kind === "br" ? block : undefined;
  }

  /** @internal The source of the only edge into the loop. */
  get entering(): Block | undefined {
    if (this.edgesVersion !== this.header.function.controlFlowVersion) this.findEdges();
    return this.onlyEntry;
  }

  /** The source of the only back edge. */
  get latch(): Block | undefined {
    if (this.edgesVersion !== this.header.function.controlFlowVersion) this.findEdges();
    return this.onlyLatch;
  }

  private findEdges(): void {
    const { predecessors } = this.header;
    let latches = 0;
    for (let i = 0; i < predecessors.length; i++) {
      const source = predecessors[i];
      if (this.contains(source)) {
        this.onlyLatch = source;
        latches++;
      } else this.onlyEntry = source;
    }
    if (latches !== 1) this.onlyLatch = undefined;
    if (predecessors.length - latches !== 1) this.onlyEntry = undefined;
    this.edgesVersion = this.header.function.controlFlowVersion;
  }

  /** The blocks of the loop that have a successor outside it, in the order of {@link blocks}. */
  get exitingBlocks(): readonly Block[] {
    this.exitingList ??= this.blocks.filter((block) => this.isExiting(block));
    return this.exitingList;
  }

  /** Whether a block of the loop has a successor outside it. */
  isExiting({ successors }: Block): boolean {
    for (let i = 0; i < successors.length; i++) if (!this.contains(successors[i])) return true;
    return false;
  }

  /** The blocks outside the loop that it leads to, each once. The list is made anew each time. */
  get exitBlocks(): Block[] {
    const { exitingBlocks } = this;
    const targets = exitingBlocks.length === 1 ? exitingBlocks[0].successors : undefined;
    if (targets?.length === 2) return [targets[this.contains(targets[0]) ? 1 : 0]];
    const exits = new Set<Block>();
    for (const { successors } of exitingBlocks) {
      for (let i = 0; i < successors.length; i++) if (!this.contains(successors[i])) exits.add(successors[i]);
    }
    return [...exits];
  }

  /** Whether it has a preheader, one latch, and exit blocks that only the loop leads to. */
  get isCanonical(): boolean {
    if (this.preheader === undefined || this.latch === undefined) return false;
    return this.exitBlocks.every((exit) => exit.predecessors.every((block) => this.contains(block)));
  }
}

function outermost(loop: Loop): Loop {
  let root = loop;
  while (root.ancestor !== undefined) root = root.ancestor;
  for (let current = loop; current !== root; ) {
    const next = current.ancestor!;
    current.ancestor = root;
    current = next;
  }
  return root;
}

/** Whether an edge leads back in the list of blocks, as one in every cycle must. Most functions have none. */
function hasBackwardEdge(fn: IrFunction): boolean {
  const passed: boolean[] = new Array(fn.blockIdLimit).fill(false);
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    passed[block.id] = true;
    const { successors } = block;
    for (let i = 0; i < successors.length; i++) if (passed[successors[i].id]) return true;
  }
  return false;
}

/** All the loops of a function. */
export class LoopForest {
  /** The outermost loops, in reverse postorder. */
  readonly roots: Loop[] = [];
  /** Every loop, in reverse postorder of the headers: outer before inner, and earlier before later. */
  readonly all: Loop[] = [];
  private innerFirst: readonly Loop[] | undefined = undefined;
  private innermost: (Loop | undefined)[] = [];

  /** @internal */
  constructor(fn: IrFunction) {
    if (!hasBackwardEdge(fn)) return;
    const order = fn.analysis(reversePostorder);
    const layout: Layout = { blocks: [], positions: new Array(fn.blockIdLimit).fill(-1) };
    const ranks: number[] = layout.positions.slice();
    for (let i = 0; i < order.length; i++) ranks[order[i].id] = i;
    if (!this.findLoops(order, ranks, layout, undefined)) this.findLoops(order, ranks, layout, fn.analysis(dominators));
    this.all.reverse();
    if (this.all.length > 0) this.layOut(order, layout);
  }

  /** `ranks` holds each block's place in `order`, or -1. Without a tree, it fails on a cycle with several entries. */
  private findLoops(
    order: readonly Block[],
    ranks: number[],
    layout: Layout,
    tree: DominatorTree | undefined,
  ): boolean {
    this.all.length = 0;
    this.innermost = new Array(ranks.length).fill(undefined);
    const pending: Block[] = [];
    for (let i = order.length - 1; i > 0; i--) {
      const header = order[i];
      const { predecessors } = header;
      for (let j = 0; j < predecessors.length; j++) {
        const source = predecessors[j];
        if (ranks[source.id] >= i && (tree === undefined || tree.dominates(header, source))) pending.push(source);
      }
      if (pending.length > 0 && !this.discover(new Loop(header, layout), pending, ranks)) return false;
    }
    return true;
  }

  private discover(loop: Loop, pending: Block[], ranks: readonly number[]): boolean {
    const { innermost } = this;
    const top = ranks[loop.header.id];
    this.all.push(loop);
    innermost[loop.header.id] = loop;
    let blockCount = 1;
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      const known = innermost[block.id];
      if (known === loop) continue;
      if (known === undefined) {
        innermost[block.id] = loop;
        blockCount++;
      } else {
        const inner = outermost(known);
        if (inner === loop) continue;
        inner.parent = loop;
        inner.ancestor = loop;
        blockCount += inner.blockCount;
        loop.height = Math.max(loop.height, inner.height + 1);
        block = inner.header;
      }
      const { predecessors } = block;
      for (let i = 0; i < predecessors.length; i++) {
        const rank = ranks[predecessors[i].id];
        if (rank > top) pending.push(predecessors[i]);
        else if (rank < top && rank >= 0) return false;
      }
    }
    loop.blockCount = blockCount;
    return true;
  }

  private layOut(order: readonly Block[], layout: Layout): void {
    let end = 0;
    const { all, innermost } = this;
    for (let i = 0; i < all.length; i++) {
      const loop = all[i];
      if (loop.parent === undefined) end += loop.blockCount;
      else loop.depth = loop.parent.depth + 1;
      (loop.parent?.children ?? this.roots).push(loop);
    }
    for (let i = 0; i < end; i++) layout.blocks.push(order[0]);
    let filled = 0;
    for (let i = 0; i < order.length; i++) {
      const block = order[i];
      const loop = innermost[block.id];
      if (loop === undefined) continue;
      if (loop.header === block) {
        const { parent } = loop;
        loop.first = parent === undefined ? filled : parent.first + parent.filled;
        if (parent === undefined) filled += loop.blockCount;
        else parent.filled += loop.blockCount;
      }
      const position = loop.first + loop.filled++;
      layout.blocks[position] = block;
      layout.positions[block.id] = position;
    }
  }

  /** The innermost loop that holds the block. */
  loopOf(block: Block): Loop | undefined {
    return this.innermost[block.id];
  }

  /** How many loops hold the block. */
  depthOf(block: Block): number {
    return this.loopOf(block)?.depth ?? 0;
  }

  /** Every loop, lowest first, so that inner ones come before those around them. */
  get innermostFirst(): readonly Loop[] {
    this.innerFirst ??=
      this.roots.length === this.all.length ? this.all : this.all.toSorted((a, b) => a.height - b.height);
    return this.innerFirst;
  }
}

/** The loop forest of a function: `fn.analysis(loops)`. */
export const loops: Analysis<LoopForest> = defineAnalysis({
  name: "loops",
  dependsOn: "control-flow",
  compute: (fn) => new LoopForest(fn),
  print: (forest) =>
    forest.all
      .map(
        ({ depth, blocks }) => `loop at depth ${depth}: ${blocks.map(({ name, id }) => `%${name || id}`).join(" ")}\n`,
      )
      .join(""),
});
