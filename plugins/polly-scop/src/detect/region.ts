// The code that one model stands for: a loop, or several that follow one another, with all that is within them.
//
// The blocks on the way from one loop to the next are links. Control may enter and leave at a link, as it does round
// the guard of a loop. The new code stands only for the runs that go through every loop in turn.
import type { Loop } from "@ordo/analysis";
import { type Block, dominators, type Instruction, type Value } from "@ordo/core";

const MAX_LINKS = 4;

/** Consecutive loops of one depth. Each has a preheader and is left at its latch alone. */
export class Region {
  readonly roots: readonly Loop[];
  /** Each before its successors, except along back edges. */
  readonly blocks: readonly Block[];
  /** For each link, the block before it on the way. */
  readonly links: ReadonlyMap<Block, Block>;

  constructor(roots: readonly Loop[], blocks = roots[0].blocks, links: ReadonlyMap<Block, Block> = new Map()) {
    this.roots = roots;
    this.blocks = blocks;
    this.links = links;
  }

  get header(): Block {
    return this.roots[0].header;
  }

  /** The block just before the region. */
  get entry(): Block {
    return this.roots[0].preheader!;
  }

  contains(block: Block): boolean {
    return this.roots.some((root) => root.contains(block)) || this.links.has(block);
  }

  defines(value: Value): value is Instruction {
    return value.isInstruction() && this.contains(value.block);
  }

  /** Whether code that the new loops may lead to uses the value. */
  isUsedAfter(value: Instruction): boolean {
    for (let use = value.firstUse; use !== null; use = use.next) {
      const { user } = use;
      if (!this.contains(user.block) || (user.kind === "phi" && !this.contains(user.incomingBlocks[use.index])))
        return true;
    }
    return false;
  }

  /** The region with a sibling of its loops added, if that comes next. */
  followedBy(next: Loop): Region | undefined {
    const last = this.roots.at(-1)!;
    const way = wayBetween(last.exitBlocks[0], next.preheader!, MAX_LINKS);
    if (way === undefined) return undefined;
    const links = new Map([...this.links, ...way.map((block, i) => [block, way[i - 1] ?? last.latch!] as const)]);
    const region = new Region([...this.roots, next], [...this.blocks, ...way, ...next.blocks], links);
    return [...links.keys()].every((link) => region.hasPlainEntries(link)) ? region : undefined;
  }

  /** Whether no run that comes from after the region can reach the link with values of the region still live. */
  private hasPlainEntries({ predecessors, function: fn }: Block): boolean {
    const tree = fn.analysis(dominators);
    const dominating = [...this.roots.map(({ header }) => header), ...this.links.keys()];
    return predecessors.every(
      (from) =>
        this.contains(from) ||
        this.links.has(from.singlePredecessor ?? from) ||
        !dominating.some((block) => tree.dominates(block, from)),
    );
  }
}

function wayBetween(from: Block, to: Block, most: number): Block[] | undefined {
  if (from === to) return [to];
  const { kind } = from.terminator;
  if (most === 1 || (kind !== "br" && kind !== "condbr")) return undefined;
  const ways = from.successors.map((next) => wayBetween(next, to, most - 1)).filter((way) => way !== undefined);
  return ways.length === 1 && !ways[0].includes(from) ? [from, ...ways[0]] : undefined;
}
