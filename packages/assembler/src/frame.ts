// How to find a function's caller from any of its instructions, in the terms of GNU as's `.cfi_` directives. The
// canonical frame address (CFA) is the stack pointer as it was before the call. Registers go by their DWARF numbers.
import type { AssemblySymbol } from "./symbol.ts";

/** The operands of each directive: `r` is a register, `n` a number of bytes, and `*` any number of raw bytes. */
// biome-ignore format: one family a line
export const FRAME_OPERANDS = {
  def_cfa: "rn", def_cfa_register: "r", def_cfa_offset: "n", adjust_cfa_offset: "n",
  offset: "rn", rel_offset: "rn", val_offset: "rn", register: "rr", restore: "r", undefined: "r", same_value: "r",
  remember_state: "", restore_state: "", escape: "*",
} as const;

/** A change in how to unwind: the name of a directive without `.cfi_`, and its operands. */
export type FrameDirective = readonly [name: keyof typeof FRAME_OPERANDS, ...operands: number[]];

/** The ways in which the tables of exception handling hold an address. */
export const PointerEncoding = { Uleb: 0x01, Relative: 0x1b, IndirectRelative: 0x9b, Omitted: 0xff } as const;

/** An address, and the `DW_EH_PE_` encoding that it is to be held in. */
export interface EncodedPointer {
  readonly encoding: number;
  readonly symbol: AssemblySymbol;
}

/** How to unwind one function. */
export interface FrameDescription {
  /** Each directive, with the offset in the section at which it takes effect, in order. */
  readonly steps: { readonly offset: number; readonly directive: FrameDirective }[];
  personality: EncodedPointer | undefined;
  exceptionTable: EncodedPointer | undefined;
  returnAddressRegister: number;
  /** Whether it starts without the rules that the machine's functions have on entry. */
  isSimple: boolean;
  /** Whether its caller was interrupted, and made no call. */
  isSignalFrame: boolean;
}
