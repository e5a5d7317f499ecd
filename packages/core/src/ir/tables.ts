// Maps and sets over the dense ids of one function's values or blocks. They are arrays, and grow as ids do.
import type { Block } from "./block.ts";
import type { IrFunction } from "./function.ts";
import type { Value } from "./value.ts";

/** A map whose keys have small ids. It cannot list its keys. */
export class DenseMap<Key extends { readonly id: number }, T> {
  private readonly slots: (T | undefined)[];

  constructor(capacity = 0) {
    this.slots = new Array(capacity);
  }

  get(key: Key): T | undefined {
    const { id } = key;
    const { slots } = this;
    return id >= 0 && id < slots.length ? slots[id] : undefined;
  }

  has(key: Key): boolean {
    return this.get(key) !== undefined;
  }

  set(key: Key, value: T): void {
    const { slots } = this;
    const { id } = key;
    if (id < 0) throw new RangeError("only what is in a function can be a key of a dense map");
    while (slots.length < id) slots.push(undefined);
    slots[id] = value;
  }

  delete(key: Key): void {
    const { id } = key;
    if (id >= 0 && id < this.slots.length) this.slots[id] = undefined;
  }
}

/** Members of a set per word, which stays a small integer. A typed array would cost an allocation outside the heap. */
const WORD_SHIFT = 4;
const WORD_MASK = 15;

/** A set whose members have small ids. It cannot list them. */
export class DenseSet<Key extends { readonly id: number }> {
  private readonly words: number[] = [0];

  constructor(capacity = 0) {
    this.reach(capacity);
  }

  has(key: Key): boolean {
    const { id } = key;
    const { words } = this;
    return id >= 0 && id >> WORD_SHIFT < words.length && (words[id >> WORD_SHIFT] & (1 << (id & WORD_MASK))) !== 0;
  }

  /** Returns whether the member is new. */
  add(key: Key): boolean {
    const { id } = key;
    const { words } = this;
    if (id < 0) throw new RangeError("only what is in a function can be a member of a dense set");
    const index = id >> WORD_SHIFT;
    if (index >= words.length) this.reach(id);
    const word = words[index];
    words[index] = word | (1 << (id & WORD_MASK));
    return words[index] !== word;
  }

  delete(key: Key): void {
    const { id } = key;
    const { words } = this;
    if (id >= 0 && id >> WORD_SHIFT < words.length) words[id >> WORD_SHIFT] &= ~(1 << (id & WORD_MASK));
  }

  private reach(id: number): void {
    const { words } = this;
    while (words.length <= id >> WORD_SHIFT) words.push(0);
  }
}

/**
 * A map from the instructions and arguments of one function. A constant may be looked up, and is never found.
 * Making one takes time in the size of the function, so a small, short-lived table is better a `Map`.
 */
export class ValueMap<T> extends DenseMap<Value, T> {
  constructor(fn: IrFunction) {
    super(fn.valueIdLimit);
  }
}

/** A set of the instructions and arguments of one function. A constant may be looked up, and is never found. */
export class ValueSet extends DenseSet<Value> {
  constructor(fn: IrFunction) {
    super(fn.valueIdLimit);
  }
}

/** A map from the blocks of one function. */
export class BlockMap<T> extends DenseMap<Block, T> {
  constructor(fn: IrFunction) {
    super(fn.blockIdLimit);
  }
}

/** A set of the blocks of one function. */
export class BlockSet extends DenseSet<Block> {
  constructor(fn: IrFunction) {
    super(fn.blockIdLimit);
  }
}
