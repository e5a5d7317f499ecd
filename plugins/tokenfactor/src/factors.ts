/** Makes token factors: without repeated or implied operands, and never wider than the cap. */
import type { Dag, DagNode, Statistics } from "@ordo/core";

/** How a factor with more operands than the cap is split. */
export type Shape = "tree" | "chain" | "flat";

/** The options of the pass. */
export interface TokenFactorOptions {
  readonly "max-operands": number;
  readonly shape: Shape;
}

/** Lists this short are searched for chains that another of them already follows. */
const LONGEST_PRUNED = 8;
const PRUNING_STEPS = 24;

/** Drops the chains that are a few steps above another. Missing one costs only an edge. */
function prune(chains: readonly DagNode[]): readonly DagNode[] {
  const kept: DagNode[] = [];
  let haveOneChain = true;
  for (let i = 0; i < chains.length; i++) {
    const chain = chains[i];
    if (chains.indexOf(chain) === i) kept.push(chain);
    haveOneChain &&= chain.isChained && chain.operand0 === chains[0].operand0;
  }
  if (haveOneChain) return kept;
  const reached = kept.slice();
  for (let i = 0; i < reached.length && kept.length > 1; i++) {
    const node = reached[i];
    const count = node.isChained ? 1 : node.operandCount;
    for (let j = 0; j < count && reached.length < PRUNING_STEPS; j++) {
      const earlier = node.operand(j);
      const at = kept.indexOf(earlier);
      if (at >= 0) kept.splice(at, 1);
      else reached.push(earlier);
    }
  }
  return kept;
}

export class Factors {
  private readonly dag: Dag;
  private readonly cap: number;
  private readonly shape: Shape;
  private readonly statistics: Statistics;

  constructor(dag: Dag, options: TokenFactorOptions, statistics: Statistics) {
    this.dag = dag;
    this.cap = options.shape === "flat" ? Number.POSITIVE_INFINITY : Math.max(2, options["max-operands"]);
    this.shape = options.shape;
    this.statistics = statistics;
  }

  /** A chain that follows all of `chains`, of which there is at least one. Every shape keeps them in their order. */
  join(chains: readonly DagNode[]): DagNode {
    if (chains.length === 1) return chains[0];
    const operands = chains.length <= LONGEST_PRUNED ? prune(chains) : [...new Set(chains)];
    return this.shape === "chain" ? this.chain(operands) : this.tree(operands);
  }

  private factor(operands: readonly DagNode[]): DagNode {
    if (operands.length > 1) {
      this.statistics.count("factors");
      this.statistics.recordMaximum("widest-factor", operands.length);
    }
    return this.dag.tokenFactor(operands);
  }

  /** Each level shares its operands evenly among as few factors as can hold them. */
  private tree(leaves: readonly DagNode[]): DagNode {
    let level = leaves;
    while (level.length > this.cap) {
      const below = level;
      const count = Math.ceil(below.length / this.cap);
      const boundary = (i: number): number => Math.floor((i * below.length) / count);
      level = Array.from({ length: count }, (_, i) => this.factor(below.slice(boundary(i), boundary(i + 1))));
    }
    return this.factor(level);
  }

  private chain(leaves: readonly DagNode[]): DagNode {
    let last = this.factor(leaves.slice(0, this.cap));
    for (let start = this.cap; start < leaves.length; start += this.cap - 1) {
      last = this.factor([last, ...leaves.slice(start, start + this.cap - 1)]);
    }
    return last;
  }
}
