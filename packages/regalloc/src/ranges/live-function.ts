/** The state of one allocation that all phases share. */
import { type Location, NOWHERE, slotLocation } from "../allocation.ts";
import { RegisterFile } from "../assign/register-file.ts";
import { IntList } from "../int-list.ts";
import { DEF, EARLY, NO_HOME, type Problem } from "../problem.ts";
import { isSingleRegister, lowestRegister } from "../register-mask.ts";
import { ControlFlow } from "./control-flow.ts";
import { LiveValue, type Segment } from "./live-value.ts";

/** What the allocator counts. The README describes each. */
export type Statistics = Record<"bundles" | "evictions" | "splits" | "spills" | "reloads" | "moves" | "steps", number>;

const locationStorage = new IntList();

/** A problem with its copies resolved into values, and the allocation so far. */
export class LiveFunction {
  readonly problem: Problem;
  readonly flow: ControlFlow;
  /** One for each class. */
  readonly files: RegisterFile[];
  /** In order of definition. */
  readonly values: LiveValue[] = [];
  /** The value of each operand. The two operands of a commuted pair have traded values. */
  readonly operands: LiveValue[] = [];
  readonly locations: Int32Array;
  /** Pairs of operands that are commuted. */
  readonly commuted: number[] = [];
  /** Pairs of a use and the tied def whose location it has. */
  readonly followers: number[] = [];
  /** Registers that hold a spilled value for one instruction, while its piece stays in the slot. */
  readonly reloads: Segment[] = [];
  readonly slotSizes: number[] = [];
  readonly statistics: Statistics = { bundles: 0, evictions: 0, splits: 0, spills: 0, reloads: 0, moves: 0, steps: 0 };
  private readonly byId: (LiveValue | null)[];

  constructor(problem: Problem) {
    this.problem = problem;
    this.flow = new ControlFlow(problem);
    this.files = problem.classes.map((description, index) => new RegisterFile(description, index, this.flow));
    this.locations = locationStorage.filled(problem.operandValue.length, NOWHERE);
    this.byId = new Array(problem.valueClass.length).fill(null);
    for (let slot = 0; slot < problem.homeSize.length; slot++) this.slotSizes.push(problem.homeSize.data[slot]);
    for (let block = 0; block < this.flow.blockCount; block++) this.defineValues(block);
    for (let operand = 0; operand < problem.operandValue.length; operand++) {
      this.operands.push(this.value(problem.operandValue.data[operand]));
    }
  }

  /** The value that `id` is, or is a copy of. */
  value(id: number): LiveValue {
    return this.byId[id] ?? this.resolveCopy(id);
  }

  /** The value that `edge` passes to the parameter with the given index. */
  argument(edge: number, parameter: number): LiveValue {
    return this.value(this.problem.edgeArguments.data[this.problem.edgeFirstArgument.data[edge] + parameter]);
  }

  /** The one register that `operand` allows, or -1. */
  fixedRegister(operand: number): number {
    const { operandMask, operandValue, valueClass } = this.problem;
    const mask = operandMask.data[operand] & this.files[valueClass.data[operandValue.data[operand]]].allocatable;
    return isSingleRegister(mask) ? lowestRegister(mask) : -1;
  }

  addSlot(size: number): Location {
    return slotLocation(this.slotSizes.push(size) - 1);
  }

  private resolveCopy(id: number): LiveValue {
    const source = this.problem.valueSource.data;
    let root = id;
    for (let steps = 0; this.byId[root] === null; steps++) {
      if (steps > this.byId.length) throw new Error(`register allocation: value ${root} is used but never defined`);
      root = source[root];
    }
    const value = this.byId[root]!;
    for (let copy = id; copy !== root; copy = source[copy]) this.byId[copy] = value;
    return value;
  }

  private defineValues(block: number): void {
    const { firstParameter, parameters, firstInstruction, firstOperand, operandFlags, operandTie } = this.problem;
    for (let index = firstParameter.data[block]; index < firstParameter.data[block + 1]; index++) {
      this.define(parameters.data[index], this.flow.start[block], true).parameter = index - firstParameter.data[block];
    }
    let early = this.flow.start[block];
    for (
      let instruction = firstInstruction.data[block];
      instruction < firstInstruction.data[block + 1];
      instruction++
    ) {
      early += 2;
      for (let operand = firstOperand.data[instruction]; operand < firstOperand.data[instruction + 1]; operand++) {
        const flags = operandFlags.data[operand];
        if ((flags & DEF) === 0) continue;
        const fixed = this.fixedRegister(operand);
        // A tied def starts early, as a copy of its use. With a fixed register the two are simply both fixed.
        const isTied = operandTie.data[operand] >= 0;
        const position = (flags & EARLY) !== 0 || (isTied && fixed < 0) ? early : early + 1;
        this.define(this.problem.operandValue.data[operand], position, isTied).fixedRegister = fixed;
      }
    }
  }

  private define(id: number, position: number, dependsOnOthers: boolean): LiveValue {
    const { valueClass, valueSize, valueHome } = this.problem;
    if (this.byId[id] !== null) throw new Error(`register allocation: value ${id} is defined twice`);
    const home = dependsOnOthers ? NO_HOME : valueHome.data[id];
    const value = new LiveValue(id, valueClass.data[id], valueSize.data[id], home, position);
    this.byId[id] = value;
    this.values.push(value);
    return value;
  }
}
