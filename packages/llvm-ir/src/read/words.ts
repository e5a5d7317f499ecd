// Keywords and names are interned straight from the source's bytes, so that reading one that was seen before makes no
// string. What a word means in each namespace is kept on the word itself, which saves a second lookup.
import { type Global, nameFromBytes, type Type, type Value } from "@ordo/core";
import { Byte, CLASSES, Class } from "./bytes.ts";

/** One spelling: a keyword, or a name without its sigil. */
export class Word {
  readonly bytes: Uint8Array;
  readonly start: number;
  readonly length: number;
  readonly hash: number;
  /** How many words were made before it. */
  readonly index: number;
  text: string;
  /** Whether `text` is {@link internalized}. */
  isKeyword = false;
  /** The type that the keyword names; `null` if it names none, and `undefined` until that is asked. */
  keywordType: Type | null | undefined = undefined;
  /** Whether a statement has begun with this keyword. No such keyword can continue one. */
  beginsStatement = false;
  /** Whether the module defines a type of this name. */
  namesType = false;
  readonly namesIntrinsic: boolean;
  global: Global | undefined = undefined;
  /** The local value of this name in the function numbered `localOwner`. */
  local: Value | undefined = undefined;
  localOwner = -1;

  constructor(bytes: Uint8Array, start: number, length: number, hash: number, index: number) {
    this.bytes = bytes;
    this.start = start;
    this.length = length;
    this.hash = hash;
    this.index = index;
    this.text = decodeText(bytes, start, start + length);
    this.namesIntrinsic = this.text.startsWith("llvm.");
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

/** The engine's own copy of a string, which it compares with a literal in one step. */
export function internalized(text: string): string {
  return Object.keys({ [text]: 0 })[0];
}

/** An open-addressed table of words. */
export class WordTable {
  private slots: (Word | null)[] = new Array(1024).fill(null);
  private count = 0;

  /** The word at `start`, which goes on while its bytes are at least of the class `least`. */
  read(bytes: Uint8Array, start: number, least: Class): Word {
    const { slots } = this;
    let hash = 0;
    let end = start;
    for (; end < bytes.length && CLASSES[bytes[end]] >= least; end++) hash = Math.imul(hash ^ bytes[end], 0x01000193);
    hash = (hash ^ (hash >>> 15)) & 0x3fffffff;
    const length = end - start;
    const mask = slots.length - 1;
    let slot = hash & mask;
    for (let word = slots[slot]; word !== null; word = slots[slot]) {
      if (word.hash === hash && word.length === length) {
        const { bytes: known, start: knownStart } = word;
        let i = 0;
        while (i < length && known[knownStart + i] === bytes[start + i]) i++;
        if (i === length) return word;
      }
      slot = (slot + 1) & mask;
    }
    const word = new Word(bytes, start, length, hash, this.count);
    slots[slot] = word;
    if (++this.count * 2 > slots.length) this.grow();
    return word;
  }

  /** The word between the quote at `quote` and the next, unless it is empty or has an escape or a zero. */
  readQuoted(bytes: Uint8Array, quote: number): Word | undefined {
    const word = this.read(bytes, quote + 1, Class.Other);
    return word.length > 0 && bytes[quote + 1 + word.length] === Byte.Quote ? word : undefined;
  }

  private grow(): void {
    const old = this.slots;
    const mask = old.length * 4 - 1;
    this.slots = new Array(mask + 1).fill(null);
    for (let i = 0; i < old.length; i++) {
      const word = old[i];
      if (word === null) continue;
      let slot = word.hash & mask;
      while (this.slots[slot] !== null) slot = (slot + 1) & mask;
      this.slots[slot] = word;
    }
  }
}
