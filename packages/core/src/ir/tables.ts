// Maps and sets over the dense ids of one function's values or blocks. They are arrays, and grow as ids do.
import type { Block } from "./block.ts";
import type { IrFunction } from "./function.ts";
import type { Value } from "./value.ts";

/** A map whose keys have small ids. It cannot list its keys. */
export class DenseMap<Key extends { readonly id: number }, T> {
  private readonly slots: (T | undefined)[];

  constructor(capacity = 0) {
    this.slots = new Array(capacity).fill(undefined);
  }

  get(key: Key): T | undefined {
    const { id } = key;
    return id >= 0 && id < this.slots.length ? this.slots[id] : undefined;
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
    if (this.has(key)) this.slots[key.id] = undefined;
  }
}

/** A set whose members have small ids. It cannot list them. */
export class DenseSet<Key extends { readonly id: number }> {
  private flags: Uint8Array;

  constructor(capacity = 0) {
    this.flags = new Uint8Array(capacity);
  }

  has(key: Key): boolean {
    const { id } = key;
    return id >= 0 && id < this.flags.length && this.flags[id] !== 0;
  }

  /** Returns whether the member is new. */
  add(key: Key): boolean {
    const { id } = key;
    if (id < 0) throw new RangeError("only what is in a function can be a member of a dense set");
    if (id >= this.flags.length) {
      const flags = new Uint8Array(2 * id + 16);
      flags.set(this.flags);
      this.flags = flags;
    }
    if (this.flags[id] !== 0) return false;
    this.flags[id] = 1;
    return true;
  }

  delete(key: Key): void {
    if (this.has(key)) this.flags[key.id] = 0;
  }

  clear(): void {
    this.flags.fill(0);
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
