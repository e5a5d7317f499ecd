// Register allocation of a machine function, by `@ordo/regalloc`.
import type { Statistics } from "@ordo/core";
import { allocate, checkAllocation, Problem, Workspace } from "@ordo/regalloc";
import type { LoopNest } from "../layout/loop-nest.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineModel, RegisterClass } from "../machine/model.ts";
import { physicalRegister, type Register } from "../machine/register.ts";
import type { Arrival } from "./arrival.ts";
import { Description } from "./describe.ts";
import { Rewriter } from "./rewrite.ts";

/** What the frame must know of an allocation. */
export interface Allocated {
  /** For each class, the mask of the registers that are written. */
  readonly written: readonly number[];
  readonly arrival: Arrival;
}

/** Allocates the functions of one module. */
export class RegisterAllocator {
  private readonly model: MachineModel;
  private readonly statistics: Statistics;
  private readonly verifies: boolean;
  private readonly workspace = new Workspace();

  constructor(model: MachineModel, statistics: Statistics, verifies: boolean) {
    this.model = model;
    this.statistics = statistics;
    this.verifies = verifies;
  }

  /** Makes every register physical. */
  run(fn: MachineFunction, nest: LoopNest, reserved: readonly Register[]): Allocated {
    const { model } = this;
    const problem = new Problem(withoutRegisters(model.registers.classes, reserved), !fn.callsReturnsTwice);
    const description = new Description(problem, fn, nest, model.instructions.foldOperand !== undefined);
    const allocation = allocate(problem, this.workspace);
    if (this.verifies) checkAllocation(problem, allocation);
    for (const name in allocation.statistics) this.statistics.count(name, allocation.statistics[name]);
    const rewriter = new Rewriter(fn, description, allocation, model.instructions);
    rewriter.run();
    return { written: allocation.usedRegisters, arrival: rewriter.arrival };
  }
}

function withoutRegisters(classes: readonly RegisterClass[], reserved: readonly Register[]): readonly RegisterClass[] {
  if (reserved.length === 0) return classes;
  return classes.map((registerClass, number) => ({
    ...registerClass,
    order: registerClass.order.filter((index) => !reserved.includes(physicalRegister(number, index))),
  }));
}
