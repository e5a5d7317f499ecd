// Reads a relocatable object, as WebAssembly's tool conventions define one. Each function and data segment becomes a
// *chunk*, which the linker keeps or drops whole. A damaged file throws a `RangeError`.
import { CompileError, type LinkInput } from "@ordo/core";

/** A field of a chunk that the linker fills in. */
export interface Relocation {
  readonly type: number;
  /** From the start of the chunk. */
  readonly offset: number;
  /** A symbol, or for the type of an indirect call its signature. */
  readonly referent: WasmSymbol | string;
  readonly addend: number;
}

/** A function's body, a data segment, or a global's type and initializer. */
export interface Chunk {
  readonly kind: "function" | "data" | "global";
  readonly bytes: Uint8Array;
  readonly relocations: Relocation[];
  readonly file: string;
  name: string;
  /** Of a function: its type as the format encodes it, one byte a character. */
  signature: string;
  align: number;
  isRetained: boolean;
  comdat: string | undefined;
}

/** The bits of a symbol's `flags`. */
export const SymbolFlag = {
  Weak: 1,
  Local: 2,
  Undefined: 0x10,
  Exported: 0x20,
  ExplicitName: 0x40,
  NoStrip: 0x80,
} as const;

const SYMBOL_KINDS = ["function", "data", "global", "section", "tag", "table"] as const;

/** An entry of an object's symbol table. */
export interface WasmSymbol {
  readonly kind: (typeof SYMBOL_KINDS)[number];
  readonly name: string;
  readonly flags: number;
  readonly file: string;
  readonly chunk?: Chunk | undefined;
  readonly offset?: number;
  /** Of an undefined function. */
  readonly imported?: Import | undefined;
  readonly exportName?: string | undefined;
}

/** What an object asks of its host, unless another object defines it. */
export interface Import {
  readonly module: string;
  readonly field: string;
  readonly signature: string;
}

/** A relocatable object. */
export interface WasmObject {
  readonly chunks: readonly Chunk[];
  readonly symbols: readonly WasmSymbol[];
  readonly constructors: readonly { readonly priority: number; readonly symbol: WasmSymbol }[];
}

/** Whether the bytes are a WebAssembly module. */
export const isWasm = (bytes: Uint8Array): boolean => [0, 0x61, 0x73, 0x6d].every((byte, i) => bytes[i] === byte);

/** A chunk with no name, signature or relocations yet. */
export function newChunk(kind: Chunk["kind"], bytes: Uint8Array, file: string): Chunk {
  return {
    kind,
    bytes,
    relocations: [],
    file,
    name: "",
    signature: "",
    align: 1,
    isRetained: false,
    comdat: undefined,
  };
}

function item<Item>(table: readonly Item[], index: number): Item {
  if (table[index] === undefined) throw new RangeError(`there is no entry ${index}`);
  return table[index];
}

class Cursor {
  at = 0;

  constructor(readonly bytes: Uint8Array) {}

  get isAtEnd(): boolean {
    return this.at >= this.bytes.length;
  }

  take(count: number): Uint8Array {
    if (this.at + count > this.bytes.length) throw new RangeError("a section is cut short");
    this.at += count;
    return this.bytes.subarray(this.at - count, this.at);
  }

  number(isSigned = false): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      if (this.isAtEnd) throw new RangeError("a number is cut short");
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (byte < 128) return isSigned && byte & 64 ? value - 128 * scale : value;
    }
  }

  sized(): Uint8Array {
    return this.take(this.number());
  }

  name(): string {
    return new TextDecoder().decode(this.sized());
  }

  each(read: (index: number) => unknown): void {
    for (let index = 0, count = this.number(); index < count; index++) read(index);
  }

  /** Passes over a constant expression, which in an object is one instruction. */
  skipExpression(): void {
    const floatSize = { 67: 4, 68: 8 }[this.number()];
    if (floatSize === undefined) this.number();
    else this.take(floatSize);
    this.take(1);
  }

  skipLimits(): void {
    const hasMaximum = this.number() & 1;
    this.number();
    if (hasMaximum) this.number();
  }
}

const Section = {
  Custom: 0,
  Type: 1,
  Import: 2,
  Function: 3,
  Global: 6,
  Export: 7,
  Code: 10,
  Data: 11,
  Tag: 13,
} as const;
const Subsection = { Segments: 5, Constructors: 6, Comdats: 7, Symbols: 8 } as const;
const TYPE_INDEX = 6;
const RETAIN = 4;
/** The relocations whose entry has an addend. */
const HAS_ADDEND = new Set([3, 4, 5, 8, 9, 11, 14, 15, 16, 17, 21, 22, 23, 25]);

class ObjectReader {
  readonly symbols: WasmSymbol[] = [];
  readonly constructors: { priority: number; symbol: WasmSymbol }[] = [];
  readonly defined: Record<Chunk["kind"], Chunk[]> = { function: [], data: [], global: [] };
  isRelocatable = false;
  private readonly signatures: string[] = [];
  private readonly bodySignatures: string[] = [];
  /** By the format's number for their kind. */
  private readonly imports: Import[][] = [[], [], [], [], []];
  private readonly exportNames = new Map<number, string>();
  /** For each section so far, its contents and the chunks in it. */
  private readonly sections: { readonly bytes: Uint8Array; readonly chunks: readonly Chunk[] }[] = [];

  constructor(private readonly file: string) {}

  readSection(id: number, from: Cursor): void {
    const { file, defined } = this;
    const name = id === Section.Custom ? from.name() : "";
    const chunks = id === Section.Code ? defined.function : id === Section.Data ? defined.data : [];
    this.sections.push({ bytes: from.bytes, chunks });
    if (id === Section.Tag) throw new CompileError(`${file} throws or catches exceptions, which are not supported`);
    if (id === Section.Type) from.each(() => this.readSignature(from));
    else if (id === Section.Import) from.each(() => this.readImport(from));
    else if (id === Section.Function) from.each(() => this.bodySignatures.push(item(this.signatures, from.number())));
    else if (id === Section.Global) from.each(() => this.readGlobal(from));
    else if (id === Section.Export) from.each(() => this.readExport(from));
    else if (id === Section.Code)
      from.each((i) =>
        chunks.push({ ...newChunk("function", from.sized(), file), signature: item(this.bodySignatures, i) }),
      );
    else if (id === Section.Data) from.each(() => this.readSegment(from));
    else if (name === "linking") this.readLinking(from);
    else if (name.startsWith("reloc.")) this.readRelocations(from);
  }

  private readSignature(from: Cursor): void {
    const start = from.at;
    from.take(1);
    from.sized();
    from.sized();
    this.signatures.push(Array.from(from.bytes.subarray(start, from.at), (byte) => String.fromCharCode(byte)).join(""));
  }

  private readImport(from: Cursor): void {
    const [module, field, kind] = [from.name(), from.name(), from.number()];
    const signature = kind === 0 ? item(this.signatures, from.number()) : "";
    if (kind === 1) from.take(1);
    if (kind === 1 || kind === 2) from.skipLimits();
    if (kind === 3) from.take(2);
    if (kind === 4) throw new CompileError(`${this.file} throws or catches exceptions, which are not supported`);
    item(this.imports, kind).push({ module, field, signature });
  }

  private readGlobal(from: Cursor): void {
    const start = from.at;
    from.take(2);
    from.skipExpression();
    this.defined.global.push(newChunk("global", from.bytes.subarray(start, from.at), this.file));
  }

  private readExport(from: Cursor): void {
    const [name, kind, index] = [from.name(), from.number(), from.number()];
    if (kind === 0) this.exportNames.set(index, name);
  }

  private readSegment(from: Cursor): void {
    const mode = from.number();
    if (mode === 2) from.number();
    if (mode !== 1) from.skipExpression();
    this.defined.data.push(newChunk("data", from.sized(), this.file));
  }

  private readLinking(whole: Cursor): void {
    this.isRelocatable = whole.number() === 2;
    while (this.isRelocatable && !whole.isAtEnd) {
      const [id, from] = [whole.number(), new Cursor(whole.sized())];
      if (id === Subsection.Symbols) from.each(() => this.symbols.push(this.readSymbol(from)));
      else if (id === Subsection.Comdats) from.each(() => this.readComdat(from));
      else if (id === Subsection.Constructors)
        from.each(() => this.constructors.push({ priority: from.number(), symbol: item(this.symbols, from.number()) }));
      else if (id === Subsection.Segments) {
        from.each((index) => {
          const details = { name: from.name(), align: 2 ** from.number(), isRetained: (from.number() & RETAIN) !== 0 };
          Object.assign(item(this.defined.data, index), details);
        });
      }
    }
  }

  private readSymbol(from: Cursor): WasmSymbol {
    const { file } = this;
    const [kind, flags] = [item(SYMBOL_KINDS, from.number()), from.number()];
    const isDefined = (flags & SymbolFlag.Undefined) === 0;
    if (kind === "data") {
      const name = from.name();
      if (!isDefined) return { kind, name, flags, file };
      const [chunk, offset] = [item(this.defined.data, from.number()), from.number(), from.number()];
      return { kind, name, flags, file, chunk, offset };
    }
    const index = from.number();
    if (kind === "section") return { kind, name: "", flags, file };
    const imports = this.imports[{ function: 0, table: 1, global: 3, tag: 4 }[kind]];
    const imported = isDefined ? undefined : item(imports, index);
    const name = imported === undefined || flags & SymbolFlag.ExplicitName ? from.name() : imported.field;
    if (!isDefined) return { kind, name, flags, file, imported };
    if (kind !== "function" && kind !== "global")
      throw new CompileError(`the ${kind} '${name}' of ${file} is not supported`);
    const chunk = item(this.defined[kind], index - imports.length);
    chunk.name ||= name;
    return {
      kind,
      name,
      flags,
      file,
      chunk,
      exportName: kind === "function" ? this.exportNames.get(index) : undefined,
    };
  }

  private readComdat(from: Cursor): void {
    const [name] = [from.name(), from.number()];
    from.each(() => {
      const [kind, index] = [from.number(), from.number()];
      if (kind === 0) item(this.defined.data, index).comdat = name;
      if (kind === 1) item(this.defined.function, index - this.imports[0].length).comdat = name;
    });
  }

  /** They come in order of offset, as the chunks do. */
  private readRelocations(from: Cursor): void {
    const { bytes, chunks } = item(this.sections, from.number());
    const startOf = (chunk: Chunk): number => chunk.bytes.byteOffset - bytes.byteOffset;
    let next = 0;
    if (chunks.length === 0) return;
    from.each(() => {
      const [type, offset, index] = [from.number(), from.number(), from.number()];
      const addend = HAS_ADDEND.has(type) ? from.number(true) : 0;
      while (offset >= startOf(item(chunks, next)) + chunks[next].bytes.length) next++;
      const referent = type === TYPE_INDEX ? item(this.signatures, index) : item(this.symbols, index);
      chunks[next].relocations.push({ type, offset: offset - startOf(chunks[next]), referent, addend });
    });
  }
}

/** The object in a file. */
export function readWasmObject({ name, bytes }: LinkInput): WasmObject {
  const reader = new ObjectReader(name);
  const from = new Cursor(bytes);
  from.take(8);
  while (!from.isAtEnd) reader.readSection(from.number(), new Cursor(from.sized()));
  if (!reader.isRelocatable) throw new CompileError(`${name} is a linked WebAssembly module, and not an object`);
  return { chunks: Object.values(reader.defined).flat(), symbols: reader.symbols, constructors: reader.constructors };
}
