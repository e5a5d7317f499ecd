// A set of bytes that accesses have named, to tell cheaply that no earlier access can have the same address. Addresses
// are hashed, so a "no" is certain and a "yes" is not. It says nothing about aliasing.
import type { LinearAddress } from "./linear-address.ts";

/** Each entry is a mask of the 16 bytes of one granule. */
const GRANULE_BITS = 4;
const GRANULE = 1 << GRANULE_BITS;
/** An access that leaves its granule names every offset of its base, and is kept under this one. */
const ANYWHERE = 0x2aaaaaaa;
const SMALL_INTEGER = 0x3fffffff;

function hashOf({ base, terms }: LinearAddress): number {
  let hash = base.id;
  for (let i = 0; i < terms.length; i++) hash = (hash + Math.imul(terms[i].index.id, 40503)) | 0;
  return Math.imul(hash, 0x9e3779b1);
}

/** The bytes that some accesses name. */
export class Footprint {
  private readonly masks = new Map<number, number>();
  private hasLarge = false;

  /** Adds `size` bytes, and says whether the first of them may have been there already. */
  add(address: LinearAddress, size: number): boolean {
    const { masks } = this;
    const hash = hashOf(address);
    const { offset } = address;
    const key = (hash + (offset >> GRANULE_BITS)) & SMALL_INTEGER;
    const old = masks.get(key) ?? 0;
    const first = offset & (GRANULE - 1);
    const isOld = (old & (1 << first)) !== 0 || (this.hasLarge && masks.has((hash + ANYWHERE) & SMALL_INTEGER));
    if (first + size <= GRANULE) masks.set(key, old | (((1 << size) - 1) << first));
    else {
      masks.set((hash + ANYWHERE) & SMALL_INTEGER, (1 << GRANULE) - 1);
      this.hasLarge = true;
    }
    return isOld;
  }
}
