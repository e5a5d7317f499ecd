// The reports that every installation has: `print<loops>`, `print<dominators>`, `print<scalar-evolution>` and
// `print<call-graph>`.
import { callGraph } from "@ordo/analysis";
import { type Analysis, defineModulePass, type IrFunction, type ModulePass, quoteName } from "@ordo/core";
import { withPrintedNames } from "@ordo/llvm-ir";

const spell = ({ name }: IrFunction): string => `@${quoteName(name)}`;

/** The analysis, with a report that names its function, and spells values and blocks as the function's text does. */
export function reported<Result>(analysis: Analysis<Result>): Analysis<Result> {
  return {
    ...analysis,
    compute: (fn) => fn.analysis(analysis),
    print(result, fn) {
      const report = withPrintedNames(fn, () => analysis.print!(result, fn)).trimEnd();
      return `${analysis.name} of ${spell(fn)}:\n${(report || "none").replace(/^/gm, "  ")}`;
    },
  };
}

/** Prints each defined function after those that it calls. */
export const printCallGraph: ModulePass = defineModulePass((module, context) => {
  const graph = callGraph(module);
  for (const fn of graph.components.flat()) {
    if (fn.isDeclaration) continue;
    const { callees, indirectCalls, isRecursive } = graph.nodeOf(fn);
    const targets = [...callees.map(spell), ...(indirectCalls.length > 0 ? ["through pointers"] : [])];
    context.print(`${spell(fn)} calls ${targets.join(", ") || "nothing"}${isRecursive ? " (recursive)" : ""}`);
  }
});
