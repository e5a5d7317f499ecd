// The interpreter's memory: separate allocations in one address space, with gaps between them so that an access out of
// bounds is caught. Each byte holds a number or poison. Memory that was never written reads as zero, one of the
// values that `undef` may be.
import { type DataLayout, elementCount, elementType, type Type } from "@ordo/core";
import { type Datum, type Scalar, UndefinedBehaviour } from "./datum.ts";

const POISON = -1;
const GAP = 4096;

/** One object. */
export interface Allocation {
  readonly start: number;
  readonly bytes: Int16Array;
  isLive: boolean;
  isReadOnly: boolean;
}

/** Joins lanes of `bits` bits each into one number, the first lane lowest. */
export function packLanes(lanes: readonly Scalar[], bits: number): Scalar {
  if (lanes.includes("poison")) return "poison";
  return (lanes as bigint[]).reduceRight((packed, lane) => (packed << BigInt(bits)) | lane, 0n);
}

/** The inverse of {@link packLanes}. */
export function unpackLanes(packed: Scalar, count: number, bits: number): Scalar[] {
  return Array.from({ length: count }, (_, lane) =>
    packed === "poison" ? packed : BigInt.asUintN(bits, packed >> BigInt(lane * bits)),
  );
}

/** The memory of one run. */
export class Memory {
  private readonly layout: DataLayout;
  /** In order of address. */
  private readonly allocations: Allocation[] = [];
  private next = 16 * GAP;

  constructor(layout: DataLayout) {
    this.layout = layout;
  }

  allocate(size: number, align = 16): Allocation {
    const start = Math.ceil(this.next / align) * align;
    const allocation = { start, bytes: new Int16Array(size), isLive: true, isReadOnly: false };
    this.next = start + size + GAP;
    this.allocations.push(allocation);
    return allocation;
  }

  /** The allocation that the address is in, or just past. */
  find(address: bigint): Allocation | undefined {
    const at = Number(address);
    let [low, high] = [0, this.allocations.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.allocations[middle].start <= at) low = middle + 1;
      else high = middle;
    }
    const allocation = this.allocations[low - 1];
    return allocation !== undefined && at <= allocation.start + allocation.bytes.length ? allocation : undefined;
  }

  /** The bytes of a range that may be read, or written too. */
  view(address: bigint, size: number, isWrite = false): Int16Array {
    if (size === 0) return new Int16Array(0);
    const allocation = this.find(address);
    const offset = Number(address) - (allocation?.start ?? 0);
    if (!allocation?.isLive || offset + size > allocation.bytes.length) {
      throw new UndefinedBehaviour(`${size} bytes at 0x${address.toString(16)} are not within a live object`);
    }
    if (isWrite && allocation.isReadOnly) throw new UndefinedBehaviour("a constant is written");
    return allocation.bytes.subarray(offset, offset + size);
  }

  load(type: Type, address: bigint): Datum {
    return this.decode(type, this.view(address, this.layout.storeSizeOf(type)), 0);
  }

  store(type: Type, address: bigint, datum: Datum): void {
    this.encode(type, this.view(address, this.layout.storeSizeOf(type), true), 0, datum);
  }

  fill(address: bigint, byte: Scalar, size: number): void {
    this.view(address, size, true).fill(byte === "poison" ? POISON : Number(byte & 255n));
  }

  copy(to: bigint, from: bigint, size: number): void {
    this.view(to, size, true).set(this.view(from, size).slice());
  }

  /** The bytes up to a zero, as Latin-1. */
  string(address: bigint): string {
    let text = "";
    for (let byte = this.view(address, 1)[0]; byte !== 0; byte = this.view(address + BigInt(text.length), 1)[0]) {
      text += String.fromCharCode(byte);
    }
    return text;
  }

  /** The offset of an element, or `undefined` for the lanes of a vector that do not fill whole bytes. */
  private offsetOf(type: Type, index: number): number | undefined {
    if (type.kind === "struct") return this.layout.fieldOffsets(type)[index];
    if (type.kind === "array") return index * this.layout.sizeOf(type.element);
    const bits = this.layout.bitsOf(type.scalar);
    return type.kind === "vector" && bits % 8 === 0 ? (index * bits) / 8 : undefined;
  }

  private decode(type: Type, bytes: Int16Array, at: number): Datum {
    if (type.kind === "struct" || this.offsetOf(type, 0) !== undefined) {
      return Array.from({ length: elementCount(type) }, (_, i) =>
        this.decode(elementType(type, i)!, bytes, at + this.offsetOf(type, i)!),
      );
    }
    let bits: Scalar = 0n;
    for (let i = this.layout.storeSizeOf(type) - 1; i >= 0 && bits !== "poison"; i--) {
      bits = bytes[at + i] === POISON ? "poison" : (bits << 8n) | BigInt(bytes[at + i]);
    }
    const lanes = unpackLanes(bits, elementCount(type) || 1, this.layout.bitsOf(type.scalar));
    return type.kind === "vector" ? lanes : lanes[0];
  }

  private encode(type: Type, bytes: Int16Array, at: number, datum: Datum): void {
    if (typeof datum === "object" && (type.kind === "struct" || this.offsetOf(type, 0) !== undefined)) {
      for (const [i, element] of datum.entries())
        this.encode(elementType(type, i)!, bytes, at + this.offsetOf(type, i)!, element);
      return;
    }
    const bits = typeof datum === "object" ? packLanes(datum as Scalar[], type.scalar.bits) : datum;
    for (let i = this.layout.storeSizeOf(type) - 1; i >= 0; i--) {
      bytes[at + i] = bits === "poison" ? POISON : Number((bits >> BigInt(8 * i)) & 255n);
    }
  }
}
