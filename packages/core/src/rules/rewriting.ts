/** What rewriting a function and rewriting a DAG have in common. */
import type { Facts } from "./facts.ts";
import type { RuleSet } from "./rule.ts";

/** What to rewrite with. `V` is a value, `Visited` what the worklist hands out, and `Editor` changes the graph. */
export interface Rewrites<V, Visited, Editor> {
  readonly rules: RuleSet;
  /** What the rules' conditions can learn. By default they know only constants. */
  readonly facts?: Facts<V>;
  /**
   * Ordinary code that runs before the rules. It returns a replacement, or what it was given if it changed that in
   * place, or `undefined` to go on.
   */
  before?(visited: Visited, editor: Editor): V | undefined;
  /** Like `before`, for when no rule applies. */
  after?(visited: Visited, editor: Editor): V | undefined;
  /** Told of each rule that applies, before `visited` is replaced. */
  onRule?(name: string, visited: Visited): void;
}

/** What a run of rewrites did. */
export interface RewriteSummary {
  /** The number of instructions or nodes at the start. */
  readonly size: number;
  readonly visits: number;
  readonly rewrites: number;
  /** False if rewrites kept undoing each other and were stopped. The code is correct either way. */
  readonly converged: boolean;
}

/** Far more rewrites than any set that ends can need. */
export function rewriteBudget(size: number): number {
  return 1000 + 32 * size;
}
