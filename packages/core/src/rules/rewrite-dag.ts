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
export interface DagRewrites extends Rewrites<DagNode, DagNode, Dag> {
  /** A quick test that is false only of nodes to which nothing applies. Those are passed over. */
  readonly mayRewrite?: (node: DagNode) => boolean;
}

function isNearNew(node: DagNode, knownNodes: number): boolean {
  for (let i = 0; i < node.operandCount; i++) if (node.operand(i).id >= knownNodes) return true;
  return node.id >= knownNodes;
}

/** Applies rules, and any code beside them, to DAGs. Make one and keep it: most blocks are too small to pay for that. */
export class DagRewriter {
  private readonly rewrites: DagRewrites;
  private readonly subject = new DagSubject();
  private readonly matcher: Matcher<DagNode>;
  private readonly worklist = new DagWorklist();
  private readonly mayRewrite: (node: DagNode) => boolean;

  constructor(rewrites: DagRewrites) {
    this.rewrites = rewrites;
    this.mayRewrite = rewrites.mayRewrite ?? (() => true);
    this.matcher = new Matcher(rewrites.rules, this.subject, rewrites.facts ?? {});
  }

  /**
   * Rewrites `dag` until nothing applies. If an earlier run left it with `knownNodes` nodes, this one starts from
   * those that are newer, and from their users.
   */
  run(dag: Dag, knownNodes = 0): RewriteSummary {
    const { worklist, mayRewrite } = this;
    const order = dag.sort();
    worklist.start(order, knownNodes === 0 ? mayRewrite : this.mayRewriteNear(knownNodes));
    const first = worklist.next();
    if (first === undefined) return { size: order.length, visits: 0, rewrites: 0, converged: true };
    const budget = rewriteBudget(order.length);
    let visits = 0;
    let rewrites = 0;
    this.subject.dag = dag;
    dag.listener = worklist;
    try {
      for (let node: DagNode | undefined = first; node !== undefined && rewrites < budget; node = worklist.next()) {
        visits++;
        const firstNew = dag.nodes.length;
        if (this.visit(node, dag)) rewrites++;
        // What an attempt made and then dropped would count as a use of its operands.
        for (let id = dag.nodes.length - 1; id >= firstNew; id--) dag.removeIfUnused(dag.nodes[id]);
      }
    } finally {
      dag.listener = null;
      worklist.stop();
    }
    return { size: order.length, visits, rewrites, converged: rewrites < budget };
  }

  private mayRewriteNear(knownNodes: number): (node: DagNode) => boolean {
    return (node) => isNearNew(node, knownNodes) && this.mayRewrite(node);
  }

  private visit(node: DagNode, dag: Dag): boolean {
    if (this.worklist.hasSeenEdits) {
      if (!this.mayRewrite(node)) return false;
      for (let i = 0; i < node.operandCount; i++) node.order = Math.max(node.order, node.operand(i).order + 1);
    }
    dag.location = node.location;
    const result = this.rewrites.before?.(node, dag) ?? this.applyRules(node) ?? this.rewrites.after?.(node, dag);
    if (result === undefined) return false;
    if (node.isDead) return true;
    if (result === node) this.worklist.changed(node);
    else dag.replaceValue(node, result);
    return true;
  }

  private applyRules(node: DagNode): DagNode | undefined {
    const result = node.useCount > 0 && !node.isChained ? this.matcher.rewrite(node) : undefined;
    if (result === undefined || result === node) return undefined;
    this.rewrites.onRule?.(this.matcher.rule.name, node);
    return result;
  }
}
