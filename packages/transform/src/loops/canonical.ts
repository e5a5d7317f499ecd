// The canonical form of a loop: one preheader, one latch, and exit blocks that only the loop leads to. An edge from an
// `indirectbr` cannot be split, and a header that is a landing pad is left alone, so passes check `isCanonical`.
import { type Loop, type LoopForest, loops } from "@ordo/analysis";
import { type Block, defineAnalysis, type IrFunction, reversePostorder } from "@ordo/core";
import { removeUnreachableBlocks } from "../cfg/dead-code.ts";
import { splitPredecessors } from "../cfg/split.ts";

/** Knows the loops of the blocks that are added here, which the forest does not. */
class Canonicalizer {
  private readonly homes = new Map<Block, Loop | undefined>();
  private readonly forest: LoopForest;

  constructor(forest: LoopForest) {
    this.forest = forest;
  }

  private loopOf(block: Block): Loop | undefined {
    return this.forest.loopOf(block) ?? this.homes.get(block);
  }

  private contains(loop: Loop, block: Block): boolean {
    const home = this.loopOf(block);
    return home !== undefined && loop.containsLoop(home);
  }

  private innermostAround(loop: Loop, block: Block): Loop | undefined {
    let around = loop.parent;
    while (around !== undefined && !this.contains(around, block)) around = around.parent;
    return around;
  }

  /** Gives each loop that leaves to `block` an exit of its own, outermost loops first. */
  dedicateExits(exit: Block): void {
    const pending = [exit];
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      for (const [loop, sources] of this.exitingGroups(block)) {
        if (sources.length === block.predecessors.length) continue;
        const split = splitPredecessors(block, sources, "loop.exit");
        if (split === undefined) continue;
        this.homes.set(split, this.innermostAround(loop, block));
        pending.push(split);
        if (!split.isLandingPad) continue;
        // The other edges now lead to a second landing pad, which takes the block's place.
        const other = block.predecessors.find((source) => source !== split)!;
        this.homes.set(other, this.loopOf(block));
        pending.push(other);
        break;
      }
    }
  }

  /**
   * The predecessors of a block, by a loop that they leave. That is the outermost one that does not have them all,
   * since the block is already an exit of its own to any loop that does.
   */
  private exitingGroups(block: Block): Map<Loop, Block[]> {
    const groups = new Map<Loop, Block[]>();
    const { predecessors } = block;
    let around = this.loopOf(predecessors[0]);
    for (const source of predecessors)
      while (around !== undefined && !this.contains(around, source)) around = around.parent;
    for (const source of predecessors) {
      let left: Loop | undefined;
      for (
        let loop = this.loopOf(source);
        loop !== undefined && loop !== around && !this.contains(loop, block);
        loop = loop.parent
      )
        left = loop;
      if (left === undefined) continue;
      if (groups.has(left)) groups.get(left)!.push(source);
      else groups.set(left, [source]);
    }
    return groups;
  }

  giveEntryAndLatch(loop: Loop): void {
    const { header } = loop;
    if ((loop.preheader !== undefined && loop.latch !== undefined) || header.isLandingPad) return;
    const entries = header.predecessors.filter((block) => !this.contains(loop, block));
    const latches = header.predecessors.filter((block) => this.contains(loop, block));
    if (entries.length > 1 || entries[0].terminator.kind !== "br") {
      const preheader = splitPredecessors(header, entries, "loop.preheader");
      if (preheader !== undefined) this.homes.set(preheader, loop.parent);
    }
    const latch = latches.length > 1 ? splitPredecessors(header, latches, "loop.latch") : undefined;
    if (latch === undefined) return;
    this.homes.set(latch, loop);
    latch.moveAfter(latches.reduce((a, b) => (a.id > b.id ? a : b)));
    const ids = latches.map(({ terminator }) =>
      this.loopOf(terminator.block) === loop ? terminator.getMetadata("llvm.loop") : undefined,
    );
    // Back edges with different metadata belong to different loops of the source, and neither speaks for the other.
    if (ids.every((id) => id === ids[0])) latch.terminator.setMetadata("llvm.loop", ids[0]);
    for (let i = 0; i < latches.length; i++)
      if (ids[i] !== undefined) latches[i].terminator.setMetadata("llvm.loop", undefined);
  }
}

/** Whether some edge into a block leaves a loop that does not have all its predecessors. */
function isSharedExit(block: Block, forest: LoopForest): boolean {
  const { predecessors } = block;
  if (predecessors.length < 2) return false;
  const first = forest.loopOf(predecessors[0]);
  const own = forest.loopOf(block);
  let isExit = false;
  let isMixed = false;
  for (let i = 0; i < predecessors.length; i++) {
    const loop = forest.loopOf(predecessors[i]);
    isMixed ||= loop !== first;
    isExit ||= loop !== own && loop !== undefined && !loop.contains(block);
  }
  return isExit && isMixed;
}

const isCanonical = defineAnalysis({
  name: "has-canonical-loops",
  dependsOn: "control-flow",
  compute(fn) {
    const forest = fn.analysis(loops);
    if (forest.all.length === 0) return true;
    const blocks = [...fn.blocks];
    return (
      blocks.length === fn.analysis(reversePostorder).length &&
      forest.all.every(({ preheader, latch }) => preheader !== undefined && latch !== undefined) &&
      !blocks.some((block) => isSharedExit(block, forest))
    );
  },
});

/** Puts every loop in canonical form where that is possible. A function with loops loses its unreachable blocks. */
export function canonicalizeLoops(fn: IrFunction): void {
  if (fn.entry.next === null || fn.analysis(isCanonical)) return;
  removeUnreachableBlocks(fn);
  const forest = fn.analysis(loops);
  const canonicalizer = new Canonicalizer(forest);
  const exits = [...fn.blocks].filter((block) => isSharedExit(block, forest));
  const { blockIdLimit } = fn;
  for (const loop of forest.all) canonicalizer.giveEntryAndLatch(loop);
  // Merging the edges into a header moves the sharing to the block that merges them.
  for (const loop of fn.blockIdLimit === blockIdLimit ? [] : forest.all) {
    for (const block of loop.header.predecessors)
      if (forest.loopOf(block) === undefined && block.predecessors.length > 1) exits.push(block);
  }
  for (const exit of exits) canonicalizer.dedicateExits(exit);
}
