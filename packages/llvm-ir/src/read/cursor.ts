// The steps that every part of the grammar takes over the token stream.
import type { CompileError } from "@ordo/core";
import { FLAGS_OF } from "../spelling.ts";
import { Lexer, Token } from "./lexer.ts";
import type { Word } from "./words.ts";

/** How deep types, constants and inline metadata may nest. It bounds every recursion over them. */
export const MAX_NESTING = 256;

/** A name or a number, as a key. */
export type NameKey = Word | number;

/** A key as the text spells it, after its sigil. */
export const spell = (key: NameKey): string => (typeof key === "number" ? `${key}` : key.text);

/** A lexer with the means to demand and accept tokens. */
export class Cursor extends Lexer {
  private depth = 0;
  /** The items of the lists that are being read. An array that grows by itself keeps room for sixteen more. */
  private readonly items: unknown[] = [];
  private itemCount = 0;

  /** Whether the current token is of that kind. */
  is(token: Token): boolean {
    return this.token === token;
  }

  /** The current keyword, or the empty string if the token is something else. */
  get keyword(): string {
    return this.token === Token.Keyword ? this.word.text : "";
  }

  /** The current name or number. */
  get key(): NameKey {
    return this.isNumbered ? this.number : this.word;
  }

  expected(what: string, ...notes: string[]): CompileError {
    const found =
      this.token === Token.End ? "the file ends" : `found '${this.spelling.slice(0, 40).replace(/\p{Cc}/gu, "?")}'`;
    return this.error(`expected ${what}, but ${found}`, this.start, ...notes);
  }

  accept(token: Token): boolean {
    if (this.token !== token) return false;
    this.advance();
    return true;
  }

  /** Demands punctuation. */
  expect(token: Token): void {
    if (this.token !== token) throw this.expected(`'${String.fromCharCode(token)}'`);
    this.advance();
  }

  acceptKeyword(keyword: string): boolean {
    if (this.token !== Token.Keyword || this.word.text !== keyword) return false;
    this.advance();
    return true;
  }

  expectKeyword(keyword: string): void {
    if (!this.acceptKeyword(keyword)) throw this.expected(`'${keyword}'`);
  }

  acceptOneOf<T extends string>(keywords: readonly T[]): T | undefined {
    const index = this.token === Token.Keyword ? keywords.indexOf(this.word.text as T) : -1;
    if (index < 0) return undefined;
    this.advance();
    return keywords[index];
  }

  expectOneOf<T extends string>(keywords: readonly T[]): T {
    const keyword = this.acceptOneOf(keywords);
    if (keyword === undefined) throw this.expected(`one of ${keywords.join(", ")}`);
    return keyword;
  }

  readCount(): number {
    const number = this.isLarge ? Number(this.spelling) : this.number;
    if (this.token !== Token.Integer || !(number >= 0)) throw this.expected("a number that is not negative");
    this.advance();
    return number;
  }

  readAlignment(): number {
    const { start } = this;
    const align = this.readCount();
    const isValid = align === 2 ** 32 || (align > 0 && align < 2 ** 32 && (align & (align - 1)) === 0);
    if (!isValid) throw this.error(`an alignment must be a power of two up to 2^32, not ${align}`, start);
    return align;
  }

  readText(): string {
    if (this.token !== Token.String) throw this.expected("a string");
    const text = this.stringText;
    this.advance();
    return text;
  }

  /** Reads `( item )`. */
  parenthesized<T>(read: () => T): T {
    this.expect(Token.OpenParen);
    const item = read();
    this.expect(Token.CloseParen);
    return item;
  }

  /** Reads items between commas from the opening bracket, which is current, to `close`. */
  list<T>(open: Token, close: Token, read: () => T): T[] {
    this.expect(open);
    const first = this.itemCount;
    if (this.token !== close) {
      if (++this.depth > MAX_NESTING) throw this.nestsTooDeep();
      do {
        const item = read();
        this.items[this.itemCount++] = item;
      } while (this.accept(Token.Comma));
      this.depth--;
    }
    if (!this.accept(close)) throw this.expected(`',' or '${String.fromCharCode(close)}'`);
    const items = this.items.slice(first, this.itemCount) as T[];
    this.itemCount = first;
    return items;
  }

  /** Reads something that may hold more of its own kind. */
  nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING) throw this.nestsTooDeep();
    const item = read();
    this.depth--;
    return item;
  }

  private nestsTooDeep(): CompileError {
    return this.error(`this nests more than ${MAX_NESTING} deep`);
  }

  /** Reads `addrspace(N)`, if it is there. */
  readAddressSpace(): number {
    return this.acceptKeyword("addrspace") ? this.parenthesized(() => this.readCount()) : 0;
  }

  /** Reads the flags that `opcode` can have. */
  readFlags(opcode: string): number {
    const spellings = FLAGS_OF.get(opcode);
    let flags = 0;
    for (let i = 0; spellings !== undefined && i < spellings.length; i++) {
      if (this.token !== Token.Keyword || this.word.text !== spellings[i][0]) continue;
      this.advance();
      flags |= spellings[i][1];
      i = -1;
    }
    return flags;
  }
}
