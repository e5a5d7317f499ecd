// The vocabulary in which selection writes instructions for one function.
//
// An integer narrower than its register may have anything in the bits above it, so that most narrow operations run
// at 32 bits. An `i1` is exactly 0 or 1 in its low byte. A method that computes a value takes its target last, makes
// a fresh register if there is none, and returns it.
import {
  Address,
  type FrameObject,
  type MachineFunction,
  MachineInstruction,
  type Register,
  type Selection,
} from "@ordo/codegen";
import { type Constant, type DagNode, type Type, types } from "@ordo/core";
import { GENERAL, VECTOR, type WordBits } from "../description/registers.ts";
import type { InstructionSet, X86Opcode } from "../machine/opcodes.ts";
import { LOAD_GLOBAL_OFFSET_TABLE } from "../machine/pseudos.ts";
import { Relocation } from "../machine/relocations.ts";

/** An operand in a register or in memory. */
export type Source = Register | Address;

/** Selects the nodes of one kind. */
export type NodeSelector = (code: Code, node: DagNode) => void;

/** The width at which to compute on a type when only its own bits matter. */
export function workingWidth(type: Type): number {
  return type.bits === 64 ? 64 : 32;
}

/** Whether `node` is a constant that an instruction can hold. */
export function isImmediate(node: DagNode): boolean {
  if (node.kind !== "int") return false;
  const { small } = node;
  return small === (small | 0);
}

/** The immediate for a constant node. `true` is 1. */
export function immediateOf(node: DagNode): number {
  return node.type === types.i1 ? node.small & 1 : node.small;
}

/** Each of its users may ask about a node, so the search for an export is cut short. */
const MOST_USES_SEARCHED = 8;

/** Whether `node` is seen to be used by another block. */
export function isExported(node: DagNode): boolean {
  for (let use = node.firstUse, seen = 0; use !== null && seen < MOST_USES_SEARCHED; use = use.next, seen++) {
    if (use.user.kind === "export" || use.user.kind === "br") return true;
  }
  return false;
}

/** The machine code of a function, as selection appends to it. */
export class Code {
  readonly selection: Selection;
  readonly function: MachineFunction;
  readonly set: InstructionSet;
  readonly wordBits: WordBits;
  readonly isPositionIndependent: boolean;
  /** The virtual registers, of those that cross blocks, that hold zeros above their values. */
  readonly zeroExtended: Set<Register> = new Set();
  private offsetTable: Register = -1;
  private scratchObject: FrameObject | null = null;

  constructor(selection: Selection, set: InstructionSet) {
    this.selection = selection;
    this.function = selection.function;
    this.set = set;
    this.wordBits = set.wordBits;
    this.isPositionIndependent = selection.function.options.isPositionIndependent;
  }

  /** The register that holds the value of `node`. */
  use(node: DagNode): Register {
    return this.selection.use(node);
  }

  /** The register in which to leave the value of the node being selected. */
  define(node: DagNode): Register {
    return this.selection.define(node);
  }

  /** Whether anything reads a result of `node` from a register. */
  needs(node: DagNode, index: number): boolean {
    const result = node.result(index);
    return result !== undefined && this.selection.isNeeded(result);
  }

  /** The register for a result of `node`, or a fresh one if nothing reads it. */
  defineResult(node: DagNode, index: number, type: Type = node.type): Register {
    return this.needs(node, index) ? this.define(node.result(index)!) : this.selection.temporary(type);
  }

  fresh(width: number): Register {
    return this.function.newRegister(GENERAL, width === 64 ? 8 : 4);
  }

  freshVector(size = 16): Register {
    return this.function.newRegister(VECTOR, size);
  }

  copy(source: Register, target: Register): Register {
    this.selection.copy(target, source);
    return target;
  }

  append(
    opcode: X86Opcode,
    registers: Register[],
    address: Address | null = null,
    immediate: number | bigint = 0,
  ): MachineInstruction {
    const instruction = new MachineInstruction(opcode, registers, address, immediate);
    this.selection.append(instruction);
    return instruction;
  }

  /** Appends an instruction of the table. `registers` follow its constraints. */
  emit(
    stem: string,
    form: string,
    width: number,
    registers: Register[],
    address: Address | null = null,
    immediate: number | bigint = 0,
  ): MachineInstruction {
    const instruction = new MachineInstruction(this.set.get(stem, form, width), registers, address, immediate);
    this.selection.append(instruction);
    return instruction;
  }

  /** Keeps an instruction where it is, exactly once. */
  pin(instruction: MachineInstruction): void {
    instruction.opcode = this.set.pin(instruction.opcode as X86Opcode);
  }

  integer(width: number, value: number, target = this.fresh(width)): Register {
    this.emit("mov", "ri", value < 0 ? width : 32, [target], null, value);
    return target;
  }

  /** `lhs op rhs`, as with `add`. */
  binary(stem: string, width: number, lhs: Register, rhs: Source, target = this.fresh(width)): Register {
    if (typeof rhs === "number") this.emit(stem, "rr", width, [target, lhs, rhs]);
    else this.emit(stem, "rm", width, [target, lhs], rhs);
    return target;
  }

  withImmediate(stem: string, width: number, lhs: Register, immediate: number, target = this.fresh(width)): Register {
    this.emit(stem, "ri", width, [target, lhs], null, immediate);
    return target;
  }

  /** An operation that writes a new register, as `movzb` does. */
  unary(stem: string, width: number, source: Source, target = this.fresh(width)): Register {
    if (typeof source === "number") this.emit(stem, "rr", width, [target, source]);
    else this.emit(stem, "rm", width, [target], source);
    return target;
  }

  /** An operation that overwrites its one operand, as `neg` does. */
  inPlace(stem: string, width: number, source: Register, target = this.fresh(width)): Register {
    this.emit(stem, "r", width, [target, source]);
    return target;
  }

  /** `lhs op rhs` in SSE registers, with an immediate if the instruction takes one. */
  sse(stem: string, lhs: Register, rhs: Source, target = this.freshVector(), immediate = -1): Register {
    if (typeof rhs === "number") this.emit(stem, immediate < 0 ? "xx" : "xxi", 0, [target, lhs, rhs], null, immediate);
    else this.emit(stem, immediate < 0 ? "xm" : "xmi", 0, [target, lhs], rhs, immediate);
    return target;
  }

  /** An SSE operation that writes a new register, as `sqrtps` and `pshufd` do. */
  sseUnary(stem: string, source: Source, target = this.freshVector(), immediate = -1): Register {
    if (typeof source === "number") this.emit(stem, immediate < 0 ? "xx" : "xxi", 0, [target, source], null, immediate);
    else this.emit(stem, immediate < 0 ? "xm" : "xmi", 0, [target], source, immediate);
    return target;
  }

  sseShift(stem: string, source: Register, count: number, target = this.freshVector()): Register {
    this.emit(stem, "xi", 0, [target, source], null, count);
    return target;
  }

  /** Moves 32 or 64 bits from a general register to an SSE register, whose other lanes become zero. */
  toVector(width: number, source: Register, target = this.freshVector()): Register {
    this.emit(width === 64 ? "movq" : "movd", "xr", 0, [target, source]);
    return target;
  }

  fromVector(width: number, source: Register, target = this.fresh(width)): Register {
    this.emit(width === 64 ? "movq" : "movd", "rx", 0, [target, source]);
    return target;
  }

  /** The address of the global offset table, which position-independent code for i386 computes once. */
  globalOffsetTable(): Register {
    if (this.offsetTable < 0) {
      this.offsetTable = this.fresh(32);
      this.selection.inEntry(() => this.append(LOAD_GLOBAL_OFFSET_TABLE, [this.offsetTable]));
    }
    return this.offsetTable;
  }

  /** The address of something that is linked into the same program or library as this code. */
  localAddress(symbol: NonNullable<Address["symbol"]>): Address {
    const address = new Address();
    address.symbol = symbol;
    if (this.wordBits === 32 && this.isPositionIndependent) {
      address.base = this.globalOffsetTable();
      address.relocation = Relocation.GOTOFF;
    }
    return address;
  }

  /** The address of a read-only copy of `value`. */
  pooled(value: Constant): Address {
    const { type } = value;
    const align = type.kind === "vector" || type.bits > 64 ? 16 : type.bits / 8;
    const address = this.localAddress(this.function.poolConstant(value, align));
    address.isInvariant = true;
    return address;
  }

  /** An address in 32 bytes of the frame that are free again once the current node is done. */
  scratch(offset = 0): Address {
    this.scratchObject ??= this.function.frame.addLocal(32, 16);
    return Address.inFrame(this.scratchObject, offset);
  }
}
