// The two register classes. A general register's number is its hardware number, and an SSE register's is 32 more.
import type { Register, RegisterFile } from "@ordo/codegen";
import type { Type } from "@ordo/core";
import { registerName } from "../instructions/registers.ts";

/** The width of a general register, which names the mode. */
export type WordBits = 32 | 64;

/** What the stack pointer is a multiple of at a call, in both modes. */
export const STACK_ALIGNMENT = 16;

/** The class of the general registers. */
export const GENERAL = 0;
/** The class of the SSE registers. They also carry `x86_fp80` values between x87 operations. */
export const VECTOR = 1;

/** The general registers that some instruction or convention singles out. */
export const [AX, CX, DX, BX, SP, BP, SI, DI] = [0, 1, 2, 3, 4, 5, 6, 7];
/** Those that only x86-64 has. */
export const [R8, R9, R10, R11, R12, R13, R14, R15] = [8, 9, 10, 11, 12, 13, 14, 15];
/** The first SSE register. */
export const XMM0 = 32;

/** The registers that have a low byte without a REX prefix. */
export const LEGACY_BYTE_REGISTERS = 0b1111;

/** The mask of some registers of one class. */
export function maskOf(registers: readonly Register[]): number {
  return registers.reduce((mask, register) => mask | (1 << (register & 31)), 0);
}

/** The class that holds values of a legal type. */
export function classOf(type: Type): number {
  return type.kind === "int" ? GENERAL : VECTOR;
}

/** Narrow integers are spilled as 32 bits, so that no spill needs a byte register. */
function spillSizeOf(type: Type): number {
  if (type.kind === "vector") return (type.length * type.element.bits) / 8;
  if (type.bits > 64) return 16;
  return type.bits === 64 ? 8 : 4;
}

const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

/** The general registers of a mode, less the stack pointer. */
export function everyRegister(wordBits: WordBits): number {
  return (wordBits === 64 ? 0xffff : 0xff) & ~(1 << SP);
}

/** The general registers that a call of a C function preserves. */
export function calleeSavedMask(wordBits: WordBits): number {
  return maskOf(wordBits === 64 ? [BX, BP, R12, R13, R14, R15] : [BX, BP, SI, DI]);
}

/** The registers of a mode. Those that need no saving come first, and among them those that need no REX prefix. */
export function registerFile(wordBits: WordBits, vectorSize: number): RegisterFile {
  const numbers = upTo(wordBits === 64 ? 16 : 8);
  const general = {
    names: numbers.map((register) => registerName(register, wordBits / 8)),
    order:
      wordBits === 64
        ? [AX, CX, DX, SI, DI, R8, R9, R10, R11, BX, BP, R14, R15, R12, R13]
        : [AX, CX, DX, SI, DI, BX, BP],
    calleeSaved: calleeSavedMask(wordBits),
    size: wordBits / 8,
    canSwap: true,
  };
  const vector = {
    names: numbers.map((n) => `xmm${n}`),
    order: numbers,
    calleeSaved: 0,
    size: vectorSize,
    canSwap: false,
  };
  return { classes: [general, vector], classOf, spillSizeOf };
}
