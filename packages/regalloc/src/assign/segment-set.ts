/** Disjoint segments in order, kept in short chunks so that neither insertion nor removal shifts many. */
import { firstEndingAfter, type Segment } from "../ranges/live-value.ts";

const LONGEST_CHUNK = 64;

/** The segments that occupy one register. */
export class SegmentSet {
  /** No chunk is empty. */
  private readonly chunks: Segment[][] = [];

  add(segment: Segment): void {
    const { chunks } = this;
    if (chunks.length === 0) {
      chunks.push([segment]);
      return;
    }
    const index = Math.min(this.chunkEndingAfter(segment.from), chunks.length - 1);
    const chunk = chunks[index];
    let free = chunk.length;
    chunk.push(segment);
    for (; free > 0 && chunk[free - 1].from > segment.from; free--) chunk[free] = chunk[free - 1];
    chunk[free] = segment;
    if (chunk.length > LONGEST_CHUNK) chunks.splice(index + 1, 0, chunk.splice(LONGEST_CHUNK / 2));
  }

  delete(segment: Segment): void {
    const index = this.chunkEndingAfter(segment.from);
    const chunk = this.chunks[index];
    for (let next = firstEndingAfter(chunk, segment.from) + 1; next < chunk.length; next++)
      chunk[next - 1] = chunk[next];
    chunk.pop();
    if (chunk.length === 0) this.chunks.splice(index, 1);
  }

  /** The first segment that overlaps `from` up to `to`. */
  firstWithin(from: number, to: number): Segment | null {
    const index = this.chunkEndingAfter(from);
    if (from >= to || index === this.chunks.length) return null;
    const chunk = this.chunks[index];
    const segment = chunk[firstEndingAfter(chunk, from)];
    return segment.from < to ? segment : null;
  }

  private chunkEndingAfter(position: number): number {
    let low = 0;
    let high = this.chunks.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      const chunk = this.chunks[middle];
      if (chunk[chunk.length - 1].to > position) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
