/**
 * A worklist that hands out operands before their users. Every item has a rank, its place in the first topological
 * order, and waiting items come out by rank: those of the first order from a cursor, those put back from a heap. An
 * item made later takes the rank of the one being visited. Ranks alone cannot order such items, so an item whose
 * operand is waiting, or has never been seen, stands aside until that operand has been visited.
 */

/** A node of a graph whose ids are dense. */
export interface WorkItem {
  readonly id: number;
}

/** How the worklist finds what must be visited before an item. */
export interface Dependencies<T> {
  count(item: T): number;
  /** The item that an operand stands for, or `undefined` if it needs no visit. */
  at(item: T, index: number): T | undefined;
}

const State = { Unseen: 0, Waiting: 1, Active: 2, Settled: 3 } as const;

export class TopologicalWorklist<T extends WorkItem> {
  private order: readonly T[] = [];
  private readonly dependencies: Dependencies<T>;
  private cursor = 0;
  private currentRank = 0;
  private idLimit = 0;
  private ranks = new Int32Array(0);
  private states = new Uint8Array(0);
  private readonly heap: T[] = [];
  /** The items that stand aside, each with the index of the next operand to look at. */
  private readonly deferred: T[] = [];
  private readonly resumeAt: number[] = [];

  constructor(dependencies: Dependencies<T>) {
    this.dependencies = dependencies;
  }

  /** Forgets everything, and makes the items of `order` wait. One worklist can serve many small graphs. */
  start(order: readonly T[], idLimit: number): void {
    this.order = order;
    this.cursor = 0;
    this.currentRank = 0;
    if (this.heap.length + this.deferred.length > 0) this.heap.length = this.deferred.length = this.resumeAt.length = 0;
    this.states.fill(State.Unseen, 0, this.idLimit);
    this.idLimit = 0;
    this.reserve(idLimit);
    for (let i = 0; i < order.length; i++) {
      this.ranks[order[i].id] = i;
      this.states[order[i].id] = State.Waiting;
    }
  }

  /** Takes an item of the first order as visited already. */
  skip(item: T): void {
    this.states[item.id] = State.Settled;
  }

  /** Puts an item back, or in for the first time. Returns whether it had been visited and was not waiting. */
  add(item: T): boolean {
    const state = this.stateOf(item);
    if (state === State.Waiting || state === State.Active) return false;
    this.states[item.id] = State.Waiting;
    const { heap, ranks } = this;
    let at = heap.length;
    for (; at > 0 && ranks[heap[(at - 1) >> 1].id] > ranks[item.id]; at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = item;
    return state === State.Settled;
  }

  /** Whether the item has been in the worklist. */
  knows(item: T): boolean {
    return item.id < this.idLimit && this.states[item.id] !== State.Unseen;
  }

  /** The next item to visit, which may have been deleted since it was added. */
  next(): T | undefined {
    const { deferred, resumeAt, dependencies } = this;
    let item = deferred.length > 0 ? deferred.pop() : this.lowestWaiting();
    if (item === undefined) return undefined;
    let index = resumeAt.length > 0 ? resumeAt.pop()! : 0;
    while (index < dependencies.count(item)) {
      const operand: T | undefined = dependencies.at(item, index++);
      if (operand === undefined || this.stateOf(operand) >= State.Active) continue;
      this.states[item.id] = State.Active;
      deferred.push(item);
      // Visiting the operand may replace it, so it is looked at again.
      resumeAt.push(index - 1);
      item = operand;
      index = 0;
    }
    this.states[item.id] = State.Settled;
    this.currentRank = this.ranks[item.id];
    return item;
  }

  private stateOf({ id }: T): number {
    if (id >= this.idLimit) this.reserve(id + 1);
    if (this.states[id] === State.Unseen) this.ranks[id] = this.currentRank;
    return this.states[id];
  }

  private reserve(idLimit: number): void {
    const { ranks, states } = this;
    this.idLimit = idLimit;
    if (idLimit <= states.length) return;
    this.ranks = new Int32Array(idLimit + (idLimit >> 1));
    this.states = new Uint8Array(this.ranks.length);
    this.ranks.set(ranks);
    this.states.set(states);
  }

  private lowestWaiting(): T | undefined {
    const { heap, order } = this;
    while (heap.length > 0 || this.cursor < order.length) {
      const isFromHeap = heap.length > 0 && (this.ranks[heap[0].id] < this.cursor || this.cursor === order.length);
      const item = isFromHeap ? this.popHeap() : order[this.cursor++];
      if (this.states[item.id] === State.Waiting) return item;
    }
    return undefined;
  }

  private popHeap(): T {
    const { heap, ranks } = this;
    const top = heap[0];
    const last = heap.pop()!;
    if (heap.length === 0) return top;
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && ranks[heap[child + 1].id] < ranks[heap[child].id]) child++;
      if (ranks[heap[child].id] >= ranks[last.id]) break;
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = last;
    return top;
  }
}
