/**
 * A segment tree from positions to sets of registers. One query in logarithmic time answers, for all registers at
 * once, which are busy anywhere in a range.
 */
import { IntList } from "../int-list.ts";

/** For each position, a set of registers. */
export class MaskTree {
  private readonly coveringStorage = new IntList();
  private readonly withinStorage = new IntList();
  /** The registers of ranges that were added at exactly this node. */
  private covering: Int32Array = this.coveringStorage.data;
  /** The registers of ranges that were added at this node or below. */
  private within: Int32Array = this.withinStorage.data;
  private leaves = 0;

  /** Empties the tree, and sizes it for `positionCount` positions. */
  reset(positionCount: number): void {
    this.leaves = 1 << (32 - Math.clz32(positionCount));
    this.covering = this.coveringStorage.filled(2 * this.leaves, 0);
    this.within = this.withinStorage.filled(2 * this.leaves, 0);
  }

  /** Adds registers at one position, for good. */
  mark(position: number, mask: number): void {
    const { within } = this;
    for (let node = position + this.leaves; node > 0 && (within[node] & mask) !== mask; node >>= 1)
      within[node] |= mask;
  }

  /** The registers that `mark` has added at `position`. */
  markedAt(position: number): number {
    return this.within[position + this.leaves];
  }

  /** The registers that `mark` has added anywhere from `from` up to `to`. */
  markedWithin(from: number, to: number): number {
    const { within } = this;
    let mask = 0;
    for (let low = from + this.leaves, high = to + this.leaves; low < high; low >>= 1, high >>= 1) {
      if ((low & 1) !== 0) mask |= within[low++];
      if ((high & 1) !== 0) mask |= within[--high];
    }
    return mask;
  }

  /** Adds a register over a range where it is wholly absent, or removes it from a range that was added so. */
  toggle(from: number, to: number, bit: number): void {
    const { covering, within, leaves } = this;
    for (let low = from + leaves, high = to + leaves; low < high; low >>= 1, high >>= 1) {
      if ((low & 1) !== 0) {
        covering[low] ^= bit;
        within[low++] ^= bit;
      }
      if ((high & 1) !== 0) {
        covering[--high] ^= bit;
        within[high] ^= bit;
      }
    }
    for (let low = (from + leaves) >> 1, high = (to - 1 + leaves) >> 1; low > 0; low >>= 1, high >>= 1) {
      within[low] = covering[low] | within[2 * low] | within[2 * low + 1];
      if (high !== low) within[high] = covering[high] | within[2 * high] | within[2 * high + 1];
    }
  }

  /** The registers present anywhere from `from` up to `to`. */
  presentWithin(from: number, to: number): number {
    const { covering, leaves } = this;
    let mask = this.markedWithin(from, to);
    for (let low = (from + leaves) >> 1, high = (to - 1 + leaves) >> 1; low > 0; low >>= 1, high >>= 1) {
      mask |= covering[low] | covering[high];
    }
    return mask;
  }
}
