// Orders the nodes of a block from the bottom up, to keep few values in registers.
//
// Selection runs in step with the scheduler: each node that `next` gives is selected at once, and asks for the values
// that it needs in registers. So the scheduler knows exactly what is live below the current point; a node that nobody
// asked for has been folded away, and is dropped; and a load may fold into the current node exactly when all that is
// chained after it has been scheduled. No cycle can arise, and none is searched for.
//
// A node is ready once its users are done. Token factors dissolve as soon as they are ready, whatever their shape.
// Among ready nodes the `Urgency` decides, then the Sethi-Ullman number, then the position in `Dag.sort`, which
// depends on structure alone. Each edge is looked at a constant number of times. In most blocks one node at a time is
// ready, and then none of that is computed.
import type { DagNode } from "@ordo/core";
import { CarryChains } from "./carry-chains.ts";
import { isConstantLike, isLink, keepsFlags, producerOf, ROLES, Role } from "./node-roles.ts";
import { ReadyQueue } from "./ready-queue.ts";

/** The most urgent node goes next, which is lowest in the block. */
const Urgency = {
  /** The end of a carry chain that would be broken if it started now. */
  EarlyChain: 0,
  /** It would make live a load that cannot be scheduled yet, and which may fold if it waits. */
  EarlyForLoad: 1,
  /** A store that opens a new expression, or any other effect but a call. */
  Effect: 2,
  Raises: 3,
  /** What would leave more values live across a call goes above it. */
  Call: 4,
  Keeps: 5,
  Lowers: 6,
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
  private knowsNeeds = false;
  private waitingUsers = new Int32Array(256);
  private waitingChains = new Int32Array(256);
  /** Ready nodes that have not been looked at. */
  private readonly woken: DagNode[] = [];
  /** Nodes whose urgency may have risen. */
  private readonly promoted: DagNode[] = [];
  /** These go directly above their first user, the leaves nearest. */
  private readonly leaves: DagNode[] = [];
  private readonly loads: DagNode[] = [];
  /** These go below the other readers of the register that they update, so that they can overwrite it. */
  private readonly updates: DagNode[] = [];
  private readonly pending: DagNode[] = [];
  private readonly queue = new ReadyQueue();
  /** The only node that waits for its turn. It enters the queue when it gets a rival. */
  private unrivalled: DagNode | null = null;
  /** `null` in a block without links. */
  private chains: CarryChains | null = null;

  /** Starts on the nodes of `Dag.sort`. The caller then schedules the root and the exports, which have no users. */
  reset(nodes: readonly DagNode[]): void {
    if (nodes.length > this.states.length) {
      this.states = new Uint8Array(2 * nodes.length);
      this.needs = new Uint8Array(2 * nodes.length);
      this.waitingUsers = new Int32Array(2 * nodes.length);
      this.waitingChains = new Int32Array(2 * nodes.length);
    }
    const { states, waitingUsers, waitingChains } = this;
    let roles = 0;
    for (let i = 0; i < nodes.length; i++) {
      const node = nodes[i];
      states[i] = 0;
      waitingUsers[i] = node.useCount;
      if (node.operandCount === 0) continue;
      roles |= ROLES[node.kindIndex];
      let chains = 0;
      for (let use = node.firstDependent; use !== null; use = use.next) {
        waitingUsers[i]++;
        if (use.user.kind !== "result") chains++;
      }
      waitingChains[i] = chains;
    }
    this.nodes = nodes;
    this.flags = null;
    this.knowsNeeds = false;
    this.chains = (roles & Role.Link) === 0 ? null : new CarryChains(nodes);
  }

  /** The Sethi-Ullman number of each node: how many registers it takes to compute. */
  private computeNeeds(): void {
    const { nodes, needs } = this;
    for (let order = 0; order < nodes.length; order++) {
      const node = nodes[order];
      const count = node.kind === "tokenfactor" ? 0 : node.operandCount;
      let need = count === 0 ? 0 : 1;
      let greatest = 0;
      for (let i = node.isChained ? 1 : 0; i < count; i++) {
        const other = needs[node.operand(i).order];
        if (other === 0) continue;
        if (other === greatest && need <= other) need = other + 1;
        if (other > need) need = other;
        if (other > greatest) greatest = other;
      }
      needs[order] = need < GREATEST_NEED ? need : GREATEST_NEED;
    }
    this.knowsNeeds = true;
  }

  /** Says that the code below reads a value from a register. */
  demand(value: DagNode): void {
    const { states } = this;
    const { order } = value;
    const state = states[order];
    if ((state & LIVE) !== 0) return;
    states[order] = state | LIVE | NEEDED;
    if (value.kind === "result") states[value.operand0.order] |= NEEDED;
    if (value.useCount < 2 || this.queue.size === 0 || isConstantLike(value)) return;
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
    if (node.isChained && node.operand0.operandCount > 0) this.releaseChain(node.operand0);
  }

  private releaseChain(start: DagNode): void {
    const { pending, waitingUsers, waitingChains } = this;
    for (let chain = start; ; chain = pending.pop()!) {
      const { order } = chain;
      const isUnchained = --waitingChains[order] === 0;
      if (--waitingUsers[order] > 0) {
        if (isUnchained && chain.useCount === 1 && this.queue.size > 0) this.promoted.push(chain.firstUse!.user);
      } else if (chain.kind !== "tokenfactor") this.woken.push(chain);
      else
        for (let i = 0; i < chain.operandCount; i++)
          if (chain.operand(i).operandCount > 0) pending.push(chain.operand(i));
      if (pending.length === 0) return;
    }
  }

  /** Finishes a node, after it is selected. */
  end(node: DagNode): void {
    const { waitingUsers } = this;
    const count = node.operandCount;
    for (let i = node.isChained ? 1 : 0; i < count; i++) {
      const operand = i === 0 ? node.operand0 : i === 1 ? node.operand1 : node.operand(i);
      const { order } = operand;
      if (--waitingUsers[order] !== 0) continue;
      if (operand.operandCount > 0) this.woken.push(operand);
      else if (this.states[order] !== 0 && operand.kind !== "register") this.leaves.push(operand);
    }
    this.chains?.retire(node, this.promoted);
  }

  /** The node to select next, or `null` when the block is done. */
  next(): DagNode | null {
    const { woken, leaves, updates, loads } = this;
    for (;;) {
      while (woken.length > 0) this.admit(woken.pop()!);
      if (this.promoted.length > 0) this.requeuePromoted();
      if (leaves.length > 0) return leaves.pop()!;
      if (updates.length > 0) return updates.pop()!;
      if (loads.length > 0) return loads.pop()!;
      const node = (this.flags === null ? null : this.towardFlags()) ?? this.mostUrgent();
      if (node === null || this.isNeeded(node)) return node;
      this.begin(node);
      this.end(node);
    }
  }

  private isNeeded(node: DagNode): boolean {
    if ((this.states[node.order] & NEEDED) !== 0) return node.kind !== "result";
    if (node.isChained) return node.kind !== "load" || !node.isSimpleAccess;
    return this.flags !== null && producerOf(this.flags) === node;
  }

  /** Finds the place of a node whose users are all done. */
  private admit(node: DagNode): void {
    const { kind } = node;
    if (!this.isNeeded(node)) {
      this.begin(node);
      this.end(node);
    } else if (kind === "load" && this.isLive(node) && !this.opensAddress(node)) this.loads.push(node);
    else if ((kind === "add" || kind === "sub") && this.isUpdate(node)) this.updates.push(node);
    else if (this.unrivalled === null && this.queue.size === 0) this.unrivalled = node;
    else {
      if (this.unrivalled !== null) this.enqueue(this.unrivalled);
      this.unrivalled = null;
      this.enqueue(node);
    }
  }

  private requeuePromoted(): void {
    const { promoted, states } = this;
    for (let node = promoted.pop(); node !== undefined; node = promoted.pop()) {
      if ((states[node.order] & (QUEUED | DONE)) === QUEUED && node.operandCount <= 4) this.enqueue(node);
    }
  }

  /** Whether it steps a value from another block, such as a loop's counter, that only nodes above it still read. */
  private isUpdate(node: DagNode): boolean {
    if (this.flags !== null || node.operand1.operandCount > 0) return false;
    const old = node.operand0;
    return old.kind === "register" && old.useCount > 1 && !this.isLive(old);
  }

  private enqueue(node: DagNode): void {
    if (!this.knowsNeeds) this.computeNeeds();
    this.states[node.order] |= QUEUED;
    const urgency = this.urgency(node);
    // A store goes with the value that it stores, so that a run of dependent values is stored as it is computed.
    const anchor = node.kind === "store" && node.operand2.operandCount > 0 ? node.operand2 : node;
    const ease = urgency === Urgency.Effect ? 0 : GREATEST_NEED - this.needs[node.order];
    this.queue.push(
      node.order,
      ((urgency * (GREATEST_NEED + 1) + ease) * POSITIONS + anchor.order) * POSITIONS + node.order,
    );
  }

  private mostUrgent(): DagNode | null {
    const { unrivalled } = this;
    if (unrivalled !== null) {
      this.unrivalled = null;
      return (this.states[unrivalled.order] & DONE) === 0 ? unrivalled : null;
    }
    while (this.queue.size > 0) {
      const order = this.queue.pop();
      if ((this.states[order] & DONE) === 0) return this.nodes[order];
    }
    return null;
  }

  private urgency(node: DagNode): number {
    if (node.kind === "call") return Urgency.Call;
    if (node.isChained && node.kind !== "load" && node.kind !== "store") return Urgency.Effect;
    if (this.chains !== null && isLink(node) && this.chains.mustWait(node)) return Urgency.EarlyChain;
    const change = this.addedPressure(node) - this.liveResults(node);
    if (change <= 0) return change < 0 ? Urgency.Lowers : Urgency.Keeps;
    if (node.kind === "store") return Urgency.Effect;
    return this.readsHeldLoad(node) ? Urgency.EarlyForLoad : Urgency.Raises;
  }

  private liveResults(node: DagNode): number {
    const second = node.result(1);
    return (this.states[node.order] & LIVE) + (second !== undefined && !second.isDead && this.isLive(second) ? 1 : 0);
  }

  /** Whether the address of an access makes a computed value live. */
  private opensAddress({ operand1: address }: DagNode): boolean {
    const base = address.kind === "add" && address.operand1.kind === "int" ? address.operand0 : address;
    return base.operandCount > 0 && ((this.states[base.order] | this.states[address.order]) & LIVE) === 0;
  }

  /** How many more values become live if the node reads its operands. */
  private addedPressure(node: DagNode): number {
    const { states } = this;
    const { isChained, operandCount } = node;
    let count = isChained && this.opensAddress(node) ? 1 : 0;
    let previous = isChained ? node.operand1 : null;
    for (let i = isChained ? 2 : 0; i < operandCount; i++) {
      const operand = node.operand(i);
      const isOpened = (states[operand.order] & LIVE) === 0 && (ROLES[operand.kindIndex] & Role.Constant) === 0;
      if (isOpened && operand !== previous) count++;
      previous = operand;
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
