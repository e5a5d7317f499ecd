/** Runs rules by themselves, which is how a plugin's rules run whether or not any combiner is installed. */

import type { IrFunction } from "../ir/function.ts";
import type { Value } from "../ir/value.ts";
import { defineFunctionPass, type FunctionPass, type PassContext } from "../plugin/pass.ts";
import type { Facts } from "./facts.ts";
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
