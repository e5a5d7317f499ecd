// Writes a relocatable object. The sections come in the order: groups (which must precede their members), contents,
// relocations, and the symbol and string tables. So every index is known before anything is written.
import { ByteWriter } from "../byte-writer.ts";
import {
  type ElfObject,
  type ElfSection,
  type ElfSymbol,
  SectionFlag,
  type SectionGroup,
  SectionType,
  SymbolBinding,
  SymbolType,
} from "./model.ts";
import {
  EXTENDED_INDEX,
  FIRST_RESERVED_INDEX,
  FileType,
  finishFile,
  type RecordSizes,
  recordSizes,
  type SectionHeader,
  StringTable,
  sectionHeader,
  writeRelocation,
  writeSymbol,
} from "./records.ts";

/** The file that holds `object`. */
export function writeObject(object: ElfObject): Uint8Array {
  return new ObjectWriter(object).write();
}

class ObjectWriter {
  private readonly object: ElfObject;
  private readonly sizes: RecordSizes;
  private readonly file = new ByteWriter(4096);
  private readonly headers: SectionHeader[] = [sectionHeader({})];
  private readonly sectionNames = new StringTable();
  private readonly sectionIndex = new Map<ElfSection, number>();
  private readonly symbolIndex = new Map<ElfSymbol, number>();
  private readonly groupMembers = new Map<SectionGroup, number[]>();
  private readonly relocated: ElfSection[];
  private readonly symbolTableIndex: number;

  constructor(object: ElfObject) {
    this.object = object;
    this.sizes = recordSizes(object.machine);
    this.relocated = object.sections.filter((section) => section.relocations.length > 0);
    for (const { group } of object.sections) if (group !== undefined) this.groupMembers.set(group, []);
    let index = 1 + this.groupMembers.size;
    for (const section of object.sections.concat(this.relocated)) {
      if (!this.sectionIndex.has(section)) this.sectionIndex.set(section, index);
      if (section.group !== undefined) this.groupMembers.get(section.group)!.push(index);
      index++;
    }
    this.symbolTableIndex = index;
  }

  write(): Uint8Array {
    const { machine, sections, symbols } = this.object;
    const locals = symbols.filter((symbol) => symbol.binding === SymbolBinding.local);
    const ordered = locals.concat(symbols.filter((symbol) => symbol.binding !== SymbolBinding.local));
    for (let i = 0; i < ordered.length; i++) this.symbolIndex.set(ordered[i], i + 1);

    this.file.zeros(this.sizes.fileHeader);
    for (const [group, members] of this.groupMembers) this.addGroup(group, members);
    for (const section of sections) this.addContents(section);
    for (const section of this.relocated) this.addRelocations(section);
    this.addSymbols(ordered, locals.length + 1);
    this.sectionNames.add(".shstrtab");
    this.add(".shstrtab", this.sectionNames.bytes, { type: SectionType.Strtab, align: 1 });

    const usesGnuExtensions =
      symbols.some((symbol) => symbol.type === SymbolType.ifunc) ||
      sections.some((section) => section.flags & SectionFlag.Retain);
    const header = { type: FileType.Relocatable, entry: 0, segmentCount: 0, usesGnuExtensions };
    return finishFile(this.file, machine, header, this.headers);
  }

  private add(name: string, bytes: Uint8Array, fields: Partial<SectionHeader>): void {
    const header = sectionHeader(fields);
    this.file.align(Math.min(header.align, 16));
    header.name = this.sectionNames.add(name);
    header.offset = this.file.length;
    header.size ||= bytes.length;
    this.headers.push(header);
    this.file.append(bytes);
  }

  private addGroup(group: SectionGroup, members: readonly number[]): void {
    const out = new ByteWriter();
    out.integer(group.isComdat ? 1 : 0, 4);
    for (const member of members) out.integer(member, 4);
    const [link, info] = [this.symbolTableIndex, this.symbolIndex.get(group.signature)];
    this.add(".group", out.bytes, { type: SectionType.Group, link, info, align: 4, entrySize: 4 });
  }

  private addContents({ name, bytes, type, flags, size, align, entrySize, group }: ElfSection): void {
    this.add(name, bytes, { type, flags: flags | (group ? SectionFlag.Group : 0), size, align, entrySize });
  }

  private addRelocations(section: ElfSection): void {
    const { machine } = this.object;
    const out = new ByteWriter(section.relocations.length * this.sizes.relocation);
    for (const { offset, type, symbol, addend } of section.relocations) {
      writeRelocation(out, machine, offset, type, this.symbolIndex.get(symbol)!, addend);
    }
    this.add((machine.hasAddends ? ".rela" : ".rel") + section.name, out.bytes, {
      type: machine.hasAddends ? SectionType.Rela : SectionType.Rel,
      flags: SectionFlag.InfoLink | (section.group ? SectionFlag.Group : 0),
      link: this.symbolTableIndex,
      info: this.sectionIndex.get(section),
      align: this.sizes.word,
      entrySize: this.sizes.relocation,
    });
  }

  private addSymbols(symbols: readonly ElfSymbol[], firstGlobal: number): void {
    const names = new StringTable();
    const table = new ByteWriter();
    const extended = new ByteWriter();
    table.zeros(this.sizes.symbol);
    extended.zeros(4);
    for (const symbol of symbols) {
      const index = symbol.section === undefined ? 0 : this.sectionIndex.get(symbol.section)!;
      const isExtended = index >= FIRST_RESERVED_INDEX;
      const field = isExtended ? EXTENDED_INDEX : index || symbol.special;
      writeSymbol(table, this.object.machine, symbol, names.add(symbol.name), field);
      extended.integer(isExtended ? index : 0, 4);
    }
    const link = this.symbolTableIndex;
    const { word: align, symbol: entrySize } = this.sizes;
    this.add(".symtab", table.bytes, { type: SectionType.Symtab, link: link + 1, info: firstGlobal, align, entrySize });
    this.add(".strtab", names.bytes, { type: SectionType.Strtab, align: 1 });
    if (link > FIRST_RESERVED_INDEX) {
      this.add(".symtab_shndx", extended.bytes, { type: SectionType.SymtabShndx, link, align: 4, entrySize: 4 });
    }
  }
}
