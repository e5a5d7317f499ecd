// A relocatable object in memory. Names are strings of one byte a character, since ELF gives them no encoding.

/** What the header of a file says about its processor. All are little-endian. */
export interface ElfMachine {
  readonly bits: 32 | 64;
  /** `e_machine`. */
  readonly number: number;
  /** `e_flags`. */
  readonly flags: number;
  /** Whether relocations carry their addends (RELA) and do not leave them in the section (REL). */
  readonly hasAddends: boolean;
}

/** `sh_type`. */
export const SectionType = {
  Progbits: 1,
  Symtab: 2,
  Strtab: 3,
  Rela: 4,
  Hash: 5,
  Dynamic: 6,
  Note: 7,
  Nobits: 8,
  Rel: 9,
  Dynsym: 11,
  InitArray: 14,
  FiniArray: 15,
  PreinitArray: 16,
  Group: 17,
  SymtabShndx: 18,
  Verdef: 0x6ffffffd,
  Verneed: 0x6ffffffe,
  Versym: 0x6fffffff,
} as const;

/** `sh_flags`. */
export const SectionFlag = {
  Write: 1,
  Alloc: 2,
  Execute: 4,
  Merge: 0x10,
  Strings: 0x20,
  InfoLink: 0x40,
  LinkOrder: 0x80,
  Group: 0x200,
  Tls: 0x400,
  Compressed: 0x800,
  Retain: 0x200000,
  Large: 0x10000000,
  Exclude: 0x80000000,
} as const;

/** The upper half of `st_info`. */
export const SymbolBinding = { local: 0, global: 1, weak: 2, unique: 10 } as const;
/** The lower half of `st_info`. */
export const SymbolType = { none: 0, object: 1, function: 2, section: 3, file: 4, tls: 6, ifunc: 10 } as const;
/** `st_other`. */
export const SymbolVisibility = { default: 0, internal: 1, hidden: 2, protected: 3 } as const;
/** `st_shndx` of a symbol that is in no section. */
export const SpecialSection = { Undefined: 0, Absolute: 0xfff1, Common: 0xfff2 } as const;

/** Sections that the linker keeps or drops together. */
export interface SectionGroup {
  readonly signature: ElfSymbol;
  /** Whether only the first group with this signature is kept. */
  readonly isComdat: boolean;
}

/** A field of a section that the linker fills in. */
export interface Relocation {
  readonly offset: number;
  readonly type: number;
  readonly symbol: ElfSymbol;
  /** Zero where the machine keeps addends in the section. */
  readonly addend: number;
}

const NO_BYTES = new Uint8Array(0);

/** A section with contents. Symbol tables, relocation tables and groups are made from these when writing. */
export class ElfSection {
  readonly name: string;
  readonly type: number;
  flags: number;
  align = 1;
  entrySize = 0;
  /** Empty in a section of type `Nobits`. */
  bytes: Uint8Array = NO_BYTES;
  size = 0;
  relocations: Relocation[] = [];
  group: SectionGroup | undefined = undefined;
  /** With `LinkOrder`, the section that keeps this one alive. */
  linkedTo: ElfSection | undefined = undefined;

  constructor(name: string, type: number, flags: number) {
    this.name = name;
    this.type = type;
    this.flags = flags;
  }
}

/** An entry of a symbol table. It starts out local and undefined. */
export class ElfSymbol {
  readonly name: string;
  binding: number = SymbolBinding.local;
  type: number = SymbolType.none;
  visibility: number = SymbolVisibility.default;
  section: ElfSection | undefined = undefined;
  /** What the symbol is, if it is in no section. */
  special: number = SpecialSection.Undefined;
  /** The offset in its section; for a common symbol, its alignment. */
  value = 0;
  size = 0;

  constructor(name: string) {
    this.name = name;
  }
}

/** A relocatable object. */
export interface ElfObject {
  readonly machine: ElfMachine;
  readonly sections: readonly ElfSection[];
  /** Every symbol that a relocation or group mentions, and any others. */
  readonly symbols: readonly ElfSymbol[];
}
