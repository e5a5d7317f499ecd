/** A binary heap that yields the item of highest priority first. */
export class Heap<Item> {
  private readonly items: Item[] = [];
  private readonly priorities: number[] = [];

  get size(): number {
    return this.items.length;
  }

  /** The priority of the item that `pop` would return. */
  get topPriority(): number {
    return this.priorities[0];
  }

  push(item: Item, priority: number): void {
    const { items, priorities } = this;
    let index = items.length;
    items.push(item);
    priorities.push(priority);
    while (index > 0 && priorities[(index - 1) >> 1] < priority) {
      const parent = (index - 1) >> 1;
      items[index] = items[parent];
      priorities[index] = priorities[parent];
      index = parent;
    }
    items[index] = item;
    priorities[index] = priority;
  }

  pop(): Item {
    const { items, priorities } = this;
    const top = items[0];
    const item = items.pop()!;
    const priority = priorities.pop()!;
    const size = items.length;
    if (size === 0) return top;
    let index = 0;
    for (let child = 1; child < size; child = 2 * index + 1) {
      if (child + 1 < size && priorities[child + 1] > priorities[child]) child++;
      if (priorities[child] <= priority) break;
      items[index] = items[child];
      priorities[index] = priorities[child];
      index = child;
    }
    items[index] = item;
    priorities[index] = priority;
    return top;
  }
}
