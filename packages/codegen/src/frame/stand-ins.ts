// Most functions open by moving their arguments to saved registers, which would make even an early return need the
// frame. So in the code that runs without it, a register that need not be saved stands in for each that must:
//
// - the source of the move that sets it, if that code writes neither of them otherwise. The move is then dropped;
// - or else one that holds no argument and that this code does not mention. Nothing can be live in such a register,
//   since every path into that code starts at the function's entry and stays within it.
import type { Arrival } from "../allocate/arrival.ts";
import type { Edge, MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import type { MachineModel } from "../machine/model.ts";
import { classOfRegister, indexOfRegister, physicalRegister, type Register } from "../machine/register.ts";

/** What some blocks do with a register. */
interface Usage {
  readonly writers: MachineInstruction[];
  /** The mask of the registers that every operand would accept in its place. */
  accepted: number;
}

/** The saved registers that can have a stand-in: those of the stack pointer's class, unless they have a part of their own. */
export function replaceableRegisters({ frame }: MachineFunction, { abi }: MachineModel, arrival: Arrival): Register[] {
  const { stackPointer, framePointer, linkRegister } = abi.frame;
  return frame.savedRegisters
    .map(({ register }) => register)
    .filter((register) => classOfRegister(register) === classOfRegister(stackPointer) && register !== linkRegister)
    .filter(
      (register) => !(register === framePointer && frame.usesFramePointer) && !arrival.registers.includes(register),
    );
}

/** `undefined` if an instruction does not say what it does with each of its registers. */
function findUsage(blocks: Iterable<MachineBlock>): Map<Register, Usage> | undefined {
  const usages = new Map<Register, Usage>();
  for (const block of blocks) {
    const note = (register: Register, accepted: number, writer?: MachineInstruction): void => {
      const usage = usages.get(register) ?? { writers: [], accepted };
      usages.set(register, usage);
      usage.accepted &= accepted;
      if (writer !== undefined) usage.writers.push(writer);
    };
    for (let at = block.first; at !== null; at = at.next) {
      const { registers, constraints, clobbers, address } = at;
      if (registers.length !== constraints.length) return undefined;
      for (const [i, { mask, isDef }] of constraints.entries()) note(registers[i], mask, isDef ? at : undefined);
      if (address !== null) for (const register of [address.base, address.index]) note(register, -1);
      for (const [number, mask] of clobbers.entries()) {
        for (let rest = mask; rest !== 0; rest &= rest - 1)
          note(physicalRegister(number, 31 - Math.clz32(rest & -rest)), 0, at);
      }
    }
  }
  return usages;
}

/** The stand-ins of one function. */
export class StandIns {
  private readonly fn: MachineFunction;
  private readonly model: MachineModel;
  /** By the saved register. */
  private readonly chosen = new Map<Register, Register>();
  private readonly dropped: MachineInstruction[] = [];

  constructor(fn: MachineFunction, model: MachineModel) {
    this.fn = fn;
    this.model = model;
  }

  /** Finds one for each of `saved` that the blocks mention, and returns whether it could. It changes no code. */
  choose(saved: readonly Register[], blocks: Iterable<MachineBlock>, arrival: Arrival): boolean {
    if (saved.length === 0) return true;
    const usages = findUsage(blocks);
    if (usages === undefined) return false;
    const scratch = this.scratchRegisters();
    const free = scratch.filter((register) => !usages.has(register) && !arrival.registers.includes(register));
    for (const register of saved) {
      if (!usages.has(register)) continue;
      const { writers, accepted } = usages.get(register)!;
      const fits = (other: Register): boolean =>
        scratch.includes(other) && (accepted & (1 << indexOfRegister(other))) !== 0;
      const source = writers.length === 1 ? arrival.sourceOf(writers[0]) : undefined;
      const isKept = source !== undefined && fits(source) && usages.get(source)!.writers.length === 0;
      const standIn = isKept ? source : free.find(fits);
      if (standIn === undefined) return false;
      if (isKept) this.dropped.push(writers[0]);
      else free.splice(free.indexOf(standIn), 1);
      this.chosen.set(register, standIn);
    }
    return true;
  }

  private scratchRegisters(): Register[] {
    const { stackPointer, framePointer, linkRegister } = this.model.abi.frame;
    const number = classOfRegister(stackPointer);
    return this.model.registers.classes[number].order
      .filter((index) => (this.fn.frame.preserved[number] & (1 << index)) === 0)
      .map((index) => physicalRegister(number, index))
      .filter((register) => register !== framePointer && register !== linkRegister);
  }

  /** Puts them into the blocks that run without the frame. */
  substitute(blocks: Iterable<MachineBlock>): void {
    const { chosen, fn } = this;
    if (chosen.size === 0) return;
    const rename = (register: Register): Register => chosen.get(register) ?? register;
    for (const move of this.dropped) fn.blocks[0].remove(move);
    for (const block of blocks) {
      fn.variables?.holdings.noteRenaming(block, rename);
      for (let at = block.first; at !== null; at = at.next) {
        const { address } = at;
        at.registers = at.registers.map(rename);
        if (address === null) continue;
        at.address = address.clone();
        at.address.base = rename(address.base);
        at.address.index = rename(address.index);
      }
    }
  }

  /** The moves that give the saved registers what the code before some edges left in them. It precedes `substitute`. */
  handOver(edges: readonly Edge[]): MachineInstruction[] {
    if (this.chosen.size === 0) return [];
    const { instructions, registers } = this.model;
    const before = new Set(edges.map(({ source }) => source));
    for (const block of before) for (const { source } of block.predecessors) before.add(source);
    const usages = findUsage(before)!;
    return [...this.chosen].flatMap(([register, standIn]) => {
      if (!usages.has(register)) return [];
      const { size } = registers.classes[classOfRegister(register)];
      const move = instructions.move(register, standIn, size);
      this.fn.variables?.holdings.noteLateMove(move, register, standIn, size);
      return move;
    });
  }
}
