// The optimistic fixed point over values, constants, reachability and memory: number, then eliminate.
import { aliases, loopConnectedness, memorySsa, solveDataFlow, ValueFacts } from "@ordo/analysis";
import { dominators, type IrFunction, type PassContext } from "@ordo/core";
import { Congruence } from "./congruence.ts";
import { eliminate } from "./eliminate.ts";
import { Equalities } from "./equalities.ts";
import { ExpressionTable } from "./expression.ts";
import { Graph } from "./graph.ts";
import { Contents } from "./memory.ts";

/** Far above what a cycle needs in dependence order. */
const MAX_ROUNDS = 64;

/** Numbers a function without unreachable blocks, in the given order, and eliminates what is fully redundant. */
export function numberOptimistically(fn: IrFunction, order: "ssa" | "blocks", context: PassContext<unknown>): void {
  const followsDependences = order === "ssa";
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
  eliminate(numbering, context);
}
