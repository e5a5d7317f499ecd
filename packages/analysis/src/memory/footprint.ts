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

function granuleOf(address: LinearAddress): number {
  return (hashOf(address) + (address.offset >> GRANULE_BITS)) & SMALL_INTEGER;
}

const anywhereAround = (address: LinearAddress): number => (hashOf(address) + ANYWHERE) & SMALL_INTEGER;

/** The bytes that some accesses name. */
export class Footprint {
  private readonly masks = new Map<number, number>();
  private hasLarge = false;

  /** Whether the byte at the address may be there. */
  has(address: LinearAddress): boolean {
    return this.holds(this.masks.get(granuleOf(address)) ?? 0, address);
  }

  private holds(mask: number, address: LinearAddress): boolean {
    if ((mask & (1 << (address.offset & (GRANULE - 1)))) !== 0) return true;
    return this.hasLarge && this.masks.has(anywhereAround(address));
  }

  /** Adds `size` bytes, and says whether the first of them may have been there already. */
  add(address: LinearAddress, size: number): boolean {
    const { masks } = this;
    const key = granuleOf(address);
    const old = masks.get(key) ?? 0;
    const isOld = this.holds(old, address);
    const first = address.offset & (GRANULE - 1);
    if (first + size <= GRANULE) masks.set(key, old | (((1 << size) - 1) << first));
    else {
      masks.set(anywhereAround(address), (1 << GRANULE) - 1);
      this.hasLarge = true;
    }
    return isOld;
  }
}
