// Writes a relocatable object. The sections come in the order: groups (which must precede their members), contents,
// relocations, and the symbol and string tables. So every index is known before anything is written.
import { ByteWriter } from "@ordo/assembler";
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

    // Room for the bulk of it spares copying that as the buffer grows.
    const bulkOf = ({ bytes, relocations }: ElfSection): number =>
      bytes.length + relocations.length * this.sizes.relocation;
    this.file.room(2 * sections.reduce((sum, section) => sum + bulkOf(section), 0));
    this.file.zeros(this.sizes.fileHeader);
    for (const [group, members] of this.groupMembers) this.addGroup(group, members);
    for (const section of sections) this.addContents(section);
    for (const section of this.relocated) this.addRelocations(section);
    this.addSymbols(ordered, locals.length + 1);
    this.sectionNames.add(".shstrtab");
    this.add(".shstrtab", SectionType.Strtab, this.sectionNames.bytes, 1, 0);

    const usesGnuExtensions =
      symbols.some((symbol) => symbol.type === SymbolType.ifunc) ||
      sections.some((section) => section.flags & SectionFlag.Retain);
    const header = { type: FileType.Relocatable, entry: 0, segmentCount: 0, usesGnuExtensions };
    return finishFile(this.file, machine, header, this.headers);
  }

  /** Starts a section, whose `size` bytes the caller then writes. */
  private begin(name: string, type: number, size: number, align: number, entrySize: number): SectionHeader {
    this.file.align(Math.min(align, 16));
    const offset = this.file.length;
    const header = {
      name: this.sectionNames.add(name),
      type,
      flags: 0,
      address: 0,
      offset,
      size,
      link: 0,
      info: 0,
      align,
      entrySize,
    };
    this.headers.push(header);
    return header;
  }

  private add(name: string, type: number, bytes: Uint8Array, align: number, entrySize: number): SectionHeader {
    const header = this.begin(name, type, bytes.length, align, entrySize);
    this.file.append(bytes);
    return header;
  }

  private addGroup(group: SectionGroup, members: readonly number[]): void {
    const header = this.begin(".group", SectionType.Group, 4 + 4 * members.length, 4, 4);
    header.link = this.symbolTableIndex;
    header.info = this.symbolIndex.get(group.signature)!;
    this.file.integer(group.isComdat ? 1 : 0, 4);
    for (const member of members) this.file.integer(member, 4);
  }

  private addContents({ name, bytes, type, flags, size, align, entrySize, group, linkedTo }: ElfSection): void {
    const header = this.add(name, type, bytes, align, entrySize);
    header.flags = (flags | (group ? SectionFlag.Group : 0)) >>> 0;
    if (linkedTo !== undefined) header.link = this.sectionIndex.get(linkedTo)!;
    if (size > 0) header.size = size;
  }

  private addRelocations(section: ElfSection): void {
    const { file, symbolIndex } = this;
    const { machine } = this.object;
    const { word, relocation: entrySize } = this.sizes;
    const { relocations } = section;
    const name = (machine.hasAddends ? ".rela" : ".rel") + section.name;
    const type = machine.hasAddends ? SectionType.Rela : SectionType.Rel;
    const header = this.begin(name, type, relocations.length * entrySize, word, entrySize);
    header.flags = SectionFlag.InfoLink | (section.group ? SectionFlag.Group : 0);
    header.link = this.symbolTableIndex;
    header.info = this.sectionIndex.get(section)!;
    for (let i = 0; i < relocations.length; i++) {
      const { offset, type, symbol, addend } = relocations[i];
      writeRelocation(file, machine, offset, type, symbolIndex.get(symbol)!, addend);
    }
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
    const header = this.add(".symtab", SectionType.Symtab, table.bytes, this.sizes.word, this.sizes.symbol);
    header.link = link + 1;
    header.info = firstGlobal;
    this.add(".strtab", SectionType.Strtab, names.bytes, 1, 0);
    if (link > FIRST_RESERVED_INDEX)
      this.add(".symtab_shndx", SectionType.SymtabShndx, extended.bytes, 4, 4).link = link;
  }
}
