// A growing buffer of little-endian data. Bytes past `length` are always zero, so padding costs nothing.

const TWO_TO_32 = 2 ** 32;

/** `value` rounded up to a multiple of `align`. */
export function alignUp(value: number, align: number): number {
  return Math.ceil(value / align) * align;
}

/** The bytes that `value` takes as an unsigned LEB128 number. */
export function ulebSize(value: number): number {
  let size = 1;
  for (let rest = value; rest >= 128; rest = Math.floor(rest / 128)) size++;
  return size;
}

/** Stores the low `size` bytes of a safe integer, in two's complement. */
export function storeInteger(bytes: Uint8Array, offset: number, size: number, value: number): void {
  const lowSize = Math.min(size, 4);
  for (let i = 0; i < lowSize; i++) bytes[offset + i] = value >> (8 * i);
  if (size > 4) storeInteger(bytes, offset + 4, size - 4, Math.floor(value / TWO_TO_32));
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
    const start = this.length;
    this.zeros(size);
    if (typeof value === "number") storeInteger(this.buffer, start, size, value);
    else for (let i = 0; i < size; i++) this.buffer[start + i] = Number((value >> BigInt(8 * i)) & 0xffn);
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
    for (let i = 0; i < text.length; i++) this.buffer[start + i] = text.charCodeAt(i);
  }

  /** Writes an unsigned LEB128 number, padded to at least `size` bytes. */
  uleb(value: number, size = 1): void {
    let rest = value;
    for (let left = size; rest >= 128 || left > 1; left--) {
      this.byte((rest & 127) | 128);
      rest = Math.floor(rest / 128);
    }
    this.byte(rest);
  }

  /** Writes a signed LEB128 number. */
  sleb(value: number): void {
    let rest = value;
    for (; rest >= 64 || rest < -64; rest = Math.floor(rest / 128)) this.byte((rest & 127) | 128);
    this.byte(rest & 127);
  }

  /** Overwrites an integer that was written before. */
  patch(offset: number, size: number, value: number): void {
    storeInteger(this.buffer, offset, size, value);
  }

  private grow(count: number): void {
    const buffer = new Uint8Array(Math.max(this.buffer.length * 2, this.length + count));
    buffer.set(this.buffer);
    this.buffer = buffer;
  }
}
