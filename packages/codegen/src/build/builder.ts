// Builds the DAG of one block of prepared IR, instruction by instruction. It makes nodes of any type and any kind,
// and leaves it to the legalizer to fit them to the machine.
import {
  type AllocaInstruction,
  type Block,
  type CastInstruction,
  type Constant,
  constants,
  type DagKind,
  type DagNode,
  dagMemory,
  type Extension,
  elementType,
  type Instruction,
  isAggregate,
  type LoadInstruction,
  type StoreInstruction,
  type Terminator,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import type { Variables } from "../debug/variables.ts";
import { NONE } from "./abi.ts";
import { buildAddress, buildCast } from "./arithmetic.ts";
import { buildAssembly } from "./assembly.ts";
import type { CallShapes } from "./call-shapes.ts";
import { buildArguments, buildCall, buildReturn, Signature } from "./calls.ts";
import type { LoweringContext } from "./context.ts";
import { freeze } from "./freeze.ts";
import { buildIntrinsic } from "./intrinsics.ts";
import { accessOf, Memory } from "./memory.ts";
import { splitIntoRegisters } from "./registers.ts";
import { Values } from "./values.ts";
import { copyWhole, isCopiedWhole } from "./whole-copies.ts";

const LARGEST_SLOT = 2 ** 31 - 2 ** 16;

/** Builds the blocks of one function, in reverse postorder. */
export class BlockBuilder {
  readonly context: LoweringContext;
  readonly values: Values;
  readonly memory: Memory;
  readonly signature: Signature;
  readonly callShapes: CallShapes;

  /** The types that landing pads catch or filter. A type's selector is its index plus one. */
  readonly typeInfos: Constant[] = [];
  variables: Variables | null = null;
  /** By block id, what the block gives to the phis of its successor. */
  private readonly edgeValues: (Value[] | undefined)[];
  private frozen: Map<DagNode, DagNode> | undefined = undefined;

  constructor(context: LoweringContext, callShapes: CallShapes) {
    this.context = context;
    this.callShapes = callShapes;
    this.values = new Values(context);
    this.memory = new Memory(context);
    this.signature = new Signature(context);
    this.edgeValues = new Array(context.function.blockIdLimit).fill(undefined);
  }

  build(block: Block): void {
    const { context, values } = this;
    const { dag } = context;
    values.enter(block);
    dag.reset(block);
    dag.firstLegalizedId = -1;
    this.memory.reset();
    this.frozen = undefined;
    if (block === context.function.entry) buildArguments(this);

    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      dag.location = this.variables === null ? instruction.location : this.variables.locationOf(instruction);
      if (instruction.isPure) {
        if (instruction.firstUse === null) continue;
        if (instruction.kind === "getelementptr") values.define(instruction, buildAddress(values, instruction));
        else this.buildPure(instruction);
      } else if (instruction.kind === "load") this.buildLoad(instruction);
      else if (instruction.next === null) this.buildTerminator(instruction as Terminator);
      else if (instruction.kind === "store") this.buildStore(instruction);
      else if (instruction.kind === "call") {
        if (instruction.intrinsic !== "") buildIntrinsic(this, instruction);
        else if (instruction.callee.kind === "asm") buildAssembly(this, instruction, instruction.callee.assembly);
        else if (buildCall(this, instruction)) return;
      } else if (instruction.kind !== "phi") this.buildEffect(instruction);
    }
  }

  /** The selector that the personality routine gives for a caught type. */
  typeId(typeInfo: Constant): number {
    return this.typeInfos.indexOf(typeInfo) + 1 || this.typeInfos.push(typeInfo);
  }

  /** An operand of arithmetic. `undef` becomes zero, so that nothing computed from it can differ between its uses. */
  operand(instruction: Instruction, index: number): DagNode {
    return this.defined(instruction.operand(index));
  }

  private defined(value: Value): DagNode {
    const node = this.values.get(value);
    return node.kind === "undef" ? this.context.dag.constant(constants.zero(node.type)) : node;
  }

  private buildPure(instruction: Instruction): void {
    const { context, values } = this;
    const { dag } = context;
    if (instruction.kind === "icmp") {
      const { predicate, lhs, rhs, flags } = instruction;
      values.define(instruction, dag.icmp(predicate, this.defined(lhs), this.defined(rhs), flags));
    } else if (instruction.isBinary() && instruction.kind !== "frem") {
      const { kind, lhs, rhs, flags } = instruction;
      values.define(instruction, dag.binary(kind, this.defined(lhs), this.defined(rhs), flags));
    } else if (instruction.isCast()) {
      // A load may have done it already.
      if (values.isBuilt(instruction)) return;
      const { kind, source, type, flags } = instruction;
      values.define(instruction, buildCast(context, kind, this.defined(source), source.type, type, flags));
    } else if (isAggregate(instruction.type) || instruction.kind === "extractvalue") {
      values.defineLeaves(instruction, this.buildAggregate(instruction));
    } else values.define(instruction, this.buildValue(instruction));
  }

  private buildValue(instruction: Instruction): DagNode {
    const { context, values } = this;
    const { dag } = context;
    const { flags } = instruction;
    switch (instruction.kind) {
      case "fcmp":
        return dag.fcmp(instruction.predicate, this.operand(instruction, 0), this.operand(instruction, 1), flags);
      case "select":
        return dag.select(
          this.operand(instruction, 0),
          this.operand(instruction, 1),
          this.operand(instruction, 2),
          flags,
        );
      case "fneg":
        return dag.unary("fneg", this.operand(instruction, 0), flags);
      case "frem":
        return dag.nodeOf(
          "math",
          instruction.type,
          [this.operand(instruction, 0), this.operand(instruction, 1)],
          0,
          "fmod",
        );
      case "freeze":
        return this.freeze(values.get(instruction.source));
      case "extractelement":
        return this.buildLaneAccess("extractelement", values.get(instruction.vector), null, instruction.index);
      case "insertelement": {
        const element = values.get(instruction.element);
        return this.buildLaneAccess("insertelement", values.get(instruction.vector), element, instruction.index);
      }
      case "shufflevector":
        return dag.shuffle(values.get(instruction.lhs), values.get(instruction.rhs), instruction.mask);
      default:
        throw context.unsupported(`the instruction ${instruction.kind}`);
    }
  }

  private freeze(node: DagNode): DagNode {
    this.frozen ??= new Map();
    return freeze(this.context.dag, node, this.frozen);
  }

  private buildLaneAccess(kind: DagKind, vector: DagNode, element: DagNode | null, lane: Value): DagNode {
    const { dag } = this.context;
    const type = element === null ? vector.type.scalar : vector.type;
    const index = dag.resize(this.values.get(lane), types.i32, "zext");
    if (index.kind === "int" && vector.type.kind === "vector") {
      if (index.value >= vector.type.length) return dag.constant(constants.zero(type));
      if (element === null) return dag.extractElement(vector, index.small);
    }
    return element === null ? dag.node(kind, type, vector, index) : dag.node(kind, type, vector, element, index);
  }

  private buildAggregate(instruction: Instruction): readonly DagNode[] {
    const { values, context } = this;
    const leaves = values.leaves(instruction.operand(instruction.kind === "select" ? 1 : 0));
    switch (instruction.kind) {
      case "extractvalue": {
        const start = this.firstLeafOf(instruction.aggregate.type, instruction.indices);
        return leaves.slice(start, start + context.leavesOf(instruction.type).length);
      }
      case "insertvalue": {
        const start = this.firstLeafOf(instruction.type, instruction.indices);
        const inserted = values.leaves(instruction.element);
        return leaves.slice(0, start).concat(inserted, leaves.slice(start + inserted.length));
      }
      case "select": {
        const others = values.leaves(instruction.ifFalse);
        return leaves.map((leaf, i) => context.dag.select(this.operand(instruction, 0), leaf, others[i]));
      }
      default:
        return leaves.map((leaf) => this.freeze(leaf));
    }
  }

  private firstLeafOf(aggregate: Type, indices: readonly number[]): number {
    const { context } = this;
    let type = aggregate;
    let start = 0;
    for (const index of indices) {
      if (type.kind === "array") start += index * context.leavesOf(type.element).length;
      else for (let i = 0; i < index; i++) start += context.leavesOf(elementType(type, i)!).length;
      type = elementType(type, index)!;
    }
    return start;
  }

  private buildLoad(load: LoadInstruction): void {
    const { context, values, memory } = this;
    const { type } = load;
    const address = values.get(load.pointer);
    const extension = type.kind === "int" ? this.extensionOf(load) : undefined;
    if (extension !== undefined) {
      const access = accessOf(context, load, type, extension.kind as Extension);
      values.define(extension, memory.load(address, access, extension.type));
    } else if (!isAggregate(type)) values.define(load, memory.load(address, accessOf(context, load, type)));
    else if (isCopiedWhole(context, load)) copyWhole(this, load, address);
    else values.defineLeaves(load, memory.loadLeaves(address, type, accessOf(context, load, types.i8)));
  }

  /** The extension that is all that a load is for, if the machine can do both at once. */
  private extensionOf(load: LoadInstruction): CastInstruction | undefined {
    const use = load.firstUse;
    if (use === null || use.next !== null) return undefined;
    const { user } = use;
    if ((user.kind !== "zext" && user.kind !== "sext") || user.block !== load.block || !load.isSimple) return undefined;
    const { bits } = load.type;
    return (bits === 8 || bits === 16 || bits === 32) && this.context.table.isLegalType(user.type) ? user : undefined;
  }

  private buildStore(store: StoreInstruction): void {
    const { context, values, memory } = this;
    const { value } = store;
    const { type } = value;
    const address = values.get(store.pointer);
    if (!isAggregate(type)) memory.store(address, values.get(value), accessOf(context, store, type));
    else if (!isCopiedWhole(context, value))
      memory.storeLeaves(address, type, values.leaves(value), accessOf(context, store, types.i8));
  }

  private buildEffect(instruction: Instruction): void {
    const { context, values, memory } = this;
    const { dag } = context;
    switch (instruction.kind) {
      case "alloca":
        this.buildAlloca(instruction);
        break;
      case "atomicrmw":
      case "cmpxchg": {
        const whole = accessOf(context, instruction, instruction.accessType);
        const type = types.int(whole.size * 8);
        const bits = (index: number): DagNode => dag.cast("bitcast", this.operand(instruction, index), type);
        const isUpdate = instruction.kind === "atomicrmw";
        const access = dagMemory(type, { operation: isUpdate ? instruction.operation : undefined }, whole);
        const operands = [memory.flush(), values.get(instruction.pointer), bits(0), ...(isUpdate ? [] : [bits(2)])];
        const node = memory.advance(dag.nodeOf(instruction.kind, type, operands, 0, access));
        const old = dag.cast("bitcast", node, whole.type);
        values.defineLeaves(instruction, isUpdate ? [old] : [old, dag.carryOf(node)]);
        break;
      }
      case "fence": {
        const { ordering, syncScope } = instruction;
        const access = dagMemory(types.i8, { ordering, isSingleThread: syncScope === "singlethread" });
        memory.advance(dag.node("fence", types.void, memory.flush(), null, null, 0, access));
        break;
      }
      case "va_arg": {
        const { type } = instruction;
        const list = values.get(instruction.pointer);
        const address = memory.advance(dag.node("vaarg", dag.pointerType, memory.flush(), list, null, 0, type));
        const align = Math.min(context.layout.alignOf(type), dag.pointerType.bits / 8);
        values.defineLeaves(instruction, memory.loadLeaves(address, type, dagMemory(types.i8, { align })));
        break;
      }
      case "landingpad": {
        for (const clause of instruction.operands as Constant[]) this.noteClause(clause);
        const node = memory.advance(dag.node("landingpad", dag.pointerType, memory.flush()));
        const results = [node, dag.result(node, 1, types.i32)];
        const leaves = context.leavesOf(instruction.type).map(({ type }, i) => {
          if (i >= results.length || context.nodeType(type).kind !== "int") {
            throw context.unsupported(`a landingpad of type ${instruction.type}`);
          }
          return dag.resize(results[i], context.nodeType(type), "zext");
        });
        values.defineLeaves(instruction, leaves);
        break;
      }
      default:
        throw context.unsupported(`the instruction ${instruction.kind}`);
    }
  }

  private noteClause(clause: Constant): void {
    if (clause.type.kind !== "array") this.typeId(clause);
    else if (clause.kind === "aggregate") for (const typeInfo of clause.elements) this.typeId(typeInfo);
    else if (clause.type.length > 0) this.typeId(constants.null);
  }

  private buildAlloca(alloca: AllocaInstruction): void {
    const { context, values, memory } = this;
    const { dag, layout } = context;
    if (!alloca.hasUses) return;
    const { count, align } = alloca;
    const elementSize = layout.sizeOf(alloca.allocatedType);
    if (alloca.isStatic && count.kind === "int") {
      const size = elementSize * Number(count.value);
      if (size > LARGEST_SLOT) throw context.unsupported(`an alloca of ${size} bytes`);
      // Even empty objects have addresses of their own.
      values.defineSlot(alloca, context.host.newSlot(Math.max(size, 1), align, alloca));
      return;
    }
    const stackAlign = layout.stackAlign || 16;
    const bytes = dag.binary("mul", dag.resize(values.get(count), dag.pointerType, "zext"), elementSize);
    const size = dag.binary("and", dag.binary("add", bytes, stackAlign - 1), -stackAlign);
    values.define(
      alloca,
      memory.advance(dag.node("alloca", dag.pointerType, memory.flush(), size, null, 0, null, align)),
    );
  }

  private buildTerminator(terminator: Terminator): void {
    const { context, values, memory } = this;
    const { dag } = context;
    const { successors } = terminator;
    switch (terminator.kind) {
      case "condbr":
      case "indirectbr":
        dag.node(terminator.kind, types.void, memory.last, this.operand(terminator, 0), null, 0, successors);
        break;
      case "br":
        dag.nodeOf("br", types.void, this.operandsOfJump(terminator.block), 0, successors);
        break;
      case "switch":
        dag.node("jumptable", types.void, memory.last, values.get(terminator.condition), null, 0, successors.slice(1));
        break;
      case "invoke":
        buildCall(this, terminator);
        break;
      case "ret":
        buildReturn(this, terminator);
        break;
      default:
        dag.node("unreachable", types.void, memory.last, null, null, 0, NONE);
    }
  }

  private operandsOfJump(block: Block): DagNode[] {
    const { context, values } = this;
    const operands = [this.memory.last];
    const passed = this.valuesPassedBy(block);
    for (let i = 0; i < passed.length; i++) {
      const value = passed[i];
      if (!isAggregate(value.type)) splitIntoRegisters(context, values.get(value), operands);
      else for (const leaf of values.leaves(value)) splitIntoRegisters(context, leaf, operands);
    }
    return operands;
  }

  /** What a block that ends in a `br` gives to the phis of its target. */
  valuesPassedBy(block: Block): readonly Value[] {
    const target = block.terminator.successors[0];
    if (target.first!.kind !== "phi") return NONE;
    if (this.edgeValues[block.id] === undefined) this.collectEdgeValues(target);
    return this.edgeValues[block.id]!;
  }

  /** Sorts the operands of all the phis by predecessor at once, since looking each up would be quadratic. */
  private collectEdgeValues(target: Block): void {
    const { edgeValues } = this;
    const { predecessors } = target;
    for (let i = 0; i < predecessors.length; i++) edgeValues[predecessors[i].id] = [];
    for (let phi = target.first; phi?.kind === "phi"; phi = phi.next) {
      const blocks = phi.incomingBlocks;
      for (let i = 0; i < blocks.length; i++) edgeValues[blocks[i].id]!.push(phi.operand(i));
    }
  }
}
