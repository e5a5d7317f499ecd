/**
 * A region is the accesses of one stretch that lie at constant offsets from one base. Inside a region, offsets say
 * exactly which accesses overlap. Between two regions, one question to alias analysis answers for all their accesses.
 */
import { type AliasAnalysis, locationAround } from "@ordo/analysis";
import type { DagNode, Global, Value } from "@ordo/core";
import type { Factors } from "./factors.ts";

/** A plain load or store. */
export class Access {
  /** The operand of the anchor that holds the node. A load that becomes equal to another is replaced by it there. */
  private readonly anchor: DagNode;
  private readonly index: number;
  readonly isStore: boolean;
  readonly size: number;
  readonly offset: number;
  readonly region: Region;
  /** The cells of the region that it covers: from the first, to before the end. */
  firstCell = 0;
  endCell = 0;
  /** Whether a later access of the stretch follows it. */
  isFollowed = false;

  constructor(anchor: DagNode, index: number, region: Region, offset: number) {
    const node = anchor.operand(index);
    this.anchor = anchor;
    this.index = index;
    this.isStore = node.kind === "store";
    this.size = node.memory.size;
    this.offset = offset;
    this.region = region;
  }

  get node(): DagNode {
    return this.anchor.operand(this.index);
  }
}

export const byOffset = (a: Access, b: Access): number => a.offset - b.offset;

/** Offsets stay far below the size of any address space, so that comparing them need not think of wrapping. */
const GREATEST_OFFSET = 2 ** 30;

const hasOffset = (address: DagNode): boolean =>
  address.kind === "add" && Math.abs(address.operand1.small) < GREATEST_OFFSET;
const isInGlobal = (address: DagNode): boolean =>
  address.kind === "global" && Math.abs(address.immediate) < GREATEST_OFFSET;

export function baseOf(address: DagNode): DagNode | Global {
  return hasOffset(address) ? address.operand0 : isInGlobal(address) ? address.global : address;
}

export function offsetOf(address: DagNode): number {
  return hasOffset(address) ? address.operand1.small : isInGlobal(address) ? address.immediate : 0;
}

/** A growing set of accesses, and a chain that follows them all. Each access enters one factor, so the cost is linear. */
class Frontier {
  private chain: DagNode | null = null;
  private recent: Access[] = [];

  add(access: Access): void {
    this.recent.push(access);
  }

  appendTo(chains: DagNode[], factors: Factors): void {
    if (this.recent.length > 0) {
      const operands = this.chain === null ? [] : [this.chain];
      for (const access of this.recent.sort(byOffset)) follow(access, operands);
      this.chain = factors.join(operands);
      this.recent = [];
    }
    if (this.chain !== null) chains.push(this.chain);
  }
}

function follow(access: Access, chains: DagNode[]): void {
  access.isFollowed = true;
  chains.push(access.node);
}

export class Region {
  /** In program order, and after {@link divideIntoCells} by offset. */
  readonly accesses: Access[] = [];
  /** The regions that may overlap this one. */
  readonly neighbours: Region[] = [];
  hasStores = false;
  /** A pointer of the IR into the same object, unless some access has none. */
  private pointer: Value | undefined = undefined;
  private readonly all = new Frontier();
  private readonly stores = new Frontier();
  /** By cell, the last store and the loads since. */
  private readonly writers: (Access | null)[] = [];
  private readonly readers: (Access[] | null)[] = [];

  add(access: Access): void {
    const { pointer } = access.node.memory;
    if (this.accesses.length === 0 || pointer === undefined) this.pointer = pointer;
    this.accesses.push(access);
    this.hasStores ||= access.isStore;
  }

  /** Whether the order of an access here and one in `other` can matter. */
  conflictsWith(other: Region, aliases: AliasAnalysis): boolean {
    if (!this.hasStores && !other.hasStores) return false;
    if (this.pointer === undefined || other.pointer === undefined) return true;
    const here = locationAround(this.pointer);
    const there = locationAround(other.pointer);
    if (aliases.alias(here, there) === "no") return false;
    return this.hasStores ? other.hasStores || !aliases.isReadOnly(there) : !aliases.isReadOnly(here);
  }

  /** A cell begins wherever an access does. Two accesses overlap exactly when one covers the other's first cell. */
  divideIntoCells(): void {
    const starts: number[] = [];
    for (const access of this.accesses.sort(byOffset)) {
      if (starts.at(-1) !== access.offset) {
        starts.push(access.offset);
        this.writers.push(null);
        this.readers.push(null);
      }
      access.firstCell = starts.length - 1;
    }
    for (const access of this.accesses) {
      let end = access.firstCell + 1;
      while (end < starts.length && starts[end] < access.offset + access.size) end++;
      access.endCell = end;
    }
  }

  /** The chains that an access of this region must follow. Accesses must come here in program order. */
  place(access: Access, factors: Factors): DagNode[] {
    const chains: DagNode[] = [];
    const { writers, readers, neighbours } = this;
    for (let cell = access.firstCell; this.hasStores && cell < access.endCell; cell++) {
      const writer = writers[cell];
      const loads = readers[cell];
      if (access.isStore && loads !== null) for (const load of loads) follow(load, chains);
      if (writer !== null) follow(writer, chains);
      if (access.isStore) {
        writers[cell] = access;
        readers[cell] = null;
      } else if (loads === null) readers[cell] = [access];
      else loads.push(access);
    }
    if (neighbours.length === 0) return chains;
    for (const other of neighbours) (access.isStore ? other.all : other.stores).appendTo(chains, factors);
    this.all.add(access);
    if (access.isStore) this.stores.add(access);
    return chains;
  }
}
