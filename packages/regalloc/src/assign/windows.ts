/**
 * Finds where a bundle could gain from a register, in a time that depends on its uses and not on the blocks between.
 *
 * A register saves nothing at a lone use: the value has to be loaded either way. It pays where uses are close
 * together, and around the loops that hold them. Such a stretch of positions is a *window*.
 *
 * A loop is taken to be the blocks from the target of a backward edge to its source. That is exact when loops are
 * contiguous, and any other answer is only slower code.
 */
import type { Problem } from "../problem.ts";
import { cut, type Segment } from "../value.ts";

/** A loop of more blocks is large. Loops around the innermost have less to gain. */
const LARGEST_INNER_LOOP = 96;
/**
 * A large loop, such as an interpreter's, is looked at as a whole only for a value that is used on this share of its
 * turns, and only so many times.
 */
const LEAST_USES_A_TURN = 0.25;
const MOST_LOOKS = 48;
const LARGEST_OUTER_LOOP = 16;
/** Uses that are at most this many blocks apart share a window. */
const LONGEST_BRIDGE = 8;
/** Keeps it cheap to split a window again and again. */
const MOST_USES = 256;

/** The positions `from` up to `to`. */
export interface Range {
  from: number;
  to: number;
}

interface Loop extends Range {
  readonly blockCount: number;
  /** The loop that the window of a use in this one covers, if any. */
  window: Loop | null;
  /** The innermost large loop around it, or itself. */
  large: Loop | null;
  readonly frequency: number;
  looks: number;
}

interface Window extends Range {
  useCount: number;
  hasLoop: boolean;
}

/** The loops of one function. */
export class Windows {
  private readonly problem: Problem;
  /** By block: the innermost loop. */
  private readonly loops: (Loop | null)[] = [];

  constructor(problem: Problem) {
    this.problem = problem;
    const open: Loop[] = [];
    let loop: Loop | null = null;
    const { blocks } = problem;
    for (let index = 0; index < blocks.length; index++) {
      const block = blocks[index];
      while (loop !== null && loop.to <= block.start) loop = open.pop() ?? null;
      let last = -1;
      for (let edge = block.incoming; edge !== null; edge = edge.nextIncoming) {
        if (edge.source.index > last) last = edge.source.index;
      }
      if (last >= index) {
        const parent: Loop | null = loop;
        loop = {
          from: block.start,
          to: blocks[last].end,
          blockCount: last + 1 - index,
          window: null,
          large: parent?.large ?? null,
          frequency: block.frequency,
          looks: 0,
        };
        if (loop.blockCount > LARGEST_INNER_LOOP) loop.large = loop;
        if (parent !== null) open.push(parent);
        if (parent !== null && parent.blockCount <= LARGEST_OUTER_LOOP) loop.window = parent.window;
        else if (loop.blockCount <= LARGEST_INNER_LOOP) loop.window = loop;
      }
      this.loops.push(loop);
    }
  }

  /** Whether the segments span a large loop, and are used so much in it that they deserve to be one window. */
  deserveOneWindow(segments: readonly Segment[]): boolean {
    const span = segments[segments.length - 1].to - segments[0].from;
    let weights: Map<Loop, number> | undefined;
    for (const { firstUse, to } of segments) {
      for (let use = firstUse; use !== null && use.position < to; use = use.next) {
        const loop = this.loops[use.block.index]?.large ?? null;
        if (loop === null || loop.looks >= MOST_LOOKS || 2 * span < loop.to - loop.from) continue;
        weights ??= new Map();
        weights.set(loop, (weights.get(loop) ?? 0) + use.weight);
        if (weights.get(loop)! < LEAST_USES_A_TURN * loop.frequency) continue;
        loop.looks++;
        return true;
      }
    }
    return false;
  }

  /** The windows of some segments, in order. */
  around(segments: readonly Segment[]): Range[] {
    const { blockAt } = this.problem;
    const windows: Window[] = [];
    let latest: Window | null = null;
    for (let index = 0; index < segments.length; index++) {
      const { firstUse, to: end } = segments[index];
      for (let use = firstUse; use !== null && use.position < end; use = use.next) {
        if (use.weight === 0) continue;
        const block = blockAt[use.position >> 1];
        const loop = this.loops[block.index]?.window ?? null;
        const from = loop === null ? block.start : loop.from;
        const to = loop === null || loop.to < block.end ? block.end : loop.to;
        const gap = use.position & ~1;
        if (latest !== null && latest.useCount >= MOST_USES && gap > latest.from) {
          latest.to = Math.min(latest.to, gap);
          latest = { from: Math.max(from, latest.to), to, useCount: 1, hasLoop: loop !== null };
          windows.push(latest);
        } else if (
          latest !== null &&
          blockAt[from >> 1].index - blockAt[(latest.to - 1) >> 1].index <= LONGEST_BRIDGE
        ) {
          if (to > latest.to) latest.to = to;
          latest.useCount++;
          latest.hasLoop ||= loop !== null;
        } else {
          if (latest !== null && isBarren(latest)) windows.pop();
          latest = { from, to, useCount: 1, hasLoop: loop !== null };
          windows.push(latest);
        }
      }
    }
    if (latest !== null && isBarren(latest)) windows.pop();
    return windows;
  }

  /** The innermost loop around the heaviest use, if it has one and the uses in it weigh more than `least`. */
  hottestLoop(segments: readonly Segment[], least: number): Range | null {
    let loop: Loop | null = null;
    let heaviest = 0;
    for (const { firstUse, to } of segments) {
      for (let use = firstUse; use !== null && use.position < to; use = use.next) {
        if (use.weight <= heaviest) continue;
        heaviest = use.weight;
        loop = this.loops[use.block.index];
      }
    }
    if (loop === null) return null;
    let weight = 0;
    for (const { firstUse, to } of segments) {
      for (let use = firstUse; use !== null && use.position < to; use = use.next) {
        if (use.position >= loop.from && use.position < loop.to) weight += use.weight;
      }
    }
    return weight > least ? loop : null;
  }
}

function isBarren(window: Window): boolean {
  return window.useCount === 1 && !window.hasLoop;
}

/** Cuts `segments` at the ends of the ordered `ranges`. Returns the parts in each range, and adds the rest to `outside`. */
export function cutAround(segments: readonly Segment[], ranges: readonly Range[], outside: Segment[]): Segment[][] {
  const groups: Segment[][] = [];
  let next = 0;
  let latest = -1;
  for (let index = 0; index < segments.length; index++) {
    for (let segment: Segment | null = segments[index]; segment !== null; ) {
      const part: Segment = segment;
      while (next < ranges.length && ranges[next].to <= part.from) next++;
      const isInside = next < ranges.length && ranges[next].from <= part.from;
      const end: number = next === ranges.length ? part.to : isInside ? ranges[next].to : ranges[next].from;
      segment = end < part.to ? cut(part, end) : null;
      if (!isInside) outside.push(part);
      else if (latest === next) groups[groups.length - 1].push(part);
      else {
        groups.push([part]);
        latest = next;
      }
    }
  }
  return groups;
}
