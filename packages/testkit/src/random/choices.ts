// Seeded choices, the same on every platform.

/** A stream of pseudo-random choices (SplitMix32). */
export class Choices {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x2545f491);
  }

  /** An integer from 0 up to, but not including, `limit`. */
  below(limit: number): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let x = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return ((x ^ (x >>> 16)) >>> 0) % limit;
  }

  /** True once in `times`. */
  oneIn(times: number): boolean {
    return this.below(times) === 0;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  /** An integer of that width: often small or at an edge of the range, where faults gather. */
  integer(bits: number): bigint {
    if (this.oneIn(2)) return BigInt(this.below(6) - 1);
    if (this.oneIn(2)) return (1n << BigInt(this.oneIn(2) ? bits - 1 : this.below(bits))) - BigInt(this.below(2));
    let value = 0n;
    for (let filled = 0; filled < bits; filled += 16) value = (value << 16n) | BigInt(this.below(65536));
    return value;
  }
}
