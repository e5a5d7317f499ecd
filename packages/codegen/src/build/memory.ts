// The memory chain of the block that is being built, and the loads and stores on it. The order is the plainest that
// is right: each load follows the last effect, and each effect follows all the loads since the one before.
import {
  type DagMemory,
  type DagNode,
  dagMemory,
  dagMemoryPart,
  type Extension,
  Flag,
  type Instruction,
  type MemoryAccess,
  type Type,
  types,
} from "@ordo/core";
import { pointerExtension } from "./arithmetic.ts";
import type { LoweringContext } from "./context.ts";

/** The access to a `type` that an instruction makes. */
export function accessOf(
  context: LoweringContext,
  instruction: MemoryAccess & Instruction,
  type: Type,
  extension: Extension = "anyext",
): DagMemory {
  const { pointer, isSimple } = instruction;
  const nodeType = context.nodeType(type);
  return {
    type: nodeType,
    size: (bitsOf(nodeType) + 7) >> 3,
    align: instruction.align,
    extension,
    pointer,
    offset: 0,
    instruction,
    addressSpace: pointer.type.kind === "pointer" ? pointer.type.addressSpace : 0,
    isVolatile: !isSimple && instruction.isVolatile,
    ordering: isSimple ? "none" : instruction.ordering,
    isSingleThread: !isSimple && instruction.syncScope === "singlethread",
    operation: undefined,
  };
}

/** Whether memory holds the type as an integer of whole bytes: one with odd bits, or an atomic that is no integer. */
function isHeldAsInteger({ type, ordering }: DagMemory): boolean {
  return (type.scalar.bits & 7) !== 0 || (ordering !== "none" && type.kind !== "int");
}

const bitsOf = (type: Type): number => (type.kind === "vector" ? type.element.bits * type.length : type.bits);

/** The chain of one block after another. */
export class Memory {
  private readonly context: LoweringContext;
  /** The last node with effects. */
  last: DagNode = null!;
  private loads: DagNode[] = [];

  constructor(context: LoweringContext) {
    this.context = context;
  }

  reset(): void {
    this.advance(this.context.dag.entry);
  }

  /** The chain for a node with effects, which must then be given to {@link advance}. */
  flush(): DagNode {
    if (this.loads.length > 0) this.advance(this.context.dag.tokenFactor(this.loads));
    return this.last;
  }

  advance(chain: DagNode): DagNode {
    this.last = chain;
    if (this.loads.length > 0) this.loads = [];
    return chain;
  }

  /** The result has `resultType`, if an integer of whole bytes is extended to that. */
  load(address: DagNode, memory: DagMemory, resultType: Type = memory.type): DagNode {
    const { dag } = this.context;
    const { type } = memory;
    if (isHeldAsInteger(memory)) {
      const bytes = this.load(address, dagMemory(types.int(memory.size * 8), {}, memory));
      const flags = type === types.i1 ? Flag.NoUnsignedWrap : 0;
      return dag.cast("bitcast", dag.cast("trunc", bytes, types.int(bitsOf(type)), flags), type);
    }
    const pointer = this.asPointer(address, memory);
    if (memory.isVolatile || memory.ordering !== "none") return this.advance(dag.load(this.flush(), pointer, memory));
    const known = dag.nodes.length;
    const load = dag.load(this.last, pointer, memory, resultType);
    if (load.id >= known) this.loads.push(load);
    return load;
  }

  store(address: DagNode, value: DagNode, memory: DagMemory): void {
    const { dag } = this.context;
    if (isHeldAsInteger(memory)) {
      const type = types.int(memory.size * 8);
      const bits = dag.cast("bitcast", value, types.int(bitsOf(value.type)));
      this.store(address, dag.cast("zext", bits, type), dagMemory(type, {}, memory));
    } else this.advance(dag.store(this.flush(), this.asPointer(address, memory), value, memory));
  }

  private asPointer(address: DagNode, { addressSpace }: DagMemory): DagNode {
    const { dag } = this.context;
    return address.type === dag.pointerType
      ? address
      : dag.resize(address, dag.pointerType, pointerExtension(addressSpace));
  }

  /** The leaves of a value of any type of the IR. `whole` describes the access to its first byte. */
  loadLeaves(address: DagNode, type: Type, whole: DagMemory): DagNode[] {
    const { context } = this;
    return context.leavesOf(type).map((leaf) => {
      const memory = dagMemoryPart(whole, context.nodeType(leaf.type), leaf.offset);
      return this.load(context.dag.offset(address, leaf.offset), memory);
    });
  }

  storeLeaves(address: DagNode, type: Type, leaves: readonly DagNode[], whole: DagMemory): void {
    const { context } = this;
    context.leavesOf(type).forEach(({ offset }, i) => {
      if (leaves[i].kind === "undef" && !whole.isVolatile) return;
      this.store(context.dag.offset(address, offset), leaves[i], dagMemoryPart(whole, leaves[i].type, offset));
    });
  }
}
