// Keywords and names are interned straight from the source's bytes, so that reading one that was seen before makes no
// string. What a word means in each namespace is kept on the word itself, which saves a second lookup.
import { type Global, nameFromBytes, type Type, type Value } from "@ordo/core";

/** One spelling: a keyword, or a name without its sigil. */
export class Word {
  readonly bytes: Uint8Array;
  readonly start: number;
  readonly length: number;
  readonly hash: number;
  text: string;
  /** Whether `text` is interned in the JavaScript engine, which makes comparing it with a literal one step. */
  isKeyword = false;
  /** The type that the keyword names; `null` if it names none, and `undefined` until that is asked. */
  keywordType: Type | null | undefined = undefined;
  global: Global | undefined = undefined;
  /** The local value of this name in the function numbered `localOwner`. */
  local: Value | undefined = undefined;
  localOwner = -1;

  constructor(bytes: Uint8Array, start: number, length: number, hash: number) {
    this.bytes = bytes;
    this.start = start;
    this.length = length;
    this.hash = hash;
    this.text = decodeText(bytes, start, start + length);
  }
}

const SHORT_TEXT = 12;

/** The IR's form of a string of bytes. */
export function decodeText(bytes: Uint8Array, start: number, end: number): string {
  if (end - start > SHORT_TEXT) return nameFromBytes(bytes.subarray(start, end));
  let text = "";
  for (let i = start; i < end; i++) {
    if (bytes[i] >= 0x80) return nameFromBytes(bytes.subarray(start, end));
    text += String.fromCharCode(bytes[i]);
  }
  return text;
}

/** Adds one byte to a hash, which starts at 0. */
export function hashByte(hash: number, byte: number): number {
  return Math.imul(hash ^ byte, 0x01000193) & 0x3fffffff;
}

/** An open-addressed table of words. */
export class WordTable {
  private slots: (Word | null)[] = new Array(1024).fill(null);
  private count = 0;

  intern(bytes: Uint8Array, start: number, end: number, hash: number): Word {
    const { slots } = this;
    const length = end - start;
    const mask = slots.length - 1;
    let slot = (hash ^ (hash >> 15)) & mask;
    for (let word = slots[slot]; word !== null; word = slots[slot]) {
      if (word.hash === hash && word.length === length) {
        let i = 0;
        while (i < length && word.bytes[word.start + i] === bytes[start + i]) i++;
        if (i === length) return word;
      }
      slot = (slot + 1) & mask;
    }
    const word = new Word(bytes, start, length, hash);
    slots[slot] = word;
    if (++this.count * 2 > slots.length) this.grow();
    return word;
  }

  private grow(): void {
    const old = this.slots;
    const mask = old.length * 4 - 1;
    this.slots = new Array(mask + 1).fill(null);
    for (const word of old) {
      if (word === null) continue;
      let slot = (word.hash ^ (word.hash >> 15)) & mask;
      while (this.slots[slot] !== null) slot = (slot + 1) & mask;
      this.slots[slot] = word;
    }
  }
}
