/** Spilling: a segment goes to memory, and each operand that needs a register gets a minimal segment of its own. */
import type { LiveFunction } from "../ranges/live-function.ts";
import { cut, newSegment, type Segment, SPILLED, type Use, WRITE } from "../value.ts";

/** Spills the segments of one function. */
export class Spiller {
  private readonly fn: LiveFunction;
  private readonly require: (segment: Segment) => void;
  /** The early positions of the instructions that already have an operand in memory. */
  private folded: Set<number> | null = null;

  /** `require` is told of each minimal segment, and must see that it gets a register. */
  constructor(fn: LiveFunction, require: (segment: Segment) => void) {
    this.fn = fn;
    this.require = require;
  }

  spill(whole: Segment): void {
    const { fn } = this;
    const { value, to } = whole;
    let segment = whole;
    let use = fn.files[value.registerClass].allocatable === 0 ? null : whole.firstUse;
    while (use !== null && use.position < to) {
      const first = use;
      const early = use.position & ~1;
      const end = early + 2 < to ? early + 2 : to;
      let last: Use | null = null;
      let operandCount = 0;
      for (; use !== null && use.position < end; use = use.next) {
        if (use.kind > WRITE) continue;
        if (last === null || last.kind !== WRITE) last = use;
        operandCount++;
      }
      if (last === null || (last.kind === WRITE && value.home !== SPILLED)) continue;
      if (operandCount === 1 && last.isFoldable && this.fold(early)) continue;
      if (last.kind === WRITE) {
        if (end < to) segment = cut(whole, end);
        this.require(whole);
        if (end === to) return;
      } else if (last.position + 1 === to) {
        const isWhole = segment.from === early;
        this.require(isWhole ? segment : cut(segment, early));
        if (isWhole) return;
      } else {
        const reload = newSegment(value, early, last.position + 1);
        reload.firstUse = first;
        fn.reloads.push(reload);
        this.require(reload);
      }
    }
    if (value.home === SPILLED) fn.spilled.push(value);
  }

  private fold(early: number): boolean {
    this.folded ??= new Set();
    if (this.folded.has(early)) return false;
    this.folded.add(early);
    return true;
  }
}
