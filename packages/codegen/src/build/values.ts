// The node for each value of the IR, in the block that is being built. A value that another block uses is exported to
// virtual registers where it is defined; blocks come in reverse postorder, so that happens before any use is seen.
// Constants and static allocas are made afresh in every block.
import {
  type Block,
  type Constant,
  constantElement,
  constants,
  type DagNode,
  type ExpressionConstant,
  elementCount,
  type LocalValue,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import { buildAddress, buildCast } from "./arithmetic.ts";
import { isAggregate, type LoweringContext } from "./context.ts";
import { joinLeaves, joinRegisters, registerTypesOf, splitIntoRegisters } from "./registers.ts";

/** Whether a block other than `block` uses the value. A phi uses it at the end of the block that it comes from. */
function isUsedOutside(value: LocalValue, block: Block): boolean {
  for (let use = value.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if ((user.kind === "phi" ? user.incomingBlocks[use.index] : user.block) !== block) return true;
  }
  return false;
}

/** Maps the values of one function to nodes. */
export class Values {
  readonly context: LoweringContext;
  /** By value id: one node, or the leaves of an aggregate. It is stale unless `builtIn` names the current block. */
  private readonly nodes: (DagNode | readonly DagNode[] | undefined)[];
  private readonly builtIn: Int32Array;
  private readonly registers: (readonly number[] | undefined)[];
  /** By value id, a static alloca's slot plus one. */
  private readonly slots: Int32Array;
  private readonly recipes = new Map<LocalValue, () => readonly DagNode[]>();
  /** The registers that have turned out to hold a constant. Nothing defines them. */
  private readonly constantRegisters = new Map<number, Constant>();

  constructor(context: LoweringContext) {
    const count = context.function.valueIdLimit;
    this.context = context;
    this.nodes = new Array(count).fill(undefined);
    this.registers = new Array(count).fill(undefined);
    this.builtIn = new Int32Array(count).fill(-1);
    this.slots = new Int32Array(count);
  }

  /** The node for a scalar or vector. */
  get(value: Value): DagNode {
    const { id } = value;
    if (id < 0) return this.constant(value as Constant);
    if (this.builtIn[id] !== this.context.dag.block.id) this.import(value as LocalValue);
    return this.nodes[id] as DagNode;
  }

  /** The nodes for the leaves of a value of any type. */
  leaves(value: Value): readonly DagNode[] {
    if (!isAggregate(value.type)) return this.context.leavesOf(value.type).length === 0 ? [] : [this.get(value)];
    if (value.isConstant()) return this.collectConstantLeaves(value, []);
    if (this.builtIn[value.id] !== this.context.dag.block.id) this.import(value);
    return this.nodes[value.id] as readonly DagNode[];
  }

  /** Gives a scalar or vector its node, and exports it if need be. */
  define(value: LocalValue, node: DagNode): void {
    this.remember(value, node);
    if (!isUsedOutside(value, this.context.dag.block)) return;
    if (this.context.table.isLegalType(node.type)) this.registers[value.id] = [this.exportPart(node)];
    else this.export(value, [node]);
  }

  /** As {@link define}, for a value of any type. */
  defineLeaves(value: LocalValue, leaves: readonly DagNode[]): void {
    this.remember(value, isAggregate(value.type) ? leaves : leaves[0]);
    if (isUsedOutside(value, this.context.dag.block)) this.export(value, leaves);
  }

  /** Has each block that uses the value make its leaves afresh. */
  defineByRecipe(value: LocalValue, makeLeaves: () => readonly DagNode[]): void {
    this.recipes.set(value, makeLeaves);
  }

  defineSlot(alloca: LocalValue, slot: number): void {
    this.slots[alloca.id] = slot + 1;
  }

  /** The registers of a phi, which are made when they are first asked for. */
  registersOf(phi: LocalValue): readonly number[] {
    const { context } = this;
    this.registers[phi.id] ??= registerTypesOf(context, phi.type).map((type) => context.host.newRegister(type));
    return this.registers[phi.id]!;
  }

  /** Drops the exports of constants, such as the upper limb of a `zext`, so that later blocks see the constant. */
  forwardExportedConstants(): void {
    const { dag } = this.context;
    for (let i = 0; i < dag.exports.length; i++) {
      const node = dag.exports[i];
      if (node.isDead || node.operand(0).kind !== "int") continue;
      this.constantRegisters.set(node.immediate, node.operand(0).constant);
      dag.removeExport(node);
    }
  }

  private remember(value: LocalValue, built: DagNode | readonly DagNode[]): void {
    this.nodes[value.id] = built;
    this.builtIn[value.id] = this.context.dag.block.id;
  }

  private export(value: LocalValue, leaves: readonly DagNode[]): void {
    const { context } = this;
    const parts: DagNode[] = [];
    for (let i = 0; i < leaves.length; i++) splitIntoRegisters(context, leaves[i], parts);
    this.registers[value.id] = parts.map((part) => this.exportPart(part));
  }

  private exportPart(part: DagNode): number {
    if (part.kind === "register") return part.immediate;
    const { host, dag } = this.context;
    const register = host.newRegister(part.type);
    // Another block may freeze it.
    const value = part.kind === "undef" ? dag.constant(constants.zero(part.type)) : part;
    dag.node("export", types.void, value, null, null, 0, null, register);
    return register;
  }

  private importPart(type: Type, register: number): DagNode {
    const { dag } = this.context;
    const constant = this.constantRegisters.size > 0 ? this.constantRegisters.get(register) : undefined;
    return constant === undefined ? dag.numbered("register", type, register) : dag.constant(constant);
  }

  private import(value: LocalValue): void {
    const { context } = this;
    const { dag } = context;
    if (this.slots[value.id] > 0) {
      this.remember(value, dag.numbered("slot", dag.pointerType, this.slots[value.id] - 1));
      return;
    }
    const registers = value.kind === "phi" ? this.registersOf(value) : this.registers[value.id];
    if (registers === undefined) {
      const leaves = this.recipes.get(value)?.();
      if (leaves === undefined) throw context.unsupported(`using the result of this ${value.kind}`);
      this.remember(value, isAggregate(value.type) ? leaves : leaves[0]);
      return;
    }
    const type = context.nodeType(value.type);
    this.remember(
      value,
      context.table.isLegalType(type) ? this.importPart(type, registers[0]) : this.importParts(value.type, registers),
    );
  }

  private importParts(type: Type, registers: readonly number[]): DagNode | readonly DagNode[] {
    const { context } = this;
    const parts = registerTypesOf(context, type).map((part, i) => this.importPart(part, registers[i]));
    return isAggregate(type)
      ? joinLeaves(context, type, parts)
      : joinRegisters(context, context.nodeType(type), parts, 0);
  }

  private constant(constant: Constant): DagNode {
    const { context } = this;
    const { dag } = context;
    if (constant.kind === "int" || constant.kind === "float") return dag.constant(constant);
    const type = context.nodeType(constant.type);
    if (constant.isGlobal()) return dag.resize(dag.global(constant), type, "zext");
    switch (constant.kind) {
      case "null":
        return dag.int(type, 0);
      case "undef":
      case "poison":
        return dag.undef(type);
      case "aggregate":
        return dag.buildVector(
          type,
          constant.elements.map((element) => this.constant(element)),
        );
      case "blockaddress":
        // The address of a block that is gone is never jumped to, but it must equal the one that data holds.
        if (!constant.block.isAttached) return dag.global(constant.block.function, 1);
        return dag.node("blockaddress", type, null, null, null, 0, [constant.block], constant.block.id);
      case "expression":
        return this.expression(constant);
      default:
        throw context.unsupported(`a constant of type ${constant.type} as an operand`);
    }
  }

  private expression(expression: ExpressionConstant): DagNode {
    const { opcode, operands, type } = expression;
    switch (opcode) {
      case "getelementptr":
        return buildAddress(this, expression);
      case "add":
      case "sub":
      case "xor":
        return this.context.dag.binary(opcode, this.constant(operands[0]), this.constant(operands[1]));
      case "dso_local_equivalent":
      case "no_cfi":
        return this.constant(operands[0]);
      default:
        return buildCast(this.context, opcode, this.constant(operands[0]), type, 0);
    }
  }

  private collectConstantLeaves(constant: Constant, leaves: DagNode[]): DagNode[] {
    if (!isAggregate(constant.type)) leaves.push(this.constant(constant));
    else if (this.context.leavesOf(constant.type).length > 0) {
      const count = elementCount(constant.type);
      for (let i = 0; i < count; i++) this.collectConstantLeaves(constantElement(constant, i)!, leaves);
    }
    return leaves;
  }
}
