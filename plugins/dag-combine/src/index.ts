/**
 * Combines each block's DAG to a fixed point, before and after legalization. Every node is folded, then offered to the
 * carry chains, then to the rules, and last to the combines that look at bits and at memory.
 */
import {
  type Dag,
  DagFacts,
  type DagNode,
  type DagPass,
  DagRewriter,
  defineDagPass,
  type PassContext,
} from "@ordo/core";
import { combineBytes } from "./bytes.ts";
import { combineCarries } from "./carries/index.ts";
import { simplifyDemandedBits } from "./demanded-bits.ts";
import { combineDivision } from "./division.ts";
import { fold } from "./folding.ts";
import { combineLanes } from "./lanes.ts";
import { combineLoad } from "./loads.ts";
import { rules } from "./rules/index.ts";

export { rules };

class Combiner {
  private context: PassContext = null!;
  private readonly facts = new DagFacts();
  private readonly rewriter = new DagRewriter({
    rules,
    facts: this.facts,
    before: (node, dag) =>
      this.counted("folded", fold(dag, this.facts, node)) ?? combineCarries(dag, this.facts, node, this.context),
    after: (node, dag) =>
      this.counted("loads", combineLoad(dag, node)) ??
      this.counted("lanes", combineLanes(dag, node)) ??
      this.counted("divisions", combineDivision(dag, node)) ??
      this.counted("bytes", combineBytes(dag, node)) ??
      this.counted("demanded-bits", simplifyDemandedBits(dag, this.facts, node)),
    onRule: (name) => this.context.count(name),
  });
  /** The sorted nodes that the last run left. The DAG keeps that very list for as long as nothing changes. */
  private settled: readonly DagNode[] | null = null;

  run(dag: Dag, context: PassContext): void {
    if (dag.sort() === this.settled) return;
    this.context = context;
    const { size, visits, converged } = this.rewriter.run(dag);
    this.settled = dag.sort();
    if (!context.wantsStatistics) return;
    context.count("nodes", size);
    context.count("visits", visits);
    if (!converged) context.count("unfinished");
  }

  private counted(counter: string, result: DagNode | undefined): DagNode | undefined {
    if (result !== undefined) this.context.count(counter);
    return result;
  }
}

const combiner = new Combiner();

/** The `dag-combine` pass. */
export const dagCombine: DagPass = defineDagPass((dag, context) => combiner.run(dag, context));
