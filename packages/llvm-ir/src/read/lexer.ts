// The lexer holds one token at a time in its own fields, and allocates nothing for a token that it has seen before.

import { CompileError } from "@ordo/core";
import { Byte, CLASSES, Class, MAX_SMALL_DIGITS } from "./bytes.ts";
import type { Source } from "./source.ts";
import { decodeText, internalized, type Word, WordTable } from "./words.ts";

/** The kinds of token. Punctuation is its own character code. */
export enum Token {
  End = 0,
  Keyword,
  /** `%name` or `%1`; likewise the next three. A number leaves `isNumbered` set. */
  Local,
  Global,
  Label,
  Metadata,
  Comdat,
  AttributeGroup,
  DebugRecord,
  String,
  Integer,
  /** A decimal or hexadecimal floating-point literal. */
  Float,
  Ellipsis,
  Exclaim = 0x21,
  OpenParen = 0x28,
  CloseParen = 0x29,
  Star = 0x2a,
  Comma = 0x2c,
  Less = 0x3c,
  Equals = 0x3d,
  Greater = 0x3e,
  OpenBracket = 0x5b,
  CloseBracket = 0x5d,
  Caret = 0x5e,
  OpenBrace = 0x7b,
  Bar = 0x7c,
  CloseBrace = 0x7d,
}

/** The value of a hexadecimal digit, or NaN. */
function hexValue(byte: number): number {
  if (CLASSES[byte] === Class.Digit) return byte - Byte.Zero;
  const letter = (byte | 0x20) - 0x61;
  return letter >= 0 && letter < 6 ? 10 + letter : Number.NaN;
}

/** The bytes that matter to the search for a closing bracket. */
const IS_BRACKET_OR_TEXT = new Uint8Array(256);
for (const character of '()[]{}";/') IS_BRACKET_OR_TEXT[character.charCodeAt(0)] = 1;

/** Cuts IR text into tokens. */
export class Lexer {
  readonly source: Source;
  token: Token = Token.End;
  start = 0;
  end = 0;
  /** Where the token before this one began. */
  previousStart = 0;
  /** The spelling of a keyword or of a name. */
  word: Word = null!;
  /** Whether a name is a number. */
  isNumbered = false;
  /** That number, or the value of an integer. It always fits in 32 bits, which keeps the lexer's shape stable. */
  number = 0;
  /** Whether the number is too large for that, so that only its spelling tells it. */
  isLarge = false;
  readonly words: WordTable = new WordTable();
  protected readonly bytes: Uint8Array;

  constructor(source: Source) {
    this.source = source;
    this.bytes = source.bytes;
  }

  /** An error at `offset`. At the end of the file, it points at the last token instead. */
  error(message: string, offset: number = this.start, ...notes: string[]): CompileError {
    const at = offset >= this.bytes.length ? this.previousStart : offset;
    return new CompileError(message, { location: this.source.locate(at), notes });
  }

  /** Makes the token at `offset` the current one. */
  seek(offset: number): void {
    this.end = offset;
    this.advance();
  }

  /** Where the first token at or after `offset` begins. */
  skipSpace(offset: number): number {
    const { bytes } = this;
    const { length } = bytes;
    let at = offset;
    while (at < length) {
      const byte = bytes[at];
      if (CLASSES[byte] === Class.Space) at++;
      else if (byte === Byte.Semicolon) {
        while (at < length && bytes[at] !== Byte.Newline && bytes[at] !== Byte.Return) at++;
      } else if (byte === Byte.Slash && bytes[at + 1] === Byte.Star) at = this.blockCommentEnd(at);
      else break;
    }
    return at;
  }

  /** The commonest tokens are read right here, since one hot function is optimized sooner than many warm ones. */
  advance(): void {
    const { bytes } = this;
    const { length } = bytes;
    if (this.token !== Token.End) this.previousStart = this.start;
    const start = this.skipSpace(this.end);
    this.start = start;
    this.end = start + 1;
    if (start >= length) {
      this.token = Token.End;
      return;
    }
    const byte = bytes[start];
    const byteClass = CLASSES[byte];
    if (byteClass === Class.Punctuation) {
      this.token = byte;
      return;
    }
    if (byteClass === Class.Letter && byte !== Byte.Minus && byte !== Byte.Dollar) {
      this.readKeyword();
      return;
    }
    const sigil = byte === Byte.Percent ? Token.Local : byte === Byte.Exclaim ? Token.Metadata : Token.End;
    const first = sigil === Token.End ? start : start + 1;
    let number = 0;
    let at = first;
    for (; at < length && at - first < MAX_SMALL_DIGITS && CLASSES[bytes[at]] === Class.Digit; at++) {
      number = number * 10 + bytes[at] - Byte.Zero;
    }
    if (at === first || at >= length || CLASSES[bytes[at]] >= Class.Digit) {
      this.readOther(byte);
      return;
    }
    const isLabel = sigil === Token.End && bytes[at] === Byte.Colon;
    this.token = sigil !== Token.End ? sigil : isLabel ? Token.Label : Token.Integer;
    this.number = number;
    this.isLarge = false;
    this.isNumbered = true;
    this.end = isLabel ? at + 1 : at;
  }

  private readOther(byte: number): void {
    if (byte === Byte.Percent) this.readName(Token.Local);
    else if (byte === Byte.Exclaim) this.readMetadata();
    else if (byte === Byte.At) this.readName(Token.Global);
    else if (CLASSES[byte] === Class.Digit || byte === Byte.Minus || byte === Byte.Plus) this.readNumber();
    else if (byte === Byte.Quote) this.readString();
    else if (byte === Byte.Dollar) {
      if (this.isLabelAhead()) this.readKeyword();
      else this.readName(Token.Comdat);
    } else if (byte === Byte.Hash) {
      this.readName(Token.AttributeGroup);
      if (!this.isNumbered) this.token = Token.DebugRecord;
    } else throw this.strayByte(this.start);
  }

  private strayByte(at: number): CompileError {
    const character = String.fromCodePoint(this.source.text(at, at + 4).codePointAt(0)!);
    const code = `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
    const notes = this.bytes[at] < 0x80 ? [] : ['a name with such characters needs quotes, as in %"größe"'];
    return this.error(
      `unexpected character ${/[\p{C}\p{Z}]/u.test(character) ? code : `'${character}'`}`,
      at,
      ...notes,
    );
  }

  private blockCommentEnd(start: number): number {
    const { bytes } = this;
    let slash = start + 2;
    do slash = bytes.indexOf(Byte.Slash, slash + 1);
    while (slash >= 0 && bytes[slash - 1] !== Byte.Star);
    if (slash < 0) throw this.error("this comment is never closed", start);
    return slash + 1;
  }

  private isLabelAhead(): boolean {
    let at = this.start;
    while (at < this.bytes.length && CLASSES[this.bytes[at]] >= Class.Digit) at++;
    return this.bytes[at] === Byte.Colon;
  }

  private setWord(word: Word, end: number): void {
    this.word = word;
    this.isNumbered = false;
    this.end = end;
  }

  private readDigits(start: number): void {
    const { bytes } = this;
    let number = 0;
    let at = start;
    for (; at < bytes.length && CLASSES[bytes[at]] === Class.Digit; at++)
      number = number * 10 + (bytes[at] - Byte.Zero);
    this.isLarge = number >= 2 ** 31;
    this.number = this.isLarge ? 0 : number | 0;
    this.isNumbered = true;
    this.end = at;
  }

  private acceptColon(): boolean {
    if (this.end >= this.bytes.length || this.bytes[this.end] !== Byte.Colon) return false;
    this.end++;
    this.token = Token.Label;
    return true;
  }

  private readKeyword(): void {
    const word = this.words.read(this.bytes, this.start, Class.Digit);
    this.setWord(word, this.start + word.length);
    if (this.acceptColon()) return;
    if (!word.isKeyword) {
      word.text = internalized(word.text);
      word.isKeyword = true;
    }
    this.token = word.text === "..." ? Token.Ellipsis : Token.Keyword;
  }

  private readName(token: Token): void {
    const first = this.start + 1;
    const kind = first < this.bytes.length ? CLASSES[this.bytes[first]] : Class.Other;
    this.token = token;
    if (kind === Class.Digit) {
      this.readDigits(first);
      if (this.isLarge) throw this.error("this number is too large for a name");
    } else if (kind === Class.Letter) {
      const word = this.words.read(this.bytes, first, Class.Digit);
      this.setWord(word, first + word.length);
    } else if (this.bytes[first] === Byte.Quote) {
      const plain = this.words.readQuoted(this.bytes, first);
      const end = plain === undefined ? this.stringEnd(first) : first + plain.length + 2;
      this.setWord(plain ?? this.escapedWord(first + 1, end - 1), end);
    } else throw this.error(`expected a name after '${this.source.text(this.start, first)}'`);
  }

  private readMetadata(): void {
    const { bytes } = this;
    let end = this.start + 1;
    while (end < bytes.length && (CLASSES[bytes[end]] >= Class.Digit || bytes[end] === Byte.Backslash)) end++;
    if (end === this.start + 1) this.token = Token.Exclaim;
    else if (bytes[this.start + 1] !== Byte.Backslash) this.readName(Token.Metadata);
    if (
      this.end < end &&
      !(this.token === Token.Metadata && this.isNumbered && CLASSES[bytes[this.start + 1]] === Class.Digit)
    ) {
      this.token = Token.Metadata;
      this.setWord(this.escapedWord(this.start + 1, end), end);
    }
  }

  private escapedWord(start: number, end: number): Word {
    const bytes = this.unescape(start, end);
    if (bytes.includes(0)) throw this.error("a name cannot hold a zero byte");
    if (bytes.length === 0) throw this.error("a name cannot be empty");
    return this.words.read(bytes, 0, Class.Unquotable);
  }

  private stringEnd(quote: number): number {
    const end = this.bytes.indexOf(Byte.Quote, quote + 1);
    if (end < 0) throw this.error("this string is never closed", quote);
    return end + 1;
  }

  private readString(): void {
    this.token = Token.String;
    this.end = this.stringEnd(this.start);
    if (this.acceptColon()) this.setWord(this.escapedWord(this.start + 1, this.end - 2), this.end);
  }

  private readNumber(): void {
    const { bytes, start } = this;
    const first = CLASSES[bytes[start]] === Class.Digit ? start : start + 1;
    this.readDigits(first);
    this.token = Token.Integer;
    if (first === start && this.acceptColon()) {
      if (this.isLarge) throw this.error("this number is too large for a name");
      return;
    }
    const hasDigits = this.end > first;
    if (bytes[start] === Byte.Minus) this.number = 0 - this.number;
    if (hasDigits && (this.end >= bytes.length || CLASSES[bytes[this.end]] < Class.Digit)) return;
    if (this.isLabelAhead()) {
      this.readKeyword();
      return;
    }
    const text = this.source.text(start, start + 2000);
    const literal = /^(0x[KLMHR]?[\da-fA-F]+|[-+]?\d+\.\d*([eE][-+]?\d+)?)/.exec(text);
    if (literal === null) {
      const notes = /^[-+]?\d+[eE]/.test(text) ? ["a floating-point number needs a decimal point, as in 1.0e5"] : [];
      throw this.error("this is not a number", start, ...notes);
    }
    this.token = Token.Float;
    this.end = start + literal[0].length;
  }

  private unescape(start: number, end: number): Uint8Array {
    const raw = this.bytes.subarray(start, end);
    if (!raw.includes(Byte.Backslash)) return raw;
    const plain = new Uint8Array(raw.length);
    let length = 0;
    for (let i = 0; i < raw.length; i++) {
      let byte = raw[i];
      if (byte === Byte.Backslash) {
        const escaped = hexValue(raw[i + 1]) * 16 + hexValue(raw[i + 2]);
        if (raw[i + 1] === Byte.Backslash) i++;
        else if (escaped >= 0) {
          byte = escaped;
          i += 2;
        }
      }
      plain[length++] = byte;
    }
    return plain.subarray(0, length);
  }

  /** The contents of the current string token, which may share memory with the source. */
  get stringBytes(): Uint8Array {
    return this.unescape(this.start + 1, this.end - 1);
  }

  get stringText(): string {
    const bytes = this.stringBytes;
    return decodeText(bytes, 0, bytes.length);
  }

  /** The current token as it is written. */
  get spelling(): string {
    return this.source.text(this.start, this.end);
  }

  /** The offset just past the bracket that closes the current one, or -1 if none does. */
  findClosingBracket(): number {
    const { bytes } = this;
    const open = bytes[this.start];
    const close = open === Token.OpenParen ? Token.CloseParen : open + 2;
    let depth = 0;
    const { length } = bytes;
    for (let at = this.start; at < length; at++) {
      const byte = bytes[at];
      if (IS_BRACKET_OR_TEXT[byte] === 0) continue;
      if (byte === open) depth++;
      else if (byte === close) {
        if (--depth === 0) return at + 1;
      } else if (byte === Byte.Quote) at = this.stringEnd(at) - 1;
      else if (byte === Byte.Semicolon || byte === Byte.Slash) at = Math.max(at, this.skipSpace(at) - 1);
    }
    return -1;
  }
}
