// How the text spells strings and flags, which the reader and the printer share.
import { escapeBytes, Flag, nameToBytes } from "@ordo/core";

/** A string in quotes, as the text spells it. */
export function quote(text: string): string {
  return /^[ !#-[\]-~]*$/.test(text) ? `"${text}"` : `"${escapeBytes(nameToBytes(text))}"`;
}

/** Flags in the order in which they are printed. One that covers others comes before them. */
export type FlagSpellings = readonly (readonly [string, number])[];

const WRAP: FlagSpellings = [
  ["nuw", Flag.NoUnsignedWrap],
  ["nsw", Flag.NoSignedWrap],
];
const FAST_MATH: FlagSpellings = [
  ["fast", Flag.Fast],
  ["reassoc", Flag.AllowReassociation],
  ["nnan", Flag.NoNaNs],
  ["ninf", Flag.NoInfinities],
  ["nsz", Flag.NoSignedZeros],
  ["arcp", Flag.AllowReciprocal],
  ["contract", Flag.AllowContraction],
  ["afn", Flag.ApproximateFunctions],
];
const ADDRESS: FlagSpellings = [
  ["inbounds", Flag.InBounds | Flag.NoSignedWrap],
  ["nusw", Flag.NoSignedWrap],
  ["nuw", Flag.NoUnsignedWrap],
];

const GROUPS: readonly (readonly [string, FlagSpellings])[] = [
  ["add sub mul shl trunc", WRAP],
  ["udiv sdiv lshr ashr", [["exact", Flag.Exact]]],
  ["or", [["disjoint", Flag.Disjoint]]],
  ["zext uitofp", [["nneg", Flag.NonNegative]]],
  ["icmp", [["samesign", Flag.SameSign]]],
  ["getelementptr", ADDRESS],
  ["fadd fsub fmul fdiv frem fneg fcmp fptrunc fpext select phi call", FAST_MATH],
];

/** The flags that each opcode can have. */
export const FLAGS_OF: ReadonlyMap<string, FlagSpellings> = new Map(
  GROUPS.flatMap(([opcodes, flags]) => opcodes.split(" ").map((opcode) => [opcode, flags] as const)),
);

/** Whether an opcode takes fast-math flags at some types only. */
export const mayLackFloats = (opcode: string): boolean => /^(select|phi|call)$/.test(opcode);

/** The attributes that carry a type. */
export const TYPE_ATTRIBUTES: ReadonlySet<string> = new Set(
  "byval byref sret inalloca preallocated elementtype".split(" "),
);
