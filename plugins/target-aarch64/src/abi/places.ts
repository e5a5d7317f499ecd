// Where AAPCS64 puts each part of an argument or result. A front end passes a small struct as an array, which goes in
// consecutive registers or else wholly on the stack.
import { alignUp } from "@ordo/assembler";
import type { CallingRules, Register } from "@ordo/codegen";
import type { AbiPart, DagCall } from "@ordo/core";
import { V0 } from "../registers.ts";
import { STACK_ALIGNMENT } from "./frame.ts";

/** How many registers of each class carry arguments. */
export const ARGUMENT_REGISTERS = 8;
/** The offsets of the fields of a `va_list`, and its size. */
export const VaList = {
  Stack: 0,
  GeneralTop: 8,
  VectorTop: 16,
  GeneralOffset: 24,
  VectorOffset: 28,
  Size: 32,
} as const;
/** The register of a part that has none. */
export const ON_STACK = -1;

/** Holds the address of a result that is returned in memory. */
export const RESULT_ADDRESS = 8;

const ROLE_REGISTERS: Readonly<Record<string, Register>> = { sret: RESULT_ADDRESS, nest: 15 };

/** The places of a list of parts. */
export interface Places {
  readonly registers: Register[];
  readonly offsets: number[];
  /** How many general and how many vector registers are taken. */
  readonly counts: [number, number];
  stackSize: number;
}

/** A `half` and a vector of one lane are integers to the rest of the back end, but travel in vector registers. */
const usesVectorRegister = ({ type, source, count }: AbiPart): boolean =>
  type.kind !== "int" || (count === 1 && (source.kind === "float" || (source.kind === "vector" && type.bits === 64)));

/** Whether other compilers would pass it otherwise: a vector whose lanes they widen, or that has no register here. */
export function isUnusualVector({ source, type }: AbiPart): boolean {
  if (source.kind !== "vector") return false;
  const { element, length } = source;
  const laneBits = element.kind === "pointer" ? 64 : element.bits;
  if (length === 1) return laneBits !== 64;
  const bits = length * laneBits;
  return (
    type.kind !== "vector" || type.element.bits !== laneBits || bits <= 32 || (bits > 128 && (bits & (bits - 1)) !== 0)
  );
}

/** The bytes of a part in memory. */
export function bytesOf({ type, source }: AbiPart): number {
  if (type.kind !== "vector") return type.bits / 8;
  return source.kind === "vector" && source.element === type.element && source.length * source.element.bits <= 64
    ? 8
    : 16;
}

/** How many parts from `start` on must stay together. */
function lengthOfBlock(parts: readonly AbiPart[], start: number): number {
  const first = parts[start];
  if (first.whole.kind !== "array" || !first.startsWhole || !(usesVectorRegister(first) || first.type.bits === 64))
    return 1;
  let end = start + 1;
  for (; end < parts.length && !parts[end].startsWhole; end++) if (parts[end].source !== first.source) return 1;
  return end - start;
}

/** Places arguments, or results. */
export function place(parts: readonly AbiPart[]): Places {
  const places: Places = { registers: [], offsets: [], counts: [0, 0], stackSize: 0 };
  const { registers, offsets, counts } = places;
  const push = (size: number, align: number): void => {
    offsets[registers.length] = alignUp(places.stackSize, align);
    places.stackSize = offsets[registers.length] + size;
    registers.push(ON_STACK);
  };
  while (registers.length < parts.length) {
    const part = parts[registers.length];
    if (part.role in ROLE_REGISTERS) registers.push(ROLE_REGISTERS[part.role]);
    else if (part.role === "byval") push(part.byValueSize, Math.max(part.align, 8));
    else {
      const bank = usesVectorRegister(part) ? 1 : 0;
      const length = lengthOfBlock(parts, registers.length);
      const startsPair = part.source.kind === "int" && part.count > 1 && part.index === 0;
      if (startsPair && length === 1) counts[0] = alignUp(counts[0], 2);
      if (counts[bank] + length <= ARGUMENT_REGISTERS) {
        for (let i = 0; i < length; i++) registers.push(V0 * bank + counts[bank]++);
      } else {
        counts[bank] = ARGUMENT_REGISTERS;
        const size = bytesOf(part);
        const align = Math.max(8, startsPair ? 16 : size, part.startsWhole ? part.stackAlign : 0);
        for (let i = 0; i < length; i++) push(size, i === 0 ? Math.min(align, STACK_ALIGNMENT) : 1);
      }
    }
    places.stackSize = alignUp(places.stackSize, 8);
  }
  return places;
}

/** The bytes of arguments that a callee takes off the stack. */
export const poppedBy = (convention: string, parts: readonly AbiPart[]): number =>
  convention === "tailcc" ? alignUp(place(parts).stackSize, STACK_ALIGNMENT) : 0;

function canTailCall(
  { arguments: parts, convention, mustJump, instruction }: DagCall,
  parameters: readonly AbiPart[],
): boolean {
  const { stackSize } = place(parts);
  // These are read from memory that the new arguments may overwrite.
  if (stackSize > 0 && [...parts, ...parameters].some(({ role }) => role === "byval")) return false;
  if (mustJump) return true;
  const ownPopped = poppedBy(instruction!.function.callingConvention, parameters);
  return poppedBy(convention, parts) === ownPopped && (stackSize === 0 || stackSize <= place(parameters).stackSize);
}

/** What building a call must know. */
export const callingRules: CallingRules = {
  canReturn: (parts) => !place(parts).registers.includes(ON_STACK),
  canTailCall,
  vaListSize: () => VaList.Size,
};
