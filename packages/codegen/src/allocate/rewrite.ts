// Applies an allocation: registers become physical, operands in slots are folded, and the edits become instructions.
import { type Allocation, type Edit, isRegister, type Location, slotOf } from "@ordo/regalloc";
import { type Cell, cellOf, type Holdings } from "../debug/holdings.ts";
import { Address } from "../machine/address.ts";
import type { Edge, MachineBlock } from "../machine/block.ts";
import type { FrameObject } from "../machine/frame.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import type { InstructionHooks } from "../machine/model.ts";
import { OpcodeTrait, Pseudo } from "../machine/opcode.ts";
import { FIRST_VIRTUAL, physicalRegister, type Register } from "../machine/register.ts";
import { Arrival } from "./arrival.ts";
import type { Description } from "./describe.ts";

const { Terminator } = OpcodeTrait;
const { copy: COPY, arrive: ARRIVE, undefined: UNDEFINED, arbitrary: ARBITRARY } = Pseudo;
/** Less any location, this is negative, and so no register. */
const IN_MEMORY = -2;

/** Rewrites the function that `description` describes. */
export class Rewriter {
  readonly arrival: Arrival = new Arrival();
  private readonly fn: MachineFunction;
  private readonly description: Description;
  private readonly allocation: Allocation;
  private readonly hooks: InstructionHooks;
  private readonly slots: FrameObject[] = [];
  private readonly locations: Int32Array;
  private readonly classes: readonly number[];
  /** By value: a definition that is in no block any more, and can serve for the first recomputation. */
  private readonly dropped: (MachineInstruction | undefined)[];
  private splitSources: Set<MachineBlock> | null = null;
  private nextOperand = 0;
  /** Is told where the values are, for the debugger. */
  private readonly holdings: Holdings | null;
  private current: MachineInstruction = null!;

  constructor(fn: MachineFunction, description: Description, allocation: Allocation, hooks: InstructionHooks) {
    this.fn = fn;
    this.description = description;
    this.allocation = allocation;
    this.hooks = hooks;
    this.holdings = fn.variables?.followRegisters() ?? null;
    this.locations = allocation.locations;
    this.classes = fn.classes;
    this.dropped = new Array(fn.classes.length);
  }

  run(): void {
    const { edits } = this.allocation;
    const { blocks } = this.fn;
    let nextEdit = 0;
    let nextEdited = edits.length > 0 ? edits[0].at : -1;
    let index = 0;
    for (let position = 0; position < blocks.length; position++) {
      const block = blocks[position];
      let isInTerminators = false;
      for (let at = block.first; at !== null; at = at.next) {
        if (!isInTerminators && index++ === nextEdited) {
          while (nextEdit < edits.length && edits[nextEdit].at === nextEdited)
            this.insertEdit(edits[nextEdit++], block, at);
          nextEdited = nextEdit < edits.length ? edits[nextEdit].at : -1;
        }
        const { opcode } = at;
        isInTerminators = (opcode.traits & Terminator) !== 0;
        if (opcode === COPY) this.skipCopy(at);
        if (opcode === COPY || !this.assign(at) || opcode === ARRIVE || opcode === UNDEFINED || opcode === ARBITRARY) {
          block.remove(at);
        }
        if (opcode === ARRIVE && position === 0) this.arrival.registers = at.registers;
      }
      if (block.parameters.length === 0) continue;
      if (this.holdings !== null) this.noteParameters(block);
      block.parameters = [];
      for (const edge of block.predecessors) edge.arguments = [];
    }
    this.insertEdgeEdits();
    this.holdings?.seal();
    if (this.splitSources !== null) for (const source of this.splitSources) enterMiddles(source);
  }

  /** A copy has operands only if it widens. */
  private skipCopy({ registers }: MachineInstruction): void {
    if (this.fn.sizeOf(registers[0]) > this.fn.sizeOf(registers[1])) this.nextOperand += 2;
  }

  /** Takes the operands in the order that `Description` gave them. Returns whether the instruction is still needed. */
  private assign(instruction: MachineInstruction): boolean {
    const { registers, constraints, address } = instruction;
    let endOfDefs = 0;
    this.current = instruction;
    let hasMemory = false;
    for (let i = 0; i < registers.length; i++) {
      if (registers[i] < FIRST_VIRTUAL) continue;
      if (constraints[i].isDef) endOfDefs = i + 1;
      else {
        registers[i] = this.next(registers[i]);
        hasMemory ||= registers[i] < 0;
      }
    }
    if (address !== null) {
      if (address.base >= FIRST_VIRTUAL) address.base = this.next(address.base);
      if (address.index >= FIRST_VIRTUAL) address.index = this.next(address.index);
    }
    for (let i = 0; i < endOfDefs; i++) {
      const virtual = registers[i];
      if (virtual < FIRST_VIRTUAL) continue;
      const place = this.next(virtual, true);
      if (place < 0 && this.description.recipes[virtual - FIRST_VIRTUAL] === instruction) {
        this.dropped[virtual - FIRST_VIRTUAL] = instruction;
        return false;
      }
      hasMemory ||= place < 0;
      registers[i] = place;
      const { tiedTo, commutesWith } = constraints[i];
      if (commutesWith < 0 || registers[tiedTo] === place) continue;
      registers[commutesWith] = registers[tiedTo];
      registers[tiedTo] = place;
      this.hooks.commute?.(instruction);
    }
    if (hasMemory) {
      const folded = registers.findIndex((place, i) => place < 0 && constraints[i].tiedTo < 0);
      this.hooks.foldOperand!(instruction, folded, this.addressOf(IN_MEMORY - registers[folded]));
    }
    return true;
  }

  /** The place of the next operand, whose register is `virtual`: a physical register, or `IN_MEMORY` less a location. */
  private next(virtual: Register, isDef = false): number {
    const location = this.locations[this.nextOperand++];
    const cell = this.holdings === null ? undefined : this.cellOf(this.fn.classOf(virtual), location);
    if (cell !== undefined) this.holdings!.noteOperand(this.current, cell, virtual, isDef);
    return isRegister(location)
      ? physicalRegister(this.classes[virtual - FIRST_VIRTUAL], location)
      : IN_MEMORY - location;
  }

  private addressOf(location: Location): Address {
    const slot = slotOf(location);
    if (slot < this.allocation.homeCount) return this.description.homes[slot].clone();
    const size = this.allocation.slotSizes[slot];
    this.slots[slot] ??= this.fn.frame.addSpill(size);
    return Address.inFrame(this.slots[slot]);
  }

  private insertEdit(edit: Edit, block: MachineBlock, position: MachineInstruction): void {
    const instruction = this.instructionFor(edit);
    if (instruction.opcode === UNDEFINED) return;
    instruction.location = position.location;
    if (this.holdings !== null) this.noteEdit(edit, instruction);
    block.insert(instruction, position);
    if (edit.kind === "move" && block === this.fn.blocks[0])
      this.arrival.noteMove(instruction, physicalRegister(edit.registerClass, edit.from));
  }

  /** A slot counts only once code has mentioned it, so that asking makes no difference to the frame. */
  private cellOf(registerClass: number, location: Location): Cell | undefined {
    if (isRegister(location)) return physicalRegister(registerClass, location);
    const object = location < 0 ? undefined : this.slots[slotOf(location)];
    return object && cellOf(object);
  }

  private noteParameters(block: MachineBlock): void {
    for (const parameter of block.parameters) {
      const cell = this.cellOf(this.fn.classOf(parameter), this.allocation.firstLocationOf(parameter - FIRST_VIRTUAL));
      if (cell !== undefined) this.holdings!.noteArrival(block, cell, parameter);
    }
  }

  private noteEdit({ kind, registerClass, size, from, to, value }: Edit, instruction: MachineInstruction): void {
    const [source, target] = [this.cellOf(registerClass, from), this.cellOf(registerClass, to)!];
    if (kind === "rematerialize") this.holdings!.noteOperand(instruction, target, FIRST_VIRTUAL + value, true);
    else if (source !== undefined) this.holdings!.noteMove(instruction, target, source, size);
    if (kind === "swap") this.holdings!.noteMove(instruction, source!, target, size);
  }

  private instructionFor({ kind, registerClass, size, from, to, value }: Edit): MachineInstruction {
    const { hooks } = this;
    const source = physicalRegister(registerClass, from);
    const target = physicalRegister(registerClass, to);
    switch (kind) {
      case "move":
        return hooks.move(target, source, size);
      case "swap":
        return hooks.swap!(target, source);
      case "spill":
        return hooks.store(this.addressOf(to), source, size);
      case "reload":
        return hooks.load(target, this.addressOf(from), size);
      case "copy":
        throw new Error("a register class has no registers to allocate");
      case "rematerialize": {
        const instruction = this.dropped[value] ?? this.description.recipes[value]!.clone();
        this.dropped[value] = undefined;
        instruction.registers[0] = target;
        return instruction;
      }
    }
  }

  private insertEdgeEdits(): void {
    const { edgeEdits } = this.allocation;
    for (let i = 0; i < edgeEdits.length; ) {
      const { at } = edgeEdits[i];
      const edge = this.description.edges[at];
      const isAtEnd = edge.source.successors.length === 1 && edge.source.firstTerminator!.has(OpcodeTrait.Jump);
      const block = isAtEnd ? edge.source : this.blockAfter(edge);
      const position = isAtEnd ? block.last! : block.first!;
      for (; i < edgeEdits.length && edgeEdits[i].at === at; i++) this.insertEdit(edgeEdits[i], block, position);
    }
  }

  /** A block that only `edge` enters: its target, or a new one in its middle. */
  private blockAfter(edge: Edge): MachineBlock {
    const { target } = edge;
    if (target.predecessors.length === 1) return target;
    if (edge.kind !== "branch") throw new Error(`a ${edge.kind} edge in @${this.fn.source.name} cannot hold moves`);
    const middle = this.fn.addBlock();
    middle.frequency = edge.frequency;
    middle.insert(this.hooks.jump(target));
    // The edge stays among the target's predecessors, as the second half; `enterMiddles` adds the first.
    this.splitSources ??= new Set();
    this.splitSources.add(edge.source);
    edge.source = middle;
    middle.successors = [edge];
    return middle;
  }
}

/** Leads a block to the new blocks that have taken over some of its edges, in one pass however many they are. */
function enterMiddles(block: MachineBlock): void {
  const middles = new Map<MachineBlock, MachineBlock>();
  const edges = block.successors;
  block.successors = edges.filter((edge) => edge.source === block);
  for (const { source, target, frequency } of edges) {
    if (source === block) continue;
    middles.set(target, source);
    block.addEdge(source).frequency = frequency;
  }
  block.retarget((target) => middles.get(target) ?? target);
}
