// Global value numbering: number, then eliminate, then hoist what is partly redundant.
import { aliases, loopConnectedness, memorySsa, solveDataFlow, ValueFacts } from "@ordo/analysis";
import { defineFunctionPass, dominators, type FunctionPass, type IrFunction, type PassContext } from "@ordo/core";
import { removeUnreachableBlocks } from "@ordo/transform";
import { Congruence, type Numbering } from "./congruence.ts";
import { relateCounters } from "./counters.ts";
import { eliminate } from "./eliminate.ts";
import { Equalities } from "./equalities.ts";
import { ExpressionTable } from "./expression.ts";
import { Graph } from "./graph.ts";
import { Contents } from "./memory.ts";
import { removePartialRedundancies } from "./partial-redundancy.ts";

export { earlyCse } from "./early-cse.ts";

/** The options of `gvn`. */
export interface GvnOptions {
  readonly order: "ssa" | "blocks";
  readonly pre: boolean;
}

/** Far above what a cycle needs in dependence order. */
const MAX_ROUNDS = 64;

function number(fn: IrFunction, context: PassContext<GvnOptions>): Numbering {
  const followsDependences = context.options.order === "ssa";
  const aliasing = fn.analysis(aliases);
  const graph = new Graph(fn, fn.analysis(dominators), fn.analysis(memorySsa), followsDependences);
  const table = new ExpressionTable(fn.valueIdLimit);
  const contents = new Contents(graph, aliasing, table);
  const numbering = {
    graph,
    table,
    contents,
    equalities: new Equalities(graph),
    facts: new ValueFacts(fn, { ignoresFlags: true }),
    trustsInput: context.stage !== undefined,
  };
  contents.connect(graph.loads);
  const nodes = graph.connect();
  const problem = new Congruence(numbering, nodes, followsDependences ? MAX_ROUNDS : MAX_ROUNDS + nodes.length);
  const { rounds, cycles } = solveDataFlow(problem, followsDependences ? "dependences" : "listed");
  if (context.wantsStatistics) {
    context.recordMaximum("max-iterations", rounds);
    context.recordMaximum(
      "loop-connectedness",
      cycles.reduce((most, cycle) => Math.max(most, loopConnectedness(cycle)), 0),
    );
    context.count("unsettled-cycles", problem.unsettled);
    aliasing.report(context);
  }
  return numbering;
}

/** The pass. */
export const gvn: FunctionPass<GvnOptions> = defineFunctionPass((fn, context) => {
  removeUnreachableBlocks(fn);
  const related = relateCounters(fn);
  if (related > 0) context.count("counters-related", related);
  const numbering = number(fn, context);
  const remaining = eliminate(numbering, context);
  if (context.options.pre) removePartialRedundancies(numbering, remaining, context);
});
