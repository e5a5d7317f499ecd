/**
 * Rewrites a block's DAG to a fixed point. Nodes are visited operands first, and the DAG reports every change to the
 * worklist, which keeps that order. So a rule only ever sees operands that are in their final form, and what comes out
 * depends on the shape of the graph and not on the order in which its nodes were made.
 */
import type { Dag, DagNode } from "../dag/index.ts";
import { DagSubject } from "./dag-subject.ts";
import { DagWorklist } from "./dag-worklist.ts";
import { Matcher } from "./matcher.ts";
import { type RewriteSummary, type Rewrites, rewriteBudget } from "./rewriting.ts";

/**
 * What a {@link DagRewriter} rewrites with. A node that `before` or `after` returns replaces the first result of the
 * visited one. They may also edit the DAG themselves, and then return the visited node.
 */
export type DagRewrites = Rewrites<DagNode, DagNode, Dag>;

/** Applies rules, and any code beside them, to DAGs. It keeps nothing from one run to the next. */
export class DagRewriter {
  private readonly rewrites: DagRewrites;

  constructor(rewrites: DagRewrites) {
    this.rewrites = rewrites;
  }

  /** Rewrites `dag` until nothing applies. */
  run(dag: Dag): RewriteSummary {
    const order = dag.sort();
    const worklist = new DagWorklist(order);
    const matcher = new Matcher(this.rewrites.rules, new DagSubject(dag), this.rewrites.facts);
    const budget = rewriteBudget(order.length);
    let visits = 0;
    let rewrites = 0;
    dag.listener = worklist;
    try {
      for (let node = worklist.next(); node !== undefined && rewrites < budget; node = worklist.next()) {
        visits++;
        const firstNew = dag.nodes.length;
        if (this.visit(node, dag, worklist, matcher)) rewrites++;
        // What an attempt made and then dropped would count as a use of its operands.
        for (let id = dag.nodes.length - 1; id >= firstNew; id--) dag.removeIfUnused(dag.nodes[id]);
      }
    } finally {
      dag.listener = null;
    }
    return { size: order.length, visits, rewrites, converged: rewrites < budget };
  }

  private visit(node: DagNode, dag: Dag, worklist: DagWorklist, matcher: Matcher<DagNode>): boolean {
    const { rewrites } = this;
    if (worklist.hasSeenEdits) {
      for (let i = 0; i < node.operandCount; i++) node.order = Math.max(node.order, node.operand(i).order + 1);
    }
    dag.location = node.location;
    const result = rewrites.before?.(node, dag) ?? this.applyRules(node, matcher) ?? rewrites.after?.(node, dag);
    if (result === undefined) return false;
    if (node.isDead) return true;
    if (result === node) worklist.changed(node);
    else dag.replaceValue(node, result);
    return true;
  }

  private applyRules(node: DagNode, matcher: Matcher<DagNode>): DagNode | undefined {
    const result = node.useCount > 0 && !node.isChained ? matcher.rewrite(node) : undefined;
    if (result === undefined || result === node) return undefined;
    this.rewrites.onRule?.(matcher.rule.name, node);
    return result;
  }
}
