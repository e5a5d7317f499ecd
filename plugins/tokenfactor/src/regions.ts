/**
 * A region is the accesses of one stretch that lie at constant offsets from one base. Inside a region, offsets say
 * exactly which accesses overlap. Between two regions, one question to alias analysis answers for all their accesses.
 */
import { type AliasAnalysis, locationAround } from "@ordo/analysis";
import { addressBase, addressOffset, type DagNode, type DagUse, type Global, type Value } from "@ordo/core";
import type { Factors } from "./factors.ts";

/** A plain load or store. */
export class Access {
  /** The operand of the anchor that holds the node. A load that becomes equal to another is replaced by it there. */
  readonly effect: DagUse;
  readonly isStore: boolean;
  readonly size: number;
  readonly offset: number;
  readonly region: Region;
  /** The cells of the region that it covers: from the first, to before the end. */
  firstCell = 0;
  endCell = 0;
  /** Whether a later access of the stretch follows it. */
  isFollowed = false;

  constructor(effect: DagUse, region: Region, offset: number) {
    this.effect = effect;
    this.isStore = effect.value.kind === "store";
    this.size = effect.value.memory.size;
    this.offset = offset;
    this.region = region;
  }
}

const byOffset = (a: Access, b: Access): number => a.offset - b.offset;

/** Most lists are in order as they come. */
function sortByOffset(accesses: Access[]): void {
  let sorted = 1;
  while (sorted < accesses.length && accesses[sorted - 1].offset <= accesses[sorted].offset) sorted++;
  if (sorted < accesses.length) accesses.sort(byOffset);
}

/** Offsets stay far below the size of any address space, so that comparing them need not think of wrapping. */
const GREATEST_OFFSET = 2 ** 30;

/** The constant part of an address, unless that is too great. */
export function offsetOf(address: DagNode): number {
  const offset = addressOffset(address);
  return offset > -GREATEST_OFFSET && offset < GREATEST_OFFSET ? offset : 0;
}

/** The rest of it. */
export const baseOf = (address: DagNode): DagNode | Global => addressBase(address, offsetOf(address));

/** A growing set of accesses, and a chain that follows them all. Each access enters one factor, so the cost is linear. */
class Frontier {
  private chain: DagNode | null = null;
  private recent: Access[] = [];

  add(access: Access): void {
    this.recent.push(access);
  }

  appendTo(chains: DagNode[], factors: Factors): void {
    const { recent } = this;
    if (recent.length > 0) {
      const operands = this.chain === null ? [] : [this.chain];
      sortByOffset(recent);
      for (let i = 0; i < recent.length; i++) follow(recent[i], operands);
      this.chain = factors.join(operands);
      this.recent = [];
    }
    if (this.chain !== null) chains.push(this.chain);
  }
}

function follow(access: Access, chains: DagNode[]): void {
  access.isFollowed = true;
  chains.push(access.effect.value);
}

export class Region {
  /** In program order, and after {@link divideIntoCells} by offset. */
  readonly accesses: Access[] = [];
  hasStores = false;
  /** A pointer of the IR into the same object, unless some access has none. */
  private pointer: Value | undefined = undefined;
  /** If any regions may overlap this one: those, and what they must follow here. */
  private overlap: { readonly neighbours: Region[]; readonly all: Frontier; readonly stores: Frontier } | null = null;
  /** By cell, the last store and the loads since. `null` if no access here need follow another. */
  private cells: { writer: Access | null; readers: Access[] | null }[] | null = null;

  add(access: Access): void {
    const { pointer } = access.effect.value.memory;
    if (this.accesses.length === 0 || pointer === undefined) this.pointer = pointer;
    this.accesses.push(access);
    this.hasStores ||= access.isStore;
  }

  addNeighbour(other: Region): void {
    if (this.overlap === null) this.overlap = { neighbours: [other], all: new Frontier(), stores: new Frontier() };
    else this.overlap.neighbours.push(other);
  }

  /** Whether the order of an access here and one in `other` can matter. One of the two has stores. */
  conflictsWith(other: Region, aliases: AliasAnalysis): boolean {
    if (this.pointer === undefined || other.pointer === undefined) return true;
    const here = locationAround(this.pointer);
    const there = locationAround(other.pointer);
    if (aliases.alias(here, there) === "no") return false;
    return this.hasStores ? other.hasStores || !aliases.isReadOnly(there) : !aliases.isReadOnly(here);
  }

  /** A cell begins wherever an access does. Two accesses overlap exactly when one covers the other's first cell. */
  divideIntoCells(): void {
    const { accesses } = this;
    if (accesses.length === 1) return;
    sortByOffset(accesses);
    if (!this.hasStores) return;
    const starts: number[] = [];
    this.cells = [];
    for (let i = 0; i < accesses.length; i++) {
      if (i === 0 || accesses[i - 1].offset !== accesses[i].offset) {
        starts.push(accesses[i].offset);
        this.cells.push({ writer: null, readers: null });
      }
      accesses[i].firstCell = starts.length - 1;
    }
    for (let i = 0; i < accesses.length; i++) {
      const access = accesses[i];
      let end = access.firstCell + 1;
      while (end < starts.length && starts[end] < access.offset + access.size) end++;
      access.endCell = end;
    }
  }

  /** The chains that an access of this region must follow. Accesses must come here in program order. */
  place(access: Access, factors: Factors): DagNode[] {
    const chains: DagNode[] = [];
    const { cells, overlap } = this;
    const { isStore } = access;
    for (let at = access.firstCell; at < access.endCell; at++) {
      const cell = cells![at];
      const { writer, readers } = cell;
      if (isStore && readers !== null) for (let i = 0; i < readers.length; i++) follow(readers[i], chains);
      if (writer !== null) follow(writer, chains);
      if (isStore) {
        cell.writer = access;
        cell.readers = null;
      } else if (readers === null) cell.readers = [access];
      else readers.push(access);
    }
    if (overlap === null) return chains;
    for (let i = 0; i < overlap.neighbours.length; i++) {
      const other = overlap.neighbours[i].overlap!;
      (isStore ? other.all : other.stores).appendTo(chains, factors);
    }
    overlap.all.add(access);
    if (isStore) overlap.stores.add(access);
    return chains;
  }
}
