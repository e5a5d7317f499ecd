/**
 * Rewrites a block's DAG to a fixed point. Nodes are visited operands first, and the DAG reports every change to the
 * worklist, which keeps that order. So a rule only ever sees operands that are in their final form, and what comes out
 * depends on the shape of the graph and not on the order in which its nodes were made.
 */
import type { Dag, DagListener, DagNode } from "../dag/index.ts";
import { DagSubject } from "./dag-subject.ts";
import { Matcher } from "./matcher.ts";
import { type RewriteSummary, type Rewrites, rewriteBudget } from "./rewriting.ts";
import { type Dependencies, TopologicalWorklist } from "./worklist.ts";

/**
 * What a {@link DagRewriter} rewrites with. A node that `before` or `after` returns replaces the first result of the
 * visited one. They may also edit the DAG themselves, and then return the visited node.
 */
export type DagRewrites = Rewrites<DagNode, DagNode, Dag>;

const OPERANDS: Dependencies<DagNode> = {
  count: (node) => (node.isDead ? 0 : node.operandCount),
  at(node, index) {
    const operand = node.operand(index);
    return operand.operandCount === 0 ? undefined : operand;
  },
};

function isNearNew(node: DagNode, knownNodes: number): boolean {
  for (let i = 0; i < node.operandCount; i++) if (node.operand(i).id >= knownNodes) return true;
  return node.id >= knownNodes;
}

class Revisitor implements DagListener {
  readonly worklist = new TopologicalWorklist(OPERANDS);

  // A new node is found when the first of its users is visited.
  created(): void {}

  changed(node: DagNode): void {
    if (!this.worklist.add(node)) return;
    // Patterns are deeper than one level, so a user that has been visited may fit a rule now.
    for (let use = node.firstUse; use !== null; use = use.next) this.worklist.add(use.user);
    const second = node.result(1);
    if (second !== undefined) this.worklist.add(second);
  }

  removed(node: DagNode): void {
    for (let i = 0; i < node.operandCount; i++) {
      const operand = node.operand(i);
      if (node.kind === "result") this.changed(operand);
      else if (operand.hasOneUse && operand.operandCount > 0) this.changed(operand.firstUse!.user);
    }
  }
}

/** Applies rules, and any code beside them, to DAGs. Make one and keep it: most blocks are too small to pay for that. */
export class DagRewriter {
  private readonly rewrites: DagRewrites;
  private readonly subject = new DagSubject();
  private readonly matcher: Matcher<DagNode>;
  private readonly revisitor = new Revisitor();

  constructor(rewrites: DagRewrites) {
    this.rewrites = rewrites;
    this.matcher = new Matcher(rewrites.rules, this.subject, rewrites.facts ?? {});
  }

  /**
   * Rewrites `dag` until nothing applies. If an earlier run left it with `knownNodes` nodes, this one starts from
   * those that are newer, and from their users.
   */
  run(dag: Dag, knownNodes = 0): RewriteSummary {
    const { worklist } = this.revisitor;
    const order = dag.sort();
    const budget = rewriteBudget(order.length);
    let visits = 0;
    let rewrites = 0;
    worklist.start(order, dag.nodes.length);
    for (let i = 0; knownNodes > 0 && i < order.length; i++)
      if (!isNearNew(order[i], knownNodes)) worklist.skip(order[i]);
    this.subject.dag = dag;
    dag.listener = this.revisitor;
    try {
      for (let node = worklist.next(); node !== undefined && rewrites < budget; node = worklist.next()) {
        if (node.isDead || node.operandCount === 0) continue;
        visits++;
        const firstNew = dag.nodes.length;
        if (this.visit(node, dag)) rewrites++;
        // What an attempt made and then dropped would count as a use of its operands.
        for (let id = dag.nodes.length - 1; id >= firstNew; id--) dag.removeIfUnused(dag.nodes[id]);
      }
    } finally {
      dag.listener = null;
    }
    return { size: order.length, visits, rewrites, converged: rewrites < budget };
  }

  private visit(node: DagNode, dag: Dag): boolean {
    for (let i = 0; i < node.operandCount; i++) node.order = Math.max(node.order, node.operand(i).order + 1);
    dag.location = node.location;
    const result = this.rewrites.before?.(node, dag) ?? this.applyRules(node) ?? this.rewrites.after?.(node, dag);
    if (result === undefined) return false;
    if (node.isDead) return true;
    if (result === node) this.revisitor.changed(node);
    else dag.replaceValue(node, result);
    return true;
  }

  private applyRules(node: DagNode): DagNode | undefined {
    const result = node.hasUses && !node.isChained ? this.matcher.rewrite(node) : undefined;
    if (result === undefined || result === node) return undefined;
    this.rewrites.onRule?.(this.matcher.rule.name, node);
    return result;
  }
}
