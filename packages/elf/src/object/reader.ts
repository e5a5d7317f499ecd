// Reads the records of an ELF file of either class.
import { type ElfMachine, SectionType } from "./model.ts";
import { EXTENDED_INDEX, recordSizes, type SectionHeader } from "./records.ts";

/** An entry of a symbol table, as the file has it. */
export interface SymbolRecord {
  readonly name: string;
  readonly binding: number;
  readonly type: number;
  readonly visibility: number;
  readonly section: number;
  readonly value: number;
  readonly size: number;
}

const CHUNK = 8192;

/** Bytes as a string of one character each. */
export function byteString(bytes: Uint8Array): string {
  let text = "";
  for (let i = 0; i < bytes.length; i += CHUNK)
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(i, i + CHUNK));
  return text;
}

/** The `e_type` of an ELF file for `machine`; `undefined` for any other file. */
export function fileTypeFor(bytes: Uint8Array, machine: ElfMachine): number | undefined {
  const isElf = byteString(bytes.subarray(0, 4)) === "\x7fELF" && bytes[4] === machine.bits / 32 && bytes[5] === 1;
  return isElf && (bytes[18] | (bytes[19] << 8)) === machine.number ? bytes[16] | (bytes[17] << 8) : undefined;
}

/** An ELF file. Reading past its end throws a `RangeError`. */
export class ElfReader {
  readonly machine: ElfMachine;
  readonly wordSize: number;
  readonly sections: SectionHeader[] = [];
  private readonly bytes: Uint8Array;
  private readonly view: DataView;
  private readonly stringTables = new Map<number, string>();
  private readonly namesIndex: number;

  constructor(bytes: Uint8Array, machine: ElfMachine) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.machine = machine;
    const sizes = recordSizes(machine);
    this.wordSize = sizes.word;
    const table = this.word(24 + 2 * sizes.word);
    if (table === 0) throw new RangeError("the file has no section headers");
    const first = this.sectionHeader(table);
    const count = this.u16(sizes.fileHeader - 4) || first.size;
    for (let i = 0; i < count; i++) this.sections.push(this.sectionHeader(table + i * sizes.sectionHeader));
    const namesIndex = this.u16(sizes.fileHeader - 2);
    this.namesIndex = namesIndex === EXTENDED_INDEX ? first.link : namesIndex;
  }

  u16(offset: number): number {
    return this.view.getUint16(offset, true);
  }

  u32(offset: number): number {
    return this.view.getUint32(offset, true);
  }

  word(offset: number): number {
    return this.wordSize === 4 ? this.u32(offset) : this.signedWord(offset);
  }

  signedWord(offset: number): number {
    const high = this.view.getInt32(offset + this.wordSize - 4, true);
    return this.wordSize === 4 ? high : this.u32(offset) + high * 2 ** 32;
  }

  find(type: number): SectionHeader | undefined {
    return this.sections.find((section) => section.type === type);
  }

  contents({ type, offset, size }: SectionHeader): Uint8Array {
    const length = type === SectionType.Nobits ? 0 : size;
    if (size < 0 || (length > 0 && offset + length > this.bytes.length))
      throw new RangeError("a section is past the end");
    return this.bytes.subarray(offset, offset + length);
  }

  /** The string at `offset` in the section with that index. */
  string(section: number, offset: number): string {
    let table = this.stringTables.get(section);
    if (table === undefined) {
      table = byteString(this.contents(item(this.sections, section)));
      this.stringTables.set(section, table);
    }
    return table.slice(offset, table.indexOf("\0", offset));
  }

  sectionName(section: SectionHeader): string {
    return this.string(this.namesIndex, section.name);
  }

  symbolCount(table: SectionHeader): number {
    return Math.floor(table.size / this.symbolSize);
  }

  symbolName(table: SectionHeader, index: number): string {
    return this.string(table.link, this.u32(table.offset + index * this.symbolSize));
  }

  symbol(table: SectionHeader, index: number): SymbolRecord {
    const start = table.offset + index * this.symbolSize;
    const [info, value] = this.wordSize === 4 ? [start + 12, start + 4] : [start + 4, start + 8];
    return {
      name: this.symbolName(table, index),
      binding: this.bytes[info] >> 4,
      type: this.bytes[info] & 15,
      visibility: this.bytes[info + 1] & 3,
      section: this.u16(info + 2),
      value: this.word(value),
      size: this.word(value + this.wordSize),
    };
  }

  private get symbolSize(): number {
    return 8 + 2 * this.wordSize;
  }

  private sectionHeader(start: number): SectionHeader {
    const word = this.wordSize;
    return {
      name: this.u32(start),
      type: this.u32(start + 4),
      flags: this.u32(start + 8),
      address: this.word(start + 8 + word),
      offset: this.word(start + 8 + 2 * word),
      size: this.word(start + 8 + 3 * word),
      link: this.u32(start + 8 + 4 * word),
      info: this.u32(start + 12 + 4 * word),
      align: this.word(start + 16 + 4 * word),
      entrySize: this.word(start + 16 + 5 * word),
    };
  }
}

/** An entry of a table that a file refers to by number. */
export function item<Item>(table: readonly (Item | undefined)[], index: number): Item {
  const entry = table[index];
  if (entry === undefined) throw new RangeError(`there is no entry ${index}`);
  return entry;
}
