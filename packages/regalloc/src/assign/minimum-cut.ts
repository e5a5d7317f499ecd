/**
 * An approximate minimum cut in nearly linear time. Each node pulls toward the inside or the outside, and each link
 * costs something if its ends are on different sides. Links are contracted from the most costly down, summing the
 * pulls of the clusters; a link is left cut only if its two sides pull apart, each by more than the link costs.
 */

/** A node of the graph. */
export interface Node {
  /** Whether it can be inside at all. */
  isEligible: boolean;
  /** What it gains by being inside, if all its neighbours are. */
  bias: number;
  isInside: boolean;
  /** Working state: the pull of a cluster, and the link of a union-find forest. */
  pull: number;
  parent: Node | null;
}

/** Two nodes that had better be on one side. */
export interface Link {
  readonly first: Node;
  readonly second: Node;
  readonly cost: number;
}

/** The node that stands for the cluster or component of `start`. */
export function rootOf(start: Node): Node {
  let node = start;
  for (let parent = node.parent; parent !== null; parent = node.parent) {
    if (parent.parent === null) return parent;
    node = node.parent = parent.parent;
  }
  return node;
}

/** Chooses a side for each node, and returns the biases of those inside less the costs of the links cut. */
export function findCut(nodes: readonly Node[], links: readonly Link[]): number {
  for (let index = 0; index < nodes.length; index++) nodes[index].pull = nodes[index].bias;
  const open: Link[] = [];
  for (let index = 0; index < links.length; index++) {
    const { first, second, cost } = links[index];
    if (!first.isEligible) second.pull -= cost;
    else if (!second.isEligible) first.pull -= cost;
    else open.push(links[index]);
  }
  if (open.length > 1) open.sort((a, b) => b.cost - a.cost);
  for (let index = 0; index < open.length; index++) contract(open[index]);
  let gain = 0;
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index];
    if (!node.isEligible || rootOf(node).pull <= 0) continue;
    node.isInside = true;
    gain += node.bias;
  }
  for (let index = 0; index < links.length; index++) {
    const { first, second, cost } = links[index];
    if (first.isInside !== second.isInside) gain -= cost;
  }
  return gain;
}

function contract({ first, second, cost }: Link): void {
  const one = rootOf(first);
  const other = rootOf(second);
  if (one === other) return;
  const inner = one.pull > other.pull ? one : other;
  const outer = inner === one ? other : one;
  if (inner.pull > cost && outer.pull < -cost) {
    inner.pull -= cost;
    outer.pull += cost;
  } else {
    other.parent = one;
    one.pull += other.pull;
  }
}

/** After a cut, joins each connected set of nodes on one side. Its root's `pull` is what it would gain inside, alone. */
export function findComponents(nodes: readonly Node[], links: readonly Link[]): void {
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index];
    node.parent = null;
    node.pull = node.bias;
  }
  for (let index = 0; index < links.length; index++) {
    const { first, second, cost } = links[index];
    const one = rootOf(first);
    const other = rootOf(second);
    if (first.isInside !== second.isInside) {
      one.pull -= cost;
      other.pull -= cost;
    } else if (one !== other) {
      other.parent = one;
      one.pull += other.pull;
    }
  }
}
