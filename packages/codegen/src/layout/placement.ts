// Orders the blocks in memory, so that the likelier way out of each falls through.
//
// A trace grows from the entry. It goes on to the likeliest successor that no other block has a better claim to, and
// never leaves a loop that has blocks left; when stuck, it takes the next block in reverse postorder. A finished loop
// is rotated so that it closes with a conditional branch. Cold blocks are skipped, and traced at the end.
import type { Edge, MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { InstructionHooks } from "../machine/model.ts";
import { OpcodeTrait, Pseudo } from "../machine/opcode.ts";
import type { LoopNest, MachineLoop } from "./loop-nest.ts";

/** A block is cold if it runs this much less than the header of its loop, or than the entry. */
const COLD_RATIO = 1 / 256;
/** A join is entered by falling through, ahead of its other predecessors, if this edge is so many times likelier. */
const DOMINANT_RATIO = 4;
/** A loop is aligned if its top runs this often for each run of the function. */
const ALIGNED_FREQUENCY = 4;

/** Reorders `fn.blocks`, drops those that are unreachable, and aligns hot loops to `loopAlignment` bytes. */
export function placeBlocks(fn: MachineFunction, nest: LoopNest, loopAlignment: number): void {
  fn.blocks = new Placement(nest, loopAlignment).run();
}

/** A loop that is being placed, or the whole function. */
interface Region {
  readonly loop: MachineLoop | null;
  /** Where it begins in the new order. */
  readonly top: number;
  /** The position in the nest below which it has nothing left to place. */
  cursor: number;
}

class Placement {
  private readonly nest: LoopNest;
  private readonly loopAlignment: number;
  private readonly order: MachineBlock[] = [];
  /** By position in the nest: whether the block is placed, or put off as cold. */
  private readonly isTaken: boolean[] = [];
  /** By position in the nest: the greatest frequency of a forward edge into the block. */
  private readonly bestClaim: number[] = [];
  /** By position in the nest: the forward edges into the block whose sources are not taken. */
  private readonly waiting: number[] = [];

  constructor(nest: LoopNest, loopAlignment: number) {
    this.nest = nest;
    this.loopAlignment = loopAlignment;
  }

  run(): MachineBlock[] {
    const cold = this.findCold();
    this.countClaims(this.nest.blocks);
    this.traceHot();
    if (cold.length === 0) return this.order;
    for (const { position } of cold) {
      this.isTaken[position] = false;
      this.waiting[position] = 0;
    }
    this.countClaims(cold);
    for (const seed of cold) {
      if (this.isTaken[seed.position]) continue;
      for (let block: MachineBlock | null = seed; block !== null; block = this.bestSuccessor(block, null)) {
        this.take(block);
      }
    }
    return this.order;
  }

  private findCold(): MachineBlock[] {
    const { blocks } = this.nest;
    const cold: MachineBlock[] = [];
    for (let position = 0; position < blocks.length; position++) {
      const isCold = position > 0 && this.isCold(blocks[position]);
      if (isCold) cold.push(blocks[position]);
      this.isTaken[position] = isCold;
      this.bestClaim[position] = this.waiting[position] = 0;
    }
    return cold;
  }

  private isCold(block: MachineBlock): boolean {
    const { isTaken } = this;
    const { loop: own, predecessors, position, frequency } = block;
    const loop = own !== null && own.header === block ? (own.parent ?? null) : own;
    if (loop !== null && isTaken[loop.start]) return true;
    const isRare = frequency < (loop === null ? 1 : loop.header.frequency) * COLD_RATIO;
    for (let i = 0; i < predecessors.length; i++) {
      const { source } = predecessors[i];
      if (source.position < 0 || source.position >= position || isTaken[source.position]) continue;
      // The share of a case in a large switch says nothing about its being an error path.
      if (!isRare || frequency >= (source.frequency / source.successors.length) * COLD_RATIO) return false;
    }
    return true;
  }

  private countClaims(blocks: readonly MachineBlock[]): void {
    const { isTaken, waiting, bestClaim } = this;
    for (let index = 0; index < blocks.length; index++) {
      const { position, successors } = blocks[index];
      if (isTaken[position]) continue;
      for (let i = 0; i < successors.length; i++) {
        const { target, frequency } = successors[i];
        if (target.position <= position) continue;
        waiting[target.position]++;
        if (frequency > bestClaim[target.position]) bestClaim[target.position] = frequency;
      }
    }
  }

  private traceHot(): void {
    const { order } = this;
    const regions: Region[] = [{ loop: null, top: 0, cursor: 0 }];
    while (regions.length > 0) {
      const region = regions[regions.length - 1];
      const follower = order.length === 0 ? null : this.bestSuccessor(order[order.length - 1], region.loop);
      const block = follower ?? this.nextInRegion(region);
      if (block === null) {
        if (regions.pop()!.loop !== null) this.finishLoop(region);
        continue;
      }
      const loop = block.loop;
      if (loop?.header === block) regions.push({ loop, top: order.length, cursor: loop.start });
      this.take(block);
    }
  }

  private take(block: MachineBlock): void {
    const { position, successors } = block;
    this.isTaken[position] = true;
    this.order.push(block);
    for (let i = 0; i < successors.length; i++) {
      const target = successors[i].target.position;
      if (target > position) this.waiting[target]--;
    }
  }

  private nextInRegion(region: Region): MachineBlock | null {
    const end = region.loop === null ? this.nest.blocks.length : region.loop.end;
    while (region.cursor < end && this.isTaken[region.cursor]) region.cursor++;
    return region.cursor < end ? this.nest.blocks[region.cursor] : null;
  }

  private bestSuccessor(block: MachineBlock, loop: MachineLoop | null): MachineBlock | null {
    if (!block.last!.has(OpcodeTrait.Jump)) return null;
    const { successors } = block;
    let best: Edge | null = null;
    for (let i = 0; i < successors.length; i++) {
      const edge = successors[i];
      const { position } = edge.target;
      if (edge.kind !== "branch" || this.isTaken[position]) continue;
      if (loop !== null && !loop.contains(edge.target)) continue;
      if (this.waiting[position] > 0 && !this.dominatesJoin(edge, position)) continue;
      const isTie = best !== null && edge.frequency === best.frequency;
      if (best === null || edge.frequency > best.frequency || (isTie && position < best.target.position)) {
        best = edge;
      }
    }
    return best === null ? null : best.target;
  }

  private dominatesJoin(edge: Edge, position: number): boolean {
    if (edge.frequency < this.bestClaim[position]) return false;
    const { target } = edge;
    const isHeader = target.loop?.header === target;
    return !isHeader && edge.frequency >= DOMINANT_RATIO * (target.frequency - edge.frequency);
  }

  private finishLoop({ loop, top }: Region): void {
    const { order } = this;
    const entering = top === 0 ? 0 : fallThroughFrequency(order[top - 1], order[top]);
    if (!this.raiseLatch(top, entering)) this.rotate(loop!, top, entering);
    if (order[top].frequency >= ALIGNED_FREQUENCY) order[top].alignment = this.loopAlignment;
  }

  /** Moves above the header a latch that jumps back from the middle of the loop, if a branch can lead to it instead. */
  private raiseLatch(top: number, entering: number): boolean {
    const { order } = this;
    let best = -1;
    let bestGain = entering + fallThroughFrequency(order[order.length - 1], order[top]);
    for (let index = top + 1; index < order.length - 1; index++) {
      const latch = order[index];
      if (latch.successors.length !== 1) continue;
      const before = order[index - 1];
      const fallsIn = fallThroughFrequency(before, latch);
      const gain =
        fallThroughFrequency(latch, order[top]) -
        (before.successors.length === 2 ? Math.min(fallsIn, before.frequency - fallsIn) : fallsIn);
      if (gain <= bestGain) continue;
      best = index;
      bestGain = gain;
    }
    if (best >= 0) order.splice(top, 0, ...order.splice(best, 1));
    return best >= 0;
  }

  /** Picks the rotation that takes the fewest jumps: it cuts one edge of the cycle, and may fall into an exit. */
  private rotate(loop: MachineLoop, top: number, entering: number): void {
    const { order } = this;
    const size = order.length - top;
    let bestBottom = size - 1;
    let bestGain = Number.NEGATIVE_INFINITY;
    for (let bottom = size - 1; bottom >= 0; bottom--) {
      const block = order[top + bottom];
      const cut = fallThroughFrequency(block, order[top + ((bottom + 1) % size)]);
      const exit = this.exitFrequency(block, loop);
      // Without an exit to fall into, a conditional bottom needs a second jump.
      const penalty = exit === 0 && block.successors.length > 1 ? block.frequency / 2 : 0;
      const gain = exit - cut * (exit > 0 ? 0.5 : 1) - penalty + (bottom === size - 1 ? entering : 0);
      if (gain <= bestGain) continue;
      bestBottom = bottom;
      bestGain = gain;
    }
    if (bestBottom !== size - 1) for (const block of order.splice(top, bestBottom + 1)) order.push(block);
  }

  private exitFrequency(block: MachineBlock, loop: MachineLoop): number {
    if (block.successors.length !== 2) return 0;
    for (let i = 0; i < 2; i++) {
      const edge = block.successors[i];
      const isFree = !this.isTaken[edge.target.position];
      if (edge.kind === "branch" && isFree && !loop.contains(edge.target)) return edge.frequency;
    }
    return 0;
  }
}

function fallThroughFrequency(source: MachineBlock, target: MachineBlock): number {
  const { successors } = source;
  for (let i = 0; i < successors.length; i++) {
    if (successors[i].target === target) return source.last!.has(OpcodeTrait.Jump) ? successors[i].frequency : 0;
  }
  return 0;
}

/** Drops the jumps to the next block, inverting a branch where that makes one, or spares the likelier way a jump. */
export function dropFallThroughJumps(fn: MachineFunction, hooks: InstructionHooks): void {
  const { blocks } = fn;
  for (let i = 0; i < blocks.length; i++) {
    const block = blocks[i];
    const next = i + 1 < blocks.length ? blocks[i + 1] : null;
    const jump = block.last!;
    if (jump.opcode === Pseudo.unreachable) block.remove(jump);
    if (!jump.has(OpcodeTrait.Jump)) continue;
    const branch = jump.previous;
    if (jump.target !== next && branch?.has(OpcodeTrait.Branch)) {
      const taken = branch.target as MachineBlock;
      if (
        taken === next ||
        fallThroughFrequency(block, taken) < fallThroughFrequency(block, jump.target as MachineBlock)
      ) {
        hooks.invertBranch(branch);
        branch.target = jump.target;
        jump.target = taken;
      }
    }
    if (jump.target === next) block.remove(jump);
  }
}
