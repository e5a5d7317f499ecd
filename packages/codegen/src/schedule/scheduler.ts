// Orders the nodes of a block from the bottom up, to keep few values in registers.
//
// Selection runs in step with the scheduler: each node that `next` gives is selected at once, and asks for the values
// that it needs in registers. So the scheduler knows exactly what is live below the current point; a node that nobody
// asked for has been folded away, and is dropped; and a load may fold into the current node exactly when all that is
// chained after it has been scheduled. No cycle can arise, and none is searched for.
//
// A node is ready once its users are done. Token factors dissolve as soon as they are ready, whatever their shape.
// Among ready nodes the `Urgency` decides, then the Sethi-Ullman number, then the position in `Dag.sort`, which
// depends on structure alone. Each edge is looked at a constant number of times.
import type { DagNode } from "@ordo/core";
import { CarryChains } from "./carry-chains.ts";
import { isConstantLike, isLink, keepsFlags, producerOf } from "./node-roles.ts";
import { ReadyQueue } from "./ready-queue.ts";

/** The most urgent node goes next, which is lowest in the block. */
const Urgency = {
  /** The end of a carry chain that would be broken if it started now. */
  EarlyChain: 0,
  /** It would make live a load that cannot be scheduled yet, and which may fold if it waits. */
  EarlyForLoad: 1,
  /** A call, or a store that opens a new expression. */
  Effect: 2,
  Raises: 3,
  Keeps: 4,
  Lowers: 5,
} as const;

const LIVE = 1;
/** It is live, or one of its further results is. */
const NEEDED = 2;
const QUEUED = 4;
const DONE = 8;

const GREATEST_NEED = 7;
const POSITIONS = 2 ** 23;
/** How many nodes are examined for a way to keep the flags. */
const SEARCH_BUDGET = 24;

/** The scheduler. One serves block after block. */
export class Scheduler {
  /** The value that the code below expects in the flags. Selection sets it. */
  flags: DagNode | null = null;
  private nodes: readonly DagNode[] = [];
  // By `order`.
  private states = new Uint8Array(256);
  private needs = new Uint8Array(256);
  private waitingUsers = new Int32Array(256);
  private waitingChains = new Int32Array(256);
  /** Ready nodes that have not been looked at. */
  private readonly woken: DagNode[] = [];
  /** Nodes whose urgency may have risen. */
  private readonly promoted: DagNode[] = [];
  /** These go directly above their first user, the constants nearest. */
  private readonly constants: DagNode[] = [];
  private readonly loads: DagNode[] = [];
  /** These go below the other readers of the register that they update, so that they can overwrite it. */
  private readonly updates: DagNode[] = [];
  private readonly pending: DagNode[] = [];
  private readonly queue = new ReadyQueue();
  private readonly chains = new CarryChains();

  /** Starts on the nodes of `Dag.sort`. The caller then schedules the root and the exports, which have no users. */
  reset(nodes: readonly DagNode[]): void {
    if (nodes.length > this.states.length) {
      this.states = new Uint8Array(2 * nodes.length);
      this.needs = new Uint8Array(2 * nodes.length);
      this.waitingUsers = new Int32Array(2 * nodes.length);
      this.waitingChains = new Int32Array(2 * nodes.length);
    }
    this.nodes = nodes;
    this.flags = null;
    this.queue.clear();
    this.chains.clear();
    for (let i = 0; i < nodes.length; i++) this.add(nodes[i]);
  }

  private add(node: DagNode): void {
    const { needs, waitingUsers, waitingChains } = this;
    const { order } = node;
    this.states[order] = waitingUsers[order] = waitingChains[order] = 0;
    let need = isConstantLike(node) ? 0 : 1;
    let greatest = 0;
    for (let i = 0; i < node.operandCount; i++) {
      const use = node.operandUse(i);
      const operand = use.value.order;
      waitingUsers[operand]++;
      if (!use.isValue && node.kind !== "result") waitingChains[operand]++;
      else if (needs[operand] > 0) {
        need = Math.max(need, needs[operand] === greatest ? greatest + 1 : needs[operand]);
        greatest = Math.max(greatest, needs[operand]);
      }
    }
    needs[order] = node.kind === "register" ? 0 : Math.min(need, GREATEST_NEED);
    if (node.operandCount > 0) this.chains.add(node);
  }

  /** Says that the code below reads a value from a register. */
  demand(value: DagNode): void {
    const { states } = this;
    if ((states[value.order] & LIVE) !== 0) return;
    states[value.order] |= LIVE;
    states[producerOf(value).order] |= NEEDED;
    if (value.useCount < 2 || isConstantLike(value)) return;
    for (let use = value.firstUse; use !== null; use = use.next) {
      if ((states[use.user.order] & (QUEUED | DONE)) === QUEUED) this.promoted.push(use.user);
    }
  }

  isLive(value: DagNode): boolean {
    return (this.states[value.order] & LIVE) !== 0;
  }

  /** Whether a load may happen at the current node, as far as the order of memory goes. */
  mayLoadHere(load: DagNode): boolean {
    return this.waitingChains[load.order] === 0;
  }

  /** Starts to schedule a node, before it is selected. */
  begin(node: DagNode): void {
    this.states[node.order] |= DONE;
    if (!node.isChained) return;
    const { pending, waitingUsers, waitingChains } = this;
    for (let chain: DagNode | undefined = node.operand(0); chain !== undefined; chain = pending.pop()) {
      waitingChains[chain.order]--;
      if (--waitingUsers[chain.order] > 0) {
        if (waitingChains[chain.order] === 0 && chain.hasOneUse) this.promoted.push(chain.firstUse!.user);
      } else if (chain.kind !== "tokenfactor") this.woken.push(chain);
      else for (let i = 0; i < chain.operandCount; i++) pending.push(chain.operand(i));
    }
  }

  /** Finishes a node, after it is selected. */
  end(node: DagNode): void {
    for (let i = node.isChained ? 1 : 0; i < node.operandCount; i++) {
      const operand = node.operand(i);
      if (--this.waitingUsers[operand.order] === 0) this.woken.push(operand);
    }
    this.chains.retire(node, this.promoted);
  }

  /** The node to select next, or `null` when the block is done. */
  next(): DagNode | null {
    for (;;) {
      this.sortWoken();
      const node =
        this.constants.pop() ??
        this.updates.pop() ??
        this.loads.pop() ??
        (this.flags === null ? null : this.towardFlags()) ??
        this.mostUrgent();
      if (node === null || this.isNeeded(node)) return node;
      this.drop(node);
    }
  }

  private isNeeded(node: DagNode): boolean {
    if (node.kind === "result" || node.kind === "register") return false;
    if ((this.states[node.order] & NEEDED) !== 0) return true;
    if (node.isChained) return node.kind !== "load" || !node.isSimpleAccess;
    return this.flags !== null && producerOf(this.flags) === node;
  }

  private drop(node: DagNode): void {
    this.begin(node);
    this.end(node);
  }

  private sortWoken(): void {
    const { woken, promoted, states } = this;
    for (let node = woken.pop(); node !== undefined; node = woken.pop()) {
      if (!this.isNeeded(node)) this.drop(node);
      else if (isConstantLike(node)) this.constants.push(node);
      else if (node.kind === "load" && this.isLive(node) && this.addedPressure(node) === 0) this.loads.push(node);
      else if (this.isUpdate(node)) this.updates.push(node);
      else {
        states[node.order] |= QUEUED;
        this.enqueue(node);
      }
    }
    for (let node = promoted.pop(); node !== undefined; node = promoted.pop()) {
      if ((states[node.order] & (QUEUED | DONE)) === QUEUED && node.operandCount <= 4) this.enqueue(node);
    }
  }

  /** Whether it steps a value from another block, such as a loop's counter, that only nodes above it still read. */
  private isUpdate(node: DagNode): boolean {
    if ((node.kind !== "add" && node.kind !== "sub") || this.flags !== null || node.operand(1).operandCount > 0)
      return false;
    const old = node.operand(0);
    return old.kind === "register" && !old.hasOneUse && !this.isLive(old);
  }

  private enqueue(node: DagNode): void {
    const urgency = this.urgency(node);
    // A store goes with the value that it stores, so that a run of dependent values is stored as it is computed.
    const anchor = node.kind === "store" && node.operand(2).operandCount > 0 ? node.operand(2) : node;
    const ease = urgency === Urgency.Effect ? 0 : GREATEST_NEED - this.needs[node.order];
    this.queue.push(
      node.order,
      ((urgency * (GREATEST_NEED + 1) + ease) * POSITIONS + anchor.order) * POSITIONS + node.order,
    );
  }

  private mostUrgent(): DagNode | null {
    for (;;) {
      const order = this.queue.pop();
      if (order < 0) return null;
      if ((this.states[order] & DONE) === 0) return this.nodes[order];
    }
  }

  private urgency(node: DagNode): number {
    if (node.isChained && node.kind !== "load" && node.kind !== "store") return Urgency.Effect;
    if (isLink(node) && this.chains.mustWait(node)) return Urgency.EarlyChain;
    const change = this.addedPressure(node) - this.liveResults(node);
    if (change <= 0) return change < 0 ? Urgency.Lowers : Urgency.Keeps;
    if (node.kind === "store") return Urgency.Effect;
    return this.readsHeldLoad(node) ? Urgency.EarlyForLoad : Urgency.Raises;
  }

  private liveResults(node: DagNode): number {
    const second = node.result(1);
    return (this.isLive(node) ? 1 : 0) + (second !== undefined && !second.isDead && this.isLive(second) ? 1 : 0);
  }

  /** How many more values become live if the node reads its operands. */
  private addedPressure(node: DagNode): number {
    let count = 0;
    let start = 0;
    if (node.isChained) {
      const address = node.operand(1);
      const base = address.kind === "add" && address.operand(1).kind === "int" ? address.operand(0) : address;
      if (base.operandCount > 0 && !this.isLive(base) && !this.isLive(address)) count++;
      start = 2;
    }
    for (let i = start; i < node.operandCount; i++) {
      const operand = node.operand(i);
      if (!isConstantLike(operand) && !this.isLive(operand) && (i === 0 || operand !== node.operand(i - 1))) count++;
    }
    return count;
  }

  private readsHeldLoad(node: DagNode): boolean {
    for (let i = node.isChained ? 1 : 0; i < node.operandCount; i++) {
      const operand = node.operand(i);
      if (operand.kind === "load" && operand.hasOneUse && !this.mayLoadHere(operand)) return true;
    }
    return false;
  }

  /**
   * The node that sets the live flags, or else a ready node that stands in its way and keeps them; `null` if they
   * are bound to be destroyed. The search runs to its end, so its answer does not depend on the order of use lists.
   */
  private towardFlags(): DagNode | null {
    const { pending, waitingUsers } = this;
    const producer = producerOf(this.flags!);
    if (waitingUsers[producer.order] === 0) return producer;
    let best: DagNode | null = null;
    let budget = SEARCH_BUDGET;
    for (let node: DagNode | undefined = producer; node !== undefined; node = pending.pop()) {
      if (node !== producer && (this.states[node.order] & DONE) !== 0) continue;
      if (node.kind === "tokenfactor" && waitingUsers[node.order] === 0) continue;
      const isReady = waitingUsers[node.order] === 0;
      if (node !== producer && !keepsFlags(node) && (isReady || this.isNeeded(node))) budget = 0;
      if (isReady && (best === null || node.order > best.order)) best = node;
      for (let use = node.firstUse; use !== null && --budget > 0; use = use.next) pending.push(use.user);
      for (let use = node.firstDependent; use !== null && --budget > 0; use = use.next) pending.push(use.user);
      if (budget <= 0) {
        pending.length = 0;
        return null;
      }
    }
    return best;
  }
}
