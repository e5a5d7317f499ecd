// The loops of a machine function, and an order of its blocks in which each loop is contiguous. A cycle with several
// entries counts as a loop, since it runs as often as one; its header then need not dominate it.
import { FoundLoop, findLoops } from "@ordo/analysis";
import type { Edge, MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";

/** In a state machine of gotos, cycles nest as deep as there are states, and a look at each one's blocks is quadratic. */
const TALLEST_NEST = 12;

/** A loop, whose blocks are `blocks[start]` up to `blocks[end]` of its nest, the header first. */
export class MachineLoop extends FoundLoop<MachineBlock> {
  contains({ position }: MachineBlock): boolean {
    return position >= this.start && position < this.end;
  }
}

function reversePostorder({ blocks, labelLimit }: MachineFunction): MachineBlock[] {
  const postorder: MachineBlock[] = [];
  const path = [blocks[0]];
  // By block id, how many successors are still to be taken. They go last first, so that the result has them first first.
  const remaining: number[] = new Array(labelLimit).fill(-1);
  remaining[blocks[0].id] = blocks[0].successors.length;
  while (path.length > 0) {
    const block = path[path.length - 1];
    if (remaining[block.id] === 0) {
      postorder.push(path.pop()!);
      continue;
    }
    const { target } = block.successors[--remaining[block.id]];
    if (remaining[target.id] >= 0) continue;
    remaining[target.id] = target.successors.length;
    path.push(target);
  }
  return postorder.reverse();
}

const edgesInto = (block: MachineBlock): readonly Edge[] => block.predecessors;
const sourceOf = (edge: Edge): MachineBlock => edge.source;
const isReachable = (edge: Edge): boolean => edge.source.position >= 0;

/** The loops of a function as it was when the nest was made. Making it sets each block's `position` and `loop`. */
export class LoopNest {
  /** The reachable blocks in reverse postorder, but with each loop contiguous. */
  readonly blocks: readonly MachineBlock[];
  readonly hasLoops: boolean;
  /** Whether every loop is entered only at its header. */
  readonly isReducible: boolean;

  constructor(fn: MachineFunction) {
    const graph = {
      reversePostorder: reversePostorder(fn),
      idLimit: fn.labelLimit,
      edgesInto,
      sourceOf,
      tallestNest: TALLEST_NEST,
    };
    const layout = findLoops(graph, (header) => new MachineLoop(header));
    for (const block of fn.blocks) {
      block.position = layout.positions[block.id];
      block.loop = layout.innermost[block.id] ?? null;
    }
    this.blocks = layout.blocks;
    this.hasLoops = layout.loops.length > 0;
    this.isReducible = layout.isReducible;
  }

  /** Makes this the order of the function's blocks, and drops the unreachable ones with their edges. */
  applyOrder(fn: MachineFunction): void {
    if (this.blocks.length < fn.blocks.length) {
      for (const block of this.blocks) block.predecessors = block.predecessors.filter(isReachable);
    }
    fn.blocks = this.blocks.slice();
  }
}
