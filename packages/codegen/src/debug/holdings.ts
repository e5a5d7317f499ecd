// Which virtual register each machine register and spill slot holds, at each instruction of the finished code.
//
// The allocator's rewriter notes what it knows of each instruction. The passes after it may then do anything: a note
// counts only while its instruction is as it was, and any other instruction merely destroys what it writes. So a
// change that this file has not heard of can hide a value, but cannot show a wrong one. Only the virtual registers that
// some variable may be in are followed.
import type { MachineBlock } from "../machine/block.ts";
import type { FrameObject } from "../machine/frame.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import { OpcodeTrait, Pseudo } from "../machine/opcode.ts";
import { FIRST_VIRTUAL, physicalRegister, type Register } from "../machine/register.ts";
import { type SharedTable, SharedTables } from "./shared-table.ts";

/** A physical register, or {@link cellOf} a spill slot. */
export type Cell = number;

export const cellOf = (slot: FrameObject): Cell => FIRST_VIRTUAL + slot.id;

/** The low `size` bytes of a virtual register, as one number. */
export type Holding = number;

const SIZE_LIMIT = 256;
export const registerOf = (holding: Holding): Register => Math.floor(holding / SIZE_LIMIT);
export const sizeOf = (holding: Holding): number => holding % SIZE_LIMIT;
const holding = (virtual: Register, size: number): Holding => virtual * SIZE_LIMIT + Math.min(size, SIZE_LIMIT - 1);

/** By cell. */
export type HoldingTable = SharedTable<Holding>;

interface Fact {
  readonly cell: Cell;
  readonly holding: Holding;
}

interface Note {
  readonly before: Fact[];
  readonly after: Fact[];
  readonly moves: { readonly to: Cell; readonly from: Cell; readonly size: number }[];
  /** A copy of the instruction as it was noted. */
  original: MachineInstruction | null;
}

const MAX_ROUNDS = 32;

function isUnchanged(instruction: MachineInstruction, original: MachineInstruction): boolean {
  const { opcode, location, immediate, condition, registers } = original;
  return (
    instruction.opcode === opcode &&
    instruction.location === location &&
    instruction.immediate === immediate &&
    instruction.condition === condition &&
    instruction.registers.length === registers.length &&
    registers.every((register, i) => instruction.registers[i] === register)
  );
}

/** Follows the virtual registers of one function through its machine registers. */
export class Holdings {
  tables: SharedTables<Holding> = null!;
  private readonly fn: MachineFunction;
  /** The register that each free copy was made from. */
  private readonly sources = new Map<Register, Register>();
  /** The originals that are followed. */
  private readonly followed = new Set<Register>();
  private readonly notes = new Map<MachineInstruction, Note>();
  private readonly arrivals = new Map<MachineBlock, Fact[]>();
  private readonly onEntry = new Map<MachineBlock, HoldingTable>();

  constructor(fn: MachineFunction) {
    this.fn = fn;
  }

  /** The register that `virtual` is a copy of, or itself. */
  originalOf(virtual: Register): Register {
    return this.sources.get(virtual) ?? virtual;
  }

  /** Starts to follow some registers, just before allocation is applied. The blocks are in dominance order. */
  follow(registers: Iterable<Register>): void {
    const { fn } = this;
    for (const block of fn.blocks) {
      for (let at = block.first; at !== null; at = at.next) {
        if (at.opcode !== Pseudo.copy) continue;
        const [target, source] = at.registers;
        if (fn.sizeOf(target) <= fn.sizeOf(source)) this.sources.set(target, this.originalOf(source));
      }
    }
    for (const register of registers) this.followed.add(this.originalOf(register));
  }

  /** `virtual` is in `cell` at the start of the block. */
  noteArrival(block: MachineBlock, cell: Cell, virtual: Register): void {
    const fact = this.factOf(cell, virtual);
    if (!this.arrivals.get(block)?.push(fact)) this.arrivals.set(block, [fact]);
  }

  noteOperand(instruction: MachineInstruction, cell: Cell, virtual: Register, isDef: boolean): void {
    if (!this.followed.has(this.originalOf(virtual))) return;
    const { before, after } = this.noteOf(instruction);
    (isDef ? after : before).push(this.factOf(cell, virtual));
  }

  /** The moves of one instruction are made all at once. */
  noteMove(instruction: MachineInstruction, to: Cell, from: Cell, size: number): void {
    this.noteOf(instruction).moves.push({ to, from, size });
  }

  /** Remembers how each noted instruction looks, once all are rewritten. */
  seal(): void {
    for (const [instruction, note] of this.notes) note.original = instruction.clone();
  }

  /** Notes a move that is made after the rest were sealed. */
  noteLateMove(instruction: MachineInstruction, to: Cell, from: Cell, size: number): void {
    this.noteMove(instruction, to, from, size);
    this.noteOf(instruction).original = instruction.clone();
  }

  /** The block is to have other registers throughout. */
  noteRenaming(block: MachineBlock, rename: (cell: Cell) => Cell): void {
    const renamed = (facts: readonly Fact[]): Fact[] => facts.map((fact) => ({ ...fact, cell: rename(fact.cell) }));
    this.arrivals.set(block, renamed(this.arrivals.get(block) ?? []));
    for (let at = block.first; at !== null; at = at.next) {
      if (!this.notes.has(at)) continue;
      const { before, after, moves, original } = this.notes.get(at)!;
      original!.registers = original!.registers.map(rename);
      const moved = moves.map(({ to, from, size }) => ({ to: rename(to), from: rename(from), size }));
      this.notes.set(at, { before: renamed(before), after: renamed(after), moves: moved, original });
    }
  }

  private factOf(cell: Cell, virtual: Register): Fact {
    return { cell, holding: holding(this.originalOf(virtual), this.fn.sizeOf(virtual)) };
  }

  private noteOf(instruction: MachineInstruction): Note {
    if (!this.notes.has(instruction)) this.notes.set(instruction, { before: [], after: [], moves: [], original: null });
    return this.notes.get(instruction)!;
  }

  /** Finds what holds at the start of each block, once the code is finished. A cell must hold it on every edge. */
  solve(order: readonly MachineBlock[]): void {
    const { onEntry } = this;
    for (const [instruction, { original }] of this.notes) {
      if (!isUnchanged(instruction, original!)) this.notes.delete(instruction);
    }
    const tables = new SharedTables<Holding>(FIRST_VIRTUAL + this.fn.frame.objects.length);
    const common = (_: Cell, a?: Holding, b?: Holding): Holding | undefined =>
      a && b && registerOf(a) === registerOf(b) ? Math.min(a, b) : undefined;
    const pending = new Set(order.slice(0, 1));
    this.tables = tables;
    onEntry.set(order[0], undefined);
    for (let round = 0; pending.size > 0 && round < MAX_ROUNDS; round++) {
      for (const block of order) {
        if (!pending.delete(block)) continue;
        let table = this.atStart(block);
        for (let at = block.first; at !== null; at = at.next) table = this.after(at, this.during(at, table));
        for (const { target, kind } of block.successors) {
          // An exception leaves from the middle of the block.
          const given = kind === "unwind" ? undefined : table;
          const met = onEntry.has(target) ? tables.merge(onEntry.get(target), given, common) : given;
          if (!onEntry.has(target) || met !== onEntry.get(target)) pending.add(target);
          onEntry.set(target, met);
        }
      }
    }
    if (pending.size > 0) onEntry.clear();
  }

  atStart(block: MachineBlock): HoldingTable {
    return this.learn(this.onEntry.get(block), this.arrivals.get(block));
  }

  /** What holds while an instruction runs. That is all the time that a callee takes, whose frame may be looked past. */
  during(instruction: MachineInstruction, before: HoldingTable): HoldingTable {
    const table = this.learn(before, this.notes.get(instruction)?.before);
    return instruction.has(OpcodeTrait.Call) ? this.destroy(instruction, table) : table;
  }

  after(instruction: MachineInstruction, during: HoldingTable): HoldingTable {
    const { tables } = this;
    const note = this.notes.get(instruction);
    let table = this.destroy(instruction, during);
    if (note === undefined) return table;
    for (const { to, from, size } of note.moves) {
      const moved = tables.get(during, from);
      table = tables.with(table, to, moved && holding(registerOf(moved), Math.min(sizeOf(moved), size)));
    }
    return this.learn(table, note.after);
  }

  private learn(known: HoldingTable, facts: readonly Fact[] | undefined): HoldingTable {
    if (facts === undefined) return known;
    let table = known;
    for (const { cell, holding: fact } of facts) {
      const old = this.tables.get(table, cell);
      if (old === undefined || registerOf(old) !== registerOf(fact) || old < fact)
        table = this.tables.with(table, cell, fact);
    }
    return table;
  }

  private destroy(instruction: MachineInstruction, before: HoldingTable): HoldingTable {
    const { tables } = this;
    const { registers, constraints, clobbers, address } = instruction;
    if (before === undefined) return undefined;
    for (let i = registers.length; i < constraints.length; i++) if (constraints[i].isDef) return undefined;
    let table: HoldingTable = before;
    // One whose operands are not described may write to any of them.
    for (let i = 0; i < registers.length; i++) {
      if (registers[i] >= 0 && constraints[i]?.isDef !== false) table = tables.with(table, registers[i], undefined);
    }
    for (let number = 0; number < clobbers.length; number++) {
      for (let mask = clobbers[number]; mask !== 0; mask &= mask - 1)
        table = tables.with(table, physicalRegister(number, 31 - Math.clz32(mask & -mask)), undefined);
    }
    const written = instruction.has(OpcodeTrait.Stores) ? address?.resolvedObject : null;
    return written ? tables.with(table, cellOf(written), undefined) : table;
  }
}
