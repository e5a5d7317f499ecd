// The fixed-size records of an ELF file, in both classes. Objects and executables are made of the same ones.
import { ByteWriter } from "@ordo/assembler";
import type { ElfMachine, ElfSymbol } from "./model.ts";

/** The sizes in bytes of a machine's records. */
export interface RecordSizes {
  readonly word: number;
  readonly fileHeader: number;
  readonly programHeader: number;
  readonly sectionHeader: number;
  readonly symbol: number;
  readonly relocation: number;
}

/** The sizes of the records in a file for `machine`. */
export function recordSizes({ bits, hasAddends }: ElfMachine): RecordSizes {
  const word = bits / 8;
  const relocation = word * (hasAddends ? 3 : 2);
  if (bits === 32) return { word, fileHeader: 52, programHeader: 32, sectionHeader: 40, symbol: 16, relocation };
  return { word, fileHeader: 64, programHeader: 56, sectionHeader: 64, symbol: 24, relocation };
}

/** `e_type`. */
export const FileType = { Relocatable: 1, Executable: 2, Shared: 3 } as const;

/** The first section index that does not fit the 16-bit fields, and the value that stands for one such. */
export const FIRST_RESERVED_INDEX = 0xff00;
export const EXTENDED_INDEX = 0xffff;

/** A table of names, each stored once. */
export class StringTable {
  private readonly writer = new ByteWriter();
  private readonly offsets = new Map<string, number>();

  constructor() {
    this.add("");
  }

  get bytes(): Uint8Array {
    return this.writer.bytes;
  }

  add(name: string): number {
    let offset = this.offsets.get(name);
    if (offset === undefined) {
      offset = this.writer.length;
      this.offsets.set(name, offset);
      this.writer.string(name);
    }
    return offset;
  }
}

/** A section header, with its name as an offset into the table of names. */
export interface SectionHeader {
  name: number;
  type: number;
  flags: number;
  address: number;
  offset: number;
  size: number;
  link: number;
  info: number;
  align: number;
  entrySize: number;
}

/** A header that has the given fields, and zero in the others. */
export function sectionHeader(fields: Partial<SectionHeader>): SectionHeader {
  const { name = 0, type = 0, flags = 0, address = 0, offset = 0, size = 0, link = 0, info = 0 } = fields;
  return {
    name,
    type,
    flags,
    address,
    offset,
    size,
    link,
    info,
    align: fields.align ?? 0,
    entrySize: fields.entrySize ?? 0,
  };
}

/** What differs between the headers of two files for one machine. */
export interface FileHeader {
  readonly type: number;
  readonly entry: number;
  readonly segmentCount: number;
  /** Whether the file has indirect functions or retained sections. */
  readonly usesGnuExtensions: boolean;
}

/**
 * Ends a file with its section headers, of which the first is the null header and the last names the others, and
 * fills in the file header, for which `file` has left room. Any program headers come straight after that.
 */
export function finishFile(
  file: ByteWriter,
  machine: ElfMachine,
  header: FileHeader,
  sections: SectionHeader[],
): Uint8Array {
  const sizes = recordSizes(machine);
  const namesIndex = sections.length - 1;
  if (sections.length >= FIRST_RESERVED_INDEX) sections[0].size = sections.length;
  if (namesIndex >= FIRST_RESERVED_INDEX) sections[0].link = namesIndex;
  file.align(sizes.word);
  const tableOffset = file.length;
  for (const section of sections) writeSectionHeader(file, sizes.word, section);

  const out = new ByteWriter();
  out.append([0x7f, 0x45, 0x4c, 0x46, machine.bits / 32, 1, 1, header.usesGnuExtensions ? 3 : 0]);
  out.zeros(8);
  out.integer(header.type, 2);
  out.integer(machine.number, 2);
  out.integer(1, 4);
  out.integer(header.entry, sizes.word);
  out.integer(header.segmentCount > 0 ? sizes.fileHeader : 0, sizes.word);
  out.integer(tableOffset, sizes.word);
  out.integer(machine.flags, 4);
  out.integer(sizes.fileHeader, 2);
  out.integer(header.segmentCount > 0 ? sizes.programHeader : 0, 2);
  out.integer(header.segmentCount, 2);
  out.integer(sizes.sectionHeader, 2);
  out.integer(sections.length >= FIRST_RESERVED_INDEX ? 0 : sections.length, 2);
  out.integer(namesIndex >= FIRST_RESERVED_INDEX ? EXTENDED_INDEX : namesIndex, 2);
  file.bytes.set(out.bytes);
  return file.bytes;
}

function writeSectionHeader(out: ByteWriter, word: number, header: SectionHeader): void {
  out.integer(header.name, 4);
  out.integer(header.type, 4);
  out.integer(header.flags, word);
  out.integer(header.address, word);
  out.integer(header.offset, word);
  out.integer(header.size, word);
  out.integer(header.link, 4);
  out.integer(header.info, 4);
  out.integer(header.align, word);
  out.integer(header.entrySize, word);
}

/** Writes an entry of a symbol table. */
export function writeSymbol(
  out: ByteWriter,
  machine: ElfMachine,
  symbol: ElfSymbol,
  name: number,
  section: number,
): void {
  out.integer(name, 4);
  if (machine.bits === 32) {
    out.integer(symbol.value, 4);
    out.integer(symbol.size, 4);
  }
  out.byte((symbol.binding << 4) | symbol.type);
  out.byte(symbol.visibility);
  out.integer(section, 2);
  if (machine.bits === 64) {
    out.integer(symbol.value, 8);
    out.integer(symbol.size, 8);
  }
}

/** Writes an entry of a relocation table. */
export function writeRelocation(
  out: ByteWriter,
  machine: ElfMachine,
  offset: number,
  type: number,
  symbol: number,
  addend: number,
): void {
  const word = machine.bits / 8;
  const typeSize = word === 8 ? 4 : 1;
  out.integer(offset, word);
  out.integer(type, typeSize);
  out.integer(symbol, word - typeSize);
  if (machine.hasAddends) out.integer(addend, word);
}
