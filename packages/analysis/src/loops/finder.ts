// The one loop finder, for the blocks of the IR and of the machine alike.
//
// A block is a header if an edge that does not lead on in reverse postorder comes to it. Headers are taken last first,
// so inner loops before outer ones, and each walks backwards from its latches, stepping over finished loops by
// union-find. A walk that comes out above its header has found a side entry: the cycle is then a loop around the entry
// that comes first, and its header does not dominate it, and a walk that steps over it must go on from its side
// entries too. A caller that wants natural loops only says which back edges count.
//
// The blocks are then laid out so that every loop is one range, which makes membership two comparisons.

/** A control-flow graph whose blocks have small ids. */
export interface FlowGraph<Block extends { readonly id: number }, Edge> {
  /** The reachable blocks. */
  readonly reversePostorder: readonly Block[];
  readonly idLimit: number;
  edgesInto(block: Block): readonly Edge[];
  sourceOf(edge: Edge): Block;
  /** Whether an edge that leads back closes a loop. By default every one does. */
  closesLoop?(source: Block, header: Block): boolean;
  /** A loop of this height or more is dissolved in the loop around it, if there is one. By default none is. */
  readonly tallestNest?: number;
}

/** What {@link findLoops} fills in. A loop's blocks stand from `start` up to `end` in the layout, the header first. */
export abstract class FoundLoop<Block> {
  readonly header: Block;
  /** The loop immediately around it. */
  readonly parent: this | undefined = undefined;
  readonly start: number = 0;
  readonly end: number = 0;
  /** How many blocks it has, those of inner loops included. */
  readonly blockCount: number = 1;
  /** 0 for an innermost loop, and otherwise one more than its highest child. Loops of one height are disjoint. */
  readonly height: number = 0;
  /** @internal A loop around it, for union-find. */
  ancestor: this | undefined = undefined;

  constructor(header: Block) {
    this.header = header;
  }
}

/** The loops of a graph. */
export interface LoopLayout<Block, Loop> {
  /** In reverse postorder of the headers: outer before inner, and earlier before later. */
  readonly loops: readonly Loop[];
  /** By block id, the innermost loop that holds it. */
  readonly innermost: readonly (Loop | undefined)[];
  /** The reachable blocks in reverse postorder, but with each loop contiguous. */
  readonly blocks: readonly Block[];
  /** By block id, its index in `blocks`, or -1. */
  readonly positions: readonly number[];
  /** Whether every loop is entered only at its header. */
  readonly isReducible: boolean;
}

type Filling<Loop> = { -readonly [Field in keyof Loop]: Loop[Field] };

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (lists.get(key)?.push(item) === undefined) lists.set(key, [item]);
}

function outermost<Loop extends FoundLoop<unknown>>(loop: Loop): Loop {
  let root = loop;
  while (root.ancestor !== undefined) root = root.ancestor;
  for (let current = loop; current !== root; ) {
    const next = current.ancestor!;
    current.ancestor = root;
    current = next;
  }
  return root;
}

/** Returns the loops that stay. Outer ones come first, so each loop's parent is already one of those. */
function dissolveTallLoops<Loop extends FoundLoop<unknown>>(
  loops: Loop[],
  innermost: (Loop | undefined)[],
  limit: number,
): Loop[] {
  if (loops.every(({ height }) => height < limit)) return loops;
  const standIn = (loop: Loop | undefined): Loop | undefined =>
    loop && loop.height >= limit ? (loop.parent ?? loop) : loop;
  for (const loop of loops) (loop as { parent: unknown }).parent = standIn(loop.parent);
  for (let id = 0; id < innermost.length; id++) innermost[id] = standIn(innermost[id]);
  return loops.filter((loop) => standIn(loop) === loop);
}

/** Orders the blocks loop by loop, and overwrites `positions`. Each loop's `end` advances as its blocks are placed. */
function layOut<Block extends { readonly id: number }>(
  order: readonly Block[],
  innermost: readonly (Filling<FoundLoop<Block>> | undefined)[],
  positions: number[],
): Block[] {
  const blocks = order.slice();
  const whole = { end: 0 };
  for (const block of order) {
    const loop = innermost[block.id];
    if (loop?.header === block) {
      const around: { end: number } = loop.parent ?? whole;
      loop.start = loop.end = around.end;
      around.end += loop.blockCount;
    }
    const position = (loop ?? whole).end++;
    blocks[position] = block;
    positions[block.id] = position;
  }
  return blocks;
}

/** Finds the loops of any control-flow graph, in almost linear time. Passes on the IR use the analysis `loops`. */
export function findLoops<Block extends { readonly id: number }, Edge, Loop extends FoundLoop<Block>>(
  graph: FlowGraph<Block, Edge>,
  makeLoop: (header: Block) => Loop,
): LoopLayout<Block, Loop> {
  const order = graph.reversePostorder;
  const ranks: number[] = new Array(graph.idLimit).fill(-1);
  for (let rank = 0; rank < order.length; rank++) ranks[order[rank].id] = rank;
  const innermost: (Loop | undefined)[] = new Array(graph.idLimit).fill(undefined);
  const loops: Loop[] = [];
  const pending: Block[] = [];
  // A side entry waits under the rank of its source. Only headers from there up can have that source in their loops.
  const enteredFrom = new Map<number, Loop[]>();
  const sideEntries = new Map<FoundLoop<Block>, Block[]>();
  for (let top = order.length - 1; top >= 0; top--) {
    const header = order[top];
    if (enteredFrom.size > 0)
      for (const entered of enteredFrom.get(top) ?? []) append(sideEntries, outermost(entered), header);
    for (const edge of graph.edgesInto(header)) {
      const source = graph.sourceOf(edge);
      if (ranks[source.id] >= top && (graph.closesLoop?.(source, header) ?? true)) pending.push(source);
    }
    if (pending.length === 0) continue;
    const loop = makeLoop(header);
    const filling: Filling<FoundLoop<Block>> = loop;
    loops.push(loop);
    innermost[header.id] = loop;
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      const known = innermost[block.id];
      const inner: Filling<FoundLoop<Block>> | undefined = known && outermost(known);
      if (inner === loop) continue;
      filling.blockCount += inner?.blockCount ?? 1;
      if (inner === undefined) innermost[block.id] = loop;
      else {
        inner.parent = inner.ancestor = loop;
        filling.height = Math.max(loop.height, inner.height + 1);
        for (const source of sideEntries.get(inner) ?? []) pending.push(source);
      }
      for (const edge of graph.edgesInto(inner?.header ?? block)) {
        const source = graph.sourceOf(edge);
        const rank = ranks[source.id];
        if (rank > top) pending.push(source);
        else if (rank < top && rank >= 0) append(enteredFrom, rank, loop);
      }
    }
  }
  const kept = dissolveTallLoops(loops.reverse(), innermost, graph.tallestNest ?? Infinity);
  const blocks = kept.length === 0 ? order : layOut(order, innermost, ranks);
  return { loops: kept, innermost, blocks, positions: ranks, isReducible: enteredFrom.size === 0 };
}
