// A growing buffer of little-endian data. Bytes past `length` are always zero, so padding costs nothing.
import { unsupported } from "@ordo/core";

const TWO_TO_32 = 2 ** 32;
const MOST_BYTES = 2 ** 31;
/** Making a view costs as much as copying so many bytes one by one. */
const LONGEST_LOOPED_COPY = 48;

/** `value` rounded up to a multiple of `align`. */
export function alignUp(value: number, align: number): number {
  return Math.ceil(value / align) * align;
}

const lowBits = (value: number | bigint): number => (typeof value === "number" ? value & 127 : Number(value & 127n));
const withoutLowBits = (value: number | bigint): number | bigint =>
  typeof value === "number" ? Math.floor(value / 128) : value >> 7n;

/** The bytes that `value` takes as an unsigned LEB128 number. */
export function ulebSize(value: number): number {
  let size = 1;
  for (let rest = value; rest >= 128; rest = Math.floor(rest / 128)) size++;
  return size;
}

/** Stores the low `size` bytes of a safe integer, in two's complement. */
export function storeInteger(bytes: Uint8Array, offset: number, size: number, value: number): void {
  let rest = value;
  for (let i = 0; i < size; i++) {
    if (i > 0 && (i & 3) === 0) rest = Math.floor(rest / TWO_TO_32);
    bytes[offset + i] = rest >> (8 * (i & 3));
  }
}

/** Stores `value`, and says whether `size` bytes hold it: as a signed number or, unless `isSigned`, an unsigned one. */
export function storeWithin(
  bytes: Uint8Array,
  offset: number,
  size: number,
  value: number,
  isSigned: boolean,
): boolean {
  const half = size < 4 ? 1 << (8 * size - 1) : size === 4 ? 2 ** 31 : 2 ** 63;
  storeInteger(bytes, offset, size, value);
  return value >= -half && value < (isSigned ? half : 2 * half);
}

/** Writes bytes one after another. */
export class ByteWriter {
  length = 0;
  private buffer: Uint8Array;

  constructor(capacity = 64) {
    this.buffer = new Uint8Array(capacity);
  }

  /** What has been written, as a view that the next write may leave behind. */
  get bytes(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }

  byte(value: number): void {
    if (this.length === this.buffer.length) this.grow(1);
    this.buffer[this.length++] = value;
  }

  /** Writes the low `size` bytes of an integer, in two's complement. */
  integer(value: number | bigint, size: number): void {
    const buffer = this.room(size);
    let at = this.length;
    const end = at + size;
    this.length = end;
    if (typeof value !== "number") for (let rest = value; at < end; rest >>= 8n) buffer[at++] = Number(rest & 0xffn);
    else if ((value | 0) !== value) storeInteger(buffer, at, size, value);
    else for (let rest = value; rest !== 0 && at < end; rest >>= 8) buffer[at++] = rest;
  }

  /**
   * Returns the whole buffer, with room for `count` bytes from `length` on. The caller may write them there, and must
   * then advance `length` past all that it wrote.
   */
  room(count: number): Uint8Array {
    if (this.length + count > this.buffer.length) this.grow(count);
    return this.buffer;
  }

  /** Appends `bytes[from]` up to `bytes[to]`. */
  copy(bytes: ArrayLike<number>, from: number, to: number): void {
    const buffer = this.room(to - from);
    let at = this.length;
    this.length = at + to - from;
    if (to - from > LONGEST_LOOPED_COPY && bytes instanceof Uint8Array) buffer.set(bytes.subarray(from, to), at);
    else for (let next = from; next < to; next++) buffer[at++] = bytes[next];
  }

  append(bytes: ArrayLike<number>): void {
    const start = this.length;
    this.zeros(bytes.length);
    this.buffer.set(bytes, start);
  }

  zeros(count: number): void {
    if (this.length + count > this.buffer.length) this.grow(count);
    this.length += count;
  }

  /** Pads with zeros to a multiple of `align`. */
  align(align: number): void {
    this.zeros(alignUp(this.length, align) - this.length);
  }

  /** Writes a string of one byte a character, and a closing zero. */
  string(text: string): void {
    const start = this.length;
    this.zeros(text.length + 1);
    const { buffer } = this;
    for (let i = 0; i < text.length; i++) buffer[start + i] = text.charCodeAt(i);
  }

  /** Writes an unsigned LEB128 number, padded to at least `size` bytes. */
  uleb(value: number | bigint, size = 1): void {
    let rest = value;
    for (let left = size; rest >= 128 || left > 1; left--, rest = withoutLowBits(rest)) this.byte(lowBits(rest) | 128);
    this.byte(lowBits(rest));
  }

  /** Writes a signed LEB128 number. */
  sleb(value: number | bigint): void {
    let rest = value;
    for (; rest >= 64 || rest < -64; rest = withoutLowBits(rest)) this.byte(lowBits(rest) | 128);
    this.byte(lowBits(rest));
  }

  /** Overwrites an integer that was written before. */
  patch(offset: number, size: number, value: number): void {
    storeInteger(this.buffer, offset, size, value);
  }

  private grow(count: number): void {
    if (this.length + count > MOST_BYTES) throw unsupported("more than 2 GiB of code and initialized data");
    const buffer = new Uint8Array(Math.max(Math.min(this.buffer.length * 2, MOST_BYTES), this.length + count));
    buffer.set(this.buffer);
    this.buffer = buffer;
  }
}
