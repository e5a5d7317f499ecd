// What the loader reads: the symbols that cross between modules, their versions, the
// relocations that are left, and the dynamic section that points at all of these.
import { ByteWriter } from "@ordo/assembler";
import { ElfSection, ElfSymbol, SectionFlag, SectionType, SymbolBinding, SymbolType } from "../object/model.ts";
import { recordSizes, type SectionHeader, StringTable, writeRelocation, writeSymbol } from "../object/records.ts";
import { encodeName, type LinkRequest, type LinkTarget } from "./contract.ts";
import type { Indirection, LoaderRelocation } from "./indirection.ts";
import type { Layout } from "./layout.ts";
import { PROPERTY_NOTE } from "./properties.ts";
import type { GlobalName, Resolution } from "./resolution.ts";
import type { SharedLibrary } from "./shared-library.ts";

// biome-ignore format: one table a line
const Tag = {
  Null: 0, Needed: 1, Soname: 14, RunPath: 29, Debug: 21, Flags: 30, MoreFlags: 0x6ffffffb, Hash: 4, PltGot: 3,
  Strtab: 5, StrSize: 10, Symtab: 6, SymEntry: 11,
  Rela: 7, RelaSize: 8, RelaEntry: 9, Rel: 17, RelSize: 18, RelEntry: 19,
  JmpRel: 23, PltRelSize: 2, PltRel: 20,
  InitArray: 25, InitArraySize: 27, FiniArray: 26, FiniArraySize: 28, PreinitArray: 32, PreinitArraySize: 33,
  Versym: 0x6ffffff0, Verneed: 0x6ffffffe, VerneedCount: 0x6fffffff,
} as const;

const [BIND_NOW, STATIC_TLS] = [8, 0x10];
const [MORE_BIND_NOW, MORE_PIE] = [1, 0x8000000];
const UNVERSIONED = 1;
const VERSION_RECORD_SIZE = 16;

/** The hash function of the System V ABI. */
function hashOf(name: string): number {
  let hash = 0;
  for (let i = 0; i < name.length; i++) {
    hash = (hash << 4) + name.charCodeAt(i);
    hash = (hash ^ ((hash >>> 24) & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

/** The version of `name@VERSION` is in a table of its own. */
const nameForLoader = ({ name, shared }: GlobalName): string => shared?.name ?? name;

/** A symbol as an executable's tables list it, and the index of its section. */
export function placedSymbol(symbol: ElfSymbol, layout: Layout): [symbol: ElfSymbol, section: number] {
  const placed = Object.assign(new ElfSymbol(symbol.name), symbol);
  placed.value = layout.symbolAddress(symbol) - (symbol.type === SymbolType.tls ? (layout.threadBlock?.start ?? 0) : 0);
  return [placed, symbol.section === undefined ? symbol.special : layout.ownerOf(symbol.section)!.index];
}

/** The sections for the loader. Their sizes do not depend on addresses, so `fill` is called before layout and after. */
export class DynamicSections {
  private readonly target: LinkTarget;
  private readonly request: LinkRequest;
  private readonly resolution: Resolution;
  private readonly layout: Layout;
  private readonly indirection: Indirection;
  private readonly sections = new Map<string, ElfSection>();
  private readonly strings = new StringTable();
  private readonly symbols = new Map<GlobalName, number>();
  private readonly versions = new Map<SharedLibrary, Map<string, number>>();
  private versionCount = UNVERSIONED;

  constructor(
    target: LinkTarget,
    request: LinkRequest,
    resolution: Resolution,
    layout: Layout,
    indirection: Indirection,
  ) {
    this.target = target;
    this.request = request;
    this.resolution = resolution;
    this.layout = layout;
    this.indirection = indirection;
    for (const global of resolution.globals.values()) {
      if (resolution.isBoundByLoader(global) || resolution.isExported(global))
        this.symbols.set(global, this.symbols.size + 1);
    }
    for (const [, text] of this.namingTags()) this.strings.add(text);
  }

  fill(): void {
    const { machine } = this.target;
    const [stem, type] = machine.hasAddends ? [".rela", SectionType.Rela] : [".rel", SectionType.Rel];
    const { kind, interpreter } = this.request;
    if (kind === "executable") this.write(".interp", SectionType.Progbits, (out) => out.string(interpreter));
    this.write(`${stem}.plt`, type, (out) => this.writeRelocations(out, this.indirection.stubRelocations()));
    if (kind === "static") return;
    this.write(".hash", SectionType.Hash, (out) => this.writeHashTable(out));
    this.write(".dynsym", SectionType.Dynsym, (out) => this.writeSymbols(out));
    this.write(".gnu.version", SectionType.Versym, (out) => this.writeVersionNumbers(out));
    this.write(".gnu.version_r", SectionType.Verneed, (out) => this.writeNeededVersions(out));
    this.write(".dynstr", SectionType.Strtab, (out) => out.append(this.strings.bytes));
    this.write(`${stem}.dyn`, type, (out) => this.writeRelocations(out, this.indirection.relocations));
    this.write(".dynamic", SectionType.Dynamic, (out) => this.writeTags(out, stem));
  }

  /** The fields that the header of a section of that type has besides the usual ones. */
  headerFields(type: number): Partial<SectionHeader> {
    const { word, symbol, relocation } = recordSizes(this.target.machine);
    const [symbols, strings] = [".dynsym", ".dynstr"].map((name) => this.layout.named(name)?.index ?? 0);
    const fields: Record<number, Partial<SectionHeader>> = {
      [SectionType.Hash]: { link: symbols, entrySize: 4 },
      [SectionType.Dynsym]: { link: strings, info: 1, entrySize: symbol },
      [SectionType.Versym]: { link: symbols, entrySize: 2 },
      [SectionType.Verneed]: { link: strings, info: this.versions.size },
      [SectionType.Rel]: { link: symbols, entrySize: relocation },
      [SectionType.Rela]: { link: symbols, entrySize: relocation },
      [SectionType.Dynamic]: { link: strings, entrySize: 2 * word },
    };
    return fields[type] ?? {};
  }

  private write(name: string, type: number, writeContents: (out: ByteWriter) => void): void {
    const out = new ByteWriter();
    writeContents(out);
    if (out.length === 0) return;
    let section = this.sections.get(name);
    if (section === undefined) {
      section = new ElfSection(name, type, SectionFlag.Alloc | (type === SectionType.Dynamic ? SectionFlag.Write : 0));
      section.align = this.target.machine.bits / 8;
      this.sections.set(name, section);
      this.layout.add(section);
    }
    section.bytes = out.bytes;
    section.size = out.length;
  }

  private writeHashTable(out: ByteWriter): void {
    const count = this.symbols.size + 1;
    const [buckets, chains] = [new Uint32Array(count), new Uint32Array(count)];
    for (const [global, index] of this.symbols) {
      const bucket = hashOf(nameForLoader(global)) % count;
      chains[index] = buckets[bucket];
      buckets[bucket] = index;
    }
    for (const word of [count, count, ...buckets, ...chains]) out.integer(word, 4);
  }

  private writeSymbols(out: ByteWriter): void {
    const { machine } = this.target;
    out.zeros(recordSizes(machine).symbol);
    for (const global of this.symbols.keys()) {
      const [symbol, section] = global.definition
        ? placedSymbol(global.definition, this.layout)
        : [this.imported(global), 0];
      writeSymbol(out, machine, symbol, this.strings.add(nameForLoader(global)), section);
    }
  }

  private imported(global: GlobalName): ElfSymbol {
    const symbol = new ElfSymbol(global.name);
    symbol.binding = global.neededBy === undefined ? SymbolBinding.weak : SymbolBinding.global;
    const { type } = global.shared ?? global.reference;
    symbol.type = type === SymbolType.ifunc ? SymbolType.function : type;
    if (this.indirection.canonical.has(global)) symbol.value = this.indirection.addressOf(global);
    return symbol;
  }

  private writeVersionNumbers(out: ByteWriter): void {
    out.zeros(2);
    for (const { shared } of this.symbols.keys()) {
      out.integer(shared?.version === undefined ? UNVERSIONED : this.versionNumber(shared.library, shared.version), 2);
    }
  }

  private versionNumber(library: SharedLibrary, version: string): number {
    if (!this.versions.has(library)) this.versions.set(library, new Map());
    const numbers = this.versions.get(library)!;
    if (!numbers.has(version)) numbers.set(version, ++this.versionCount);
    return numbers.get(version)!;
  }

  private writeNeededVersions(out: ByteWriter): void {
    [...this.versions].forEach(([library, numbers], libraryIndex) => {
      out.integer(1, 2);
      out.integer(numbers.size, 2);
      out.integer(this.strings.add(library.soname), 4);
      out.integer(VERSION_RECORD_SIZE, 4);
      out.integer(libraryIndex + 1 < this.versions.size ? VERSION_RECORD_SIZE * (1 + numbers.size) : 0, 4);
      [...numbers].forEach(([version, number], index) => {
        out.integer(hashOf(version), 4);
        out.integer(0, 2);
        out.integer(number, 2);
        out.integer(this.strings.add(version), 4);
        out.integer(index + 1 < numbers.size ? VERSION_RECORD_SIZE : 0, 4);
      });
    });
  }

  private writeRelocations(out: ByteWriter, relocations: readonly LoaderRelocation[]): void {
    for (const { section, offset, type, symbol, addend } of relocations) {
      const index = symbol === undefined ? 0 : this.symbols.get(symbol)!;
      writeRelocation(out, this.target.machine, this.layout.addressOf(section) + offset, type, index, addend());
    }
  }

  private namingTags(): (readonly [tag: number, text: string])[] {
    const { soname, runPaths } = this.request;
    const tags: [number, string][] = this.resolution.libraries.map((library) => [Tag.Needed, library.soname]);
    if (soname !== undefined) tags.push([Tag.Soname, encodeName(soname)]);
    if (runPaths.length > 0) tags.push([Tag.RunPath, encodeName(runPaths.join(":"))]);
    return tags;
  }

  private writeTags(out: ByteWriter, stem: string): void {
    const { machine } = this.target;
    const sizes = recordSizes(machine);
    const tag = (name: number, value: number): void => {
      out.integer(name, sizes.word);
      out.integer(value, sizes.word);
    };
    const describe = (name: string, addressTag: number, sizeTag?: number): boolean => {
      const section = this.layout.named(name);
      if (section !== undefined) tag(addressTag, section.address);
      if (section !== undefined && sizeTag !== undefined) tag(sizeTag, section.size);
      return section !== undefined;
    };
    const [table, size, entry] = machine.hasAddends
      ? [Tag.Rela, Tag.RelaSize, Tag.RelaEntry]
      : [Tag.Rel, Tag.RelSize, Tag.RelEntry];
    for (const [name, text] of this.namingTags()) tag(name, this.strings.add(text));
    describe(".hash", Tag.Hash);
    describe(".dynstr", Tag.Strtab, Tag.StrSize);
    if (describe(".dynsym", Tag.Symtab)) tag(Tag.SymEntry, sizes.symbol);
    if (describe(`${stem}.dyn`, table, size)) tag(entry, sizes.relocation);
    if (describe(`${stem}.plt`, Tag.JmpRel, Tag.PltRelSize)) tag(Tag.PltRel, table);
    describe(".got", Tag.PltGot);
    describe(".preinit_array", Tag.PreinitArray, Tag.PreinitArraySize);
    describe(".init_array", Tag.InitArray, Tag.InitArraySize);
    describe(".fini_array", Tag.FiniArray, Tag.FiniArraySize);
    if (describe(".gnu.version_r", Tag.Verneed)) {
      tag(Tag.VerneedCount, this.versions.size);
      describe(".gnu.version", Tag.Versym);
    }
    if (this.layout.named(PROPERTY_NOTE)) for (const name of this.target.protections?.tags ?? []) tag(name, 0);
    const isLibrary = this.request.kind === "library";
    tag(Tag.Flags, BIND_NOW | (isLibrary && this.indirection.hasSlots("thread-offset") ? STATIC_TLS : 0));
    tag(Tag.MoreFlags, MORE_BIND_NOW | (this.layout.isMovable && !isLibrary ? MORE_PIE : 0));
    // The loader leaves its list of libraries here, for debuggers.
    if (!isLibrary) tag(Tag.Debug, 0);
    tag(Tag.Null, 0);
  }
}
