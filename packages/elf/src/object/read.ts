// Reads a relocatable object: the inverse of `writeObject`.
import { type ElfMachine, type ElfObject, ElfSection, ElfSymbol, SectionFlag, SectionType } from "./model.ts";
import { ElfReader, item } from "./reader.ts";
import { EXTENDED_INDEX, FIRST_RESERVED_INDEX, recordSizes, type SectionHeader } from "./records.ts";

const { Symtab, Strtab, Rel, Rela, Group, SymtabShndx } = SectionType;
const STRUCTURAL_TYPES: readonly number[] = [0, Symtab, Strtab, Rel, Rela, Group, SymtabShndx];

type Sections = readonly (ElfSection | undefined)[];

/** The object in `bytes`. A damaged file throws a `RangeError`. */
export function readObject(bytes: Uint8Array, machine: ElfMachine): ElfObject {
  const reader = new ElfReader(bytes, machine);
  const sections = reader.sections.map((header) => readSection(reader, header));
  const symbols = readSymbols(reader, sections);
  for (const [index, header] of reader.sections.entries()) {
    if (header.flags & SectionFlag.LinkOrder && sections[index]) sections[index].linkedTo = sections[header.link];
    if (header.type === (machine.hasAddends ? Rela : Rel))
      readRelocations(reader, header, item(sections, header.info), symbols);
    else if (header.type === Rel || header.type === Rela) throw new RangeError("the relocations are of the wrong kind");
    else if (header.type === Group) {
      const group = { signature: item(symbols, header.info), isComdat: (reader.u32(header.offset) & 1) !== 0 };
      for (let at = 4; at < header.size; at += 4) {
        const member = sections[reader.u32(header.offset + at)];
        if (member !== undefined) member.group = group;
      }
    }
  }
  return { machine, sections: sections.filter((section) => section !== undefined), symbols: symbols.slice(1) };
}

function readSection(reader: ElfReader, header: SectionHeader): ElfSection | undefined {
  if (STRUCTURAL_TYPES.includes(header.type)) return undefined;
  const section = new ElfSection(reader.sectionName(header), header.type, header.flags);
  section.bytes = reader.contents(header);
  section.size = header.size;
  section.align = Math.max(header.align, 1);
  section.entrySize = header.entrySize;
  return section;
}

function readSymbols(reader: ElfReader, sections: Sections): ElfSymbol[] {
  const [table, extended] = [reader.find(Symtab), reader.find(SymtabShndx)];
  const symbols: ElfSymbol[] = [];
  for (let index = 0; table !== undefined && index < reader.symbolCount(table); index++) {
    const record = reader.symbol(table, index);
    const symbol = new ElfSymbol(record.name);
    symbol.binding = record.binding;
    symbol.type = record.type;
    symbol.visibility = record.visibility;
    symbol.value = record.value;
    symbol.size = record.size;
    if (record.section === EXTENDED_INDEX && extended)
      symbol.section = sections[reader.u32(extended.offset + 4 * index)];
    else if (record.section >= FIRST_RESERVED_INDEX) symbol.special = record.section;
    else symbol.section = sections[record.section];
    symbols.push(symbol);
  }
  return symbols;
}

function readRelocations(
  reader: ElfReader,
  header: SectionHeader,
  section: ElfSection,
  symbols: readonly ElfSymbol[],
): void {
  const { word, relocation: size } = recordSizes(reader.machine);
  for (let at = header.offset; at < header.offset + header.size; at += size) {
    const info = reader.u32(at + word);
    section.relocations.push({
      offset: reader.word(at),
      type: word === 4 ? info & 0xff : info,
      symbol: item(symbols, word === 4 ? info >>> 8 : reader.u32(at + 12)),
      addend: reader.machine.hasAddends ? reader.signedWord(at + 2 * word) : 0,
    });
  }
}
