// States a machine function as a problem for the allocator, and remembers what each of its numbers stands for.
import { ANY_REGISTER, OperandFlag, type Problem } from "@ordo/regalloc";
import type { LoopNest } from "../layout/loop-nest.ts";
import type { Address } from "../machine/address.ts";
import type { Edge, MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import { OpcodeTrait, Pseudo } from "../machine/opcode.ts";
import { FIRST_VIRTUAL } from "../machine/register.ts";
import { isRecomputable } from "./recomputation.ts";

const { Terminator, ReadsAddressLate, Exit, PlainLoad } = OpcodeTrait;
const { Early, Late, OrStack } = OperandFlag;
const COPY = Pseudo.copy;

/**
 * A function, as the allocator is told of it. The terminators of a block are one instruction there. The operands of an
 * instruction are its virtual registers in this order: the uses, the base and index of the address, the defs.
 */
export class Description {
  /** By the allocator's edge. */
  readonly edges: Edge[] = [];
  /** By value: the instruction that can compute it anywhere. */
  readonly recipes: (MachineInstruction | undefined)[];
  /** By slot: the unchanging memory that a value lives in. */
  readonly homes: Address[] = [];
  private readonly problem: Problem;
  private readonly fn: MachineFunction;
  private readonly canFold: boolean;
  /** By position in the current instruction: the operand of a use, or -1 if its register is physical. */
  private readonly uses: number[] = [];

  /** Fills `problem`, which is empty. */
  constructor(problem: Problem, fn: MachineFunction, { blocks }: LoopNest, canFold: boolean) {
    const { classes, sizes } = fn;
    this.problem = problem;
    this.fn = fn;
    this.canFold = canFold;
    this.recipes = new Array(classes.length);
    for (let value = 0; value < classes.length; value++) problem.addValue(classes[value], sizes[value]);
    for (let index = 0; index < blocks.length; index++) this.addBlock(blocks[index]);
  }

  private addBlock(block: MachineBlock): void {
    const { problem } = this;
    const { parameters, successors } = block;
    problem.addBlock(block.frequency);
    for (let i = 0; i < parameters.length; i++) problem.addParameter(parameters[i] - FIRST_VIRTUAL);
    let isInTerminators = false;
    for (let at = block.first; at !== null; at = at.next) {
      const { opcode, registers, clobbers } = at;
      if (opcode === COPY) {
        problem.addCopy(registers[0] - FIRST_VIRTUAL, registers[1] - FIRST_VIRTUAL);
        continue;
      }
      if (!isInTerminators) problem.addInstruction();
      isInTerminators = (opcode.traits & Terminator) !== 0;
      if (registers.length > 0 || at.address !== null) this.addOperands(at);
      for (let i = 0; i < clobbers.length; i++) if (clobbers[i] !== 0) problem.clobber(i, clobbers[i]);
      if (at.landingPad !== null) this.addEdge(at.landingPad.predecessors[0]);
    }
    for (let i = 0; i < successors.length; i++) if (successors[i].kind !== "unwind") this.addEdge(successors[i]);
  }

  private addEdge(edge: Edge): void {
    const { problem } = this;
    const passed = edge.arguments;
    this.edges.push(edge);
    if (edge.kind === "unwind") problem.addAbnormalEdge(edge.target.position);
    else problem.addEdge(edge.target.position, edge.frequency);
    for (let i = 0; i < passed.length; i++) problem.addArgument(passed[i] - FIRST_VIRTUAL);
  }

  private addOperands(instruction: MachineInstruction): void {
    const { problem, uses } = this;
    const { registers, constraints, address } = instruction;
    let endOfDefs = 0;
    for (let i = 0; i < registers.length; i++) {
      const constraint = constraints[i];
      const value = registers[i] - FIRST_VIRTUAL;
      if (value < 0 || constraint.isDef) {
        uses[i] = -1;
        if (value >= 0) endOfDefs = i + 1;
        continue;
      }
      const stackFlag = address === null && constraint.memoryBytes !== 0 ? this.stackFlag(instruction, i) : 0;
      uses[i] = problem.use(value, constraint.mask, constraint.isExclusive ? Late | stackFlag : stackFlag);
    }
    if (address !== null) {
      const { base, index } = address;
      const flags = (instruction.opcode.traits & ReadsAddressLate) !== 0 ? Late : 0;
      if (base >= FIRST_VIRTUAL) problem.use(base - FIRST_VIRTUAL, ANY_REGISTER, flags);
      if (index >= FIRST_VIRTUAL) problem.use(index - FIRST_VIRTUAL, ANY_REGISTER, flags);
    }
    for (let i = 0; i < endOfDefs; i++) if (uses[i] < 0 && registers[i] >= FIRST_VIRTUAL) this.addDef(instruction, i);
  }

  private addDef(instruction: MachineInstruction, position: number): void {
    const { problem, uses } = this;
    const constraint = instruction.constraints[position];
    const value = instruction.registers[position] - FIRST_VIRTUAL;
    const { tiedTo, commutesWith } = constraint;
    if (tiedTo >= 0) problem.defineTied(value, uses[tiedTo], commutesWith < 0 ? -1 : uses[commutesWith]);
    else if (isRecomputable(instruction)) {
      this.recipes[value] = instruction;
      if (instruction.has(PlainLoad)) this.homes[problem.setHome(value)] = instruction.address!;
      else problem.setRematerializable(value);
      problem.define(value);
    } else {
      const { mask, isExclusive, memoryBytes, prefers } = constraint;
      const stackFlag = instruction.address === null && memoryBytes !== 0 ? this.stackFlag(instruction, position) : 0;
      const def = problem.define(value, mask, isExclusive ? Early | stackFlag : stackFlag);
      if (prefers >= 0 && uses[prefers] >= 0) problem.preferSame(def, uses[prefers]);
    }
  }

  /** A slot holds exactly the bytes of its value: a read must not run past them, and a write must cover them. */
  private stackFlag(instruction: MachineInstruction, position: number): number {
    const { constraints, registers } = instruction;
    const { memoryBytes, memoryAlignment, isDef } = constraints[position];
    const { sizes } = this.fn;
    if (!this.canFold || (instruction.opcode.traits & Exit) !== 0) return 0;
    const size = sizes[registers[position] - FIRST_VIRTUAL];
    if (memoryAlignment > this.fn.frame.spillAlignment) return 0;
    if (isDef ? memoryBytes !== size : memoryBytes > size) return 0;
    for (let i = 0; i < constraints.length; i++) {
      if (constraints[i].tiedTo === position && sizes[registers[i] - FIRST_VIRTUAL] !== memoryBytes) return 0;
    }
    return OrStack;
  }
}
