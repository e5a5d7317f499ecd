/** A growable list of 32-bit integers whose storage outlives `clear`, so that small functions allocate nothing. */
export class IntList {
  /** The elements; those from `length` on are meaningless. Growing the list replaces this array. */
  data: Int32Array;
  length: number;

  constructor() {
    this.data = new Int32Array(256);
    this.length = 0;
  }

  /** Appends `element` and returns its index. */
  push(element: number): number {
    if (this.length === this.data.length) this.reserve(this.length + 1);
    this.data[this.length] = element;
    return this.length++;
  }

  pop(): number {
    return this.data[--this.length];
  }

  clear(): void {
    this.length = 0;
  }

  /** Makes the list `length` copies of `element` and returns its storage. */
  filled(length: number, element: number): Int32Array {
    if (length > this.data.length) this.reserve(length);
    this.length = length;
    return this.data.fill(element, 0, length);
  }

  private reserve(capacity: number): void {
    const grown = new Int32Array(Math.max(capacity, this.data.length * 2));
    grown.set(this.data);
    this.data = grown;
  }
}
