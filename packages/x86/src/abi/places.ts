// Where a convention puts each part of the arguments and of the result. Caller and callee read the same answer.
import { alignUp } from "@ordo/assembler";
import { NO_REGISTER, type Register } from "@ordo/codegen";
import { type AbiPart, type Module, type Type, types } from "@ordo/core";
import { STACK_ALIGNMENT, XMM0 } from "../description/registers.ts";
import type { Convention } from "./conventions.ts";

/** In place of a register: the part is on the stack. */
export const ON_STACK: Register = NO_REGISTER;
/** In place of a register: the result is on the x87 stack. */
export const ON_X87 = -2;

/** Whether the part is a lane of a vector of `half` or `bfloat`. */
function isNarrowLane({ source }: AbiPart): boolean {
  return source.kind === "vector" && source.element.kind === "float" && source.element.bits === 16;
}

const isInteger = ({ type, source }: AbiPart): boolean => type.kind === "int" && source.scalar.kind !== "float";

const asPassed = ({ hasSse }: Convention, parts: readonly AbiPart[]): readonly AbiPart[] =>
  hasSse
    ? parts
    : parts.map((part) => (isInteger(part) ? part : { ...part, source: types.int(part.source.scalar.bits) }));

/** The bytes of a part, or of its copy if it is `byval`. */
export function sizeOf({ type, role, byValueSize }: AbiPart): number {
  if (role === "byval") return byValueSize;
  return (type.kind === "vector" ? type.length * type.element.bits : type.bits) / 8;
}

/** Whether the part fills a register of AVX. */
export const isWide = (part: AbiPart): boolean => part.type.kind === "vector" && sizeOf(part) > 16;

/** The type in which a part is on the stack. A narrow integer has a whole word there. */
export function stackTypeOf(part: AbiPart): Type {
  return part.type.kind === "int" && part.type.bits < 32 && !isNarrowLane(part) ? types.i32 : part.type;
}

/** Whether the part is a further piece of the SSE register before it: half of an `fp128`, or a lane of 16 bits. */
export function continuesRegister({ type, source, index }: AbiPart): boolean {
  return type.kind === "int" && source.scalar.kind === "float" && (index * type.bits) % 128 !== 0;
}

/** Whether the part's place holds the address of a copy. The pieces of one SSE register share a copy. */
export function isIndirect({ isPositional, hasSse }: Convention, { type, source, role }: AbiPart): boolean {
  if (!isPositional) return false;
  const isWideFloat =
    source.scalar.kind === "float" && (source.kind === "vector" ? type.kind === "int" : source.bits > 64);
  return role === "byval" || type.kind === "vector" || (isWideFloat && hasSse);
}

/** The places of the arguments of a call. */
export class ArgumentLayout {
  readonly convention: Convention;
  /** For each part. The pieces of one SSE register all name it. */
  readonly registers: Register[] = [];
  /** For each part on the stack, its distance from the stack pointer at the call. */
  readonly offsets: number[] = [];
  /** Under a positional convention, this counts every argument. */
  integerCount = 0;
  vectorCount = 0;
  stackSize = 0;
  /** What the callee expects of the stack pointer, where that may be more than usual. */
  stackAlignment = 1;
  /** The bytes that the callee takes off the stack. */
  readonly popped: number;
  private taken = 0;

  /** The first `inRegisters` words of integers count as marked `inreg`, as `-mregparm` has it for library calls. */
  constructor(convention: Convention, parts: readonly AbiPart[], module: Module, inRegisters = 0) {
    const { pops, isPositional, wordBits, integerRegisters } = convention;
    const word = wordBits / 8;
    this.convention = convention;
    let left = inRegisters;
    for (const part of asPassed(convention, parts)) {
      if (isInteger(part) && part.count - part.index > left) left = 0;
      const isMarked = part.isInRegister || (isInteger(part) && left-- > 0);
      const own = convention.roleRegisters[part.role];
      const register = own ?? (isPositional ? this.takePosition(part) : this.takeRegister(part, isMarked));
      this.registers.push(register);
      if (register !== ON_STACK) this.offsets.push(0);
      else this.offsets.push(isPositional ? word * (this.integerCount - 1) : this.takeStack(part));
    }
    if (isPositional) this.stackSize = word * Math.max(this.integerCount, integerRegisters.length);
    if (pops === "padded-arguments") {
      const alignment = module.flag("override-stack-alignment") || STACK_ALIGNMENT;
      this.stackSize = alignUp(this.stackSize + word, alignment) - word;
    }
    if (pops === "result-address") this.popped = parts[0]?.role === "sret" && this.registers[0] === ON_STACK ? word : 0;
    else this.popped = pops === "nothing" ? 0 : this.stackSize;
  }

  private takePosition(part: AbiPart): Register {
    if (continuesRegister(part)) return this.registers.at(-1)!;
    const position = this.integerCount++;
    const general = this.convention.integerRegisters[position];
    if (general === undefined) return ON_STACK;
    return isInteger(part) || isIndirect(this.convention, part) ? general : XMM0 + position;
  }

  private takeRegister(part: AbiPart, isMarked: boolean): Register {
    const { convention } = this;
    const { type, source } = part;
    const is64 = convention.wordBits === 64;
    if (part.role === "byval" || type === types.x86_fp80) return ON_STACK;
    // A `va_list` has room for only the low half of a register. As in LLVM, the named arguments go the same way.
    if (convention.isVariadic && isWide(part)) return ON_STACK;
    const isInGeneral = isInteger(part) || (!is64 && source === types.fp128);
    if (!isInGeneral && continuesRegister(part)) return this.registers.at(-1)!;
    // An `i128` is never split between a register and the stack.
    const isWhole = is64 && source === types.i128;
    if (isWhole && part.index === 1 && this.registers.at(-1) === ON_STACK) return ON_STACK;
    if (isInGeneral) {
      const { integerRegisters, narrowRegisters = integerRegisters, needsInreg } = convention;
      const needed = isWhole && part.index === 0 ? 2 : 1;
      if (this.integerCount + needed > integerRegisters.length || (needsInreg && !isMarked)) return ON_STACK;
      const choices = source.kind === "int" && source.bits <= 16 ? narrowRegisters : integerRegisters;
      const register = choices.find((choice) => (this.taken & (1 << choice)) === 0);
      if (register === undefined) return ON_STACK;
      this.taken |= 1 << register;
      this.integerCount++;
      return register;
    }
    const isEligible =
      type.kind === "vector" ||
      isNarrowLane(part) ||
      is64 ||
      (type.kind === "float" && (convention.floatsUseSse || isMarked));
    return isEligible && this.vectorCount < convention.vectorRegisters ? XMM0 + this.vectorCount++ : ON_STACK;
  }

  private takeStack(part: AbiPart): number {
    const { type, source } = part;
    const word = this.convention.wordBits / 8;
    if (isNarrowLane(part)) {
      if (!continuesRegister(part)) this.stackSize = alignUp(this.stackSize, 16) + 16;
      return this.stackSize - 16 + 2 * (part.index % 8);
    }
    let align = word;
    if (part.role === "byval") align = Math.max(word, part.align);
    else if (type.kind === "vector") align = sizeOf(part);
    else if (type === types.x86_fp80 && word === 8) align = 16;
    else if (source.bits === 128 && part.index === 0 && !this.convention.packsWideScalars) align = 16;
    else if (type === types.double && this.convention.floatsUseSse) align = 8;
    const offset = alignUp(this.stackSize, align);
    this.stackSize = offset + alignUp(sizeOf(part), word);
    this.stackAlignment = Math.max(this.stackAlignment, part.role === "byval" || isWide(part) ? align : 1);
    return offset;
  }
}

const VECTOR_RESULTS = 4;
const X87_RESULTS = 2;

/** The register of each part of a result, or `undefined` if there are too few. */
export function placeResults(convention: Convention, parts: readonly AbiPart[]): Register[] | undefined {
  const { wordBits, integerResults, floatResults, floatsUseSse } = convention;
  const registers: Register[] = [];
  let integers = 0;
  let vectors = 0;
  let extended = 0;
  for (const part of asPassed(convention, parts)) {
    const { type, source, isInRegister } = part;
    const fitsSse = type !== types.x86_fp80 && (floatsUseSse || isInRegister) && vectors < floatResults;
    if (type.kind === "float" && !fitsSse) {
      if (++extended > X87_RESULTS) return undefined;
      registers.push(ON_X87);
    } else if (isInteger(part)) {
      if (integers === integerResults.length) return undefined;
      registers.push(integerResults[integers++]);
    } else if (source.scalar === types.fp128 && wordBits === 32) return undefined;
    else if (continuesRegister(part)) registers.push(registers.at(-1)!);
    else {
      if (vectors >= (type.kind === "vector" ? VECTOR_RESULTS : floatResults)) return undefined;
      registers.push(XMM0 + vectors++);
    }
  }
  return registers;
}
