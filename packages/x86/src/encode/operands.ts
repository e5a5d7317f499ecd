// The operands that are not registers, as both the encoder and the printer take them.
import type { AssemblySymbol, Expression } from "@ordo/assembler";
import { CompileError } from "@ordo/core";
import type { Instruction } from "../instructions/index.ts";

/** `segment:symbol@modifier+displacement(base, index, scale)`. A writer does not keep it, so one can be reused. */
export interface Address {
  /** A register, `NO_REGISTER` or `RIP`. */
  base: number;
  /** A register or `NO_REGISTER`. */
  index: number;
  scale: number;
  displacement: number;
  /** `fs` or `gs`; empty for the default. */
  segment: string;
  symbol?: AssemblySymbol | undefined;
  modifier: string;
}

/** The prefix for each segment. */
export const SEGMENT_PREFIXES: Readonly<Record<string, number>> = {
  es: 0x26,
  cs: 0x2e,
  ss: 0x36,
  ds: 0x3e,
  fs: 0x64,
  gs: 0x65,
};

/** An immediate operand. A number may be given as signed or as unsigned. */
export type Immediate = number | bigint | Expression;

/** The signed number that `instruction` takes `value` for. It is a bigint only if it needs more than 32 bits. */
export function signedImmediate(instruction: Instruction, value: number | bigint): number | bigint {
  const { immediateSize, width } = instruction;
  if (width === 64 && immediateSize >= 4) {
    if (typeof value === "number" && (value | 0) === value) return value;
    const wide = BigInt.asIntN(64, BigInt(value));
    if (wide === BigInt.asIntN(32, wide)) return Number(wide);
    if (immediateSize === 8 || (instruction.stem === "mov" && instruction.form === "ri")) return wide;
    throw new CompileError(`the immediate ${value} is too wide for ${instruction.mnemonic}`);
  }
  const limit = immediateSize === 4 ? 2 ** 32 : 1 << (8 * immediateSize);
  if (value >= limit || value < -limit / 2) {
    throw new CompileError(`the immediate ${value} is too wide for ${instruction.mnemonic}`);
  }
  const unused = 32 - 8 * immediateSize;
  return (Number(value) << unused) >> unused;
}

/** The displacement of an address as its 32-bit field holds it. Only in 32-bit mode does it wrap. */
export function displacementOf({ displacement }: Address, bits: number): number {
  if (bits === 32 || (displacement | 0) === displacement) return displacement | 0;
  throw new CompileError(`the displacement ${displacement} does not fit in 32 bits`);
}
