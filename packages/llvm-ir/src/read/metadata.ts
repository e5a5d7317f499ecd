// Reading metadata.
import { type Attachment, type DebugRecord, type Metadata, type MetadataLiteral, MetadataNode } from "@ordo/core";
import { quote } from "../spelling.ts";
import type { Cursor } from "./cursor.ts";
import { Token } from "./lexer.ts";
import { FieldList, NumberedNodes } from "./node-table.ts";
import type { TypeReader } from "./types.ts";
import type { ValueReader } from "./values.ts";

/** A field from here on is kept as it is spelled, since a JavaScript number might round it. */
const MAX_PLAIN_NUMBER = 1e15;

/** Reads metadata, and holds the module's numbered nodes. */
export class MetadataReader {
  /** How many nodes have been written in place, without a number. */
  inlineNodeCount = 0;
  private readonly cursor: Cursor;
  private readonly types: TypeReader;
  private readonly values: ValueReader;
  private readonly nodes = new NumberedNodes();
  private readonly tags = new FieldList();
  private readonly literals = new Map<string, MetadataLiteral>();
  /** The fields so far of the node that is being read. */
  private fields = this.tags;

  constructor(cursor: Cursor, types: TypeReader, values: ValueReader) {
    this.cursor = cursor;
    this.types = types;
    this.values = values;
  }

  /** The node with that number, which is mentioned at `start`. */
  use(number: number, start: number): MetadataNode {
    return this.nodes.use(number, start);
  }

  private readNumbered(): MetadataNode {
    const node = this.use(this.cursor.number, this.cursor.start);
    this.cursor.advance();
    return node;
  }

  /** Reads `!N = ...`. */
  readDefinition(): void {
    const { cursor } = this;
    const { number, start } = cursor;
    const node = this.readNumbered();
    if (!this.nodes.define(number)) throw cursor.error(`!${number} is defined twice`, start);
    cursor.expect(Token.Equals);
    this.readContents(node);
  }

  readNode(): MetadataNode {
    const { cursor } = this;
    if (cursor.is(Token.Metadata) && cursor.isNumbered) return this.readNumbered();
    this.inlineNodeCount++;
    return this.readContents(new MetadataNode());
  }

  private readContents(node: MetadataNode): MetadataNode {
    const { cursor } = this;
    node.isDistinct = cursor.acceptKeyword("distinct");
    if (cursor.accept(Token.Exclaim)) {
      node.operands = cursor.list(Token.OpenBrace, Token.CloseBrace, () => this.read());
      return node;
    }
    if (!cursor.is(Token.Metadata) || cursor.isNumbered) throw cursor.expected("a metadata node");
    const outer = this.fields;
    this.fields = this.tags.with(cursor.word);
    node.tag = this.fields.name;
    cursor.advance();
    node.operands = cursor.list(Token.OpenParen, Token.CloseParen, () => this.readNamedField());
    const { names } = this.fields;
    node.fieldNames = names;
    this.fields = outer;
    if (names.length > 0 && names.length < node.operands.length)
      throw cursor.error(`a field of !${node.tag} has no name`, cursor.previousStart);
    return node;
  }

  /** Reads an operand of a tuple. */
  read(): Metadata {
    const { cursor } = this;
    if (cursor.is(Token.Metadata) || cursor.keyword === "distinct") return this.readNode();
    if (cursor.acceptKeyword("null")) return null;
    if (!cursor.is(Token.Exclaim)) return this.values.readConstant();
    const { start } = cursor;
    cursor.advance();
    if (cursor.is(Token.String)) return cursor.readText();
    cursor.seek(start);
    return this.readNode();
  }

  private readNamedField(): Metadata {
    const { cursor } = this;
    if (cursor.token === Token.Label && !cursor.isNumbered) {
      this.fields = this.fields.with(cursor.word);
      cursor.advance();
    }
    return this.readField();
  }

  private readField(): Metadata {
    const { cursor } = this;
    if (cursor.is(Token.String)) return cursor.readText();
    const isWord =
      cursor.is(Token.Keyword) && !this.types.isAtKeyword && cursor.keyword !== "null" && cursor.keyword !== "distinct";
    if (!isWord && !cursor.is(Token.Integer)) {
      // A field of text takes `"text"`, and one of any metadata takes `!"text"`. LLVM accepts neither for the other.
      const operand = this.read();
      return typeof operand === "string" ? { kind: "literal", text: `!${quote(operand)}` } : operand;
    }
    const number = cursor.isLarge && !isWord ? Number(cursor.spelling) : cursor.number;
    let text = isWord ? cursor.keyword : Math.abs(number) >= MAX_PLAIN_NUMBER ? cursor.spelling : "";
    cursor.advance();
    while (cursor.accept(Token.Bar)) {
      if (!cursor.is(Token.Keyword) && !cursor.is(Token.Integer)) throw cursor.expected("a flag");
      text = `${text || number} | ${cursor.spelling}`;
      cursor.advance();
    }
    return text === "" ? number : this.literal(text);
  }

  private literal(text: string): MetadataLiteral {
    let literal = this.literals.get(text);
    if (literal === undefined) {
      literal = { kind: "literal", text };
      this.literals.set(text, literal);
    }
    return literal;
  }

  /** Whether the cursor is at the name of an attachment, as in `!dbg !1`. */
  get isAtAttachment(): boolean {
    return this.cursor.is(Token.Metadata) && !this.cursor.isNumbered;
  }

  readAttachment(): Attachment {
    const { cursor } = this;
    if (!this.isAtAttachment) throw cursor.expected("metadata such as !dbg");
    const name = cursor.word.text;
    cursor.advance();
    return { name, node: this.readNode() };
  }

  /** Reads an operand of a debug record, which alone may be a local value. */
  readRecordOperand(): DebugRecord["operands"][number] {
    const { cursor } = this;
    if (this.isAtAttachment && cursor.word.text === "DIArgList") {
      cursor.advance();
      return cursor.list(Token.OpenParen, Token.CloseParen, () => this.values.readTyped());
    }
    return cursor.is(Token.Metadata) || cursor.is(Token.Exclaim) ? this.read() : this.values.readTyped();
  }

  /** Throws for the first node that was mentioned but never defined. */
  requireComplete(): void {
    const missing = this.nodes.findUndefined();
    if (missing) throw this.cursor.error(`!${missing.number} is not defined`, missing.start);
  }
}
