/** A binary heap of node numbers, greatest priority first. A node may be in it several times. */
export class ReadyQueue {
  private priorities = new Float64Array(64);
  private nodes = new Int32Array(64);
  size = 0;

  push(node: number, priority: number): void {
    if (this.size === this.nodes.length) this.grow();
    const { priorities, nodes } = this;
    let at = this.size++;
    for (let parent = (at - 1) >> 1; at > 0 && priorities[parent] < priority; parent = (at - 1) >> 1) {
      priorities[at] = priorities[parent];
      nodes[at] = nodes[parent];
      at = parent;
    }
    priorities[at] = priority;
    nodes[at] = node;
  }

  /** The queue must not be empty. */
  pop(): number {
    const { priorities, nodes } = this;
    const top = nodes[0];
    const size = --this.size;
    const priority = priorities[size];
    let at = 0;
    for (let child = 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && priorities[child + 1] > priorities[child]) child++;
      if (priorities[child] <= priority) break;
      priorities[at] = priorities[child];
      nodes[at] = nodes[child];
      at = child;
    }
    priorities[at] = priority;
    nodes[at] = nodes[size];
    return top;
  }

  private grow(): void {
    const { priorities, nodes } = this;
    this.priorities = new Float64Array(2 * nodes.length);
    this.priorities.set(priorities);
    this.nodes = new Int32Array(2 * nodes.length);
    this.nodes.set(nodes);
  }
}
