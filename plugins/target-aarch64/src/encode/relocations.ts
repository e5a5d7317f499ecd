// The relocations of the ELF ABI, in one table for the assembler and the linker.
import { type FixupKind, storeWithin } from "@ordo/assembler";
import type { ElfMachine, RelocationRule } from "@ordo/elf";

/** `EM_AARCH64`. */
export const MACHINE: ElfMachine = { bits: 64, number: 183, flags: 0, hasAddends: true };

type Write = RelocationRule["write"];

/** A relocation, with what assembly writes before its symbol. */
export interface Relocation extends FixupKind, RelocationRule {
  readonly prefix: string;
}

/** Changes the instruction at `offset`: the bits of `mask` become those of `bits`. */
export function replaceBits(bytes: Uint8Array, offset: number, mask: number, bits: number): void {
  for (let i = 0; i < 4; i++) bytes[offset + i] = (bytes[offset + i] & ~(mask >> (8 * i))) | ((bits & mask) >> (8 * i));
}

/** A signed count of instructions, in `width` bits from bit `at`. */
const distance =
  (width: number, at: number): Write =>
  (bytes, offset, value) => {
    replaceBits(bytes, offset, (2 ** width - 1) << at, (value >> 2) << at);
    return value % 4 === 0 && value >= -(2 ** (width + 1)) && value < 2 ** (width + 1);
  };

/** The field of `adr` and `adrp`, which counts `unit` bytes. */
const split =
  (unit: number): Write =>
  (bytes, offset, value) => {
    const count = Math.floor(value / unit);
    replaceBits(bytes, offset, 0x60ffffe0, ((count & 3) << 29) | (((count >> 2) & 0x7ffff) << 5));
    return count >= -(2 ** 20) && count < 2 ** 20;
  };
const page = split(4096);

/** The low 12 bits, as a multiple of the size of an access. */
const low =
  (size: number): Write =>
  (bytes, offset, value) => {
    replaceBits(bytes, offset, 0xfff << 10, ((value & 0xfff) / size) << 10);
    return value % size === 0;
  };
const high: Write = (bytes, offset, value) => low(1)(bytes, offset, value >> 12) && value >= 0 && value < 2 ** 24;
const onlyLow: Write = (bytes, offset, value) => low(1)(bytes, offset, value) && value >= 0 && value < 4096;
const slotOffset: Write = (bytes, offset, value) => onlyLow(bytes, offset, value / 8);
const data =
  (size: number, isSigned: boolean): Write =>
  (bytes, offset, value) =>
    storeWithin(bytes, offset, size, value, isSigned);

function relocation(
  type: number,
  quantity: RelocationRule["quantity"],
  origin: RelocationRule["origin"],
  write: Write,
  prefix = "",
  size = 4,
): Relocation {
  const needsSymbol = quantity !== "address" && quantity !== "call";
  return {
    type,
    quantity,
    origin,
    size,
    prefix,
    write,
    patch: write,
    needsSymbol,
    isRelative: origin === "field" && !needsSymbol,
  };
}

const [ADDRESS, OFFSET, DESCRIPTOR] = [
  { slot: "address" },
  { slot: "thread-offset" },
  { slot: "thread-descriptor" },
] as const;

// biome-ignore format: one relocation a line
/** By their names in the ABI, shortened. */
export const RELOCATIONS = {
  ABS64: relocation(257, "address", "zero", data(8, false), "", 8),
  ABS32: relocation(258, "address", "zero", data(4, false)),
  ABS16: relocation(259, "address", "zero", data(2, false), "", 2),
  PREL64: relocation(260, "address", "field", data(8, true), "", 8),
  PREL32: relocation(261, "address", "field", data(4, true)),
  PREL16: relocation(262, "address", "field", data(2, true), "", 2),
  LD_PREL_LO19: relocation(273, "address", "field", distance(19, 5)),
  ADR_PREL_LO21: relocation(274, "address", "field", split(1)),
  ADR_PREL_PG_HI21: relocation(275, "address", "page", page),
  ADD_LO12: relocation(277, "address", "page", low(1), ":lo12:"),
  LDST8_LO12: relocation(278, "address", "page", low(1), ":lo12:"),
  LDST16_LO12: relocation(284, "address", "page", low(2), ":lo12:"),
  LDST32_LO12: relocation(285, "address", "page", low(4), ":lo12:"),
  LDST64_LO12: relocation(286, "address", "page", low(8), ":lo12:"),
  LDST128_LO12: relocation(299, "address", "page", low(16), ":lo12:"),
  TSTBR14: relocation(279, "call", "field", distance(14, 5)),
  CONDBR19: relocation(280, "call", "field", distance(19, 5)),
  JUMP26: relocation(282, "call", "field", distance(26, 0)),
  CALL26: relocation(283, "call", "field", distance(26, 0)),
  PLT32: relocation(314, "call", "field", data(4, true)),
  GOT_PAGE: relocation(311, ADDRESS, "page", page, ":got:"),
  GOT_LO12: relocation(312, ADDRESS, "page", low(8), ":got_lo12:"),
  GOTPAGE_LO15: relocation(313, ADDRESS, "table-page", slotOffset),
  GOTTPREL_PAGE: relocation(541, OFFSET, "page", page, ":gottprel:"),
  GOTTPREL_LO12: relocation(542, OFFSET, "page", low(8), ":gottprel_lo12:"),
  TPREL_HI12: relocation(549, "thread-offset", "zero", high, ":tprel_hi12:"),
  TPREL_LO12: relocation(550, "thread-offset", "zero", onlyLow, ":tprel_lo12:"),
  TPREL_LO12_NC: relocation(551, "thread-offset", "zero", low(1), ":tprel_lo12_nc:"),
  TLSDESC_PAGE: relocation(562, DESCRIPTOR, "page", page, ":tlsdesc:"),
  TLSDESC_LD_LO12: relocation(563, DESCRIPTOR, "page", low(8), ":tlsdesc_lo12:"),
  TLSDESC_ADD_LO12: relocation(564, DESCRIPTOR, "page", low(1), ":tlsdesc_lo12:"),
  TLSDESC_CALL: relocation(569, "none", "zero", () => true),
} as const;

const R = RELOCATIONS;
/** For a load or a store, by its bytes. */
export const LOW_BITS: Readonly<Record<number, Relocation>> = {
  1: R.LDST8_LO12,
  2: R.LDST16_LO12,
  4: R.LDST32_LO12,
  8: R.LDST64_LO12,
  16: R.LDST128_LO12,
};

/** The word of `nop`. */
export const NO_OPERATION = 0xd503201f;
