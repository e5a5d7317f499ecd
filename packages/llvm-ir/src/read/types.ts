// Reading types. A typed pointer of LLVM 14 and earlier is read as `ptr`.
import { type Type, types, unsupported } from "@ordo/core";
import { type Cursor, MAX_NESTING, type NameKey, spell } from "./cursor.ts";
import { Token } from "./lexer.ts";

const SIMPLE_TYPES = "void label metadata token half bfloat float double x86_fp80 fp128 ptr".split(" ");
const FOREIGN_TYPES = ["ppc_fp128", "x86_mmx", "x86_amx", "target"];
const C_TYPES = new Map(
  Object.entries({ int: "i32", long: "i64", short: "i16", char: "i8", bool: "i1", unsigned: "i32" }),
);

/** Every operation on an integer is unrolled over its words, so the width must stay within reason. */
const MAX_INTEGER_BITS = 65536;

interface Definition {
  /** Where the text after `type` begins. */
  readonly offset: number;
  type: Type | undefined;
  end: number;
}

/** Reads types, and holds the module's named ones. */
export class TypeReader {
  private readonly cursor: Cursor;
  private readonly definitions = new Map<NameKey, Definition>();

  constructor(cursor: Cursor) {
    this.cursor = cursor;
  }

  /** Notes the definition whose body is at the cursor. A struct exists from now on, so that it can mention itself. */
  declare(key: NameKey, start: number): void {
    const { cursor } = this;
    if (this.definitions.has(key)) throw cursor.error(`the type %${spell(key)} is defined twice`, start);
    if (typeof key === "object") key.namesType = true;
    const offset = cursor.start;
    cursor.accept(Token.Less);
    const isStruct = cursor.keyword === "opaque" || cursor.is(Token.OpenBrace);
    const type = isStruct ? types.namedStruct(typeof key === "number" ? "" : key.text) : undefined;
    this.definitions.set(key, { offset, type, end: -1 });
  }

  /** Reads the body of every named type. */
  defineAll(): void {
    const { cursor } = this;
    for (const definition of this.definitions.values()) {
      cursor.seek(definition.offset);
      if (definition.type?.kind !== "struct" || definition.type.name === undefined || definition.end >= 0) {
        this.resolveAlias(definition);
        continue;
      }
      if (!cursor.acceptKeyword("opaque")) {
        const isPacked = cursor.accept(Token.Less);
        definition.type.define(this.readFields(isPacked), isPacked);
      }
      definition.end = cursor.start;
    }
    const depths = new Map<Type, number>();
    for (const { type, offset } of this.definitions.values()) {
      if (nestingOf(type!, 0, depths) <= MAX_NESTING) continue;
      throw cursor.error(`the type ${type} holds itself, or nests more than ${MAX_NESTING} deep`, offset);
    }
  }

  /** Where the definition of a named type ends. */
  endOf(key: NameKey): number | undefined {
    return this.definitions.get(key)?.end;
  }

  private resolveAlias(definition: Definition): Type {
    if (definition.end < 0) {
      const { cursor } = this;
      const resume = cursor.start;
      cursor.seek(definition.offset);
      definition.type = cursor.nested(() => this.read());
      definition.end = cursor.start;
      cursor.seek(resume);
    }
    return definition.type!;
  }

  /** Whether the current token is a keyword that names a type. */
  get isAtKeyword(): boolean {
    return this.cursor.is(Token.Keyword) && this.keywordType() !== null;
  }

  read(): Type {
    const { cursor } = this;
    let type = this.readBase();
    for (;;) {
      const { token } = cursor;
      if (
        token === Token.Keyword ? cursor.word.text !== "addrspace" : token !== Token.Star && token !== Token.OpenParen
      )
        return type;
      if (cursor.accept(Token.Star)) type = types.ptr;
      else if (token === Token.OpenParen) type = this.readSignature(type);
      else {
        const { start } = cursor;
        const pointer = types.pointer(cursor.readAddressSpace());
        if (!cursor.accept(Token.Star) && type !== types.ptr) {
          cursor.seek(start);
          return type;
        }
        type = pointer;
      }
    }
  }

  private keywordType(): Type | null {
    const { word } = this.cursor;
    if (word.keywordType !== undefined) return word.keywordType;
    const { text } = word;
    const bits = /^i\d+$/.test(text) ? Number(text.slice(1)) : -1;
    if (bits === 0 || bits > MAX_INTEGER_BITS)
      throw this.cursor.error(`an integer type has 1 to ${MAX_INTEGER_BITS} bits`);
    word.keywordType = bits > 0 ? types.int(bits) : SIMPLE_TYPES.includes(text) ? types[text as "void"] : null;
    return word.keywordType;
  }

  private readBase(): Type {
    const { cursor } = this;
    switch (cursor.token) {
      case Token.Keyword: {
        const type = this.keywordType();
        if (type === null) break;
        cursor.advance();
        return type;
      }
      case Token.Local: {
        const definition = this.definitions.get(cursor.key);
        if (definition === undefined) {
          throw cursor.expected("a type", `no type ${cursor.spelling} is defined; a value needs its type before it`);
        }
        cursor.advance();
        return definition.type ?? this.resolveAlias(definition);
      }
      case Token.OpenBrace:
        return types.struct(this.readFields(false));
      case Token.OpenBracket:
        cursor.advance();
        return this.readSequence(types.array, Token.CloseBracket);
      case Token.Less:
        cursor.advance();
        if (cursor.is(Token.OpenBrace)) return types.struct(this.readFields(true), true);
        if (cursor.keyword === "vscale") throw unsupported("a scalable vector");
        return this.readSequence(types.vector, Token.Greater);
    }
    if (FOREIGN_TYPES.includes(cursor.keyword)) throw unsupported(`the type ${cursor.keyword}`);
    const meant = C_TYPES.get(cursor.keyword);
    throw cursor.expected("a type", ...(meant ? [`the IR names integers by their width, as in ${meant}`] : []));
  }

  private readSequence(make: (element: Type, length: number) => Type, close: Token): Type {
    const { cursor } = this;
    const length = cursor.readCount();
    cursor.expectKeyword("x");
    const type = make(
      cursor.nested(() => this.read()),
      length,
    );
    cursor.expect(close);
    return type;
  }

  private readFields(isPacked: boolean): Type[] {
    const fields = this.cursor.list(Token.OpenBrace, Token.CloseBrace, () => this.read());
    if (isPacked) this.cursor.expect(Token.Greater);
    return fields;
  }

  private readSignature(result: Type): Type {
    const { cursor } = this;
    let isVariadic = false;
    const parameters = cursor.list(Token.OpenParen, Token.CloseParen, () => {
      if (isVariadic) throw cursor.error("nothing can follow '...'");
      isVariadic = cursor.accept(Token.Ellipsis);
      return isVariadic ? [] : [this.read()];
    });
    return types.function(result, parameters.flat(), isVariadic);
  }
}

function nestingOf(type: Type, above: number, depths: Map<Type, number>): number {
  if (type.kind !== "struct" && type.kind !== "array") return 0;
  if (above > MAX_NESTING) return Number.POSITIVE_INFINITY;
  let depth = depths.get(type);
  if (depth === undefined) {
    depth = 1;
    for (const part of type.kind === "array" ? [type.element] : type.fields) {
      depth = Math.max(depth, 1 + nestingOf(part, above + 1, depths));
      if (depth > MAX_NESTING) break;
    }
    depths.set(type, depth);
  }
  return depth;
}
