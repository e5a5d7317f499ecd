/** Combines each block's DAG to a fixed point, before and after legalization. */
import { type DagPass, DagRewriter, defineDagPass } from "@ordo/core";
import { rewritesFor } from "./rewrites.ts";

export { narrowCarries } from "./carries/loop-carries.ts";
export { rules } from "./rules/index.ts";

/** The `dag-combine` pass. */
export const dagCombine: DagPass = defineDagPass((dag, context) => {
  const summary = new DagRewriter(rewritesFor(context)).run(dag);
  context.count("nodes", summary.size);
  context.count("visits", summary.visits);
  if (!summary.converged) context.count("unfinished");
});
