// Splits assembly text into statements, and those into tokens.
import { CompileError, nameToBytes } from "@ordo/core";

const TOKEN =
  /[ \t\r\f]+|#.*|\/\/.*|\/\*[\s\S]*?\*\/|("(?:[^"\\\n]|\\.)*"|'(?:\\.|[^\n])'?|%?[\w.\u{80}-\u{10ffff}][\w.$\u{80}-\u{10ffff}]*|<<|>>|[\s\S])/gu;
const ESCAPES: Readonly<Record<string, number>> = { b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

/** The tokens of one statement, read from left to right. */
export class Statement {
  /** The statement as it was written. */
  readonly text: string;
  position = 0;
  private readonly tokens: readonly string[];

  constructor(text: string, tokens: readonly string[]) {
    this.text = text;
    this.tokens = tokens;
  }

  get isAtEnd(): boolean {
    return this.position >= this.tokens.length;
  }

  /** A token to come; empty past the end. */
  peek(ahead = 0): string {
    return this.tokens[this.position + ahead] ?? "";
  }

  next(): string {
    return this.tokens[this.position++] ?? "";
  }

  /** Takes the next token if it is `token`. */
  accept(token: string): boolean {
    if (this.peek() !== token) return false;
    this.position++;
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) throw this.unexpected(`'${token}'`);
  }

  /** Reads items that commas separate, up to the end. */
  list<Item>(readItem: () => Item): Item[] {
    const items = this.isAtEnd ? [] : [readItem()];
    while (this.accept(",")) items.push(readItem());
    return items;
  }

  skipRest(): void {
    this.position = this.tokens.length;
  }

  /** Reads a string in quotes. */
  string(): Uint8Array {
    if (!isString(this.peek())) throw this.unexpected("a string");
    return unescaped(this.next().slice(1, -1));
  }

  unexpected(wanted: string): CompileError {
    return new CompileError(`expected ${wanted}, but found ${this.isAtEnd ? "nothing" : `'${this.peek()}'`}`);
  }
}

/** Whether a token is a string in quotes. */
export function isString(token: string): boolean {
  return token.length > 1 && token[0] === '"';
}

/** The bytes that the inside of a string or character constant stands for. */
export function unescaped(text: string): Uint8Array {
  const pieces = text.split(/\\([0-7]{1,3}|x[\da-fA-F]+|.)/u);
  return Uint8Array.from(
    pieces.flatMap((piece, index) => (index % 2 === 0 ? [...nameToBytes(piece)] : escapedByte(piece))),
  );
}

function escapedByte(escaped: string): number {
  if (/^[0-7]/.test(escaped)) return Number.parseInt(escaped, 8);
  if (escaped.length > 1) return Number.parseInt(escaped.slice(1).slice(-2), 16);
  return ESCAPES[escaped] ?? escaped.charCodeAt(0);
}

/** The statements of a text, which end at a new line or a semicolon. */
export function splitStatements(text: string): Statement[] {
  const statements: Statement[] = [];
  let tokens: string[] = [];
  let start = 0;
  for (const { 1: token, index } of `${text}\n`.matchAll(TOKEN)) {
    if (token === "\n" || token === ";") {
      if (tokens.length > 0) statements.push(new Statement(text.slice(start, index).trim(), tokens));
      tokens = [];
      start = index + 1;
    } else if (token !== undefined) tokens.push(token);
  }
  return statements;
}
