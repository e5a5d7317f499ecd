export { DagFacts } from "./dag-facts.ts";
export { DecisionTree, type Shape } from "./decision-tree.ts";
export type { Facts } from "./facts.ts";
export { DagRewriter, type DagRewrites } from "./rewrite-dag.ts";
export { type FunctionEditor, rewriteFunction } from "./rewrite-function.ts";
export { defineRules, Rule, RuleSet } from "./rule.ts";
export type { Equation, Term } from "./term.ts";
