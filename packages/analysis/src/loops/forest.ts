// The forest of natural loops. A loop is a header and the blocks that reach one of its back edges without leaving
// what the header dominates. A cycle with several entries is no loop; its blocks belong to the loop around it.
//
// Nearly every function is reducible, and then all its cycles are loops. The dominator tree is built only for the rest.
import {
  type Analysis,
  type Block,
  defineAnalysis,
  dominators,
  type IrFunction,
  reversePostorder,
  type Value,
} from "@ordo/core";
import { type FlowGraph, FoundLoop, findLoops, type LoopLayout } from "./finder.ts";

const NO_LOOPS: LoopLayout<Block, Loop> = { loops: [], innermost: [], blocks: [], positions: [], isReducible: true };

/** A natural loop. A block that was added after the forest was computed counts as outside it. */
export class Loop extends FoundLoop<Block> {
  /** The loops immediately within it, in reverse postorder. */
  readonly children: readonly Loop[] = [];
  /** 1 for an outermost loop. */
  readonly depth: number = 1;
  private layout = NO_LOOPS;
  /** The `controlFlowVersion` for which the next two were found. */
  private edgesVersion = -1;
  private onlyEntry: Block | undefined = undefined;
  private onlyLatch: Block | undefined = undefined;
  private blockList: Block[] | undefined = undefined;
  private exitingList: Block[] | undefined = undefined;

  /** @internal Completes a loop whose parent is complete. */
  attach(layout: LoopLayout<Block, Loop>): void {
    this.layout = layout;
    if (this.parent === undefined) return;
    (this as { depth: number }).depth = this.parent.depth + 1;
    (this.parent.children as Loop[]).push(this);
  }

  /** Its blocks and those of inner loops: the header first, and each before its successors except along back edges. */
  get blocks(): readonly Block[] {
    this.blockList ??= this.layout.blocks.slice(this.start, this.end);
    return this.blockList;
  }

  contains(block: Block): boolean {
    const position = this.layout.positions[block.id] ?? -1;
    return position >= this.start && position < this.end;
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
    if (this.edgesVersion !== this.header.function.controlFlowVersion) this.findEdges();
    return this.onlyEntry?.terminator.kind === "br" ? this.onlyEntry : undefined;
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

const edgesInto = (block: Block): readonly Block[] => block.predecessors;
const sourceOf = (source: Block): Block => source;

function layoutOf(fn: IrFunction, closesLoop: FlowGraph<Block, Block>["closesLoop"]): LoopLayout<Block, Loop> {
  const graph = {
    reversePostorder: fn.analysis(reversePostorder),
    idLimit: fn.blockIdLimit,
    edgesInto,
    sourceOf,
    closesLoop,
  };
  return findLoops(graph, (header) => new Loop(header));
}

/** All the loops of a function. */
export class LoopForest {
  /** The outermost loops, in reverse postorder. */
  readonly roots: readonly Loop[];
  /** Every loop, in reverse postorder of the headers: outer before inner, and earlier before later. */
  readonly all: readonly Loop[];
  /** @internal */
  readonly layout: LoopLayout<Block, Loop>;
  private innerFirst: readonly Loop[] | undefined = undefined;

  /** @internal */
  constructor(layout: LoopLayout<Block, Loop>) {
    const all = layout.loops;
    this.layout = layout;
    this.all = all;
    this.roots = all.filter((loop) => loop.parent === undefined);
    for (const loop of all) loop.attach(layout);
  }

  /** Whether each loop is entered only at its header. */
  get isReducible(): boolean {
    return this.layout.isReducible;
  }

  /** The innermost loop that holds the block. */
  loopOf(block: Block): Loop | undefined {
    return this.layout.innermost[block.id];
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

/** Like {@link loops}, but a cycle with several entries counts too, and its header does not dominate it. For costs. */
export const cycles: Analysis<LoopForest> = defineAnalysis({
  name: "cycles",
  dependsOn: "control-flow",
  compute: (fn) => new LoopForest(hasBackwardEdge(fn) ? layoutOf(fn, undefined) : NO_LOOPS),
});

/** The loop forest of a function: `fn.analysis(loops)`. */
export const loops: Analysis<LoopForest> = defineAnalysis({
  name: "loops",
  dependsOn: "control-flow",
  compute(fn) {
    const forest = fn.analysis(cycles);
    if (forest.isReducible) return forest;
    const tree = fn.analysis(dominators);
    return new LoopForest(layoutOf(fn, (source, header) => tree.dominates(header, source)));
  },
  print: (forest) =>
    forest.all
      .map(
        ({ depth, blocks }) => `loop at depth ${depth}: ${blocks.map(({ name, id }) => `%${name || id}`).join(" ")}\n`,
      )
      .join(""),
});
