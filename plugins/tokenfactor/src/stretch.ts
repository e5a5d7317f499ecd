/**
 * A stretch is the plain loads and stores between two barriers: calls, volatile or atomic accesses, and the like. Its
 * accesses are chained afresh, each after only what it may conflict with, and the stretch ends in a factor of those
 * that nothing follows, ordered by address.
 */
import { aliases } from "@ordo/analysis";
import { addressBase, type Dag, type DagNode, type DagUse, type Global, type Statistics } from "@ordo/core";
import type { Factors } from "./factors.ts";
import { mergeStores } from "./merge-stores.ts";
import { Access, baseOf, offsetOf, Region } from "./regions.ts";

/** Every pair of regions costs a query, so a stretch with stores is cut when it has this many. */
const MOST_REGIONS = 16;

const addressHash = (region: Region): number => region.accesses[0].effect.value.operand1.hash;
const byAddress = (a: Region, b: Region): number => addressHash(a) - addressHash(b);

export class Stretch {
  private readonly accesses: Access[] = [];
  private readonly regions: Region[] = [];
  private readonly regionsByBase = new Map<DagNode | Global, Region>();
  private hasStores = false;
  /** Whether it ends for want of room, and not at a barrier. */
  isCut = false;

  hasRoomFor(node: DagNode): boolean {
    const count = this.regions.length;
    if (count < MOST_REGIONS || !(this.hasStores || node.kind === "store")) return true;
    return count === MOST_REGIONS && this.regionsByBase.has(baseOf(node.operand1));
  }

  /** Adds the access that an operand of the anchor holds. */
  add(effect: DagUse): void {
    const address = effect.value.operand1;
    const offset = offsetOf(address);
    const base = addressBase(address, offset);
    let region = this.regionsByBase.get(base);
    if (region === undefined) {
      region = new Region();
      this.regions.push(region);
      this.regionsByBase.set(base, region);
    }
    const access = new Access(effect, region, offset);
    region.add(access);
    this.accesses.push(access);
    this.hasStores ||= access.isStore;
  }

  /** Chains the accesses after `start`, and returns a chain that follows them all. */
  relax(dag: Dag, start: DagNode, factors: Factors, placed: Set<DagNode>, statistics: Statistics): DagNode {
    const { regions, accesses } = this;
    for (let i = 0; i < regions.length; i++) regions[i].divideIntoCells();
    if (regions.length > 1) {
      regions.sort(byAddress);
      if (this.hasStores) findNeighbours(dag, regions);
    }
    for (let i = 0; i < accesses.length; i++) {
      const { region, effect, isStore } = accesses[i];
      const chains = region.place(accesses[i], factors);
      // A load that has merged with an earlier one keeps that one's chain, which later stores may follow by now.
      if (!isStore && placed.has(effect.value)) continue;
      dag.setOperand(effect.value, 0, chains.length === 0 ? start : factors.join(chains));
      if (!isStore) placed.add(effect.value);
    }
    // After a cut, loads still hang on the last store, and must not become equal to a load that follows another.
    for (let i = 0; i < regions.length && !dag.isLegalized && !this.isCut; i++) {
      if (regions[i].hasStores && regions[i].accesses.length > 1) mergeStores(dag, regions[i].accesses, statistics);
    }
    const ends: DagNode[] = [];
    for (let i = 0; i < regions.length; i++) {
      const members = regions[i].accesses;
      for (let j = 0; j < members.length; j++) if (!members[j].isFollowed) ends.push(members[j].effect.value);
    }
    return factors.join(ends);
  }
}

function findNeighbours(dag: Dag, regions: readonly Region[]): void {
  const analysis = dag.function.analysis(aliases);
  for (let i = 1; i < regions.length; i++) {
    for (let j = 0; j < i; j++) {
      if (!(regions[i].hasStores || regions[j].hasStores) || !regions[i].conflictsWith(regions[j], analysis)) continue;
      regions[i].addNeighbour(regions[j]);
      regions[j].addNeighbour(regions[i]);
    }
  }
}
