// Removes the instructions and block parameters whose results reach no effect, cycles among them included.
import type { MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import { OpcodeTrait } from "../machine/opcode.ts";
import { FIRST_VIRTUAL, isVirtual, type Register } from "../machine/register.ts";

const EFFECTS = OpcodeTrait.Stores | OpcodeTrait.SideEffects | OpcodeTrait.Call | OpcodeTrait.Terminator;

/** Returns how many instructions it removed. */
export function removeDeadCode(fn: MachineFunction): number {
  const liveness = new Usefulness(fn);
  let removed = 0;
  for (const block of fn.blocks) {
    for (let at = block.first; at !== null; at = at.next) {
      if (liveness.isUseful(at)) continue;
      block.remove(at);
      removed++;
    }
    const { parameters } = block;
    if (parameters.length === 0 || parameters.every((parameter) => liveness.isRead(parameter))) continue;
    for (const edge of block.predecessors)
      edge.arguments = edge.arguments.filter((_, i) => liveness.isRead(parameters[i]));
    block.parameters = parameters.filter((parameter) => liveness.isRead(parameter));
  }
  return removed;
}

/** Whether the next instruction that touches the flags reads them. They never live into another block. */
export function areFlagsReadAfter(instruction: MachineInstruction): boolean {
  for (let at = instruction.next; at !== null; at = at.next) {
    if (at.has(OpcodeTrait.ReadsFlags | OpcodeTrait.Branch)) return true;
    if (at.has(OpcodeTrait.WritesFlags | OpcodeTrait.Call)) return false;
  }
  return false;
}

class Usefulness {
  // By virtual register.
  private readonly read: Uint8Array;
  private readonly definitions: (MachineInstruction | null)[];
  private readonly owners: (MachineBlock | null)[];
  private readonly parameterIndices: Int32Array;
  private readonly pending: Register[] = [];

  constructor(fn: MachineFunction) {
    const count = fn.registerLimit - FIRST_VIRTUAL;
    this.read = new Uint8Array(count);
    this.definitions = new Array(count).fill(null);
    this.owners = new Array(count).fill(null);
    this.parameterIndices = new Int32Array(count);
    for (const block of fn.blocks) this.scan(block);
    for (let value = this.pending.pop(); value !== undefined; value = this.pending.pop()) {
      const definition = this.definitions[value];
      if (definition !== null) this.markOperands(definition);
      const owner = this.owners[value];
      if (owner !== null)
        for (const edge of owner.predecessors) this.mark(edge.arguments[this.parameterIndices[value]]);
    }
  }

  isRead(register: Register): boolean {
    return this.read[register - FIRST_VIRTUAL] !== 0;
  }

  isUseful(instruction: MachineInstruction): boolean {
    const { registers, constraints } = instruction;
    for (let i = 0; i < registers.length; i++) {
      if (constraints[i].isDef && isVirtual(registers[i]) && this.isRead(registers[i])) return true;
    }
    return isRoot(instruction);
  }

  private scan(block: MachineBlock): void {
    for (let i = 0; i < block.parameters.length; i++) {
      this.owners[block.parameters[i] - FIRST_VIRTUAL] = block;
      this.parameterIndices[block.parameters[i] - FIRST_VIRTUAL] = i;
    }
    for (let at = block.first; at !== null; at = at.next) {
      if (isRoot(at)) {
        this.markOperands(at);
        continue;
      }
      const { registers, constraints } = at;
      for (let i = 0; i < registers.length; i++)
        if (constraints[i].isDef) this.definitions[registers[i] - FIRST_VIRTUAL] = at;
    }
  }

  private markOperands({ registers, constraints, address }: MachineInstruction): void {
    for (let i = 0; i < registers.length; i++) if (!constraints[i].isDef) this.mark(registers[i]);
    if (address === null) return;
    this.mark(address.base);
    this.mark(address.index);
  }

  private mark(register: Register): void {
    if (!isVirtual(register) || this.isRead(register)) return;
    this.read[register - FIRST_VIRTUAL] = 1;
    this.pending.push(register - FIRST_VIRTUAL);
  }
}

/** Nothing says whether a load is volatile, so only one from memory that never changes may go. */
function isRoot(instruction: MachineInstruction): boolean {
  if (instruction.has(EFFECTS)) return true;
  if (instruction.has(OpcodeTrait.Loads) && !instruction.address?.isInvariant) return true;
  const { registers, constraints } = instruction;
  let defs = 0;
  for (let i = 0; i < registers.length; i++) {
    if (!constraints[i].isDef) continue;
    if (!isVirtual(registers[i])) return true;
    defs++;
  }
  return instruction.has(OpcodeTrait.WritesFlags) ? areFlagsReadAfter(instruction) : defs === 0;
}
