// The calling conventions, as data. Clang has already split aggregates into scalars, and where no psABI speaks, as on
// several results or `fastcc`, the rows follow LLVM, so that the two can call each other. `places.ts` reads them.
import { NO_REGISTER, type Register } from "@ordo/codegen";
import type { AbiPart } from "@ordo/core";
import type { Features } from "../description/features.ts";
import {
  AX,
  BP,
  CX,
  calleeSavedMask,
  DI,
  DX,
  everyRegister,
  maskOf,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15,
  SI,
  type WordBits,
} from "../description/registers.ts";

/** The rules of one calling convention. */
export interface Convention {
  readonly wordBits: WordBits;
  /** Without SSE, the pieces of a float travel as any integers do. */
  readonly hasSse: boolean;
  readonly isVariadic?: boolean;
  readonly integerRegisters: readonly Register[];
  /** If integers of up to 16 bits have another list. Each argument takes the first register that is still free. */
  readonly narrowRegisters?: readonly Register[];
  /** Whether only arguments marked `inreg` take those registers. */
  readonly needsInreg: boolean;
  /** How many SSE registers take vectors. */
  readonly vectorRegisters: number;
  /** Whether they take `float` and `double` too, and return them. */
  readonly floatsUseSse: boolean;
  /** The arguments that have a register to themselves, or may take none. Where a role is not listed, it is an ordinary pointer. */
  readonly roleRegisters: Readonly<Partial<Record<AbiPart["role"], Register>>>;
  /**
   * Microsoft's way. An argument's position chooses its register, whatever its class, and it has a word on the stack
   * all the same. What does not fit a word goes by the address of a copy.
   */
  readonly isPositional: boolean;
  /** Whether an `i128` or `fp128` on the stack is aligned only as a word is. */
  readonly packsWideScalars?: boolean;
  readonly integerResults: readonly Register[];
  /** How many SSE registers return scalars. Two more floats may come back on the x87 stack. */
  readonly floatResults: number;
  /** The masks of the general and the SSE registers that the callee preserves, unless they hold its result. */
  readonly preserved: readonly [general: number, vector: number];
  /**
   * What the callee takes off the stack. `padded-arguments` are rounded up so that a tail call can change their size
   * and keep the stack aligned.
   */
  readonly pops: "nothing" | "result-address" | "arguments" | "padded-arguments";
}

const ALL_SSE = 0xffff;
const allBut = (...registers: Register[]): number => everyRegister(64) & ~maskOf(registers);

const SYSTEM_V_64: Convention = {
  wordBits: 64,
  hasSse: true,
  integerRegisters: [DI, SI, DX, CX, R8, R9],
  needsInreg: false,
  vectorRegisters: 8,
  floatsUseSse: true,
  roleRegisters: { nest: R10, swifterror: R12, swiftself: R13, swiftasync: R14 },
  isPositional: false,
  integerResults: [AX, DX, CX],
  floatResults: 2,
  preserved: [calleeSavedMask(64), 0],
  pops: "nothing",
};

const SWIFT_64: Convention = {
  ...SYSTEM_V_64,
  roleRegisters: { ...SYSTEM_V_64.roleRegisters, sret: AX },
  integerResults: [AX, DX, CX, R8],
  floatResults: 4,
};

const SYSTEM_V_32: Convention = {
  wordBits: 32,
  hasSse: true,
  integerRegisters: [AX, DX, CX],
  needsInreg: true,
  vectorRegisters: 3,
  floatsUseSse: false,
  roleRegisters: { nest: CX },
  isPositional: false,
  integerResults: [AX, DX, CX],
  floatResults: 3,
  preserved: [calleeSavedMask(32), 0],
  pops: "result-address",
};

const FAST_32: Convention = {
  ...SYSTEM_V_32,
  integerRegisters: [CX, DX],
  needsInreg: false,
  floatsUseSse: true,
  roleRegisters: { nest: AX },
  packsWideScalars: true,
  pops: "nothing",
};

/** The conventions of each mode, by their names in the IR. */
export const CONVENTIONS: Readonly<Record<WordBits, Readonly<Record<string, Convention>>>> = {
  64: {
    ccc: SYSTEM_V_64,
    x86_64_sysvcc: SYSTEM_V_64,
    fastcc: { ...SYSTEM_V_64, floatResults: 3 },
    tailcc: { ...SYSTEM_V_64, floatResults: 3, pops: "padded-arguments" },
    coldcc: { ...SYSTEM_V_64, preserved: [allBut(AX), ALL_SSE] },
    preserve_mostcc: { ...SYSTEM_V_64, preserved: [allBut(R11), 0] },
    preserve_allcc: { ...SYSTEM_V_64, preserved: [allBut(R11), ALL_SSE] },
    preserve_nonecc: {
      ...SYSTEM_V_64,
      integerRegisters: [R12, R13, R14, R15, DI, SI, DX, CX, R8, R9, R11, AX],
      narrowRegisters: SYSTEM_V_64.integerRegisters,
      roleRegisters: { nest: R10 },
      preserved: [maskOf([BP]), 0],
    },
    swiftcc: SWIFT_64,
    swifttailcc: { ...SWIFT_64, preserved: [calleeSavedMask(64) & allBut(R13, R14), 0], pops: "padded-arguments" },
    win64cc: {
      ...SYSTEM_V_64,
      integerRegisters: [CX, DX, R8, R9],
      vectorRegisters: 4,
      isPositional: true,
      preserved: [calleeSavedMask(64) | maskOf([SI, DI]), ALL_SSE & ~0x3f],
    },
  },
  32: {
    ccc: SYSTEM_V_32,
    coldcc: SYSTEM_V_32,
    swiftcc: SYSTEM_V_32,
    swifttailcc: { ...SYSTEM_V_32, pops: "padded-arguments" },
    fastcc: FAST_32,
    tailcc: { ...FAST_32, pops: "padded-arguments" },
    x86_stdcallcc: { ...SYSTEM_V_32, pops: "arguments" },
    x86_fastcallcc: {
      ...SYSTEM_V_32,
      integerRegisters: [CX, DX],
      roleRegisters: { nest: AX },
      packsWideScalars: true,
      pops: "arguments",
    },
    x86_thiscallcc: {
      ...SYSTEM_V_32,
      integerRegisters: [CX],
      needsInreg: false,
      roleRegisters: { nest: CX, sret: NO_REGISTER },
      packsWideScalars: true,
      pops: "arguments",
    },
  },
};

const VARIADIC_32: Convention = { ...SYSTEM_V_32, integerRegisters: [], vectorRegisters: 0 };

/** A variadic callee cannot know how much to pop. */
function lookUp(wordBits: WordBits, name: string, isVariadic: boolean): Convention | undefined {
  const convention = Object.hasOwn(CONVENTIONS[wordBits], name) ? CONVENTIONS[wordBits][name] : undefined;
  if (convention === undefined || !isVariadic) return convention;
  if (wordBits === 32) return VARIADIC_32;
  // A `va_list` knows only C's registers.
  if (!convention.isPositional && convention.integerRegisters !== SYSTEM_V_64.integerRegisters) return undefined;
  return { ...convention, isVariadic, pops: "nothing" };
}

/** What conventions differ by. */
export interface Mode {
  readonly wordBits: WordBits;
  readonly features: Features;
}

/** The convention of that name, if the mode has it. */
export function conventionOf({ wordBits, features }: Mode, name: string, isVariadic: boolean): Convention | undefined {
  const convention = lookUp(wordBits, name, isVariadic);
  if (convention === undefined || features.has("sse2")) return convention;
  return { ...convention, hasSse: false, vectorRegisters: 0, preserved: [convention.preserved[0], 0] };
}

/** The registers of each class that a call destroys, besides those of its result. */
export function clobbersOf({ wordBits, preserved: [general, vector] }: Convention): number[] {
  // The dynamic linker uses these two on the way to a function that it has not bound yet.
  const lazyBinding = wordBits === 64 ? maskOf([R10, R11]) : 0;
  return [(everyRegister(wordBits) & ~general) | lazyBinding, (wordBits === 64 ? ALL_SSE : 0xff) & ~vector];
}

/** Every register of each class, but the two that hold the frame. */
export function clobbersOfEverything(wordBits: WordBits): number[] {
  return [everyRegister(wordBits) & ~(1 << BP), wordBits === 64 ? ALL_SSE : 0xff];
}

const C_CLOBBERS = { 32: clobbersOf(SYSTEM_V_32), 64: clobbersOf(SYSTEM_V_64) };

/** The registers of each class that a call of a C function destroys. */
export function callClobbers(wordBits: WordBits): readonly number[] {
  return C_CLOBBERS[wordBits];
}
