// The outline of a statement is its text with a hole for each value and block that it names, and for its `!dbg`
// location. A front end writes few outlines and repeats them: about nineteen statements in twenty have one that was
// seen before. Taking an outline is one pass over the bytes, which finds no fault and at worst gives up.
import { Byte, CLASSES, Class, MAX_SMALL_DIGITS } from "./bytes.ts";
import type { NameKey } from "./cursor.ts";
import type { Word, WordTable } from "./words.ts";

const MAX_LENGTH = 1024;
const MAX_HOLES = 16;
/** LLVM breaks an `invoke` or a `landingpad` into lines, and indents the later ones by this much. */
const CONTINUATION_INDENT = 10;
const LOCATION_PREFIX = new TextEncoder().encode("!dbg !");
/** In an outline, the codes from here on stand for words, those below for bytes, and negative ones for holes. */
const FIRST_WORD_CODE = 256;

/** Most bytes stand for themselves in an outline. */
const IS_PLAIN = new Uint8Array(256).fill(1);
for (const character of '%@!\n;"/') IS_PLAIN[character.charCodeAt(0)] = 0;

interface Entry<T> {
  readonly hash: number;
  /** Where its codes stand among those stored. */
  readonly start: number;
  readonly length: number;
  readonly value: T;
  next: Entry<T> | null;
}

/** The outline of one statement at a time, and a table from outlines to values. */
export class Outlines<T> {
  /** Where the statement seems to end: at a comment, or at the end of a line that the next does not continue. */
  end = 0;
  holeCount = 0;
  /** For each hole, the name in it and where its sigil stands. */
  readonly keys: NameKey[] = new Array(MAX_HOLES).fill(0);
  readonly starts: number[] = new Array(MAX_HOLES).fill(0);
  /** The number after `!dbg`, or -1, and where its sigil stands. */
  location = -1;
  locationStart = 0;
  private readonly codes = new Int32Array(MAX_LENGTH);
  private length = 0;
  private hash = 0;
  private stored = new Int32Array(4 * MAX_LENGTH);
  private storedLength = 0;
  private buckets: (Entry<T> | null)[] = new Array(256).fill(null);
  private count = 0;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly words: WordTable,
  ) {}

  /** Takes the outline of the statement at `start`. Returns false if it is too long, or has a string or an escape. */
  take(start: number): boolean {
    const { bytes, codes } = this;
    // The last bytes of the file are left alone, so that looking ahead stays within it.
    const limit = bytes.length - CONTINUATION_INDENT - 1;
    let holeCount = 0;
    let length = 0;
    let hash = 0;
    let at = start;
    this.location = -1;
    for (;;) {
      if (at >= limit || length === MAX_LENGTH) return false;
      let code = bytes[at++];
      if (IS_PLAIN[code] === 0) {
        const sigil = at - 1;
        if (code === Byte.Semicolon || (code === Byte.Newline && !this.isContinuation(at))) break;
        if (code === Byte.Quote || code === Byte.Slash) return false;
        const isLocation = code === Byte.Exclaim && this.location < 0 && this.isLocation(sigil);
        if (isLocation) at = sigil + LOCATION_PREFIX.length;
        let key: NameKey | undefined;
        if ((code === Byte.Percent || isLocation) && CLASSES[bytes[at]] === Class.Digit) {
          const first = at;
          for (key = 0; at < limit && CLASSES[bytes[at]] === Class.Digit; at++) {
            if (at - first === MAX_SMALL_DIGITS) return false;
            key = key * 10 + bytes[at] - Byte.Zero;
          }
        } else if (code === Byte.Percent || (code === Byte.At && CLASSES[bytes[at]] !== Class.Digit)) {
          const isQuoted = bytes[at] === Byte.Quote;
          key = isQuoted ? this.words.readQuoted(bytes, at) : this.words.read(bytes, at, Class.Digit);
          if (key === undefined || key.length === 0) return false;
          at += key.length + (isQuoted ? 2 : 0);
          if (isPartOfOutline(key, code)) {
            code = FIRST_WORD_CODE + 2 * key.index + (code === Byte.At ? 1 : 0);
            key = undefined;
          }
        }
        if (isLocation) {
          this.location = key as number;
          this.locationStart = sigil + LOCATION_PREFIX.length - 1;
          code = -1;
        } else if (key !== undefined) {
          if (holeCount === MAX_HOLES) return false;
          this.keys[holeCount] = key;
          this.starts[holeCount++] = sigil;
          code = -code;
        }
      }
      codes[length++] = code;
      hash = Math.imul(hash ^ code, 0x01000193);
    }
    this.end = at - 1;
    this.holeCount = holeCount;
    this.length = length;
    this.hash = (hash ^ (hash >>> 15)) & 0x3fffffff;
    return true;
  }

  private isContinuation(line: number): boolean {
    for (let i = 0; i < CONTINUATION_INDENT; i++) if (this.bytes[line + i] !== Byte.Space) return false;
    return true;
  }

  private isLocation(at: number): boolean {
    const { bytes } = this;
    for (let i = 1; i < LOCATION_PREFIX.length; i++) if (bytes[at + i] !== LOCATION_PREFIX[i]) return false;
    return CLASSES[bytes[at + LOCATION_PREFIX.length]] === Class.Digit;
  }

  /** Whether a hole names a global rather than a local value or block. */
  isGlobal(hole: number): boolean {
    return this.bytes[this.starts[hole]] === Byte.At;
  }

  /** The value of the current outline. */
  get(): T | undefined {
    const { codes, length, hash, buckets, stored } = this;
    for (let entry = buckets[hash & (buckets.length - 1)]; entry !== null; entry = entry.next) {
      if (entry.hash !== hash || entry.length !== length) continue;
      const { start } = entry;
      let i = 0;
      while (i < length && stored[start + i] === codes[i]) i++;
      if (i === length) return entry.value;
    }
    return undefined;
  }

  /** Gives a value to the current outline, which has none. */
  set(value: T): void {
    const { length, storedLength: start } = this;
    if (start + length > this.stored.length) {
      const larger = new Int32Array(4 * this.stored.length);
      larger.set(this.stored);
      this.stored = larger;
    }
    this.stored.set(this.codes.subarray(0, length), start);
    this.storedLength += length;
    this.link({ hash: this.hash, start, length, value, next: null });
    if (++this.count <= this.buckets.length) return;
    const old = this.buckets;
    this.buckets = new Array(4 * old.length).fill(null);
    for (let i = 0; i < old.length; i++) {
      for (let entry = old[i]; entry !== null; entry = old[i]) {
        old[i] = entry.next;
        this.link(entry);
      }
    }
  }

  private link(entry: Entry<T>): void {
    const bucket = entry.hash & (this.buckets.length - 1);
    entry.next = this.buckets[bucket];
    this.buckets[bucket] = entry;
  }
}

/** The name of a type or of an intrinsic decides how the rest of a statement is read, so it leaves no hole. */
function isPartOfOutline(word: Word, sigil: number): boolean {
  return sigil === Byte.Percent ? word.namesType : word.namesIntrinsic;
}
