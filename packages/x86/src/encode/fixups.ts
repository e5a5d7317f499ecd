// The relocations of the two System V ABIs, and the assembler modifiers that ask for them.
import { type FixupKind, storeWithin } from "@ordo/assembler";

/** The `R_X86_64_` types. */
// biome-ignore format: one family a line
export const X86_64 = {
  ABS64: 1, ABS32: 10, ABS32S: 11, ABS16: 12, ABS8: 14,
  PC64: 24, PC32: 2, PC16: 13, PC8: 15, PLT32: 4,
  GOT32: 3, GOTPCREL: 9, GOTPCRELX: 41, REX_GOTPCRELX: 42, GOTOFF64: 25, GOTPC32: 26,
  TLSGD: 19, TLSLD: 20, DTPOFF64: 17, DTPOFF32: 21, GOTTPOFF: 22, TPOFF64: 18, TPOFF32: 23,
  GOT64: 27, GOTPCREL64: 28, GOTPC64: 29, PLTOFF64: 31,
  GOTPC32_TLSDESC: 34, TLSDESC_CALL: 35, TLSDESC: 36,
  COPY: 5, GLOB_DAT: 6, JUMP_SLOT: 7, RELATIVE: 8, DTPMOD64: 16, IRELATIVE: 37,
} as const;

/** The `R_386_` types. */
// biome-ignore format: one family a line
export const I386 = {
  ABS32: 1, ABS16: 20, ABS8: 22,
  PC32: 2, PC16: 21, PC8: 23, PLT32: 4,
  GOT32: 3, GOT32X: 43, GOTOFF: 9, GOTPC: 10,
  TLS_GD: 18, TLS_LDM: 19, TLS_LDO_32: 32, TLS_IE: 15, TLS_GOTIE: 16, TLS_IE_32: 33, TLS_LE: 17, TLS_LE_32: 34,
  TLS_GOTDESC: 39, TLS_DESC_CALL: 40, TLS_DESC: 41,
  COPY: 5, GLOB_DAT: 6, JUMP_SLOT: 7, RELATIVE: 8, TLS_TPOFF: 14, TLS_DTPMOD32: 35, TLS_DTPOFF32: 36, IRELATIVE: 42,
} as const;

class Field implements FixupKind {
  readonly type: number;
  readonly isRelative: boolean;
  readonly needsSymbol: boolean;
  private readonly size: number;
  private readonly isSigned: boolean;

  constructor(type: number, size: number, isRelative: boolean, needsSymbol: boolean, isSigned = isRelative) {
    this.type = type;
    this.isRelative = isRelative;
    this.needsSymbol = needsSymbol;
    this.size = size;
    this.isSigned = isSigned;
  }

  patch(bytes: Uint8Array, offset: number, value: number): boolean {
    return storeWithin(bytes, offset, this.size, value, this.isSigned);
  }
}

/** The fixups of one mode, by modifier and then by the size of the field. */
type FixupTable = Readonly<Record<string, Readonly<Record<number, FixupKind>> | undefined>>;

/** The fixups of one mode. */
export interface Fixups {
  readonly absolute: FixupTable;
  /** For a field from which its own address is subtracted. */
  readonly relative: FixupTable;
  /** For an address in 32 bits that the processor extends to a word. */
  readonly extended: FixupKind;
  /** For a load from the GOT that the linker may replace by the address itself: without and with a REX prefix. */
  readonly relaxable: readonly [FixupKind, FixupKind];
}

const absolute = (type: number, size = 4): FixupKind => new Field(type, size, false, false);
const relative = (type: number, size = 4): FixupKind => new Field(type, size, true, false);
const bySymbol = (type: number, size = 4): FixupKind => new Field(type, size, false, true);

/** The fixups of a mode. */
export function fixupsOf(bits: 32 | 64): Fixups {
  if (bits === 64) {
    const R = X86_64;
    return {
      absolute: {
        "": { 1: absolute(R.ABS8, 1), 2: absolute(R.ABS16, 2), 4: absolute(R.ABS32), 8: absolute(R.ABS64, 8) },
        GOT: { 4: bySymbol(R.GOT32) },
        GOTOFF: { 8: bySymbol(R.GOTOFF64, 8) },
        TPOFF: { 4: bySymbol(R.TPOFF32), 8: bySymbol(R.TPOFF64, 8) },
        DTPOFF: { 4: bySymbol(R.DTPOFF32), 8: bySymbol(R.DTPOFF64, 8) },
      },
      relative: {
        "": { 1: relative(R.PC8, 1), 2: relative(R.PC16, 2), 4: relative(R.PC32), 8: relative(R.PC64, 8) },
        PLT: { 4: relative(R.PLT32) },
        GOTPCREL: { 4: bySymbol(R.GOTPCREL) },
        GOTTPOFF: { 4: bySymbol(R.GOTTPOFF) },
        TLSGD: { 4: bySymbol(R.TLSGD) },
        TLSLD: { 4: bySymbol(R.TLSLD) },
      },
      extended: new Field(R.ABS32S, 4, false, false, true),
      relaxable: [bySymbol(R.GOTPCRELX), bySymbol(R.REX_GOTPCRELX)],
    };
  }
  const R = I386;
  return {
    absolute: {
      "": { 1: absolute(R.ABS8, 1), 2: absolute(R.ABS16, 2), 4: absolute(R.ABS32) },
      GOT: { 4: bySymbol(R.GOT32) },
      GOTOFF: { 4: absolute(R.GOTOFF) },
      GOTPC: { 4: bySymbol(R.GOTPC) },
      TLSGD: { 4: bySymbol(R.TLS_GD) },
      TLSLDM: { 4: bySymbol(R.TLS_LDM) },
      DTPOFF: { 4: bySymbol(R.TLS_LDO_32) },
      INDNTPOFF: { 4: bySymbol(R.TLS_IE) },
      GOTNTPOFF: { 4: bySymbol(R.TLS_GOTIE) },
      GOTTPOFF: { 4: bySymbol(R.TLS_IE_32) },
      NTPOFF: { 4: bySymbol(R.TLS_LE) },
      TPOFF: { 4: bySymbol(R.TLS_LE_32) },
    },
    relative: {
      "": { 1: relative(R.PC8, 1), 2: relative(R.PC16, 2), 4: relative(R.PC32) },
      PLT: { 4: relative(R.PLT32) },
    },
    extended: absolute(R.ABS32),
    relaxable: [bySymbol(R.GOT32X), bySymbol(R.GOT32X)],
  };
}
