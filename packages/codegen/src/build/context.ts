// What the builder and the legalizer share while they work on one function, and how the IR's types become the DAG's.
import {
  type AllocaInstruction,
  type CompileError,
  Dag,
  type DagNode,
  type DataLayout,
  type IrFunction,
  type Type,
  types,
  unsupported,
} from "@ordo/core";
import type { LegalityTable } from "../description/table.ts";

/** Numbers the registers and frame slots that the DAGs of a function mention. */
export interface LoweringHost {
  newRegister(type: Type): number;
  /** `alloca` is given if the slot is that instruction's. */
  newSlot(size: number, align: number, alloca?: AllocaInstruction): number;
}

/** A scalar or vector inside a value of any type. */
export interface Leaf {
  /** As the IR has it, pointers included. */
  readonly type: Type;
  readonly offset: number;
}

const leavesByType = new WeakMap<DataLayout, WeakMap<Type, readonly Leaf[]>>();
const MOST_LEAVES = 1 << 18;

/** The function that is being lowered, and the machine that it is lowered for. */
export class LoweringContext {
  readonly function: IrFunction;
  readonly layout: DataLayout;
  readonly table: LegalityTable;
  readonly host: LoweringHost;
  readonly dag: Dag;
  readonly optimizes: boolean;
  private readonly leaves: WeakMap<Type, readonly Leaf[]>;

  constructor(fn: IrFunction, table: LegalityTable, host: LoweringHost, optimizes: boolean) {
    this.function = fn;
    this.layout = fn.module.dataLayout;
    this.table = table;
    this.host = host;
    this.dag = new Dag(fn, table);
    this.optimizes = optimizes;
    if (!leavesByType.has(this.layout)) leavesByType.set(this.layout, new WeakMap());
    this.leaves = leavesByType.get(this.layout)!;
  }

  /** A scalar or vector type as the DAG has it, with integers for pointers. */
  nodeType(type: Type): Type {
    if (type.kind === "int") return type;
    if (type === types.ptr) return this.dag.pointerType;
    return type.scalar.kind === "pointer" ? types.withScalar(type, types.int(this.layout.bitsOf(type.scalar))) : type;
  }

  /** The scalars and vectors that make up a value, in order. */
  leavesOf(type: Type): readonly Leaf[] {
    let leaves = this.leaves.get(type);
    if (leaves === undefined) {
      const found: Leaf[] = [];
      this.collectLeaves(type, 0, found);
      leaves = found;
      this.leaves.set(type, leaves);
    }
    return leaves;
  }

  private collectLeaves(type: Type, offset: number, leaves: Leaf[]): void {
    if (type.kind === "struct") {
      const offsets = this.layout.fieldOffsets(type);
      for (const [i, field] of type.fields.entries()) this.collectLeaves(field, offset + offsets[i], leaves);
    } else if (type.kind === "array") {
      const size = this.layout.sizeOf(type.element);
      for (let i = 0; size > 0 && i < type.length; i++) this.collectLeaves(type.element, offset + i * size, leaves);
    } else if (type.scalar.bits > 0 || type.scalar.kind === "pointer") {
      if (leaves.push({ type, offset }) > MOST_LEAVES)
        throw this.unsupported(`an argument or a volatile access with over ${MOST_LEAVES} members`);
    }
  }

  /** The address of fresh memory in the frame. */
  temporary(size: number, align: number): DagNode {
    return this.dag.numbered("slot", this.dag.pointerType, this.host.newSlot(size, align));
  }

  unsupported(construct: string): CompileError {
    return unsupported(construct, this.function);
  }
}
