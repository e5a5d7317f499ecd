// A pass that only reports: it asks the call graph and the dominator tree, and makes remarks.
//   ordo opt -load-pass-plugin=repeated-calls.mjs -passes=repeated-calls -pass-remarks=repeated -disable-output program.ll
import { callGraph } from "@ordo/analysis";
import { defineModulePass, dominators } from "@ordo/core";

export const manifest = {
  passes: [{ name: "repeated-calls", description: "Points out the calls that an earlier one always precedes" }],
};

export default defineModulePass((module, context) => {
  const graph = callGraph(module);
  for (const fn of module.functions) {
    if (fn.isDeclaration) continue;
    if (graph.nodeOf(fn).isRecursive) context.remark(fn, "it is recursive");
    const tree = fn.analysis(dominators);
    // In preorder a block's dominators come before it, and a call that does not dominate one block dominates no later one.
    const earlier = new Map();
    for (const call of tree.preorder.flatMap((block) => [...block])) {
      const callee = call.isCall() ? call.calledFunction : undefined;
      if (callee === undefined) continue;
      const isRepeated = earlier.has(callee) && tree.dominates(earlier.get(callee).block, call.block);
      if (isRepeated) context.remark(call, `@${callee.name} has always been called by now`);
      else earlier.set(callee, call);
    }
  }
});
