// A function in machine instructions. Until allocation it is in strict SSA form over virtual registers.
import type { Block, Constant, IrFunction } from "@ordo/core";
import type { Variables } from "../debug/variables.ts";
import type { JumpTable, Label, PoolConstant } from "./address.ts";
import { MachineBlock } from "./block.ts";
import { Frame } from "./frame.ts";
import type { RegisterFile } from "./model.ts";
import { printMachineFunction } from "./printer.ts";
import { FIRST_VIRTUAL, type Register } from "./register.ts";

/** The choices that hold for a whole module. */
export interface CodeOptions {
  /** 0 to 3. */
  readonly level: number;
  readonly isPositionIndependent: boolean;
}

/** The machine code of one function, with the data that it refers to. */
export class MachineFunction {
  readonly source: IrFunction;
  readonly options: CodeOptions;
  /** The entry is first. After layout, this is the order in memory. */
  blocks: MachineBlock[] = [];
  readonly frame: Frame = new Frame();
  readonly jumpTables: JumpTable[] = [];
  readonly constantPool: Map<Constant, PoolConstant> = new Map();
  /** Whether it calls `setjmp` or the like, so that no stack slot may serve two purposes. */
  callsReturnsTwice = false;
  /** Every block and label has an `id` below this. */
  labelLimit = 0;
  /** @internal Its source variables, if it has debug records. */
  variables: Variables | null = null;
  /** @internal The class and the size of each virtual register, from the first. */
  readonly classes: number[] = [];
  /** @internal */
  readonly sizes: number[] = [];
  private readonly registerFile: RegisterFile;

  constructor(source: IrFunction, options: CodeOptions, registerFile: RegisterFile) {
    this.registerFile = registerFile;
    this.source = source;
    this.options = options;
  }

  /** Every virtual register is below this. */
  get registerLimit(): Register {
    return FIRST_VIRTUAL + this.classes.length;
  }

  /** A new virtual register, of which `size` bytes matter. */
  newRegister(registerClass: number, size: number): Register {
    this.sizes.push(size);
    return FIRST_VIRTUAL + this.classes.push(registerClass) - 1;
  }

  /** Takes back a virtual register that nothing names. Its number is used again if it was the newest. */
  releaseRegister(virtual: Register): void {
    if (virtual !== this.registerLimit - 1) return;
    this.classes.pop();
    this.sizes.pop();
  }

  /** Says that the instruction which defines `virtual` sets at least `size` bytes, and that they all matter. */
  widenRegister(virtual: Register, size: number): void {
    this.sizes[virtual - FIRST_VIRTUAL] = Math.max(this.sizeOf(virtual), size);
  }

  classOf(virtual: Register): number {
    return this.classes[virtual - FIRST_VIRTUAL];
  }

  sizeOf(virtual: Register): number {
    return this.sizes[virtual - FIRST_VIRTUAL];
  }

  /** Adds an empty block at the end of the list. */
  addBlock(source: Block | null = null): MachineBlock {
    const block = new MachineBlock(this.labelLimit++, source);
    this.blocks.push(block);
    return block;
  }

  newLabel(): Label {
    return { kind: "label", id: this.labelLimit++ };
  }

  /** Makes the table that `block` jumps through. The block needs an edge to each distinct target as well. */
  addJumpTable(block: MachineBlock, targets: MachineBlock[]): JumpTable {
    block.jumpTable = { kind: "jump-table", id: this.jumpTables.length, targets };
    this.jumpTables.push(block.jumpTable);
    return block.jumpTable;
  }

  /** The read-only copy of `value`, which is aligned to at least `align` bytes. */
  poolConstant(value: Constant, align: number): PoolConstant {
    let entry = this.constantPool.get(value);
    if (entry === undefined) {
      entry = { kind: "pool", value, align };
      this.constantPool.set(value, entry);
    }
    entry.align = Math.max(entry.align, align);
    return entry;
  }

  toString(): string {
    return printMachineFunction(this, this.registerFile);
  }
}
