/** Spilling: a segment goes to memory, and each operand that needs a register gets a minimal bundle. */
import { IntList } from "../int-list.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import { READ, type Segment, type Use, WRITE } from "../ranges/live-value.ts";
import { countRegisters } from "../register-mask.ts";
import { Bundle, MINIMAL, RELOAD } from "./bundle.ts";

/** Heavier than any bundle that can be split. */
export const MINIMAL_WEIGHT = 1e30;

const foldedStorage = new IntList();

/** Spills the segments of one function. */
export class Spiller {
  private readonly fn: LiveFunction;
  private readonly enqueue: (bundle: Bundle) => void;
  /** For each pair of positions, whether its instruction already has an operand in memory. */
  private readonly folded: Int32Array;

  constructor(fn: LiveFunction, enqueue: (bundle: Bundle) => void) {
    this.fn = fn;
    this.enqueue = enqueue;
    this.folded = foldedStorage.filled(fn.flow.positionCount >> 1, 0);
  }

  spill(segment: Segment): void {
    const { value, endUse } = segment;
    const { uses } = value;
    let { from, to } = segment;
    let index = this.fn.files[value.registerClass].allocatable === 0 ? endUse : segment.firstUse;
    while (index < endUse) {
      const early = uses[index].position & ~1;
      let last: Use | null = null;
      let operandCount = 0;
      for (; index < endUse && uses[index].position < early + 2; index++) {
        if (uses[index].kind !== READ && uses[index].kind !== WRITE) continue;
        last = uses[index];
        operandCount++;
      }
      if (last === null || (last.kind === WRITE && value.isFreeToSpill)) continue;
      if (operandCount === 1 && this.fold(last)) continue;
      if (last.kind === WRITE) {
        from = early + 2;
        this.require(value.slice(last.position, from), MINIMAL);
      } else if (last.position + 1 === to) {
        this.require(value.slice(early, to), MINIMAL);
        to = early;
      } else this.require(value.slice(early, last.position + 1), RELOAD);
    }
    if (from < to) value.addPiece(value.slice(from, to));
  }

  private fold(use: Use): boolean {
    if (!use.foldable || this.folded[use.position >> 1] !== 0) return false;
    this.folded[use.position >> 1] = 1;
    return true;
  }

  private require(segment: Segment, stage: number): void {
    const bundle = new Bundle(this.fn, [segment], stage);
    // Among the operands of one instruction, those with fewer choices go first.
    bundle.weight = MINIMAL_WEIGHT * (2 * (33 - countRegisters(bundle.allowed)) + bundle.length);
    this.enqueue(bundle);
  }
}
