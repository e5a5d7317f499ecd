// What the cells of arrays hold at each point of the original nest.
//
// Earlier passes keep values in registers across statements: hoisted loads, forwarded stores, promoted accumulators.
// Each would be a scalar whose reuse forbids every reordering. Two walks over the control flow undo that. One goes
// backwards, to prove that a cell still holds a value, which can then be loaded again. The other goes forwards, to
// prove that a cell is overwritten before it is read, so that a value may be kept there. Different arrays are taken
// not to overlap, which the run-time checks ensure.
import type { Block, Instruction, Value } from "@ordo/core";
import { isZeroFrom, minus, offset, substitute, unit } from "../form.ts";
import type { Domains } from "./domains.ts";
import { type Cell, isSameCell, mapCell } from "./scop.ts";
import type { Space } from "./space.ts";

/** A load or store. One without an instruction is a store that the model adds at the end of its block. */
export interface Transfer {
  readonly isStore: boolean;
  readonly cell: Cell;
  readonly value: Value;
  readonly instruction: Instruction | undefined;
}

const MAX_VISITS = 300;
const MAX_CANDIDATES = 8;
const MAX_PHI_DEPTH = 4;

/** The loads and stores of a nest, and questions about the memory between them. */
export class Contents {
  private readonly space: Space;
  private readonly domains: Domains;
  private readonly transfers = new Map<Block, Transfer[]>();
  private readonly cellsByValue = new Map<Value, Cell[]>();

  constructor(space: Space, domains: Domains, cells: ReadonlyMap<Instruction, Cell>) {
    this.space = space;
    this.domains = domains;
    for (const [block, { loops }] of domains.sites) {
      this.transfers.set(block, []);
      for (let instruction = block.first; instruction !== null && loops.length > 0; instruction = instruction.next) {
        const cell = cells.get(instruction);
        const value = instruction.kind === "store" ? instruction.value : instruction;
        if (cell !== undefined) this.add(block, { isStore: value !== instruction, cell, value, instruction });
      }
    }
  }

  of(block: Block): readonly Transfer[] {
    return this.transfers.get(block)!;
  }

  add(block: Block, transfer: Transfer): void {
    this.transfers.get(block)!.push(transfer);
    const cells = this.cellsByValue.get(transfer.value) ?? [];
    this.cellsByValue.set(transfer.value, cells);
    if (cells.length < MAX_CANDIDATES) cells.push(transfer.cell);
  }

  /** Whether the cell mentions no iterator beyond the first `depth`. */
  isWithin({ subscripts }: Cell, depth: number): boolean {
    return subscripts.every((form) => isZeroFrom(form, this.space.firstIterator + depth));
  }

  private mayOverlap(block: Block, a: Cell, b: Cell): boolean {
    if (a.array !== b.array) return false;
    const differences = a.subscripts.map((form, d) => minus(form, b.subscripts[d]));
    if (differences.some((form) => form[0] !== 0 && isZeroFrom(form, 1))) return false;
    return this.domains.siteOf(block).domain.some((piece) => !piece.where([], differences).isEmpty());
  }

  /** The cell that a block names on entry, as a predecessor names it. `direction` -1 translates the other way. */
  private across(cell: Cell, block: Block, predecessor: Block, direction = 1): Cell {
    const { loops } = this.domains.siteOf(block);
    const loop = loops.at(-1);
    if (loop?.header !== block || this.isWithin(cell, loops.length - 1)) return cell;
    const column = this.space.firstIterator + loops.length - 1;
    const next = offset(unit(this.space.width, column), direction);
    return mapCell(cell, (form) =>
      substitute(form, column, predecessor === loop.latch ? next : this.domains.starts.get(loop)!),
    );
  }

  /** Cells that held the value, or one that a phi takes it from, at some time. */
  candidates(value: Value, depth = 0): Cell[] {
    const cells = this.cellsByValue.get(value) ?? [];
    if (value.kind !== "phi" || depth === MAX_PHI_DEPTH || !this.transfers.has(value.block)) return cells;
    const inherited = value.incomingBlocks.flatMap((from, i) =>
      this.candidates(value.operand(i), depth + 1).map((cell) => this.across(cell, value.block, from, -1)),
    );
    const all = inherited.concat(cells);
    return all.filter((cell, i) => all.findIndex((other) => isSameCell(cell, other)) === i).slice(0, MAX_CANDIDATES);
  }

  /** A cell that holds the value just before transfer number `position` of a block. Arrays come before scalars. */
  find(value: Value, block: Block, position: number): Cell | undefined {
    const depth = this.domains.siteOf(block).loops.length;
    return this.candidates(value)
      .toSorted((a, b) => b.subscripts.length - a.subscripts.length)
      .find((cell) => this.isWithin(cell, depth) && this.holds(cell, value, block, position));
  }

  /** Whether every path to a point loads or stores the value at the cell, and then leaves the cell alone. */
  holds(wanted: Cell, sought: Value, start: Block, position: number): boolean {
    const queue = [{ cell: wanted, value: sought, block: start, end: position }];
    for (const { cell, value, block, end } of queue) {
      const last = this.of(block).findLast(
        (each, index) =>
          index < end &&
          ((each.value === value && isSameCell(each.cell, cell)) ||
            (each.isStore && this.mayOverlap(block, each.cell, cell))),
      );
      if (last !== undefined) {
        if (last.value === value && isSameCell(last.cell, cell)) continue;
        return false;
      }
      const isDefinedHere = value.isInstruction() && value.block === block;
      const isEntry = this.domains.siteOf(block).loops.length === 0;
      if (isEntry || (isDefinedHere && value.kind !== "phi") || queue.length > MAX_VISITS) return false;
      for (const from of block.predecessors) {
        const before = this.across(cell, block, from);
        if (!isDefinedHere && before !== cell) return false;
        const incoming = isDefinedHere && value.kind === "phi" ? value.incomingFor(from) : value;
        const { length } = this.of(from);
        const isQueued = queue.some(
          (each) =>
            each.block === from && each.end === length && each.value === incoming && isSameCell(each.cell, before),
        );
        if (!isQueued) queue.push({ cell: before, value: incoming, block: from, end: length });
      }
    }
    return true;
  }

  /** Whether every path from the end of a block overwrites the cell before the original code may read it. */
  isDeadAfter(cell: Cell, start: Block): boolean {
    const queue = new Set(start.successors);
    for (const block of queue) {
      const loops = this.domains.sites.get(block)?.loops ?? [];
      const depth = loops.at(-1)?.header === block ? loops.length - 1 : loops.length;
      if (loops.length === 0 || !this.isWithin(cell, depth)) return false;
      const first = this.of(block).find(
        (each) =>
          each.instruction && (each.isStore ? isSameCell(each.cell, cell) : this.mayOverlap(block, each.cell, cell)),
      );
      if (first === undefined) for (const next of block.successors) queue.add(next);
      else if (!first.isStore) return false;
    }
    return true;
  }
}
