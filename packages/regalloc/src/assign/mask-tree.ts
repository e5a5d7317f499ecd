/**
 * A tree from positions to sets of registers. Node `n` holds the union of the nodes `8n` to `8n + 7`, and the leaves
 * are the positions. One query answers, for all registers at once, which are busy anywhere in a range: a short range
 * is read straight from the leaves, and a long one in logarithmic time.
 */

/** A range no longer than this is not worth a step up the tree. */
const SHORT_RANGE = 16;

/** For each position, a set of registers. Its storage outlives `reset`. */
export class MaskTree {
  private nodes = new Int32Array(0);
  /** The node of position 0. */
  private leaves = 0;

  /** Empties the tree, and sizes it for `positionCount` positions. */
  reset(positionCount: number): void {
    const leaves = 1 << (32 - Math.clz32(positionCount + SHORT_RANGE));
    this.leaves = leaves;
    if (this.nodes.length < 2 * leaves) this.nodes = new Int32Array(4 * leaves);
    else this.nodes.fill(0, 0, 2 * leaves);
  }

  at(position: number): number {
    return this.nodes[position + this.leaves];
  }

  /** The registers present anywhere from `from` up to `to`. */
  within(from: number, to: number): number {
    const { nodes, leaves } = this;
    let mask = 0;
    let low = from + leaves;
    let high = to + leaves;
    for (; high - low > SHORT_RANGE; low >>= 3, high >>= 3) {
      while ((low & 7) !== 0) mask |= nodes[low++];
      while ((high & 7) !== 0) mask |= nodes[--high];
    }
    while (low < high) mask |= nodes[low++];
    return mask;
  }

  /** The first position from `from` on that has a register of `mask`. If there is none before `to`, at least `to`. */
  find(from: number, to: number, mask: number): number {
    const { nodes, leaves } = this;
    let position = from;
    while (position < to) {
      let node = position + leaves;
      if ((nodes[node] & mask) !== 0) break;
      let shift = 0;
      for (; node >= 8 && (nodes[node >> 3] & mask) === 0; node >>= 3) shift += 3;
      position = ((node + 1) << shift) - leaves;
    }
    return position;
  }

  add(from: number, to: number, mask: number): void {
    const { nodes, leaves } = this;
    for (let first = from + leaves, last = to - 1 + leaves; first > 0; first >>= 3, last >>= 3) {
      if (first === last && (nodes[first] & mask) === mask) return;
      for (let node = first; node <= last; node++) nodes[node] |= mask;
    }
  }

  remove(from: number, to: number, mask: number): void {
    const { nodes, leaves } = this;
    for (let node = from + leaves; node < to + leaves; node++) nodes[node] &= ~mask;
    for (let first = (from + leaves) >> 3, last = (to - 1 + leaves) >> 3; first > 0; first >>= 3, last >>= 3) {
      for (let node = first; node <= last; node++) {
        let union = 0;
        for (let child = 8 * node; child < 8 * node + 8; child++) union |= nodes[child];
        nodes[node] = union;
      }
    }
  }
}
