/**
 * An approximate minimum cut in nearly linear time. Each node pulls toward the inside or the outside, and each link
 * costs something if its ends are on different sides. Links are contracted from the most costly down, summing the
 * pulls of the clusters; a link is left cut only if its two sides pull apart, each by more than the link costs.
 */
import { IntList } from "../int-list.ts";

/** A link's sort key is the bits of its cost as a `float`, then its number. */
const LINK_NUMBERS = 2 ** 28;
const floatBits = new Int32Array(1);
const floatValue = new Float32Array(floatBits.buffer);

function grown(array: Float64Array<ArrayBuffer>): Float64Array<ArrayBuffer> {
  const larger = new Float64Array(2 * array.length);
  larger.set(array);
  return larger;
}

/** A graph that is built once and cut many times. Its storage outlives `clear`. */
export class MinimumCut {
  size = 0;
  linkCount = 0;
  /** By node: what it gains by being inside, if all its neighbours are. */
  biases = new Float64Array(256);
  /** By node: how much it wants to be inside. The caller sets them before each `cut`, which destroys them. */
  pulls = new Float64Array(256);
  /** How many nodes the last cut put inside. */
  insideCount = 0;
  /** By component, after `findComponents`: its biases less the costs of the links that leave it. */
  readonly componentGains: number[] = [];
  private costs = new Float64Array(256);
  private keys = new Float64Array(256);
  private readonly firsts = new IntList();
  private readonly seconds = new IntList();
  /** The links from the most costly down; empty until the first cut. */
  private readonly order = new IntList();
  private readonly parents = new IntList();
  private readonly sides = new IntList();
  private readonly components = new IntList();

  clear(): void {
    this.size = this.linkCount = 0;
    this.firsts.length = this.seconds.length = this.order.length = this.parents.length = this.sides.length = 0;
  }

  addNode(bias: number): number {
    if (this.size === this.biases.length) {
      this.biases = grown(this.biases);
      this.pulls = grown(this.pulls);
    }
    this.biases[this.size] = bias;
    this.parents.push(0);
    this.sides.push(0);
    return this.size++;
  }

  addLink(first: number, second: number, cost: number): void {
    if (this.linkCount === this.costs.length) {
      this.costs = grown(this.costs);
      this.keys = grown(this.keys);
    }
    this.firsts.push(first);
    this.seconds.push(second);
    this.costs[this.linkCount++] = cost;
  }

  isInside(node: number): boolean {
    return this.sides.data[node] !== 0;
  }

  /** Chooses a side for each node, and returns the biases of those inside less the costs of the links cut. */
  cut(): number {
    if (this.order.length < this.linkCount) this.sortLinks();
    const { size, linkCount, pulls, biases, costs } = this;
    const parents = this.parents.data;
    const sides = this.sides.data;
    const firsts = this.firsts.data;
    const seconds = this.seconds.data;
    const order = this.order.data;
    for (let node = 0; node < size; node++) parents[node] = node;
    for (let index = 0; index < linkCount; index++) {
      const link = order[index];
      const first = rootOf(parents, firsts[link]);
      const second = rootOf(parents, seconds[link]);
      if (first === second) continue;
      const inner = pulls[first] > pulls[second] ? first : second;
      const outer = first + second - inner;
      if (pulls[inner] > costs[link] && pulls[outer] < -costs[link]) {
        pulls[inner] -= costs[link];
        pulls[outer] += costs[link];
      } else {
        parents[second] = first;
        pulls[first] += pulls[second];
      }
    }
    let gain = 0;
    this.insideCount = 0;
    for (let node = 0; node < size; node++) {
      sides[node] = pulls[rootOf(parents, node)] > 0 ? 1 : 0;
      if (sides[node] === 0) continue;
      gain += biases[node];
      this.insideCount++;
    }
    for (let link = 0; link < linkCount; link++) if (sides[firsts[link]] !== sides[seconds[link]]) gain -= costs[link];
    return gain;
  }

  /** By node: its connected set of nodes on one side. They are numbered in the order of their first nodes. */
  findComponents(): Int32Array {
    const { size, linkCount, componentGains } = this;
    const parents = this.parents.data;
    const firsts = this.firsts.data;
    const seconds = this.seconds.data;
    const components = this.components.filled(size, -1);
    for (let node = 0; node < size; node++) parents[node] = node;
    for (let link = 0; link < linkCount; link++) {
      if (this.isInside(firsts[link]) !== this.isInside(seconds[link])) continue;
      parents[rootOf(parents, seconds[link])] = rootOf(parents, firsts[link]);
    }
    componentGains.length = 0;
    for (let node = 0; node < size; node++) {
      const root = rootOf(parents, node);
      if (components[root] < 0) components[root] = componentGains.push(0) - 1;
      components[node] = components[root];
      componentGains[components[node]] += this.biases[node];
    }
    for (let link = 0; link < linkCount; link++) {
      if (components[firsts[link]] === components[seconds[link]]) continue;
      componentGains[components[firsts[link]]] -= this.costs[link];
      componentGains[components[seconds[link]]] -= this.costs[link];
    }
    return components;
  }

  private sortLinks(): void {
    const { keys, linkCount } = this;
    for (let link = 0; link < linkCount; link++) {
      floatValue[0] = this.costs[link];
      keys[link] = ((0x7fffffff - floatBits[0]) >> 8) * LINK_NUMBERS + link;
    }
    keys.subarray(0, linkCount).sort();
    for (let index = 0; index < linkCount; index++) this.order.push(keys[index] & (LINK_NUMBERS - 1));
  }
}

function rootOf(parents: Int32Array, start: number): number {
  let node = start;
  while (parents[node] !== node) {
    parents[node] = parents[parents[node]];
    node = parents[node];
  }
  return node;
}
