// Keeps a carry chain in the flags. A chain should start, bottom up, only once everything that reads its sums and
// would destroy the flags has been scheduled, so that two chains of which one feeds the other run one after the other.
import type { DagNode } from "@ordo/core";
import { isLink, keepsFlags, previousLink, producerOf } from "./node-roles.ts";

/** A run of links, each of which takes the carry of the one before. */
interface CarryChain {
  /** The reads of its results by unscheduled nodes, other than its own links, that destroy the flags. */
  outsiders: number;
  last: DagNode;
}

/** The carry chains of one block. */
export class CarryChains {
  private readonly chains = new Map<DagNode, CarryChain>();

  /** `nodes` has operands before their users. */
  constructor(nodes: readonly DagNode[]) {
    for (const node of nodes) this.add(node);
  }

  private add(node: DagNode): void {
    if (isLink(node)) {
      const previous = previousLink(node);
      const chain = previous === null ? undefined : this.chains.get(previous);
      if (chain?.last === previous) chain.last = node;
      this.chains.set(node, chain?.last === node ? chain : { outsiders: 0, last: node });
    }
    if (keepsFlags(node)) return;
    for (let i = 0; i < node.operandCount; i++) {
      const chain = this.readFromOutside(node, i);
      if (chain !== undefined) chain.outsiders++;
    }
  }

  /** Whether starting at this link would run into a node that destroys the flags. */
  mustWait(link: DagNode): boolean {
    return this.chains.get(link)!.outsiders > 0;
  }

  /** Takes note that a node is scheduled, and adds to `freed` the last link of each chain that was waiting for it. */
  retire(node: DagNode, freed: DagNode[]): void {
    if (keepsFlags(node)) return;
    for (let i = 0; i < node.operandCount; i++) {
      const chain = this.readFromOutside(node, i);
      if (chain !== undefined && --chain.outsiders === 0) freed.push(chain.last);
    }
  }

  private readFromOutside(node: DagNode, index: number): CarryChain | undefined {
    const producer = producerOf(node.operand(index));
    if (!isLink(producer)) return undefined;
    const chain = this.chains.get(producer);
    return chain === this.chains.get(node) ? undefined : chain;
  }
}
