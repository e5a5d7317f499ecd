// Loads and stores. One opcode serves every addressing mode, and the writer picks the mode that the address fits.
// An instruction's `condition` is the extension of its index, or 0 if that is a whole register. Without an index, it
// is its `Indexing`.
import { Constraint, Opcode, OpcodeTrait } from "@ordo/codegen";

const { Loads, Stores, PlainLoad, SideEffects } = OpcodeTrait;

/** Whether a single access can have the offset unscaled, or step its base by it. */
export const isShortOffset = (offset: number): boolean => offset >= -256 && offset < 256;

/** `[base], offset`, `[base, offset]` or `[base, offset]!`. For a single access, 0 stands for the second. */
export const Indexing = { After: 1, Offset: 2, Before: 3 } as const;

/** A load or a store of two registers of one bank. */
export class PairOpcode extends Opcode {
  readonly single: TransferOpcode;
  readonly bits: number;

  constructor(single: TransferOpcode, bits: number) {
    super(single.isLoad ? "ldp" : "stp", single.traits & ~PlainLoad, [single.constraints[0], single.constraints[0]]);
    this.single = single;
    this.bits = bits | (single.isLoad ? 0x28400000 : 0x28000000);
  }

  fits(offset: number): boolean {
    const count = offset / this.single.bytes;
    return Number.isInteger(count) && count >= -64 && count < 64;
  }
}

const PAIRS: Readonly<Record<string, number>> = { W: 0, X: 0x80000000, S: 0x04000000, D: 0x44000000, Q: 0x84000000 };

/** A load or a store of one register. */
export class TransferOpcode extends Opcode {
  readonly bank: string;
  readonly bytes: number;
  readonly bits: number;
  readonly isLoad: boolean;
  /** The same access, but volatile. */
  readonly pinned: TransferOpcode;
  readonly pair: PairOpcode | undefined;

  constructor(name: string, bank: string, bytes: number, bits: number, isPinned = false) {
    const isLoad = name[0] === "l";
    const isWhole = name.length === 3;
    const traits = (isLoad ? Loads : Stores) | (isPinned ? SideEffects : isLoad && isWhole ? PlainLoad : 0);
    super(name, traits, [isLoad ? Constraint.def() : Constraint.use()]);
    this.bank = bank;
    this.bytes = bytes;
    this.bits = bits;
    this.isLoad = isLoad;
    this.pinned = isPinned ? this : new TransferOpcode(name, bank, bytes, bits, true);
    this.pair = isWhole && !isPinned && bank in PAIRS ? new PairOpcode(this, PAIRS[bank]) : undefined;
  }

  /** Whether the instruction holds the offset, as a multiple of its size. */
  fitsScaled(offset: number): boolean {
    return offset >= 0 && offset < 4096 * this.bytes && offset % this.bytes === 0;
  }

  fits(offset: number): boolean {
    return isShortOffset(offset) || this.fitsScaled(offset);
  }
}

// biome-ignore format: one size a line
const ROWS: readonly (readonly [name: string, bank: string, bytes: number, bits: number])[] = [
  ["strb", "W", 1, 0x38000000], ["ldrb", "W", 1, 0x38400000], ["ldrsb", "X", 1, 0x38800000], ["ldrsb", "W", 1, 0x38c00000],
  ["strh", "W", 2, 0x78000000], ["ldrh", "W", 2, 0x78400000], ["ldrsh", "X", 2, 0x78800000], ["ldrsh", "W", 2, 0x78c00000],
  ["str", "W", 4, 0xb8000000], ["ldr", "W", 4, 0xb8400000], ["ldrsw", "X", 4, 0xb8800000],
  ["str", "X", 8, 0xf8000000], ["ldr", "X", 8, 0xf8400000],
  ["str", "S", 4, 0xbc000000], ["ldr", "S", 4, 0xbc400000],
  ["str", "D", 8, 0xfc000000], ["ldr", "D", 8, 0xfc400000],
  ["str", "Q", 16, 0x3c800000], ["ldr", "Q", 16, 0x3cc00000],
];

/** Every load and store. */
export const TRANSFERS: readonly TransferOpcode[] = ROWS.map((row) => new TransferOpcode(...row));

const keyOf = (isLoad: boolean, isVector: boolean, bytes: number, signedTo: number): number =>
  (signedTo + bytes) * 4 + (isLoad ? 2 : 0) + (isVector ? 1 : 0);
const BY_KEY = new Map(
  TRANSFERS.map((each) => {
    const signedTo = each.name.startsWith("ldrs") ? (each.bank === "X" ? 64 : 32) : 0;
    return [keyOf(each.isLoad, !"WX".includes(each.bank), each.bytes, signedTo), each];
  }),
);

function find(key: number): TransferOpcode {
  const opcode = BY_KEY.get(key);
  if (opcode === undefined) throw new Error("AArch64 has no load or store of this size");
  return opcode;
}

/** The load of `bytes`. It fills the register with zeros, or with the sign up to `signedTo` bits. */
export const loadOf = (isVector: boolean, bytes: number, signedTo = 0): TransferOpcode =>
  find(keyOf(true, isVector, bytes, signedTo));

/** The store of the low `bytes` of a register. */
export const storeOf = (isVector: boolean, bytes: number): TransferOpcode => find(keyOf(false, isVector, bytes, 0));
