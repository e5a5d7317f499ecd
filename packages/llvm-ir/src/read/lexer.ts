// The lexer holds one token at a time in its own fields, and allocates nothing for a token that it has seen before.

import { CompileError } from "@ordo/core";
import type { Source } from "./source.ts";
import { decodeText, hashByte, type Word, WordTable } from "./words.ts";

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

enum Byte {
  Newline = 0x0a,
  Return = 0x0d,
  Quote = 0x22,
  Hash = 0x23,
  Dollar = 0x24,
  Percent = 0x25,
  Plus = 0x2b,
  Minus = 0x2d,
  Dot = 0x2e,
  Slash = 0x2f,
  Zero = 0x30,
  Colon = 0x3a,
  Semicolon = 0x3b,
  At = 0x40,
  Backslash = 0x5c,
}

enum Class {
  Other,
  Space,
  Punctuation,
  Digit,
  Letter,
}

const CLASSES = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  if (/[-a-zA-Z$._]/.test(character)) return Class.Letter;
  if (/\d/.test(character)) return Class.Digit;
  if (/[ \t\r\n\f\v]/.test(character)) return Class.Space;
  return "()*,<=>[]^{|}".includes(character) ? Class.Punctuation : Class.Other;
});

const hexValue = (byte: number): number => Number.parseInt(String.fromCharCode(byte), 16);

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
  /** That number, or the value of an integer; NaN if the integer is too long to be exact. */
  number = 0;
  protected readonly bytes: Uint8Array;
  private readonly words = new WordTable();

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

  advance(): void {
    const { bytes } = this;
    const { length } = bytes;
    let at = this.end;
    if (this.token !== Token.End) this.previousStart = this.start;
    let byte = 0;
    for (; at < length; at++) {
      byte = bytes[at];
      if (byte === Byte.Semicolon || (byte === Byte.Slash && bytes[at + 1] === Token.Star)) at = this.commentEnd(at);
      else if (CLASSES[byte] !== Class.Space) break;
    }
    this.start = at;
    this.end = at + 1;
    if (at >= length) this.token = Token.End;
    else if (CLASSES[byte] === Class.Punctuation) this.token = byte;
    else if (byte === Byte.Percent) this.readName(Token.Local);
    else if (CLASSES[byte] === Class.Digit || byte === Byte.Minus || byte === Byte.Plus) this.readNumber();
    else if (byte === Byte.Dollar && !this.isLabelAhead()) this.readName(Token.Comdat);
    else if (CLASSES[byte] === Class.Letter) this.readKeyword();
    else if (byte === Token.Exclaim) this.readMetadata();
    else if (byte === Byte.At) this.readName(Token.Global);
    else if (byte === Byte.Quote) this.readString();
    else if (byte === Byte.Hash) {
      this.readName(Token.AttributeGroup);
      if (!this.isNumbered) this.token = Token.DebugRecord;
    } else throw this.strayByte(at);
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

  /** The last byte of the comment that begins at `at`. */
  private commentEnd(at: number): number {
    const { bytes } = this;
    let end = at + 1;
    if (bytes[at] === Byte.Semicolon) {
      while (end < bytes.length && bytes[end] !== Byte.Newline && bytes[end] !== Byte.Return) end++;
      return end - 1;
    }
    do end = bytes.indexOf(Byte.Slash, Math.max(end + 1, at + 3));
    while (end >= 0 && bytes[end - 1] !== Token.Star);
    if (end < 0) throw this.error("this comment is never closed", at);
    return end;
  }

  private isLabelAhead(): boolean {
    let at = this.start;
    while (at < this.bytes.length && CLASSES[this.bytes[at]] >= Class.Digit) at++;
    return this.bytes[at] === Byte.Colon;
  }

  private readWord(start: number): void {
    const { bytes } = this;
    let hash = 0;
    let at = start;
    for (; at < bytes.length && CLASSES[bytes[at]] >= Class.Digit; at++) hash = hashByte(hash, bytes[at]);
    this.word = this.words.intern(bytes, start, at, hash);
    this.isNumbered = false;
    this.end = at;
  }

  private readDigits(start: number): void {
    const { bytes } = this;
    let number = 0;
    let at = start;
    for (; at < bytes.length && CLASSES[bytes[at]] === Class.Digit; at++)
      number = number * 10 + (bytes[at] - Byte.Zero);
    this.number = at - start > 15 ? Number.NaN : number;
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
    this.readWord(this.start);
    const { word } = this;
    if (!word.isKeyword) {
      word.text = Object.keys({ [word.text]: 0 })[0];
      word.isKeyword = true;
    }
    if (!this.acceptColon()) this.token = word.text === "..." ? Token.Ellipsis : Token.Keyword;
  }

  private readName(token: Token): void {
    const first = this.start + 1;
    const kind = first < this.bytes.length ? CLASSES[this.bytes[first]] : Class.Other;
    this.token = token;
    if (kind === Class.Digit) {
      this.readDigits(first);
      if (!(this.number < 2 ** 31)) throw this.error("this number is too large for a name");
    } else if (kind === Class.Letter) this.readWord(first);
    else if (this.bytes[first] === Byte.Quote) {
      this.end = this.stringEnd(first);
      this.internQuoted(first + 1, this.end - 1);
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
      this.end = end;
      this.internQuoted(this.start + 1, end);
    }
  }

  private internQuoted(start: number, end: number): void {
    const bytes = this.unescape(start, end);
    if (bytes.includes(0)) throw this.error("a name cannot hold a zero byte");
    if (bytes.length === 0) throw this.error("a name cannot be empty");
    this.word = this.words.intern(bytes, 0, bytes.length, bytes.reduce(hashByte, 0));
    this.isNumbered = false;
  }

  private stringEnd(quote: number): number {
    const end = this.bytes.indexOf(Byte.Quote, quote + 1);
    if (end < 0) throw this.error("this string is never closed", quote);
    return end + 1;
  }

  private readString(): void {
    this.token = Token.String;
    this.end = this.stringEnd(this.start);
    if (this.acceptColon()) this.internQuoted(this.start + 1, this.end - 2);
  }

  private readNumber(): void {
    const { bytes, start } = this;
    const first = CLASSES[bytes[start]] === Class.Digit ? start : start + 1;
    this.readDigits(first);
    this.token = Token.Integer;
    if (first === start && this.acceptColon()) return;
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
    for (let at = this.start; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === open) depth++;
      else if (byte === close) {
        if (--depth === 0) return at + 1;
      } else if (byte === Byte.Quote) at = this.stringEnd(at) - 1;
      else if (byte === Byte.Semicolon || (byte === Byte.Slash && bytes[at + 1] === Token.Star))
        at = this.commentEnd(at);
    }
    return -1;
  }
}
