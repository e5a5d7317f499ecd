// The tokens of isl's notation.

const TOKEN = /\s*(?:(\d+|[A-Za-z_]\w*'*|->|<=|>=|!=|==|&&|\|\||[-+*/%<>=!()[\]{},:;])|$)/y;
const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ["&&", "and"],
  ["||", "or"],
  ["!", "not"],
  ["==", "="],
  ["%", "mod"],
]);
const KEYWORDS = new Set(["and", "or", "not", "implies", "exists", "mod", "floor", "ceil", "true", "false"]);

/** Whether a token can name a variable or a tuple. */
export const isName = (token: string): boolean => /^[A-Za-z_]/.test(token) && !KEYWORDS.has(token);

/** A cursor over the tokens of a text. The token past the last is the empty string. */
export class Tokens {
  private readonly tokens: string[] = [];
  private readonly offsets: number[] = [];
  private position = 0;

  constructor(text: string) {
    for (let offset = 0; this.tokens.at(-1) !== ""; offset = TOKEN.lastIndex) {
      TOKEN.lastIndex = offset;
      const match = TOKEN.exec(text);
      if (match === null) {
        const rest = text.slice(offset).trimStart();
        throw new SyntaxError(`unexpected '${rest[0]}' at offset ${text.length - rest.length}`);
      }
      const token = match[1] ?? "";
      this.tokens.push(SYNONYMS.get(token) ?? token);
      this.offsets.push(TOKEN.lastIndex - token.length);
    }
  }

  peek(ahead = 0): string {
    return this.tokens[this.position + ahead] ?? "";
  }

  next(): string {
    return this.tokens[this.position++];
  }

  /** Consumes the token if it is next. */
  accept(token: string): boolean {
    if (this.peek() !== token) return false;
    this.position++;
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.fail(token ? `'${token}'` : "the end");
  }

  name(): string {
    return isName(this.peek()) ? this.next() : this.fail("a name");
  }

  /** One or more items, separated by commas. */
  list<Item>(item: () => Item): Item[] {
    const items = [item()];
    while (this.accept(",")) items.push(item());
    return items;
  }

  /** Whether any of some tokens stands within the parentheses that open here. */
  parenthesesHold(wanted: (token: string) => boolean): boolean {
    for (let ahead = 1, depth = 1; depth > 0 && this.peek(ahead) !== ""; ahead++) {
      const token = this.peek(ahead);
      if (wanted(token)) return true;
      depth += token === "(" ? 1 : token === ")" ? -1 : 0;
    }
    return false;
  }

  fail(expected: string): never {
    const found = this.peek() ? `'${this.peek()}'` : "the end";
    throw new SyntaxError(`expected ${expected} at offset ${this.offsets[this.position]}, but found ${found}`);
  }
}
