// The symbols that a shared library defines and needs. A name alone means its default version, and `name@VERSION`
// any other.
import { type ElfMachine, SectionType, SpecialSection, SymbolBinding } from "../object/model.ts";
import { ElfReader, type SymbolRecord } from "../object/reader.ts";
import type { SectionHeader } from "../object/records.ts";
import { encodeName, type LinkFile } from "./contract.ts";

/** A definition in a shared library. */
export interface SharedSymbol extends SymbolRecord {
  readonly library: SharedLibrary;
  readonly version: string | undefined;
  /** The most that the library can assume of its address. */
  readonly align: number;
}

const HIDDEN_VERSION = 0x8000;
const FIRST_NAMED_VERSION = 2;
const DT_SONAME = 14;

/** A shared library. */
export class SharedLibrary {
  /** The name by which the loader finds it. */
  readonly soname: string;
  /** The names that it cannot do without, and for which it names no library of its own by a version. */
  readonly needs: string[] = [];
  private readonly reader: ElfReader;
  private readonly table: SectionHeader;
  private readonly versions: SectionHeader | undefined;
  private readonly versionNames = new Map<number, string>();
  private readonly indices = new Map<string, number>();

  constructor({ name, bytes }: LinkFile, machine: ElfMachine) {
    const reader = new ElfReader(bytes, machine);
    const table = reader.find(SectionType.Dynsym);
    if (table === undefined) throw new RangeError("the library has no symbols");
    this.reader = reader;
    this.table = table;
    this.versions = reader.find(SectionType.Versym);
    this.soname = this.readSoname() ?? encodeName(name.slice(name.lastIndexOf("/") + 1));
    this.readVersionNames();
    for (let index = 1, count = reader.symbolCount(table); index < count; index++) {
      const { name, section, binding } = reader.symbol(table, index);
      const version = this.versionOf(index);
      if (version < HIDDEN_VERSION) this.indices.set(name, index);
      if (section === SpecialSection.Undefined && binding === SymbolBinding.global && version < FIRST_NAMED_VERSION)
        this.needs.push(name);
    }
  }

  /** Whether it defines or needs `name`, and so must see the executable's definition. */
  mentions(name: string): boolean {
    return this.indices.has(name);
  }

  find(name: string): SharedSymbol | undefined {
    const index = name.includes("@") ? this.indexOfVersioned(name) : this.indices.get(name);
    if (index === undefined) return undefined;
    const record = this.reader.symbol(this.table, index);
    if (record.section === SpecialSection.Undefined || record.binding === SymbolBinding.local) return undefined;
    const version = this.versionOf(index) & ~HIDDEN_VERSION;
    const sectionAlign = this.reader.sections[record.section]?.align || 1;
    return {
      ...record,
      library: this,
      version: version >= FIRST_NAMED_VERSION ? this.versionNames.get(version) : undefined,
      align: Math.min(sectionAlign, (record.value & -record.value) >>> 0 || sectionAlign),
    };
  }

  /** Every name of a variable, such as `environ` and `__environ`. */
  namesOf({ value, section }: SharedSymbol): SharedSymbol[] {
    const names: SharedSymbol[] = [];
    for (const index of this.indices.values()) {
      const record = this.reader.symbol(this.table, index);
      const symbol = record.value === value && record.section === section ? this.find(record.name) : undefined;
      if (symbol !== undefined) names.push(symbol);
    }
    return names;
  }

  private indexOfVersioned(versioned: string): number | undefined {
    const { reader, table } = this;
    const [name, version] = versioned.split(/@+/);
    for (let index = 1, count = reader.symbolCount(table); index < count; index++) {
      const isOfVersion = this.versionNames.get(this.versionOf(index) & ~HIDDEN_VERSION) === version;
      if (isOfVersion && reader.symbolName(table, index) === name) return index;
    }
    return undefined;
  }

  private versionOf(index: number): number {
    return this.versions === undefined ? 0 : this.reader.u16(this.versions.offset + 2 * index);
  }

  private readSoname(): string | undefined {
    const { reader } = this;
    const dynamic = reader.find(SectionType.Dynamic);
    if (dynamic === undefined) return undefined;
    for (let at = dynamic.offset; at < dynamic.offset + dynamic.size; at += 2 * reader.wordSize) {
      if (reader.word(at) === DT_SONAME) return reader.string(dynamic.link, reader.word(at + reader.wordSize));
    }
    return undefined;
  }

  // A definition has its number at 4, the distance to its name's record at 12, and to the next definition at 16.
  private readVersionNames(): void {
    const { reader } = this;
    const definitions = reader.find(SectionType.Verdef);
    if (definitions === undefined) return;
    for (let at = definitions.offset, step = 1; step !== 0; at += step) {
      this.versionNames.set(reader.u16(at + 4), reader.string(definitions.link, reader.u32(at + reader.u32(at + 12))));
      step = reader.u32(at + 16);
    }
  }
}
