// Removes the instructions and block parameters whose results reach no effect, cycles among them included.
//
// One walk from the last instruction to the first meets nearly every use before its definition, and so settles most
// instructions at once. The others are in doubt until the end, since a use on a backward edge may yet revive them.
import type { MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import { OpcodeTrait } from "../machine/opcode.ts";
import { FIRST_VIRTUAL, type Register } from "../machine/register.ts";

const { Loads, WritesFlags } = OpcodeTrait;
const EFFECTS = OpcodeTrait.Stores | OpcodeTrait.SideEffects | OpcodeTrait.Call | OpcodeTrait.Terminator;
const READS_FLAGS = OpcodeTrait.ReadsFlags | OpcodeTrait.Branch;
const SETS_FLAGS = WritesFlags | OpcodeTrait.Call;

/** Returns how many instructions it removed. */
export function removeDeadCode(fn: MachineFunction): number {
  const usefulness = new Usefulness(fn);
  let removed = 0;
  const pruned = new Set<MachineBlock>();
  for (const { block, instruction, isRevived } of usefulness.doubts) {
    if (isRevived) continue;
    if (instruction === null) pruned.add(block);
    else {
      block.remove(instruction);
      removed++;
    }
  }
  for (const block of pruned) {
    const isRead = block.parameters.map((parameter) => usefulness.isRead(parameter));
    for (const edge of block.predecessors) edge.arguments = edge.arguments.filter((_, i) => isRead[i]);
    block.parameters = block.parameters.filter((_, i) => isRead[i]);
  }
  return removed;
}

/** Whether the next instruction that touches the flags reads them. They never live into another block. */
export function areFlagsReadAfter(instruction: MachineInstruction): boolean {
  for (let at = instruction.next; at !== null; at = at.next) {
    const { traits } = at.opcode;
    if ((traits & READS_FLAGS) !== 0) return true;
    if ((traits & SETS_FLAGS) !== 0) return false;
  }
  return false;
}

/** An instruction, or else the parameter with the given index, that nothing read when the walk passed it. */
interface Doubt {
  readonly block: MachineBlock;
  readonly instruction: MachineInstruction | null;
  readonly parameter: number;
  isRevived: boolean;
}

class Usefulness {
  readonly doubts: Doubt[] = [];
  /** By virtual register: `true` once it is read; until then the doubt about its definition, if that has been passed. */
  private readonly states: (true | Doubt | undefined)[];
  private readonly revived: Doubt[] = [];

  constructor(fn: MachineFunction) {
    const { blocks } = fn;
    this.states = new Array(fn.registerLimit - FIRST_VIRTUAL);
    for (let index = blocks.length - 1; index >= 0; index--) this.scan(blocks[index]);
    for (let doubt = this.revived.pop(); doubt !== undefined; doubt = this.revived.pop()) {
      if (doubt.instruction === null) this.markArguments(doubt.block, doubt.parameter);
      else this.markOperands(doubt.instruction);
    }
  }

  isRead(register: Register): boolean {
    return this.states[register - FIRST_VIRTUAL] === true;
  }

  private scan(block: MachineBlock): void {
    const { states } = this;
    let areFlagsRead = false;
    for (let at = block.last; at !== null; at = at.previous) {
      const { traits } = at.opcode;
      // Nothing says whether a load is volatile, so only one from memory that never changes may go.
      const isRoot =
        (traits & EFFECTS) !== 0 ||
        ((traits & Loads) !== 0 && !at.address?.isInvariant) ||
        ((traits & WritesFlags) !== 0 && areFlagsRead);
      if (isRoot || this.isResultWanted(at)) this.markOperands(at);
      else this.doubt(block, at);
      if ((traits & (READS_FLAGS | SETS_FLAGS)) !== 0) areFlagsRead = (traits & READS_FLAGS) !== 0;
    }
    const { parameters } = block;
    for (let parameter = 0; parameter < parameters.length; parameter++) {
      const value = parameters[parameter] - FIRST_VIRTUAL;
      if (states[value] === true) this.markArguments(block, parameter);
      else {
        states[value] = { block, instruction: null, parameter, isRevived: false };
        this.doubts.push(states[value]);
      }
    }
  }

  /** An instruction that writes a physical register is wanted, and so is one that seems to write nothing at all. */
  private isResultWanted({ registers, constraints, opcode }: MachineInstruction): boolean {
    let hasDef = false;
    for (let i = 0; i < registers.length; i++) {
      if (!constraints[i].isDef) continue;
      if (registers[i] < FIRST_VIRTUAL || this.states[registers[i] - FIRST_VIRTUAL] === true) return true;
      hasDef = true;
    }
    return !hasDef && (opcode.traits & WritesFlags) === 0;
  }

  private doubt(block: MachineBlock, instruction: MachineInstruction): void {
    const { registers, constraints } = instruction;
    const doubt: Doubt = { block, instruction, parameter: -1, isRevived: false };
    this.doubts.push(doubt);
    for (let i = 0; i < registers.length; i++)
      if (constraints[i].isDef) this.states[registers[i] - FIRST_VIRTUAL] = doubt;
  }

  private markArguments({ predecessors }: MachineBlock, parameter: number): void {
    for (let i = 0; i < predecessors.length; i++) this.mark(predecessors[i].arguments[parameter]);
  }

  private markOperands({ registers, constraints, address }: MachineInstruction): void {
    for (let i = 0; i < registers.length; i++) if (!constraints[i].isDef) this.mark(registers[i]);
    if (address === null) return;
    if (address.base >= 0) this.mark(address.base);
    if (address.index >= 0) this.mark(address.index);
  }

  private mark(register: Register): void {
    if (register < FIRST_VIRTUAL) return;
    const state = this.states[register - FIRST_VIRTUAL];
    if (state === true) return;
    this.states[register - FIRST_VIRTUAL] = true;
    if (state === undefined || state.isRevived) return;
    state.isRevived = true;
    this.revived.push(state);
  }
}
