// Splits assembly text into statements, and those into tokens. A label is a statement of its own.
import { CompileError, nameToBytes } from "@ordo/core";

/** White space or a comment, or else a token. What follows a `#` is a comment only if the machine says so. */
const TOKEN =
  /[ \t\r\f]+|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|("(?:[^"\\\n]|\\.)*"|'(?:\\.|[^\n])'?|(?:%(?!\d))?[\w.\u{80}-\u{10ffff}][\w.$\u{80}-\u{10ffff}]*|<<|>>|<>|[<>=!]=|&&|\|\||[\s\S])/uy;
const ESCAPES: Readonly<Record<string, number>> = { b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

/** The tokens of one statement, read from left to right. */
export class Statement {
  /** The statement as it was written, with a space for each comment. */
  readonly text: string;
  private position = 0;
  private readonly tokens: readonly string[];
  /** Where in `text` each token starts. */
  private readonly starts: readonly number[];

  /** @internal */
  constructor(text: string, tokens: readonly string[], starts: readonly number[]) {
    this.text = text;
    this.tokens = tokens;
    this.starts = starts;
  }

  /** @internal The same statement, to be read from its start. */
  again(): Statement {
    return new Statement(this.text, this.tokens, this.starts);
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

  expectEnd(): void {
    if (!this.isAtEnd) throw this.unexpected("the end of the statement");
  }

  /** Reads items that commas separate, up to the end. */
  list<Item>(readItem: () => Item): Item[] {
    const items = this.isAtEnd ? [] : [readItem()];
    while (this.accept(",")) items.push(readItem());
    return items;
  }

  /** Takes the tokens up to the next `end`, or all of them, and returns them as they were written. */
  rawText(end = ""): string {
    const first = this.position;
    while (!this.isAtEnd && this.peek() !== end) this.position++;
    return first === this.position ? "" : this.text.slice(this.starts[first], this.starts[this.position]).trim();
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

/** The statements of a text. Each ends at a new line or a semicolon, or after the colon of a label. */
export function splitStatements(source: string, comment: string): Statement[] {
  const statements: Statement[] = [];
  const scanner = new RegExp(TOKEN);
  const lines = `${source}\n`;
  let [text, tokens, starts, isOneWord] = ["", [] as string[], [] as number[], true];
  for (let match = scanner.exec(lines); match !== null; match = scanner.exec(lines)) {
    const token = match[1];
    // A `#` that opens a statement starts a comment on every machine.
    if (token === comment || (token === "#" && tokens.length === 0))
      scanner.lastIndex = lines.indexOf("\n", match.index);
    else if (token === undefined) text += text === "" ? "" : " ";
    else if (token !== "\n" && token !== ";") {
      if (token !== ":" && tokens.length > 0 && starts.at(-1)! + tokens.at(-1)!.length < text.length) isOneWord = false;
      tokens.push(token);
      starts.push(text.length);
      text += token;
    }
    if (token !== "\n" && token !== ";" && (token !== ":" || !isOneWord)) continue;
    if (tokens.length > 0) statements.push(new Statement(text.trimEnd(), tokens, starts));
    [text, tokens, starts, isOneWord] = ["", [], [], true];
  }
  if (tokens.length > 0) statements.push(new Statement(text.trimEnd(), tokens, starts));
  return statements;
}
