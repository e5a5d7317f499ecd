// A solver for optimistic data-flow problems on a graph of dependences, such as the SSA graph.
//
// The graph is cut into strongly connected components, and each is solved after those that it depends on, so a cycle
// settles before its users are visited and a node outside any cycle is visited once. Within a cycle, nodes are visited
// in the order of their indices. If that is a reverse postorder and the problem is rapid, the cycle settles within
// d + 3 rounds, where d is its loop connectedness (Kam and Ullman).

/** A node of the graph. */
export interface DataFlowNode<Node> {
  /** Its position in the list of nodes. */
  readonly index: number;
  /** The nodes that its fact is computed from. */
  readonly inputs: readonly Node[];
}

/** A problem whose facts start optimistic, and are kept by the problem itself. */
export interface DataFlowProblem<Node> {
  /** In visiting order; see `visitingOrder`. */
  readonly nodes: readonly Node[];
  /** Recomputes a node's fact from its inputs, and says whether it changed. */
  update(node: Node): boolean;
  /** Gives facts that are sure to be right to a cycle that has not settled in `maxRounds`. */
  widen(cycle: readonly Node[]): void;
  readonly maxRounds: number;
}

/** How the solving went. */
export interface DataFlowSummary<Node> {
  /** The most rounds that any cycle took, the last of which changed nothing. */
  readonly rounds: number;
  readonly cycles: readonly (readonly Node[])[];
}

/** @internal Visits each strongly connected component after those that it depends on (Tarjan). */
export function forEachComponent<Node extends DataFlowNode<Node>>(
  nodes: readonly Node[],
  visitOne: (node: Node) => void,
  visitCycle: (cycle: Node[]) => void,
): void {
  const DONE = nodes.length + 1;
  // A node's place on `open`, counting from 1, lowered to the least place that it reaches; 0 until it is met.
  const low: number[] = new Array(nodes.length).fill(0);
  const open: Node[] = [];
  const path: Node[] = [];
  const nextInputs: number[] = [];
  const enter = (node: Node): void => {
    low[node.index] = open.push(node);
    path.push(node);
    nextInputs.push(0);
  };
  for (let root = 0; root < nodes.length; root++) {
    if (low[root] === 0) enter(nodes[root]);
    while (path.length > 0) {
      const top = path.length - 1;
      const node = path[top];
      const { inputs, index } = node;
      let next = nextInputs[top];
      for (; next < inputs.length && low[inputs[next].index] !== 0; next++)
        low[index] = Math.min(low[index], low[inputs[next].index]);
      if (next < inputs.length) {
        nextInputs[top] = next;
        enter(inputs[next]);
        continue;
      }
      path.pop();
      nextInputs.pop();
      if (open[low[index] - 1] !== node) continue;
      if (low[index] === open.length && !inputs.includes(node)) {
        open.pop();
        low[index] = DONE;
        visitOne(node);
      } else {
        const cycle = open.splice(low[index] - 1);
        for (const member of cycle) low[member.index] = DONE;
        visitCycle(cycle.sort((a, b) => a.index - b.index));
      }
    }
  }
}

/** Solves a problem. */
export function solveDataFlow<Node extends DataFlowNode<Node>>(problem: DataFlowProblem<Node>): DataFlowSummary<Node> {
  const cycles: (readonly Node[])[] = [];
  let rounds = 1;
  const settle = (cycle: readonly Node[]): void => {
    cycles.push(cycle);
    for (let round = 1; round <= problem.maxRounds; round++) {
      rounds = Math.max(rounds, round);
      let hasChanged = false;
      for (let i = 0; i < cycle.length; i++) if (problem.update(cycle[i])) hasChanged = true;
      if (!hasChanged) return;
    }
    problem.widen(cycle);
  };
  forEachComponent(problem.nodes, (node) => problem.update(node), settle);
  return { rounds, cycles };
}
