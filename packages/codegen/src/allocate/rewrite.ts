// Applies an allocation: registers become physical, operands in slots are folded, and the edits become instructions.
import { type Allocation, type Edit, isRegister, type Location, slotOf } from "@ordo/regalloc";
import { Address } from "../machine/address.ts";
import type { Edge, MachineBlock } from "../machine/block.ts";
import type { FrameObject } from "../machine/frame.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import type { InstructionHooks } from "../machine/model.ts";
import { OpcodeTrait, Pseudo } from "../machine/opcode.ts";
import { FIRST_VIRTUAL, physicalRegister, type Register } from "../machine/register.ts";
import { type Description, NO_OPERAND } from "./describe.ts";

/** Rewrites the function that `description` describes. */
export class Rewriter {
  private readonly fn: MachineFunction;
  private readonly description: Description;
  private readonly allocation: Allocation;
  private readonly hooks: InstructionHooks;
  private readonly slots: (FrameObject | null)[];
  private readonly splitSources = new Set<MachineBlock>();
  private nextOperand = 0;

  constructor(fn: MachineFunction, description: Description, allocation: Allocation, hooks: InstructionHooks) {
    this.fn = fn;
    this.description = description;
    this.allocation = allocation;
    this.hooks = hooks;
    this.slots = new Array(allocation.slotSizes.length).fill(null);
  }

  run(): void {
    const { edits } = this.allocation;
    const { instructions } = this.description;
    let nextEdit = 0;
    let index = 0;
    for (const block of this.fn.blocks) {
      block.parameters.length = 0;
      for (let at = block.first; at !== null; at = at.next) {
        if (index < instructions.length && instructions[index] === at) {
          for (; nextEdit < edits.length && edits[nextEdit].at === index; nextEdit++) {
            this.insertEdit(edits[nextEdit], block, at);
          }
          index++;
        }
        if (at.opcode === Pseudo.copy || !this.assign(at)) block.remove(at);
      }
      for (const edge of block.successors) edge.arguments.length = 0;
    }
    this.insertEdgeEdits();
    for (const source of this.splitSources) enterMiddles(source);
  }

  /** Returns whether the instruction is still needed. */
  private assign(instruction: MachineInstruction): boolean {
    const { locations } = this.allocation;
    const { operands, recipes } = this.description;
    const { registers, constraints, address } = instruction;
    const first = this.nextOperand;
    this.nextOperand += registers.length + (address === null ? 0 : 2);
    if (address !== null) {
      address.base = this.physical(address.base, operands[this.nextOperand - 2]);
      address.index = this.physical(address.index, operands[this.nextOperand - 1]);
    }
    let folded = -1;
    for (let i = 0; i < registers.length; i++) {
      const { tiedTo, commutesWith } = constraints[i];
      if (commutesWith < 0 || locations[operands[first + i]] === locations[operands[first + tiedTo]]) continue;
      const tied = operands[first + tiedTo];
      operands[first + tiedTo] = operands[first + commutesWith];
      operands[first + commutesWith] = tied;
      this.hooks.commute?.(instruction);
    }
    for (let i = 0; i < registers.length; i++) {
      const operand = operands[first + i];
      if (operand !== NO_OPERAND && !isRegister(locations[operand])) {
        if (recipes[registers[i] - FIRST_VIRTUAL] === instruction) return false;
        if (constraints[i].tiedTo < 0) folded = i;
      } else registers[i] = this.physical(registers[i], operand);
    }
    if (folded >= 0) this.hooks.foldOperand!(instruction, folded, this.addressOf(locations[operands[first + folded]]));
    const { opcode } = instruction;
    return opcode !== Pseudo.arrive && opcode !== Pseudo.undefined && opcode !== Pseudo.arbitrary;
  }

  private physical(register: Register, operand: number): Register {
    if (operand === NO_OPERAND) return register;
    return physicalRegister(this.fn.classOf(register), this.allocation.locations[operand]);
  }

  private addressOf(location: Location): Address {
    const slot = slotOf(location);
    if (slot < this.allocation.homeCount) return this.description.homes[slot].clone();
    const size = this.allocation.slotSizes[slot];
    this.slots[slot] ??= this.fn.frame.addLocal(size, size);
    return Address.inFrame(this.slots[slot]);
  }

  private insertEdit(edit: Edit, block: MachineBlock, position: MachineInstruction): void {
    const instruction = this.instructionFor(edit);
    if (instruction.opcode === Pseudo.undefined) return;
    instruction.location = position.location;
    block.insert(instruction, position);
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
        const instruction = this.description.recipes[value]!.clone();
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
