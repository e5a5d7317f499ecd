// Tables from small numbers to values that never change. A changed copy shares all but one path of its tree with the
// original, so one can be kept for every instruction, and comparing two takes time in what differs.

/** `undefined` is the empty table, and stands for an entry that is absent. */
export type SharedTable<Entry> = readonly (SharedTable<Entry> | Entry)[] | undefined;

const BITS = 4;
const WIDTH = 1 << BITS;
const EMPTY: readonly undefined[] = Array.from({ length: WIDTH });

/** The operations on the tables whose keys are below a limit. */
export class SharedTables<Entry> {
  private readonly topShift: number;

  constructor(keyLimit: number) {
    this.topShift = BITS * Math.floor((31 - Math.clz32(keyLimit | 1)) / BITS);
  }

  get(table: SharedTable<Entry>, key: number): Entry | undefined {
    let node: unknown = table;
    for (let shift = this.topShift; shift >= 0 && node !== undefined; shift -= BITS)
      node = (node as unknown[])[(key >> shift) % WIDTH];
    return node as Entry | undefined;
  }

  with(table: SharedTable<Entry>, key: number, entry: Entry | undefined, shift = this.topShift): SharedTable<Entry> {
    if (table === undefined && entry === undefined) return undefined;
    const index = (key >> shift) % WIDTH;
    const old = table?.[index];
    const child = shift === 0 ? entry : this.with(old as SharedTable<Entry>, key, entry, shift - BITS);
    if (child === old) return table;
    const copy = (table ?? EMPTY).slice();
    copy[index] = child;
    return copy;
  }

  /** `first`, with whatever `combine` gives for each key at which `second` differs. */
  merge(
    first: SharedTable<Entry>,
    second: SharedTable<Entry>,
    combine: (key: number, first: Entry | undefined, second: Entry | undefined) => Entry | undefined,
    shift = this.topShift,
    base = 0,
  ): SharedTable<Entry> {
    if (first === second) return first;
    let copy: (SharedTable<Entry> | Entry)[] | undefined;
    for (let index = 0; index < WIDTH; index++) {
      const a = first?.[index];
      const b = second?.[index];
      if (a === b) continue;
      const key = base + (index << shift);
      const child =
        shift === 0
          ? combine(key, a as Entry | undefined, b as Entry | undefined)
          : this.merge(a as SharedTable<Entry>, b as SharedTable<Entry>, combine, shift - BITS, key);
      if (child === a) continue;
      copy ??= (first ?? EMPTY).slice();
      copy[index] = child;
    }
    if (copy === undefined) return first;
    return copy.every((child, index) => child === second?.[index]) ? second : copy;
  }

  /** Calls `visit` with each key at which the two differ. */
  compare(
    first: SharedTable<Entry>,
    second: SharedTable<Entry>,
    visit: (key: number, first: Entry | undefined, second: Entry | undefined) => void,
  ): void {
    this.merge(first, second, (key, a, b) => {
      visit(key, a, b);
      return a;
    });
  }
}
