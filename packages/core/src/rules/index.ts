export type { Facts } from "./facts.ts";
export { type FunctionEditor, type FunctionRewrites, rewriteFunction } from "./rewrite-function.ts";
export type { RewriteSummary, Rewrites } from "./rewriting.ts";
export { defineRules, Rule, RuleSet } from "./rule.ts";
export { functionPassFromRules } from "./rule-pass.ts";
export type { Equation, Term, TermForm, TypeVariable } from "./term.ts";
