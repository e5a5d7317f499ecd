/**
 * Combines each block's DAG to a fixed point, before and after legalization. The second run starts from the nodes that
 * legalization has made, and most blocks have nothing for either.
 */
import { DagFacts, type DagNode, type DagPass, DagRewriter, defineDagPass, type Statistics } from "@ordo/core";
import { rewritesFor } from "./rewrites.ts";

export { rules } from "./rules/index.ts";

/** Of the run that is under way. */
let statistics: Statistics;

const rewriter = new DagRewriter(
  rewritesFor(new DagFacts(), {
    count: (name, amount) => statistics.count(name, amount),
    recordMaximum: (name, value) => statistics.recordMaximum(name, value),
  }),
);

/** The sorted nodes that the last run left. The DAG keeps that very list for as long as nothing changes. */
let settled: readonly DagNode[] | null = null;
/** The nodes of the block that was last seen, and how many there were. */
let seenNodes: readonly DagNode[] | null = null;
let seenCount = 0;

/** The `dag-combine` pass. */
export const dagCombine: DagPass = defineDagPass((dag, context) => {
  if (dag.sort() === settled) return;
  const { nodes } = dag;
  statistics = context;
  const summary = rewriter.run(dag, nodes === seenNodes ? seenCount : 0);
  settled = dag.sort();
  seenNodes = nodes;
  seenCount = nodes.length;
  if (!context.wantsStatistics) return;
  context.count("nodes", summary.size);
  context.count("visits", summary.visits);
  if (!summary.converged) context.count("unfinished");
});
