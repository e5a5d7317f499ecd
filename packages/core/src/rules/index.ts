export { DagFacts } from "./dag-facts.ts";
export { DecisionTree, type Shape, type ShapeReader } from "./decision-tree.ts";
export type { Facts } from "./facts.ts";
export { DagRewriter, type DagRewrites } from "./rewrite-dag.ts";
export { type FunctionEditor, type FunctionRewrites, rewriteFunction } from "./rewrite-function.ts";
export type { RewriteSummary, Rewrites } from "./rewriting.ts";
export { defineRules, Rule, RuleSet } from "./rule.ts";
export type { Equation, Term } from "./term.ts";
