// The node for each value of the IR, in the block that is being built. A value that another block uses is exported to
// virtual registers where it is defined; blocks come in reverse postorder, so that happens before any use is seen.
// Constants and static allocas are made afresh in every block.
import {
  type Block,
  type Constant,
  constantElement,
  constants,
  type Dag,
  type DagNode,
  type ExpressionConstant,
  elementCount,
  isAggregate,
  type LocalValue,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import { buildAddress, buildCast } from "./arithmetic.ts";
import type { LoweringContext } from "./context.ts";
import { joinLeaves, registerTypesOf, splitIntoRegisters } from "./registers.ts";

/** Whether a block other than `block` uses the value. A phi uses it at the end of the block that it comes from. */
function isUsedOutside(value: LocalValue, block: Block): boolean {
  for (let use = value.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if ((user.kind === "phi" ? user.incomingBlocks[use.index] : user.block) !== block) return true;
  }
  return false;
}

/** The one register of a legal type, the registers of any other, a static alloca's slot, or a way to make the leaves. */
type Home = number | readonly number[] | { readonly slot: number } | (() => readonly DagNode[]);

/** Maps the values of one function to nodes. */
export class Values {
  readonly context: LoweringContext;
  private readonly dag: Dag;
  private block: Block = null!;
  /** By value id, the id of its node plus `base`. Anything less is from an earlier block. */
  private readonly nodeIds: number[];
  private base = 1;
  /** The leaves of the aggregates that the current block has. */
  private aggregates: Map<LocalValue, readonly DagNode[]> | undefined = undefined;
  /** By value id, where other blocks find it. */
  private readonly homes: (Home | undefined)[];
  /** The registers that have turned out to hold a constant. Nothing defines them. */
  private constantRegisters: Map<number, Constant> | undefined = undefined;

  constructor(context: LoweringContext) {
    const count = context.function.valueIdLimit;
    this.context = context;
    this.dag = context.dag;
    this.nodeIds = new Array(count).fill(0);
    this.homes = new Array(count).fill(undefined);
  }

  /** Forgets the nodes of the last block, before the DAG does. */
  enter(block: Block): void {
    this.base += this.dag.nodes.length;
    this.aggregates = undefined;
    this.block = block;
  }

  /** The node for a scalar or vector. */
  get(value: Value): DagNode {
    const { id } = value;
    if (id < 0) return this.constant(value as Constant);
    const known = this.nodeIds[id] - this.base;
    if (known >= 0) return this.dag.nodes[known];
    const node = this.import(value as LocalValue);
    this.nodeIds[id] = node.id + this.base;
    return node;
  }

  /** The nodes for the leaves of a value of any type. */
  leaves(value: Value): readonly DagNode[] {
    if (!isAggregate(value.type)) return this.context.leavesOf(value.type).length === 0 ? [] : [this.get(value)];
    if (value.isConstant()) return this.collectConstantLeaves(value, []);
    return this.aggregates?.get(value) ?? this.remember(value, this.importLeaves(value));
  }

  /** Gives a scalar or vector its node, and exports it if need be. */
  define(value: LocalValue, node: DagNode): void {
    const { block } = this;
    const { id } = value;
    this.nodeIds[id] = node.id + this.base;
    if (!isUsedOutside(value, block)) return;
    this.homes[id] = this.context.table.isLegalType(node.type) ? this.exportPart(node) : this.exportLeaves([node]);
  }

  /** As {@link define}, for a value of any type. */
  defineLeaves(value: LocalValue, leaves: readonly DagNode[]): void {
    if (leaves.length === 1 && !isAggregate(value.type)) {
      this.define(value, leaves[0]);
      return;
    }
    this.remember(value, leaves);
    if (isUsedOutside(value, this.block)) this.homes[value.id] = this.exportLeaves(leaves);
  }

  /** Has each block that uses the value make its leaves afresh. */
  defineByRecipe(value: LocalValue, makeLeaves: () => readonly DagNode[]): void {
    this.homes[value.id] = makeLeaves;
  }

  defineSlot(alloca: LocalValue, slot: number): void {
    this.homes[alloca.id] = { slot };
  }

  /** Whether the current block has a node for a scalar or vector. */
  isBuilt(value: LocalValue): boolean {
    return this.nodeIds[value.id] >= this.base;
  }

  /** Appends the registers that hold a phi or a value of an earlier block. False if code must make any of it. */
  appendRegisters(value: Value, registers: number[]): boolean {
    const home = value.id < 0 ? undefined : this.homeOf(value as LocalValue);
    const start = registers.length;
    if (typeof home === "number") registers.push(home);
    else if (Array.isArray(home)) for (const register of home) registers.push(register);
    else return false;
    const { constantRegisters } = this;
    return (
      constantRegisters === undefined || !registers.slice(start).some((register) => constantRegisters.has(register))
    );
  }

  /** Drops the exports of constants, such as the upper limb of a `zext`, so that later blocks see the constant. */
  forwardExportedConstants(): void {
    const { exports } = this.dag;
    for (let i = 0; i < exports.length; i++) {
      const node = exports[i];
      if (node.operand0.kind !== "int" || node.isDead) continue;
      this.constantRegisters ??= new Map();
      this.constantRegisters.set(node.immediate, node.operand0.constant);
      this.dag.removeExport(node);
    }
  }

  /** The registers of a phi are made when they are first asked for. */
  private homeOf(value: LocalValue): Home | undefined {
    const home = this.homes[value.id];
    if (home !== undefined || value.kind !== "phi") return home;
    const { context } = this;
    const type = context.nodeType(value.type);
    this.homes[value.id] = context.table.isLegalType(type)
      ? context.host.newRegister(type)
      : registerTypesOf(context, value.type).map((part) => context.host.newRegister(part));
    return this.homes[value.id];
  }

  private exportLeaves(leaves: readonly DagNode[]): number[] {
    const parts: DagNode[] = [];
    for (let i = 0; i < leaves.length; i++) splitIntoRegisters(this.context, leaves[i], parts);
    return parts.map((part) => this.exportPart(part));
  }

  private exportPart(part: DagNode): number {
    const { kind, type } = part;
    if (kind === "register") return part.immediate;
    const { dag } = this;
    const register = this.context.host.newRegister(type);
    // Another block may freeze it.
    const value = kind === "undef" ? dag.constant(constants.zero(type)) : part;
    dag.node("export", types.void, value, null, null, 0, null, register);
    return register;
  }

  private importPart(type: Type, register: number): DagNode {
    const constant = this.constantRegisters?.get(register);
    if (constant !== undefined) return this.dag.constant(constant);
    return this.dag.node("register", type, null, null, null, 0, null, register);
  }

  private remember(aggregate: LocalValue, leaves: readonly DagNode[]): readonly DagNode[] {
    this.aggregates ??= new Map();
    this.aggregates.set(aggregate, leaves);
    return leaves;
  }

  private import(value: LocalValue): DagNode {
    const home = this.homes[value.id] ?? this.homeOf(value);
    if (typeof home === "number") return this.importPart(this.context.nodeType(value.type), home);
    if (typeof home === "object" && "slot" in home) return this.dag.numbered("slot", this.dag.pointerType, home.slot);
    return this.importLeaves(value)[0];
  }

  private importLeaves(value: LocalValue): readonly DagNode[] {
    const { context } = this;
    const home = this.homeOf(value);
    if (typeof home === "function") return home();
    if (!Array.isArray(home)) throw context.unsupported(`using the result of this ${value.kind}`);
    const parts = registerTypesOf(context, value.type).map((part, i) => this.importPart(part, home[i]));
    return joinLeaves(context, value.type, parts);
  }

  private constant(constant: Constant): DagNode {
    const { context, dag } = this;
    if (constant.kind === "int") return dag.node("int", constant.type, null, null, null, 0, constant);
    if (constant.kind === "float") return dag.constant(constant);
    const type = context.nodeType(constant.type);
    if (constant.isGlobal()) {
      const address = dag.global(constant);
      return type === address.type ? address : dag.resize(address, type, "zext");
    }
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
        if (!constant.block.isAttached && !this.context.table.description.numbersBlocks)
          return dag.global(constant.block.function, 1);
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
        return buildCast(this.context, opcode, this.constant(operands[0]), operands[0].type, type, 0);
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
