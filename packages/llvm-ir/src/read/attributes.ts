// Reading attributes and calling conventions. Equal runs of attributes give the same set, found by walking a trie.
import { AttributeSet, type AttributeValue, REQUESTS } from "@ordo/core";
import { TYPE_ATTRIBUTES } from "../spelling.ts";
import type { Cursor } from "./cursor.ts";
import { Token } from "./lexer.ts";
import type { TypeReader } from "./types.ts";

const KNOWN = new Set(REQUESTS.filter(({ places }) => places !== undefined).map(({ name }) => name));
const NUMERIC = ["align", "alignstack", "dereferenceable", "dereferenceable_or_null"];

interface TrieNode {
  readonly set: AttributeSet;
  /** By the name of an attribute or the number of a group. */
  readonly next: Map<string | number, TrieNode>;
  /** The nodes in which the last attribute has a value. */
  valued: Map<AttributeValue, TrieNode> | undefined;
}

/** Reads attributes, and holds the module's attribute groups. */
export class AttributeReader {
  private readonly cursor: Cursor;
  private readonly types: TypeReader;
  private readonly root: TrieNode = { set: AttributeSet.empty, next: new Map(), valued: undefined };
  private readonly groups = new Map<number, AttributeSet>();

  constructor(cursor: Cursor, types: TypeReader) {
    this.cursor = cursor;
    this.types = types;
  }

  /** Reads `attributes #N = { ... }`. */
  readGroup(): void {
    const { cursor } = this;
    cursor.expectKeyword("attributes");
    const { number } = cursor;
    if (!cursor.accept(Token.AttributeGroup)) throw cursor.expected("a group number such as #0");
    cursor.expect(Token.Equals);
    cursor.expect(Token.OpenBrace);
    const entries: (readonly [string, AttributeValue])[] = [...(this.groups.get(number) ?? [])];
    while (cursor.is(Token.Keyword) || cursor.is(Token.String)) {
      const name = this.readName();
      entries.push([name, this.readValue(name)]);
    }
    if (!cursor.accept(Token.CloseBrace)) throw cursor.expected("an attribute or '}'");
    this.groups.set(number, new AttributeSet(entries));
  }

  /** Reads the attributes at the cursor, if any. A function's own leave `align` to their caller. */
  read(ofFunction = false): AttributeSet {
    const { cursor } = this;
    let node = this.root;
    for (;;) {
      const { token } = cursor;
      if (token === Token.AttributeGroup && ofFunction) {
        // As in LLVM, a group that is never defined is empty.
        const group = this.groups.get(cursor.number) ?? AttributeSet.empty;
        node = node.next.get(cursor.number) ?? extend(node, cursor.number, group);
        cursor.advance();
        continue;
      }
      const name = token === Token.Keyword ? cursor.word.text : "";
      if (token !== Token.String && (!KNOWN.has(name) || (ofFunction && name === "align"))) return node.set;
      node = this.readOne(node);
    }
  }

  /** A value is a step of its own in the trie, from a node that stands for the name alone. */
  private readOne(node: TrieNode): TrieNode {
    const name = this.readName();
    const value = this.readValue(name);
    const bare = node.next.get(name) ?? extend(node, name, [[name, true]]);
    if (value === true) return bare;
    bare.valued ??= new Map();
    let next = bare.valued.get(value);
    if (next === undefined) {
      next = { set: node.set.with(name, value), next: new Map(), valued: undefined };
      bare.valued.set(value, next);
    }
    return next;
  }

  private readName(): string {
    const { cursor } = this;
    if (cursor.is(Token.String)) return `"${cursor.readText()}"`;
    const name = cursor.keyword;
    cursor.advance();
    return name;
  }

  private readValue(name: string): AttributeValue {
    const { cursor } = this;
    const { token } = cursor;
    if (cursor.accept(Token.Equals)) return name.startsWith('"') ? cursor.readText() : cursor.readCount();
    if (token !== Token.OpenParen) {
      if (TYPE_ATTRIBUTES.has(name)) throw cursor.expected(`the type of ${name} in parentheses`);
      return name === "align" ? cursor.readAlignment() : true;
    }
    if (TYPE_ATTRIBUTES.has(name)) return cursor.parenthesized(() => this.types.read());
    if (NUMERIC.includes(name)) return cursor.parenthesized(() => cursor.readCount());
    const end = cursor.findClosingBracket();
    if (end < 0) throw cursor.error("this '(' is never closed");
    const text = cursor.source.text(cursor.start + 1, end - 1);
    cursor.seek(end);
    return text.replace(/;.*/g, "").replace(/\s+/g, " ").trim();
  }

  /** Reads a calling convention; `ccc` if none is written. */
  readCallingConvention(): string {
    const { cursor } = this;
    const { keyword } = cursor;
    if (cursor.acceptKeyword("cc")) return conventionNumbered(cursor.readCount());
    if (keyword.startsWith("cc") && /^cc\d+$/.test(keyword)) {
      cursor.advance();
      return conventionNumbered(Number(keyword.slice(2)));
    }
    if (!keyword.endsWith("cc") && !keyword.startsWith("aarch64_")) return "ccc";
    cursor.advance();
    return keyword;
  }
}

// biome-ignore format: one family a line
const CONVENTIONS_BY_NUMBER: Readonly<Record<number, string>> = {
  0: "ccc", 8: "fastcc", 9: "coldcc", 16: "swiftcc", 18: "tailcc", 20: "swifttailcc",
  14: "preserve_mostcc", 15: "preserve_allcc", 21: "preserve_nonecc",
  64: "x86_stdcallcc", 65: "x86_fastcallcc", 70: "x86_thiscallcc", 78: "x86_64_sysvcc", 79: "win64cc",
};

const conventionNumbered = (number: number): string => CONVENTIONS_BY_NUMBER[number] ?? `cc ${number}`;

function extend(node: TrieNode, key: string | number, added: Iterable<readonly [string, AttributeValue]>): TrieNode {
  const next = { set: new AttributeSet([...node.set, ...added]), next: new Map(), valued: undefined };
  node.next.set(key, next);
  return next;
}
