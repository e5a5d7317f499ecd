// Turns the DAGs of a function into machine blocks, by handing the scheduler's nodes to the target's selector.
//
// The flags are a single resource, tracked from the bottom up. When a node destroys flags that the code below still
// expects, the selector is asked to restore them directly after that node, which makes the value needed in a register.
import { type Block, type Dag, type DagNode, dagKindIndex, type Type } from "@ordo/core";
import type { Address } from "../machine/address.ts";
import { MachineBlock } from "../machine/block.ts";
import { Constraint } from "../machine/constraint.ts";
import type { FrameObject } from "../machine/frame.ts";
import type { MachineFunction } from "../machine/function.ts";
import { MachineInstruction } from "../machine/instruction.ts";
import type { MachineModel } from "../machine/model.ts";
import { type Opcode, OpcodeTrait, Pseudo } from "../machine/opcode.ts";
import { NO_REGISTER, type Register } from "../machine/register.ts";
import { producerOf } from "../schedule/node-roles.ts";
import type { Scheduler } from "../schedule/scheduler.ts";
import { addEdges } from "./edges.ts";
import type { Selection, Selector, Signature } from "./selection.ts";

/** The kinds that are in whole or in part the same on every machine. */
const IS_SHARED_WITH_TARGET = new Uint8Array(256);
for (const kind of ["call", "undef", "unreachable", "br", "invoke"] as const)
  IS_SHARED_WITH_TARGET[dagKindIndex(kind)] = 1;

/** Selects the blocks of one function. */
export class SelectionDriver implements Selection {
  readonly function: MachineFunction;
  readonly lowering: Signature;
  block: MachineBlock;
  readonly noteRule: ((name: string) => void) | undefined;
  private readonly model: MachineModel;
  private readonly scheduler: Scheduler;
  private readonly selector: Selector;
  /** By the id of the IR block. */
  private readonly blocks: MachineBlock[];
  /** Collects what goes at the top of the entry block. */
  private readonly preamble = new MachineBlock(-1, null);
  /** By the `order` of a node. */
  private readonly registers: Register[] = [];
  /** New instructions go into `output`, before `position`. */
  private output: MachineBlock;
  private position: MachineInstruction | null = null;
  private arrival: MachineInstruction | null = null;
  private node: DagNode | null = null;
  /** The traits of the current node's instructions, and the value that they expect in the flags. */
  private traits = 0;
  private flagsRead: DagNode | null = null;

  /** Makes a machine block for each of `blocks`, the first being the entry. */
  constructor(
    fn: MachineFunction,
    signature: Signature,
    blocks: readonly Block[],
    model: MachineModel & { newSelector(selection: Selection): Selector },
    scheduler: Scheduler,
    noteRule?: (name: string) => void,
  ) {
    this.noteRule = noteRule;
    this.function = fn;
    this.lowering = signature;
    this.model = model;
    this.scheduler = scheduler;
    this.blocks = new Array(fn.source.blockIdLimit).fill(null);
    for (const block of blocks) this.blocks[block.id] = fn.addBlock(block);
    this.block = fn.blocks[0];
    this.output = this.preamble;
    this.arrival = newArrival();
    this.preamble.insert(this.arrival);
    this.selector = model.newSelector(this);
    this.selector.enter();
  }

  /** Selects a block that holds nothing but a jump, whose arguments are in registers already. It needs no DAG. */
  selectJump(source: Block, target: Block, args: Register[]): void {
    const block = this.blockOf(source);
    const edge = block.addEdge(this.blockOf(target));
    edge.arguments = args;
    block.insert(this.model.instructions.jump(edge.target));
  }

  selectBlock(dag: Dag): void {
    const { scheduler, registers } = this;
    const nodes = dag.sort();
    const { exports, root } = dag;
    const block = this.blocks[dag.block.id];
    const arrival = dag.block.first!.kind === "landingpad" ? newArrival() : null;
    this.output = this.block = block;
    this.position = null;
    this.arrival = arrival;
    scheduler.reset(nodes);
    for (let i = 0; i < nodes.length; i++) registers[i] = NO_REGISTER;
    // An exported value is computed straight into the register that other blocks know it by.
    for (let i = exports.length - 1; i >= 0; i--) {
      const { operand0: value, immediate } = exports[i];
      if (value.kind !== "register") registers[value.order] = immediate;
    }
    addEdges(block, root, this.blocks);
    this.schedule(root);
    for (let i = 0; i < exports.length; i++) this.selectExport(exports[i]);
    for (let node = scheduler.next(); node !== null; node = scheduler.next()) this.schedule(node);
    if (arrival !== null) block.insert(arrival, block.first);
  }

  /** The register that a live node of the latest block has been given, if any. */
  registerOf(node: DagNode): Register {
    return this.registers[node.order];
  }

  /** Completes the function, once every block is selected. */
  finish(): void {
    const [entry] = this.function.blocks;
    const { first } = entry;
    for (let at = this.preamble.first; at !== null; at = this.preamble.first) {
      this.preamble.remove(at);
      entry.insert(at, first);
    }
  }

  private selectExport(node: DagNode): void {
    const { scheduler } = this;
    scheduler.begin(node);
    const source = this.use(node.operand0);
    if (source !== node.immediate) {
      this.node = node;
      this.copy(node.immediate, source);
      this.position = this.block.first;
    }
    scheduler.end(node);
  }

  private schedule(node: DagNode): void {
    const { scheduler } = this;
    this.node = node;
    this.traits = 0;
    scheduler.begin(node);
    if (IS_SHARED_WITH_TARGET[node.kindIndex] === 0) this.selector.select(node);
    else this.selectShared(node);
    if (scheduler.flags !== null || this.flagsRead !== null) this.trackFlags(node);
    scheduler.end(node);
    this.position = this.block.first;
  }

  private selectShared(node: DagNode): void {
    switch (node.kind) {
      case "call":
        this.noteCall(node);
        this.selector.select(node);
        break;
      case "undef":
        // Another block may freeze what is exported.
        this.emit(isExported(node) ? Pseudo.arbitrary : Pseudo.undefined, [this.define(node)]);
        break;
      case "unreachable":
        this.emit(Pseudo.unreachable);
        break;
      case "br": {
        const edge = this.block.successors[0];
        for (let i = 1; i < node.operandCount; i++) edge.arguments.push(this.use(node.operand(i)));
        this.append(this.model.instructions.jump(edge.target));
        break;
      }
      default:
        this.selectInvoke(node);
    }
  }

  private noteCall(node: DagNode): void {
    if (node.call.instruction?.hasAttribute("returns_twice")) this.function.callsReturnsTwice = true;
  }

  private selectInvoke(node: DagNode): void {
    this.noteCall(node);
    this.selector.select(node);
    let call = this.block.last!;
    while (!call.has(OpcodeTrait.Call)) call = call.previous!;
    call.landingPad = this.blockOf(node.targets[1]);
    this.append(this.model.instructions.jump(this.blockOf(node.targets[0])));
  }

  private trackFlags(node: DagNode): void {
    const { scheduler, flagsRead } = this;
    const expected = scheduler.flags;
    this.flagsRead = null;
    if (expected !== null && producerOf(expected) !== node) {
      const destroys = (this.traits & (OpcodeTrait.WritesFlags | OpcodeTrait.Call)) !== 0;
      if (!destroys && (flagsRead === null || flagsRead === expected)) return;
      this.selector.restoreFlags!(expected);
    }
    scheduler.flags = flagsRead;
  }

  get flagsAreLive(): boolean {
    const { flags } = this.scheduler;
    return flags !== null && producerOf(flags) !== this.node;
  }

  use(value: DagNode): Register {
    this.scheduler.demand(value);
    return value.kind === "register" ? value.immediate : this.define(value);
  }

  define(value: DagNode): Register {
    const { registers } = this;
    const { order } = value;
    let register = registers[order];
    if (register === NO_REGISTER) {
      register = this.temporary(value.type);
      registers[order] = register;
    }
    return register;
  }

  isNeeded(value: DagNode | null | undefined): boolean {
    return value !== null && value !== undefined && !value.isDead && this.scheduler.isLive(value);
  }

  temporary(type: Type): Register {
    const file = this.model.registers;
    return this.function.newRegister(file.classOf(type), file.spillSizeOf(type));
  }

  emit(
    opcode: Opcode,
    registers: Register[] = [],
    address: Address | null = null,
    immediate: number | bigint = 0,
  ): MachineInstruction {
    const instruction = new MachineInstruction(opcode, registers, address, immediate);
    this.append(instruction);
    return instruction;
  }

  append(instruction: MachineInstruction): void {
    this.traits |= instruction.opcode.traits;
    if (this.node !== null) instruction.location = this.node.location;
    this.output.insert(instruction, this.position);
  }

  copy(target: Register, source: Register): void {
    this.emit(Pseudo.copy, [target, source]);
  }

  canFoldLoad(node: DagNode): boolean {
    if (node.kind !== "load" || node.useCount !== 1 || !node.isSimpleAccess) return false;
    return !this.scheduler.isLive(node) && this.scheduler.mayLoadHere(node);
  }

  readFlags(value: DagNode): void {
    this.flagsRead = value;
  }

  isWantedInFlags(value: DagNode | null | undefined): boolean {
    return value !== null && this.scheduler.flags === value;
  }

  arrive(virtual: Register, physical: Register): void {
    const arrival = this.output === this.preamble ? this.preamble.first! : this.arrival!;
    arrival.registers.push(virtual);
    (arrival.constraints as Constraint[]).push(Constraint.def({ fixed: physical }));
  }

  inEntry(emit: () => void): void {
    const { output, position, node, traits } = this;
    this.output = this.preamble;
    this.position = this.node = null;
    emit();
    this.output = output;
    this.position = position;
    this.node = node;
    this.traits = traits;
  }

  blockOf(block: Block): MachineBlock {
    return this.blocks[block.id];
  }

  frameObject(slot: number): FrameObject {
    return this.function.frame.objects[slot];
  }
}

function newArrival(): MachineInstruction {
  const arrival = new MachineInstruction(Pseudo.arrive);
  arrival.constraints = [];
  return arrival;
}

function isExported(node: DagNode): boolean {
  for (let use = node.firstUse; use !== null; use = use.next) if (use.user.kind === "export") return true;
  return false;
}
