/**
 * A stretch is the plain loads and stores between two barriers: calls, volatile or atomic accesses, and the like. Its
 * accesses are chained afresh, each after only what it may conflict with, and the stretch ends in a factor of those
 * that nothing follows, ordered by address.
 */
import { aliases } from "@ordo/analysis";
import type { Dag, DagNode, Global, Statistics } from "@ordo/core";
import type { Factors } from "./factors.ts";
import { mergeStores } from "./merge-stores.ts";
import { Access, baseOf, offsetOf, Region } from "./regions.ts";

/** Every pair of regions costs a query, so a stretch with stores is cut when it has this many. */
const MOST_REGIONS = 16;

const addressHash = (region: Region): number => region.accesses[0].node.operand1.hash;

export class Stretch {
  private readonly accesses: Access[] = [];
  private readonly regions = new Map<DagNode | Global, Region>();
  private hasStores = false;
  /** Whether it ends for want of room, and not at a barrier. */
  isCut = false;

  hasRoomFor(node: DagNode): boolean {
    const { size } = this.regions;
    if (size < MOST_REGIONS || !(this.hasStores || node.kind === "store")) return true;
    return size === MOST_REGIONS && this.regions.has(baseOf(node.operand1));
  }

  /** Adds the access that is operand `index` of `anchor`. */
  add(anchor: DagNode, index: number): void {
    const address = anchor.operand(index).operand1;
    const base = baseOf(address);
    let region = this.regions.get(base);
    if (region === undefined) {
      region = new Region();
      this.regions.set(base, region);
    }
    const access = new Access(anchor, index, region, offsetOf(address));
    region.add(access);
    this.accesses.push(access);
    this.hasStores ||= access.isStore;
  }

  /** Chains the accesses after `start`, and returns a chain that follows them all. */
  relax(dag: Dag, start: DagNode, factors: Factors, placed: Set<DagNode>, statistics: Statistics): DagNode {
    const regions = [...this.regions.values()];
    for (const region of regions) region.divideIntoCells();
    regions.sort((a, b) => addressHash(a) - addressHash(b));
    if (this.hasStores) findNeighbours(dag, regions);
    for (const access of this.accesses) {
      const chains = access.region.place(access, factors);
      // A load that has merged with an earlier one keeps that one's chain, which later stores may follow by now.
      if (!access.isStore && placed.has(access.node)) continue;
      dag.setOperand(access.node, 0, chains.length === 0 ? start : factors.join(chains));
      if (!access.isStore) placed.add(access.node);
    }
    // After a cut, loads still hang on the last store, and must not become equal to a load that follows another.
    if (!dag.isLegalized && !this.isCut) {
      for (const { accesses, hasStores } of regions) if (hasStores) mergeStores(dag, accesses, statistics);
    }
    const ends: DagNode[] = [];
    for (const region of regions) for (const access of region.accesses) if (!access.isFollowed) ends.push(access.node);
    return factors.join(ends);
  }
}

function findNeighbours(dag: Dag, regions: readonly Region[]): void {
  for (let i = 1; i < regions.length; i++) {
    for (let j = 0; j < i; j++) {
      if (!regions[i].conflictsWith(regions[j], dag.function.analysis(aliases))) continue;
      regions[i].neighbours.push(regions[j]);
      regions[j].neighbours.push(regions[i]);
    }
  }
}
