// Reverse postorder and the dominator tree. The tree is built by Lengauer and Tarjan's algorithm with path compression,
// which no graph makes quadratic. It is then numbered depth first, so that a dominance query is two comparisons.
import { type Analysis, defineAnalysis } from "../plugin/analysis.ts";
import type { Block } from "./block.ts";
import type { IrFunction } from "./function.ts";
import type { Instruction } from "./instruction-kinds.ts";
import type { Use, Value } from "./value.ts";

/** A depth-first search from the entry. Blocks are named by their position in preorder. */
interface Search {
  readonly preorder: Block[];
  readonly parents: number[];
  /** By block id; -1 for a block that is not reached. */
  readonly numbers: number[];
  readonly reversePostorder: Block[];
}

const filled = (length: number, value: number): number[] => new Array(length).fill(value);

function search(fn: IrFunction): Search {
  const numbers = filled(fn.blockIdLimit, -1);
  const preorder = [fn.entry];
  const parents = [0];
  const postorder: Block[] = [];
  // Successors are taken last first, so that reverse postorder lists them first first.
  const remaining = [fn.entry.successors.length];
  numbers[fn.entry.id] = 0;
  for (let current = 0; postorder.length < preorder.length; ) {
    if (remaining[current] === 0) {
      postorder.push(preorder[current]);
      current = parents[current];
      continue;
    }
    const successor = preorder[current].successors[--remaining[current]];
    if (numbers[successor.id] >= 0) continue;
    parents.push(current);
    current = preorder.length;
    numbers[successor.id] = current;
    preorder.push(successor);
    remaining.push(successor.successors.length);
  }
  return { preorder, parents, numbers, reversePostorder: postorder.reverse() };
}

const depthFirstSearch = defineAnalysis({ name: "depth-first-search", dependsOn: "control-flow", compute: search });

/** The reachable blocks of a function, each before its successors except along back edges. */
export const reversePostorder: Analysis<readonly Block[]> = defineAnalysis({
  name: "reverse-postorder",
  dependsOn: "control-flow",
  compute: (fn) => fn.analysis(depthFirstSearch).reversePostorder,
});

function immediateDominators({ preorder, parents, numbers }: Search): number[] {
  const ancestors = parents.slice();
  const dominators = parents.slice();
  const semis = parents.map((_, i) => i);
  const labels = semis.slice();
  const path: number[] = [];
  /** The block with the least semidominator on the way from `v` up through the blocks after `w`. */
  const least = (v: number, w: number): number => {
    for (let u = v; ancestors[u] > w; u = ancestors[u]) path.push(u);
    while (path.length > 0) {
      const u = path.pop()!;
      const above = ancestors[u];
      if (semis[labels[above]] < semis[labels[u]]) labels[u] = labels[above];
      ancestors[u] = ancestors[above];
    }
    return labels[v];
  };
  // The blocks whose semidominator is not their parent wait for it, in lists that are linked through `nextWaiting`.
  const firstWaiting = filled(preorder.length, 0);
  const nextWaiting = firstWaiting.slice();
  for (let w = preorder.length - 1; w >= 0; w--) {
    for (let v = firstWaiting[w]; v !== 0; v = nextWaiting[v]) {
      const u = least(v, w);
      dominators[v] = semis[u] < w ? u : w;
    }
    const { predecessors } = preorder[w];
    let semi = parents[w];
    for (let i = 0; predecessors.length > 1 && i < predecessors.length; i++) {
      const v = numbers[predecessors[i].id];
      if (v >= 0) semi = Math.min(semi, v <= w ? v : semis[least(v, w)]);
    }
    semis[w] = semi;
    if (semi === parents[w]) continue;
    nextWaiting[w] = firstWaiting[semi];
    firstWaiting[semi] = w;
  }
  for (let w = 1; w < preorder.length; w++) if (dominators[w] !== semis[w]) dominators[w] = dominators[dominators[w]];
  return dominators;
}

const NO_CHILDREN: Block[] = [];

/** Which blocks lie on every path from the entry to which others. A block added since counts as unreachable. */
export class DominatorTree {
  /** The reachable blocks in reverse postorder of the control-flow graph. */
  readonly reversePostorder: readonly Block[];
  /** The reachable blocks in preorder of the tree, with siblings in reverse postorder. */
  readonly preorder: readonly Block[];
  // All by block id.
  private readonly parents: (Block | undefined)[];
  private readonly childLists: Block[][];
  private readonly firsts: number[];
  private readonly sizes: number[];
  private readonly depths: number[];

  /** @internal */
  constructor(fn: IrFunction) {
    const found = fn.analysis(depthFirstSearch);
    const dominators = immediateDominators(found);
    const order = found.reversePostorder;
    const limit = found.numbers.length;
    this.reversePostorder = order;
    this.parents = new Array(limit).fill(undefined);
    this.childLists = new Array(limit).fill(NO_CHILDREN);
    this.firsts = filled(limit, -1);
    this.sizes = filled(limit, 1);
    this.depths = filled(limit, 0);
    for (let i = order.length - 1; i > 0; i--) {
      const { id } = order[i];
      const parent = found.preorder[dominators[found.numbers[id]]];
      this.parents[id] = parent;
      this.sizes[parent.id] += this.sizes[id];
    }
    const preorder = order.slice();
    this.firsts[fn.entry.id] = 0;
    for (let i = 1; i < order.length; i++) {
      const block = order[i];
      const parent = this.parents[block.id]!.id;
      const siblings = this.childLists[parent];
      if (siblings === NO_CHILDREN) {
        this.firsts[block.id] = this.firsts[parent] + 1;
        this.childLists[parent] = [block];
      } else {
        const elder = siblings[siblings.length - 1].id;
        this.firsts[block.id] = this.firsts[elder] + this.sizes[elder];
        siblings.push(block);
      }
      this.depths[block.id] = this.depths[parent] + 1;
      preorder[this.firsts[block.id]] = block;
    }
    this.preorder = preorder;
  }

  /** The block's position in {@link preorder}, or -1 if it is unreachable. */
  indexOf(block: Block): number {
    return block.id < this.firsts.length ? this.firsts[block.id] : -1;
  }

  isReachable(block: Block): boolean {
    return block.id < this.firsts.length && this.firsts[block.id] >= 0;
  }

  /** `undefined` for the entry and for unreachable blocks. */
  immediateDominator(block: Block): Block | undefined {
    return this.parents[block.id];
  }

  /** The blocks that it dominates immediately, in reverse postorder. */
  children(block: Block): readonly Block[] {
    return this.childLists[block.id] ?? NO_CHILDREN;
  }

  /** The distance of a reachable block from the entry, in the tree. */
  depth(block: Block): number {
    return this.depths[block.id];
  }

  /** A block dominates itself, and every block dominates an unreachable one. */
  dominates(a: Block, b: Block): boolean {
    const { firsts } = this;
    const position = b.id < firsts.length ? firsts[b.id] : -1;
    if (position < 0) return true;
    const first = a.id < firsts.length ? firsts[a.id] : -1;
    return first >= 0 && first <= position && position < first + this.sizes[a.id];
  }

  /** Whether every path to `block` takes the edge from `from` to `to`, which must be the only one between them. */
  edgeDominates(from: Block, to: Block, block: Block): boolean {
    if (!this.dominates(to, block)) return false;
    if (to.predecessors.length === 1) return to.predecessors[0] === from;
    let edges = 0;
    for (const predecessor of to.predecessors) {
      if (predecessor === from) edges++;
      else if (!this.dominates(to, predecessor)) return false;
    }
    return edges === 1;
  }

  /** Whether `value` has been computed on every path to just before `position`. */
  isAvailableAt(value: Value, position: Instruction): boolean {
    if (!value.isInstruction()) return true;
    const { block } = position;
    if (value.kind === "invoke") return this.edgeDominates(value.block, value.normalTarget, block);
    if (value.block !== block) return this.dominates(value.block, block);
    return value.comesBefore(position) || !this.isReachable(block);
  }

  /** Whether `value` may stand in the operand slot `use`. A phi reads its operand on the incoming edge. */
  dominatesUse(value: Value, use: Use): boolean {
    const { user } = use;
    if (user.kind !== "phi" || !value.isInstruction()) return this.isAvailableAt(value, user);
    const from = user.incomingBlocks[use.index];
    if (value.kind !== "invoke") return this.dominates(value.block, from);
    if (from === value.block && user.block === value.normalTarget) return true;
    return this.edgeDominates(value.block, value.normalTarget, from);
  }
}

/** The dominator tree of a function: `fn.analysis(dominators)`. */
export const dominators: Analysis<DominatorTree> = defineAnalysis({
  name: "dominators",
  dependsOn: "control-flow",
  compute: (fn) => new DominatorTree(fn),
  print: (tree) =>
    tree.preorder
      .map((block) => {
        const parent = tree.immediateDominator(block);
        return `%${block.name || block.id}${parent ? ` is under %${parent.name || parent.id}` : " is the entry"}\n`;
      })
      .join(""),
});
