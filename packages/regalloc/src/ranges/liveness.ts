/**
 * Live ranges, one value at a time: walk backward from each use until the definition. The work is the size of the
 * result, and needs neither dominators nor loops, so irreducible graphs are nothing special.
 *
 * Many values that all cross a long stretch of blocks would make that quadratic, so the walk leaps between *cuts*:
 * blocks that every path from an earlier block to a later one enters, and that no edge goes back across.
 */
import type { Block } from "../flow.ts";
import { DEF, LATE, type Problem } from "../problem.ts";
import { afterDefinition, newSegment, type Segment, type Use, type Value } from "../value.ts";
import type { LiveFunction } from "./live-function.ts";

/** A leap counts blocks that leave the function as live, which is safe but not precise, so short ones are walked. */
const SHORTEST_LEAP = 64;
/** Sorting the live blocks costs as much as looking at this many others for each. */
const SORTING_COST = 8;

/** Sets `segments` of every value, and makes every read name the original of a copy. */
export function computeLiveness(fn: LiveFunction): void {
  const { problem } = fn;
  const { definitions } = problem;
  resolveCopies(problem.copies);
  collectReads(problem);
  let walk: BackwardWalk | null = null;
  for (let index = 0; index < definitions.length; index++) {
    const value = definitions[index];
    const { definedAt, liveEnd } = value;
    if (value.farReads !== null) {
      walk ??= new BackwardWalk(fn);
      value.segments = walk.liveRange(value);
    } else if (liveEnd >= 0) value.segments = [newSegment(value, definedAt, liveEnd)];
    else if (value.parameter < 0) value.segments = [newSegment(value, definedAt, afterDefinition(value))];
  }
}

/** Shortens each chain of copies to one link. */
function resolveCopies(copies: readonly Value[]): void {
  for (let index = 0; index < copies.length; index++) {
    let original = copies[index].source!;
    for (let steps = 0; original.source !== null; steps++) {
      if (steps > copies.length) throw notDominated(original);
      original = original.source;
    }
    for (let copy = copies[index], next = copy.source!; next !== original; copy = next, next = copy.source!) {
      copy.source = original;
    }
  }
}

function collectReads({ operands, edges }: Problem): void {
  for (let index = 0; index < operands.length; index++) {
    const use = operands[index];
    const { flags } = use;
    if ((flags & DEF) !== 0) continue;
    // A fixed use reads a copy that is made in the gap, so the value itself need not reach the instruction.
    if (use.register >= 0) use.position--;
    else if ((flags & LATE) !== 0) use.position++;
    addRead(use);
  }
  for (let index = 0; index < edges.length; index++) {
    const passed = edges[index].arguments;
    for (let parameter = 0; passed !== null && parameter < passed.length; parameter++) {
      const argument = passed[parameter];
      argument.position = argument.block.end - 1;
      addRead(argument);
    }
  }
}

function addRead(use: Use): void {
  let { value } = use;
  if (value.source !== null) value = use.value = value.source;
  const { block } = value;
  if (use.block === block) {
    const end = use.position + 1;
    if (end <= (value.definedAt | 1)) throw notDominated(value);
    if (end > value.liveEnd) value.liveEnd = end;
  } else {
    if (block === null) throw new Error(`register allocation: value ${value.id} is used but never defined`);
    use.next = value.farReads;
    value.farReads = use;
  }
}

/** For each block, the first cut at or after it, or the number of blocks. */
function findCuts({ blocks, edges }: Problem): Int32Array {
  const count = blocks.length;
  const cuts = new Int32Array(count + 1);
  for (let index = 0; index < edges.length; index++) {
    const source = edges[index].source.index;
    const target = edges[index].targetIndex;
    cuts[(source < target ? source : target) + 1]++;
    cuts[target > source ? target : source + 1]--;
  }
  for (let block = 1; block < count; block++) cuts[block] += cuts[block - 1];
  cuts[count] = count;
  for (let block = count - 1; block >= 0; block--) cuts[block] = cuts[block] === 0 ? block : cuts[block + 1];
  return cuts;
}

class BackwardWalk {
  private readonly fn: LiveFunction;
  /** `null` if the function is too short for a leap. */
  private readonly nextCut: Int32Array | null;
  /** The first `count` are the blocks that the current value is live in, its own first. */
  private readonly reached: Block[] = [];
  private count = 0;
  private lowest = 0;
  private highest = 0;

  constructor(fn: LiveFunction) {
    this.fn = fn;
    this.nextCut = fn.problem.blocks.length > SHORTEST_LEAP ? findCuts(fn.problem) : null;
  }

  liveRange(value: Value): Segment[] {
    const own = value.block!;
    this.count = 0;
    this.reach(value, own, own.end);
    own.liveEnd = value.liveEnd < 0 ? afterDefinition(value) : value.liveEnd;
    for (let use = value.farReads; use !== null; use = use.next) this.reach(value, use.block, use.position + 1);
    this.walk(value);
    const { count, lowest, highest } = this;
    this.fn.statistics.steps += count;
    if (highest - lowest < SORTING_COST * count) return joinBlocks(value, this.fn.problem.blocks, lowest, highest + 1);
    const sorted = this.reached.slice(0, count).sort((a, b) => a.index - b.index);
    return joinBlocks(value, sorted, 0, count);
  }

  private reach(value: Value, block: Block, end: number): void {
    if (block.visitor !== value) {
      block.visitor = value;
      block.liveEnd = end;
      this.reached[this.count++] = block;
    } else if (end > block.liveEnd) block.liveEnd = end;
  }

  /** Follows the value up from every block that it is live into. */
  private walk(value: Value): void {
    const { reached, nextCut } = this;
    let lowest = reached[0].index;
    let highest = lowest;
    const firstCut = nextCut === null ? this.fn.problem.blocks.length : nextCut[lowest + 1];
    for (let next = 1; next < this.count; next++) {
      const block = reached[next];
      const { index } = block;
      if (index > highest) highest = index;
      else if (index < lowest) lowest = index;
      const leaps = index - firstCut > SHORTEST_LEAP && nextCut![index] === index;
      if (leaps) this.reach(value, this.fn.problem.blocks[firstCut], block.start);
      for (let edge = block.incoming; edge !== null; edge = edge.nextIncoming) {
        const { source } = edge;
        // A cut may head a loop, whose back edges the leap does not cover.
        if (!leaps || source.index >= index) this.reach(value, source, source.end);
      }
    }
    if (lowest === 0 && reached[0].index !== 0) throw notDominated(value);
    this.lowest = lowest;
    this.highest = highest;
  }
}

/** The segments of `value` in `blocks[first]` up to `blocks[end]`, which are in order. */
function joinBlocks(value: Value, blocks: readonly Block[], first: number, end: number): Segment[] {
  const own = value.block;
  const segments: Segment[] = [];
  let from = 0;
  let to = -1;
  for (let index = first; index < end; index++) {
    const block = blocks[index];
    if (block.visitor !== value) continue;
    if (block === own || block.start > to) {
      if (to >= 0) segments.push(newSegment(value, from, to));
      from = block === own ? value.definedAt : block.start;
    }
    if (block.liveEnd > to) to = block.liveEnd;
  }
  segments.push(newSegment(value, from, to));
  return segments;
}

function notDominated(value: Value): Error {
  return new Error(`register allocation: value ${value.id} is not defined on every path to its uses`);
}
