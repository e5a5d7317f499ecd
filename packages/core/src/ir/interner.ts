// Types and plain constants are made without a module, so their tables belong to the process. A table must not forget
// what anyone still holds, or `===` would fail, and must not keep what nobody does, or a long-lived process would grow.
//
// The most recent entries are held strongly, which makes nearly every look-up one `Map.get`. When there are too many,
// they all move to a table of weak references, and a look-up that finds one still alive brings it back. Weak references
// are dear, and one module may have a million constants, so entries move only once another module has been begun.

const MAX_RECENT = 2048;

let modulesBegun = 0;

/** Lets every table loosen its hold on what it has now. */
export function noteNewModule(): void {
  modulesBegun++;
}

/** A map that loses an entry once nothing else holds its value. */
class WeakValues<Key, Value extends object> {
  private readonly references = new Map<Key, WeakRef<Value>>();
  private readonly registry = new FinalizationRegistry<Key>((key) => {
    // The key may have a new value by now.
    if (this.get(key) === undefined) this.references.delete(key);
  });

  get(key: Key): Value | undefined {
    return this.references.get(key)?.deref();
  }

  set(key: Key, value: Value): void {
    if (this.get(key) === value) return;
    this.references.set(key, new WeakRef(value));
    this.registry.register(value, key);
  }
}

/** One object for each key, for as long as the object can be reached. */
export class Interner<Key, Value extends object> {
  private readonly recent = new Map<Key, Value>();
  private older: WeakValues<Key, Value> | undefined = undefined;
  /** `modulesBegun` at the last addition. */
  private addedAt = modulesBegun;

  get(key: Key): Value | undefined {
    const value = this.recent.get(key);
    if (value !== undefined || this.older === undefined) return value;
    const survivor = this.older.get(key);
    return survivor && this.add(key, survivor);
  }

  /** Files `value` under a key for which {@link get} has found nothing, and returns it. */
  add(key: Key, value: Value): Value {
    const { recent } = this;
    if (recent.size >= MAX_RECENT && this.addedAt !== modulesBegun) {
      this.older ??= new WeakValues();
      for (const [oldKey, oldValue] of recent) this.older.set(oldKey, oldValue);
      recent.clear();
    }
    this.addedAt = modulesBegun;
    recent.set(key, value);
    return value;
  }
}
