// Runs rules by themselves, which is how a plugin's rules run whether or not any combiner is installed. Each rule's
// hits are counted under its name.
import { factsForRules, ValueFacts } from "@ordo/analysis";
import {
  DagFacts,
  type DagPass,
  DagRewriter,
  defineDagPass,
  defineFunctionPass,
  type FunctionPass,
  type RuleSet,
  rewriteFunction,
} from "@ordo/core";

/** A pass that applies rules to functions. */
export function functionPassFromRules(rules: RuleSet): FunctionPass {
  return defineFunctionPass((fn, context) => {
    const { converged } = rewriteFunction(fn, {
      rules,
      facts: factsForRules(new ValueFacts(fn)),
      onRule(name, instruction) {
        context.count(name);
        context.remark(instruction, name);
      },
    });
    if (!converged) context.count("unfinished");
  });
}

/** A pass that applies rules to each block's DAG. */
export function dagPassFromRules(rules: RuleSet): DagPass {
  return defineDagPass((dag, context) => {
    const rewriter = new DagRewriter({ rules, facts: new DagFacts(), onRule: (name) => context.count(name) });
    if (!rewriter.run(dag).converged) context.count("unfinished");
  });
}
