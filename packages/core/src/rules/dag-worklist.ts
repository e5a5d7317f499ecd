/**
 * Hands out the nodes of a DAG, operands before users, and puts back those that an edit may have given something to
 * do. Until the first edit, which most blocks never see, it is only a cursor into the sorted nodes.
 *
 * From then on every node has a rank, its place in that order, and waiting nodes come out by rank: the untouched ones
 * from the cursor, those put back from a heap. A new node takes the rank of the one being visited. Ranks alone cannot
 * order such nodes, so one whose operand is waiting, or has never been seen, stands aside until that has been visited.
 */
import type { DagListener } from "../dag/graph.ts";
import type { DagNode } from "../dag/node.ts";

const UNSEEN = 0;
/** The cursor has yet to reach it, and no edit has concerned it. */
const UNTOUCHED = 1;
const WAITING = 2;
/** It stands aside for an operand. */
const DEFERRED = 3;
const SETTLED = 4;

export class DagWorklist implements DagListener {
  hasSeenEdits = false;
  private readonly sorted: readonly DagNode[];
  private cursor = 0;
  private currentRank = 0;
  /** By node id. */
  private readonly ranks: number[] = [];
  private readonly states: number[] = [];
  private readonly heap: DagNode[] = [];
  /** The nodes that stand aside, each with the index of the next operand to look at. */
  private readonly deferred: DagNode[] = [];
  private readonly resumeAt: number[] = [];

  constructor(sorted: readonly DagNode[]) {
    this.sorted = sorted;
  }

  /** The next node to visit, which is alive and no leaf. */
  next(): DagNode | undefined {
    if (this.hasSeenEdits) return this.nextAfterEdits();
    const { sorted } = this;
    while (this.cursor < sorted.length) {
      const node = sorted[this.cursor++];
      if (node.operandCount > 0) return node;
    }
    return undefined;
  }

  // A new node is found when the first of its users is visited.
  created(): void {}

  changed(node: DagNode): void {
    if (!this.hasSeenEdits) this.assignRanks();
    if (!this.putBack(node)) return;
    // Patterns are deeper than one level, so a user that has been visited may fit a rule now.
    for (let use = node.firstUse; use !== null; use = use.next) this.putBack(use.user);
    const second = node.result(1);
    if (second !== undefined) this.putBack(second);
  }

  removed(node: DagNode): void {
    for (let i = 0; i < node.operandCount; i++) {
      const operand = node.operand(i);
      if (node.kind === "result") this.changed(operand);
      else if (operand.useCount === 1 && operand.operandCount > 0) this.changed(operand.firstUse!.user);
    }
  }

  private assignRanks(): void {
    const { sorted, cursor } = this;
    this.hasSeenEdits = true;
    this.currentRank = cursor - 1;
    for (let rank = 0; rank < sorted.length; rank++) {
      const { id } = sorted[rank];
      this.reserve(id);
      this.ranks[id] = rank;
      this.states[id] = rank < cursor ? SETTLED : UNTOUCHED;
    }
  }

  private reserve(id: number): void {
    while (this.states.length <= id) {
      this.states.push(UNSEEN);
      this.ranks.push(0);
    }
  }

  private stateOf({ id }: DagNode): number {
    this.reserve(id);
    const state = this.states[id];
    if (state === UNSEEN) this.ranks[id] = this.currentRank;
    return state;
  }

  /** Returns whether the node had been visited and was not waiting. */
  private putBack(node: DagNode): boolean {
    const state = this.stateOf(node);
    if (state === WAITING || state === DEFERRED) return false;
    this.states[node.id] = WAITING;
    if (state === UNTOUCHED) return false;
    const { heap, ranks } = this;
    let at = heap.length;
    for (; at > 0 && ranks[heap[(at - 1) >> 1].id] > ranks[node.id]; at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = node;
    return state === SETTLED;
  }

  private nextAfterEdits(): DagNode | undefined {
    const { heap, sorted, deferred } = this;
    for (;;) {
      let node: DagNode;
      if (deferred.length > 0) node = this.firstDue(deferred.pop()!, this.resumeAt.pop()!);
      else {
        const isFromHeap = heap.length > 0 && (this.ranks[heap[0].id] < this.cursor || this.cursor === sorted.length);
        if (!isFromHeap && this.cursor === sorted.length) return undefined;
        node = isFromHeap ? this.popHeap() : sorted[this.cursor++];
        const state = this.states[node.id];
        if (state === WAITING) node = this.firstDue(node, 0);
        else if (state !== UNTOUCHED) continue;
      }
      this.states[node.id] = SETTLED;
      this.currentRank = this.ranks[node.id];
      if (!node.isDead && node.operandCount > 0) return node;
    }
  }

  /** `start`, or else the operand below it that it must stand aside for. */
  private firstDue(start: DagNode, startIndex: number): DagNode {
    let node = start;
    for (let index = startIndex; index < node.operandCount && !node.isDead; index++) {
      const operand = node.operand(index);
      if (operand.operandCount === 0 || this.stateOf(operand) >= DEFERRED) continue;
      this.states[node.id] = DEFERRED;
      this.deferred.push(node);
      // Visiting the operand may replace it, so it is looked at again.
      this.resumeAt.push(index);
      node = operand;
      index = -1;
    }
    return node;
  }

  private popHeap(): DagNode {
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
