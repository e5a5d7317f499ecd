// The vocabulary in which selection writes instructions for one function.
//
// `op` and `sse` take inputs and give the result in a fresh register, so instructions nest as expressions do. `assign`
// then has the last of them write the register that the value is wanted in, which saves a copy. `emit` is for the few
// instructions with several results or unnamed registers.
import {
  Address,
  type ExternalSymbol,
  type FrameObject,
  type MachineFunction,
  MachineInstruction,
  type Register,
  type Selection,
  type SelectionRules,
} from "@ordo/codegen";
import { type Constant, type DagNode, type Type, unsupported } from "@ordo/core";
import type { Feature } from "../description/features.ts";
import { GENERAL, VECTOR, type WordBits } from "../description/registers.ts";
import type { Form, Mnemonic, Width } from "../instructions/index.ts";
import type { InstructionSet, X86Opcode } from "../machine/opcodes.ts";
import { LOAD_GLOBAL_OFFSET_TABLE } from "../machine/pseudos.ts";
import { Relocation } from "../machine/relocations.ts";
import { instructionFor } from "./forms.ts";
import type { Arguments, General, Held, Input, Output, Vector, VectorArguments } from "./operands.ts";

/** The machine code of a function, as selection appends to it. */
export class Code {
  readonly selection: Selection;
  readonly function: MachineFunction;
  readonly set: InstructionSet;
  readonly wordBits: WordBits;
  readonly isPositionIndependent: boolean;
  /** The rules that put an `i1` into the flags. */
  readonly conditions: SelectionRules<Code, number>;
  /** The virtual registers, of those that cross blocks, that hold zeros above their values. */
  readonly zeroExtended: Set<Register> = new Set();
  /** The width of `sse` instructions: 256 for a node on vectors of that size. So one rule serves both sizes. */
  vectorWidth: 0 | 256 = 0;
  /** Those of the full product that was selected last. */
  lastFactors: readonly DagNode[] = [];
  /** The instruction that was appended last. */
  last: MachineInstruction = null!;
  /** The fresh register that `last` defines, or -1. */
  private latest: Register = -1;
  private readonly externalSymbols = new Map<string, ExternalSymbol>();
  private offsetTable: Register = -1;
  private scratchObject: FrameObject | null = null;

  constructor(selection: Selection, set: InstructionSet, conditions: SelectionRules<Code, number>) {
    this.selection = selection;
    this.function = selection.function;
    this.set = set;
    this.wordBits = set.wordBits;
    this.isPositionIndependent = selection.function.options.isPositionIndependent;
    this.conditions = conditions;
  }

  has(feature: Feature): boolean {
    return this.set.features.has(feature);
  }

  /** The register that holds the value of `node`. A cast between vectors changes nothing in it. */
  use(node: DagNode): Held {
    return this.selection.use(node.kind === "bitcast" && node.type.kind === "vector" ? node.operand0 : node) as Held;
  }

  /** The register in which to leave the value of the node being selected. */
  define(node: DagNode): Held {
    return this.selection.define(node) as Held;
  }

  /** Whether anything reads a result of `node` from a register. */
  needs(node: DagNode, index: number): boolean {
    const result = node.result(index);
    return result !== undefined && this.selection.isNeeded(result);
  }

  /** The register for a result of `node`, or a fresh one if nothing reads it. */
  defineResult(node: DagNode, index: number, type: Type = node.type): Held {
    return (this.needs(node, index) ? this.define(node.result(index)!) : this.selection.temporary(type)) as Held;
  }

  fresh(width: number): General {
    return this.function.newRegister(GENERAL, width === 64 ? 8 : 4) as General;
  }

  freshVector(size = this.vectorWidth === 256 ? 32 : 16): Vector {
    return this.function.newRegister(VECTOR, size) as Vector;
  }

  /** Says that the zeros above a value matter up to `width`, so that a spill keeps them. */
  widened(register: General, width: 32 | 64): General {
    this.function.widenRegister(register, width / 8);
    return register;
  }

  /** Makes `target` hold `value`, which must not be named again. */
  assign(target: Register, value: Register): void {
    if (value !== this.latest) this.selection.copy(target, value);
    else {
      this.last.registers[0] = target;
      this.function.releaseRegister(value);
    }
    this.latest = -1;
  }

  /** Appends an instruction at a width, in the best form for its inputs, and gives its result. */
  op<M extends Mnemonic>(stem: M, ...widthAndInputs: Arguments<M>): Output<M>;
  op(stem: Mnemonic, width: number, ...inputs: Input[]): Register {
    return this.compute(stem, width, inputs);
  }

  /** The same for an instruction on floats or vectors. With AVX it takes its VEX form. */
  sse<M extends Mnemonic>(stem: M, ...inputs: VectorArguments<M>): Output<M>;
  sse(stem: Mnemonic, ...inputs: Input[]): Register {
    return this.compute(stem, this.vectorWidth, inputs);
  }

  /** The same for inputs whose kinds are not known until now, as those of an intrinsic. */
  compute(stem: Mnemonic, width: number, inputs: Input[]): Register {
    const instruction = instructionFor(this, this.set.family(stem, width), inputs);
    this.add(instruction);
    if ((instruction.opcode as X86Opcode).resultSize > 0) this.latest = instruction.registers[0];
    return this.latest;
  }

  /** Appends a pseudo-instruction that defines the fresh register `result` first. */
  produce<Result extends Register>(opcode: X86Opcode, result: Result, uses: Register[] = [], immediate = 0): Result {
    this.append(opcode, [result, ...uses], null, immediate);
    this.latest = result;
    return result;
  }

  /** Appends an instruction of the table in one form. `registers` follow its constraints. */
  emit<M extends Mnemonic>(
    stem: M,
    form: Form<M>,
    width: Width<M>,
    registers: Register[],
    address: Address | null = null,
    immediate: number | bigint = 0,
  ): MachineInstruction {
    return this.append(this.set.get(stem, form, width), registers, address, immediate);
  }

  append(
    opcode: X86Opcode,
    registers: Register[],
    address: Address | null = null,
    immediate: number | bigint = 0,
  ): MachineInstruction {
    return this.add(new MachineInstruction(opcode, registers, address, immediate));
  }

  private add(instruction: MachineInstruction): MachineInstruction {
    const { opcode, immediate } = instruction as MachineInstruction & { opcode: X86Opcode };
    if (opcode.lacks !== "") throw unsupported(`${opcode.entry!.stem} without ${opcode.lacks}`, this.function.source);
    if (immediate < opcode.leastImmediate || immediate > opcode.mostImmediate)
      throw unsupported(`${opcode.entry!.stem} with the immediate ${immediate}`, this.function.source);
    this.selection.append(instruction);
    this.last = instruction;
    this.latest = -1;
    return instruction;
  }

  /** Keeps the last instruction where it is, exactly once. */
  pin(instruction = this.last): void {
    instruction.opcode = this.set.pin(instruction.opcode as X86Opcode);
  }

  integer(width: 32 | 64, value: number): General {
    return this.produce(this.set.get("mov", "ri", value < 0 ? width : 32), this.fresh(width), [], value);
  }

  /** Moves 32 or 64 bits from a general register to an SSE register, whose other lanes become zero. */
  toVector(bits: number, source: Register): Vector {
    return this.produce(this.set.get(bits === 64 ? "movq" : "movd", "xr", 0), this.freshVector(16), [source]);
  }

  fromVector(bits: number, source: Register): General {
    return this.produce(this.set.get(bits === 64 ? "movq" : "movd", "rx", 0), this.fresh(bits), [source]);
  }

  /** The one reference to a function of the run-time libraries, so that equal calls are seen to be equal. */
  externalSymbol(name: string): ExternalSymbol {
    if (!this.externalSymbols.has(name)) this.externalSymbols.set(name, { kind: "external", name });
    return this.externalSymbols.get(name)!;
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
    const align = type.kind === "vector" ? (type.length * type.element.bits) / 8 : type.bits > 64 ? 16 : type.bits / 8;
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
