// States a machine function as a problem for the allocator, and remembers what each of its numbers stands for.
import { ANY_REGISTER, OperandFlag, type Problem } from "@ordo/regalloc";
import type { LoopNest } from "../layout/loop-nest.ts";
import type { Address } from "../machine/address.ts";
import type { Edge, MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import { OpcodeTrait, Pseudo } from "../machine/opcode.ts";
import { FIRST_VIRTUAL, isVirtual, type Register } from "../machine/register.ts";
import { isRecomputable } from "./recomputation.ts";

/** Stands for the operand of a register that is physical already. */
export const NO_OPERAND = -1;

/** A function, as the allocator is told of it. */
export class Description {
  /** By the allocator's instruction. The terminators of a block are one, and the first of them is listed. */
  readonly instructions: MachineInstruction[] = [];
  /** By the allocator's edge. */
  readonly edges: Edge[] = [];
  /** For each instruction but copies, in order: the operand of each register, then of an address's base and index. */
  readonly operands: number[] = [];
  /** By value: the instruction that can compute it anywhere. */
  readonly recipes: (MachineInstruction | null)[];
  /** By slot: the unchanging memory that a value lives in. */
  readonly homes: Address[] = [];
  private readonly problem: Problem;
  private readonly fn: MachineFunction;
  private readonly nest: LoopNest;
  private readonly canFold: boolean;

  /** Fills `problem`, which is empty. */
  constructor(problem: Problem, fn: MachineFunction, nest: LoopNest, canFold: boolean) {
    this.problem = problem;
    this.fn = fn;
    this.nest = nest;
    this.canFold = canFold;
    this.recipes = new Array(fn.registerLimit - FIRST_VIRTUAL).fill(null);
    for (let register = FIRST_VIRTUAL; register < fn.registerLimit; register++) {
      problem.addValue(fn.classOf(register), fn.sizeOf(register));
    }
    for (const block of nest.blocks) this.addBlock(block);
  }

  private addBlock(block: MachineBlock): void {
    const { problem } = this;
    problem.addBlock(block.frequency);
    for (const parameter of block.parameters) problem.addParameter(parameter - FIRST_VIRTUAL);
    let isInTerminators = false;
    for (let at = block.first; at !== null; at = at.next) {
      if (!isInTerminators) this.instructions.push(at);
      if (at.opcode === Pseudo.copy) {
        problem.addCopy(at.registers[0] - FIRST_VIRTUAL, at.registers[1] - FIRST_VIRTUAL);
        continue;
      }
      if (!isInTerminators) problem.addInstruction();
      isInTerminators = at.has(OpcodeTrait.Terminator);
      this.addOperands(at);
      if (at.landingPad !== null) this.addEdge(at.landingPad.predecessors[0]);
    }
    for (const edge of block.successors) if (edge.kind !== "unwind") this.addEdge(edge);
  }

  private addEdge(edge: Edge): void {
    const target = this.nest.positionOf(edge.target);
    this.edges.push(edge);
    if (edge.kind === "unwind") this.problem.addAbnormalEdge(target);
    else this.problem.addEdge(target, edge.frequency);
    for (const argument of edge.arguments) this.problem.addArgument(argument - FIRST_VIRTUAL);
  }

  private addOperands(instruction: MachineInstruction): void {
    const { problem, operands } = this;
    const { registers, constraints, address, clobbers } = instruction;
    const first = operands.length;
    for (let i = 0; i < registers.length; i++) {
      const { isDef, mask, isExclusive } = constraints[i];
      if (isDef || !isVirtual(registers[i])) operands.push(NO_OPERAND);
      else {
        const flags = (isExclusive ? OperandFlag.Late : 0) | this.stackFlag(instruction, i);
        operands.push(problem.use(registers[i] - FIRST_VIRTUAL, mask, flags));
      }
    }
    if (address !== null) {
      const flags = instruction.has(OpcodeTrait.ReadsAddressLate) ? OperandFlag.Late : 0;
      operands.push(this.addAddressUse(address.base, flags), this.addAddressUse(address.index, flags));
    }
    for (let i = 0; i < registers.length; i++) {
      if (constraints[i].isDef && isVirtual(registers[i])) operands[first + i] = this.addDef(instruction, i, first);
    }
    for (let i = 0; i < clobbers.length; i++) if (clobbers[i] !== 0) problem.clobber(i, clobbers[i]);
  }

  private addAddressUse(register: Register, flags: number): number {
    return isVirtual(register) ? this.problem.use(register - FIRST_VIRTUAL, ANY_REGISTER, flags) : NO_OPERAND;
  }

  private addDef(instruction: MachineInstruction, position: number, first: number): number {
    const { problem, operands } = this;
    const { mask, isExclusive, tiedTo, commutesWith, prefers } = instruction.constraints[position];
    const value = instruction.registers[position] - FIRST_VIRTUAL;
    if (tiedTo >= 0) {
      const other = commutesWith < 0 ? NO_OPERAND : operands[first + commutesWith];
      return problem.defineTied(value, operands[first + tiedTo], other);
    }
    if (!isRecomputable(instruction)) {
      const def = problem.define(
        value,
        mask,
        (isExclusive ? OperandFlag.Early : 0) | this.stackFlag(instruction, position),
      );
      if (prefers >= 0 && operands[first + prefers] !== NO_OPERAND) problem.preferSame(def, operands[first + prefers]);
      return def;
    }
    this.recipes[value] = instruction;
    if (instruction.has(OpcodeTrait.PlainLoad)) this.homes[problem.setHome(value)] = instruction.address!;
    else problem.setRematerializable(value);
    return problem.define(value);
  }

  /** A slot holds exactly the bytes of its value: a read must not run past them, and a write must cover them. */
  private stackFlag(instruction: MachineInstruction, position: number): number {
    const { constraints, registers } = instruction;
    const { memoryBytes, isDef } = constraints[position];
    if (memoryBytes === 0 || !this.canFold || instruction.address !== null) return 0;
    if (instruction.has(OpcodeTrait.Exit)) return 0;
    const size = this.fn.sizeOf(registers[position]);
    if (isDef ? memoryBytes !== size : memoryBytes > size) return 0;
    for (let i = 0; i < constraints.length; i++) {
      if (constraints[i].tiedTo === position && this.fn.sizeOf(registers[i]) !== memoryBytes) return 0;
    }
    return OperandFlag.OrStack;
  }
}
