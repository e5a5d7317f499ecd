/** Runs rules by themselves, which is how a plugin's rules run whether or not any combiner is installed. */
import { type DagPass, defineDagPass } from "../dag/index.ts";
import type { IrFunction } from "../ir/function.ts";
import type { Value } from "../ir/value.ts";
import { defineFunctionPass, type FunctionPass, type PassContext } from "../plugin/pass.ts";
import { DagFacts } from "./dag-facts.ts";
import type { Facts } from "./facts.ts";
import { DagRewriter } from "./rewrite-dag.ts";
import { rewriteFunction } from "./rewrite-function.ts";
import type { RewriteSummary } from "./rewriting.ts";
import type { RuleSet } from "./rule.ts";

function report({ converged }: RewriteSummary, context: PassContext): void {
  if (!converged) context.count("unfinished");
}

/** A pass that applies rules to functions, and counts each rule's hits under its name. */
export function functionPassFromRules(rules: RuleSet, factsOf?: (fn: IrFunction) => Facts<Value>): FunctionPass {
  return defineFunctionPass((fn, context) => {
    const summary = rewriteFunction(fn, {
      rules,
      facts: factsOf?.(fn),
      onRule(name, instruction) {
        context.count(name);
        context.remark(instruction, name);
      },
    });
    report(summary, context);
  });
}

/** A pass that applies rules to each block's DAG, with its known bits as the facts. */
export function dagPassFromRules(rules: RuleSet): DagPass {
  return defineDagPass((dag, context) => {
    report(new DagRewriter({ rules, facts: new DagFacts(), onRule: (name) => context.count(name) }).run(dag), context);
  });
}
