// Where the System V conventions put arguments and results. Clang has already split aggregates into scalars, and where
// the psABI is silent, as on several results or `fastcc`, this follows LLVM, so that the two can call each other.
import type { Register } from "@ordo/codegen";
import { type AbiPart, type Type, types } from "@ordo/core";
import { AX, CX, calleeSavedMask, DI, DX, R8, R9, R10, SI, SP, type WordBits, XMM0 } from "../description/registers.ts";

/** The rules of one calling convention. */
export interface Convention {
  readonly wordBits: WordBits;
  readonly integerRegisters: readonly Register[];
  /** Whether only arguments marked `inreg` take those registers. */
  readonly needsInreg: boolean;
  /** How many SSE registers take vectors. */
  readonly vectorRegisters: number;
  /** Whether they take `float` and `double` too, and return them. */
  readonly floatsUseSse: boolean;
  readonly nestRegister: Register;
  /** What the callee takes off the stack. */
  readonly pops: "nothing" | "result-address" | "arguments";
}

const SYSTEM_V_64: Convention = {
  wordBits: 64,
  integerRegisters: [DI, SI, DX, CX, R8, R9],
  needsInreg: false,
  vectorRegisters: 8,
  floatsUseSse: true,
  nestRegister: R10,
  pops: "nothing",
};

const SYSTEM_V_32: Convention = {
  wordBits: 32,
  integerRegisters: [AX, DX, CX],
  needsInreg: true,
  vectorRegisters: 3,
  floatsUseSse: false,
  nestRegister: CX,
  pops: "result-address",
};

const CONVENTIONS: Readonly<Record<WordBits, Readonly<Record<string, Convention>>>> = {
  64: { ccc: SYSTEM_V_64, fastcc: SYSTEM_V_64, coldcc: SYSTEM_V_64, x86_64_sysvcc: SYSTEM_V_64 },
  32: {
    ccc: SYSTEM_V_32,
    coldcc: SYSTEM_V_32,
    fastcc: {
      ...SYSTEM_V_32,
      integerRegisters: [CX, DX],
      needsInreg: false,
      floatsUseSse: true,
      nestRegister: AX,
      pops: "nothing",
    },
    x86_stdcallcc: { ...SYSTEM_V_32, pops: "arguments" },
    x86_fastcallcc: { ...SYSTEM_V_32, integerRegisters: [CX, DX], nestRegister: AX, pops: "arguments" },
    x86_thiscallcc: { ...SYSTEM_V_32, integerRegisters: [CX], needsInreg: false, pops: "arguments" },
  },
};

/** The convention of that name, if the mode has it. On i386 every variadic function follows the C convention. */
export function conventionOf(wordBits: WordBits, name: string, isVariadic: boolean): Convention | undefined {
  if (name === "ccc" && !isVariadic) return wordBits === 64 ? SYSTEM_V_64 : SYSTEM_V_32;
  const convention = Object.hasOwn(CONVENTIONS[wordBits], name) ? CONVENTIONS[wordBits][name] : undefined;
  return convention !== undefined && isVariadic && wordBits === 32 ? VARIADIC_32 : convention;
}

const VARIADIC_32: Convention = { ...SYSTEM_V_32, integerRegisters: [], vectorRegisters: 0 };

const CLOBBERS = {
  32: [0xff & ~calleeSavedMask(32) & ~(1 << SP), 0xff],
  64: [0xffff & ~calleeSavedMask(64) & ~(1 << SP), 0xffff],
};

/** The registers of each class that a call destroys. */
export function callClobbers(wordBits: WordBits): readonly number[] {
  return CLOBBERS[wordBits];
}

/** In place of a register: the part is on the stack. */
export const ON_STACK = -1;
/** In place of a register: the result is on the x87 stack. */
export const ON_X87 = -2;

/** Whether the part is a lane of a vector of `half` or `bfloat`. */
function isNarrowLane({ source }: AbiPart): boolean {
  return source.kind === "vector" && source.element.kind === "float" && source.element.bits === 16;
}

/** The type in which a part is on the stack. A narrow integer has a whole word there. */
export function stackTypeOf(part: AbiPart): Type {
  return part.type.kind === "int" && part.type.bits < 32 && !isNarrowLane(part) ? types.i32 : part.type;
}

/** Whether the part is a further piece of the SSE register before it: half of an `fp128`, or a lane of 16 bits. */
function continuesRegister({ type, source, index }: AbiPart): boolean {
  return type.kind === "int" && source.scalar.kind === "float" && (index * type.bits) % 128 !== 0;
}

/** The places of the arguments of a call. */
export class ArgumentLayout {
  /** For each part. The pieces of one SSE register all name it. */
  readonly registers: Register[] = [];
  /** For each part on the stack, its distance from the stack pointer at the call. */
  readonly offsets: number[] = [];
  integerCount = 0;
  vectorCount = 0;
  stackSize = 0;
  /** The bytes that the callee takes off the stack. */
  readonly popped: number;
  private readonly convention: Convention;

  constructor(convention: Convention, parts: readonly AbiPart[]) {
    this.convention = convention;
    for (const part of parts) {
      const register = this.takeRegister(part);
      this.registers.push(register);
      this.offsets.push(register === ON_STACK ? this.takeStack(part) : 0);
    }
    const popsResultAddress =
      convention.pops === "result-address" && parts[0]?.role === "sret" && this.registers[0] === ON_STACK;
    this.popped = convention.pops === "arguments" ? this.stackSize : popsResultAddress ? 4 : 0;
  }

  private takeRegister(part: AbiPart): Register {
    const { convention } = this;
    const { type, source } = part;
    const is64 = convention.wordBits === 64;
    if (part.role === "nest") return convention.nestRegister;
    if (part.role === "byval" || type === types.x86_fp80) return ON_STACK;
    if (continuesRegister(part)) return this.registers.at(-1)!;
    // An `i128` is never split between a register and the stack.
    const isWhole = is64 && source === types.i128;
    if (isWhole && part.index === 1 && this.registers.at(-1) === ON_STACK) return ON_STACK;
    if (type.kind === "int" && source.scalar.kind !== "float") {
      const needed = isWhole && part.index === 0 ? 2 : 1;
      const fits = this.integerCount + needed <= convention.integerRegisters.length;
      return fits && (part.isInRegister || !convention.needsInreg)
        ? convention.integerRegisters[this.integerCount++]
        : ON_STACK;
    }
    const isEligible =
      type.kind === "vector" ||
      isNarrowLane(part) ||
      is64 ||
      (type.kind === "float" && (convention.floatsUseSse || part.isInRegister));
    return isEligible && this.vectorCount < convention.vectorRegisters ? XMM0 + this.vectorCount++ : ON_STACK;
  }

  private takeStack(part: AbiPart): number {
    const { type, source } = part;
    const word = this.convention.wordBits / 8;
    if (isNarrowLane(part)) {
      if (!continuesRegister(part)) this.stackSize = roundUp(this.stackSize, 16) + 16;
      return this.stackSize - 16 + 2 * (part.index % 8);
    }
    let align = word;
    if (part.role === "byval") align = Math.max(word, part.align);
    else if (type.kind === "vector" || (type === types.x86_fp80 && word === 8)) align = 16;
    else if (source.bits === 128 && part.index === 0) align = 16;
    else if (type === types.double && this.convention.floatsUseSse) align = 8;
    const offset = roundUp(this.stackSize, align);
    const size = part.role === "byval" ? part.byValueSize : type.kind === "vector" ? 16 : type.bits / 8;
    this.stackSize = offset + roundUp(size, word);
    return offset;
  }
}

function roundUp(size: number, align: number): number {
  return Math.ceil(size / align) * align;
}

const INTEGER_RESULTS = [AX, DX, CX];

/** The register of each part of a result, or `undefined` if there are too few. */
export function placeResults(convention: Convention, parts: readonly AbiPart[]): Register[] | undefined {
  const is64 = convention.wordBits === 64;
  const registers: Register[] = [];
  let integers = 0;
  let vectors = 0;
  let extended = 0;
  for (const part of parts) {
    const { type, source, isInRegister } = part;
    if (type === types.x86_fp80 || (type.kind === "float" && !convention.floatsUseSse && !isInRegister)) {
      if (++extended > 2) return undefined;
      registers.push(ON_X87);
    } else if (type.kind === "int" && source.scalar.kind !== "float") {
      if (integers === INTEGER_RESULTS.length) return undefined;
      registers.push(INTEGER_RESULTS[integers++]);
    } else if (source.scalar === types.fp128 && !is64) return undefined;
    else if (continuesRegister(part)) {
      registers.push(registers.at(-1)!);
    } else {
      if (vectors >= (type.kind === "vector" ? 4 : is64 ? 2 : 3)) return undefined;
      registers.push(XMM0 + vectors++);
    }
  }
  return registers;
}
