// Writes a relocatable object, as WebAssembly's tool conventions define it: a module that imports its memory, its
// table and all that it does not define, with a `linking` section of symbols and a `reloc` section for code and data.
import { type AssemblySymbol, alignUp, ByteWriter, type Fixup } from "@ordo/assembler";
import { CompileError, nameToBytes, quoteName } from "@ordo/core";
import { type Signature, spellSignature } from "../instructions.ts";
import { STACK_POINTER } from "../symbols.ts";
import type { ObjectContents } from "./contents.ts";
import { codeOfType, Relocation, type WasmFixupKind } from "./encode.ts";

const HEADER = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const LINKING_VERSION = 2;
const PAGE_SIZE = 0x10000;
const [FUNCTION_TYPE, FUNCTION_REFERENCE, I32_CONST, END] = [0x60, 0x70, 0x41, 0x0b];

const SectionId = { Custom: 0, Type: 1, Import: 2, Function: 3, Export: 7, Code: 10, Data: 11 } as const;
const ImportKind = { Function: 0, Table: 1, Memory: 2, Global: 3 } as const;
const Linking = { Segments: 5, Constructors: 6, Comdats: 7, Symbols: 8 } as const;
const SymbolKind = { Function: 0, Data: 1, Global: 2 } as const;
const SymbolFlag = {
  Weak: 1,
  Local: 2,
  Hidden: 4,
  Undefined: 0x10,
  Exported: 0x20,
  ExplicitName: 0x40,
  NoStrip: 0x80,
} as const;
const SegmentFlag = { Strings: 1, Retain: 4 } as const;
const ComdatKind = { Data: 0, Function: 1 } as const;

/** Bytes with the composite forms of the binary format. */
class Writer extends ByteWriter {
  name(text: string): void {
    const bytes = nameToBytes(text);
    this.uleb(bytes.length);
    this.append(bytes);
  }

  numbers(...values: number[]): void {
    for (const value of values) this.uleb(value);
  }

  list<Item>(items: readonly Item[], write: (item: Item, index: number) => void): void {
    this.uleb(items.length);
    items.forEach(write);
  }

  /** A section or subsection: its kind, its size, and what `write` writes. */
  part(kind: number, write: (out: Writer) => void): void {
    const contents = new Writer();
    write(contents);
    this.numbers(kind, contents.length);
    this.append(contents.bytes);
  }
}

export function writeObject(contents: ObjectContents): Uint8Array {
  return new ObjectWriter(contents).write();
}

class ObjectWriter {
  private readonly contents: ObjectContents;
  private readonly file = new Writer();
  private readonly types = new Map<string, readonly [index: number, Signature]>();
  /** The functions that are not defined here, with their indexes. */
  private readonly imports = new Map<AssemblySymbol, number>();
  private readonly stackPointer: AssemblySymbol | undefined;
  private sectionCount = 0;

  constructor(contents: ObjectContents) {
    const symbols = [...contents.symbols.keys()];
    this.contents = contents;
    this.stackPointer = symbols.find(({ name, isDefined }) => name === STACK_POINTER && !isDefined);
    for (const symbol of symbols) {
      if (contents.signatureOf(symbol) === undefined) continue;
      this.typeOf(contents.signatureOf(symbol)!);
      if (!symbol.isDefined) this.imports.set(symbol, this.imports.size);
    }
    for (const { fixups } of contents.functions) {
      for (const { signature } of fixups.map(({ kind }): WasmFixupKind => kind)) if (signature) this.typeOf(signature);
    }
  }

  write(): Uint8Array {
    const { contents } = this;
    const { functions, segments, features } = contents;
    const exported = functions.filter(({ symbol }) => contents.attributeOf(symbol, "export-name") !== undefined);
    const [inCode, inData]: Fixup[][] = [[], []];
    this.file.append(HEADER);
    this.section(SectionId.Type, (out) =>
      out.list([...this.types.values()], ([, { parameters, results }]) => {
        out.byte(FUNCTION_TYPE);
        for (const types of [parameters, results]) out.list(types, (type) => out.byte(codeOfType(type)));
      }),
    );
    this.section(SectionId.Import, (out) => this.writeImports(out));
    this.section(SectionId.Function, (out) =>
      out.list(functions, ({ symbol }) => out.uleb(this.typeOf(contents.signatureOf(symbol)!))),
    );
    this.section(SectionId.Export, (out) =>
      out.list(exported, ({ symbol }) => {
        out.name(contents.attributeOf(symbol, "export-name")!);
        out.numbers(ImportKind.Function, this.indexOf(symbol));
      }),
    );
    const code = this.section(SectionId.Code, (out) =>
      out.list(functions, ({ bytes, start, fixups }) => {
        out.uleb(bytes.length);
        for (const fixup of fixups) inCode.push({ ...fixup, offset: out.length + fixup.offset - start });
        out.append(bytes);
      }),
    );
    let address = 0;
    const data = this.section(SectionId.Data, (out) =>
      out.list(segments, ({ bytes, size, align, fixups }) => {
        address = alignUp(address, align) + size;
        out.append([0, I32_CONST]);
        out.sleb((address - size) | 0);
        out.numbers(END, size);
        for (const fixup of fixups) inData.push({ ...fixup, offset: out.length + fixup.offset });
        out.append(bytes);
        out.zeros(size - bytes.length);
      }),
    );
    this.custom("linking", (out) => this.writeLinking(out));
    this.custom("reloc.CODE", (out) => this.writeRelocations(out, code, inCode));
    this.custom("reloc.DATA", (out) => this.writeRelocations(out, data, inData));
    this.custom("target_features", (out) =>
      out.list([...features].sort(), (feature) => {
        out.byte("+".charCodeAt(0));
        out.name(feature);
      }),
    );
    return this.file.bytes;
  }

  /** Returns its index. */
  private section(id: number, write: (out: Writer) => void): number {
    this.file.part(id, write);
    return this.sectionCount++;
  }

  private custom(name: string, write: (out: Writer) => void): void {
    this.section(SectionId.Custom, (out) => {
      out.name(name);
      write(out);
    });
  }

  private typeOf(signature: Signature): number {
    const key = spellSignature(signature);
    if (!this.types.has(key)) this.types.set(key, [this.types.size, signature]);
    return this.types.get(key)![0];
  }

  private indexOf(symbol: AssemblySymbol): number {
    const index = this.imports.get(symbol) ?? this.imports.size + this.contents.functionOf(symbol)!;
    if (Number.isNaN(index)) throw new CompileError(`@${quoteName(symbol.name)} names a place within a function`);
    return index;
  }

  private writeImports(out: Writer): void {
    const { contents } = this;
    const size = contents.segments.reduce((sum, { size, align }) => alignUp(sum, align) + size, 0);
    const all: [module: string, name: string, ...description: number[]][] = [
      ["env", "__linear_memory", ImportKind.Memory, 0, Math.ceil(size / PAGE_SIZE)],
      ["env", "__indirect_function_table", ImportKind.Table, FUNCTION_REFERENCE, 0, 0],
    ];
    if (this.stackPointer !== undefined) all.push(["env", STACK_POINTER, ImportKind.Global, codeOfType("i32"), 1]);
    for (const symbol of this.imports.keys()) {
      const [module = "env", name = symbol.name] = (["import-module", "import-name"] as const).map((each) =>
        contents.attributeOf(symbol, each),
      );
      all.push([module, name, ImportKind.Function, this.typeOf(contents.signatureOf(symbol)!)]);
    }
    out.list(all, ([module, name, ...description]) => {
      out.name(module);
      out.name(name);
      out.numbers(...description);
    });
  }

  private writeLinking(section: Writer): void {
    const { symbols, segments, functions, constructors } = this.contents;
    const comdats = new Map<string, number[][]>();
    const join = (group: string | undefined, ...member: number[]): void => {
      if (group !== undefined && !comdats.get(group)?.push(member)) comdats.set(group, [member]);
    };
    for (const [index, { section }] of segments.entries())
      join(section.isComdat ? section.group : undefined, ComdatKind.Data, index);
    for (const { symbol } of functions)
      join(symbol.section!.isComdat ? symbol.section!.group : undefined, ComdatKind.Function, this.indexOf(symbol));
    section.uleb(LINKING_VERSION);
    section.part(Linking.Symbols, (out) => out.list([...symbols.keys()], (symbol) => this.writeSymbol(out, symbol)));
    section.part(Linking.Segments, (out) =>
      out.list(segments, ({ name, align, section: { flags } }) => {
        out.name(name);
        const isStrings = flags.includes("S") && align === 1;
        out.numbers(
          Math.log2(align),
          (isStrings ? SegmentFlag.Strings : 0) | (flags.includes("R") ? SegmentFlag.Retain : 0),
        );
      }),
    );
    section.part(Linking.Constructors, (out) =>
      out.list(constructors, ({ priority, symbol }) => out.numbers(priority, symbols.get(symbol)!)),
    );
    section.part(Linking.Comdats, (out) =>
      out.list([...comdats], ([name, members]) => {
        out.name(name);
        out.uleb(0);
        out.list(members, (member) => out.numbers(...member));
      }),
    );
  }

  private writeSymbol(out: Writer, symbol: AssemblySymbol): void {
    const { contents } = this;
    const { binding, visibility, isDefined } = symbol;
    const isExported = isDefined && contents.attributeOf(symbol, "export-name") !== undefined;
    const isRenamed = !isDefined && contents.attributeOf(symbol, "import-name") !== undefined;
    let flags = binding === "weak" ? SymbolFlag.Weak : binding === "local" ? SymbolFlag.Local : 0;
    if (visibility === "hidden") flags |= SymbolFlag.Hidden;
    if (!isDefined) flags |= SymbolFlag.Undefined;
    if (isExported) flags |= SymbolFlag.Exported;
    if (isExported || contents.isRetained(symbol)) flags |= SymbolFlag.NoStrip;
    if (isRenamed) flags |= SymbolFlag.ExplicitName;
    if (symbol === this.stackPointer) out.numbers(SymbolKind.Global, flags, 0);
    else if (contents.signatureOf(symbol) !== undefined) {
      out.numbers(SymbolKind.Function, flags, this.indexOf(symbol));
      if (isDefined || isRenamed) out.name(contents.nameOf(symbol));
    } else {
      const segment = contents.segmentOf(symbol);
      if (isDefined && segment === undefined)
        throw new CompileError(`@${quoteName(symbol.name)} names neither a function nor data`);
      out.numbers(SymbolKind.Data, flags);
      out.name(contents.nameOf(symbol));
      if (isDefined) out.numbers(segment!, symbol.offset, symbol.size);
    }
  }

  private writeRelocations(out: Writer, section: number, fixups: readonly Fixup[]): void {
    const { contents } = this;
    out.uleb(section);
    out.list(fixups, ({ offset, kind, symbol, addend }) => {
      const { type, signature }: WasmFixupKind = kind;
      const isFunction = signature === undefined && contents.signatureOf(symbol) !== undefined;
      out.numbers(isFunction && type === Relocation.AddressI32 ? Relocation.TableIndexI32 : type, offset);
      out.uleb(signature === undefined ? contents.symbols.get(symbol)! : this.typeOf(signature));
      if (signature === undefined && !isFunction && type !== Relocation.GlobalIndex) out.sleb(addend | 0);
    });
  }
}
