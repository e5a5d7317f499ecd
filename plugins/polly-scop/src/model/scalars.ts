// Gives each phi a place in memory, so that statements communicate through cells alone. In order of preference: a cell
// that holds its value anyway; the cell that its result is bound for, as `c[i][j]` is for a dot product; a scalar.
import type { Block, Instruction, PhiInstruction, Value } from "@ordo/core";
import { isComputation } from "../detect/shape.ts";
import type { Contents } from "./contents.ts";
import type { Domains } from "./domains.ts";
import { type Cell, isSameCell } from "./scop.ts";

const MAX_FOLLOWED_USERS = 24;

/** Adds the stores that keep values in memory between statements. */
export class Scalars {
  /** How many scalars there are. Statements that were formed before one was added lack its stores. */
  count = 0;
  private readonly domains: Domains;
  private readonly contents: Contents;
  private readonly cells: ReadonlyMap<Instruction, Cell>;
  private readonly onEntry = new Map<Value, Cell>();
  private readonly afterBlock = new Map<string, Cell>();

  constructor(domains: Domains, contents: Contents, cells: ReadonlyMap<Instruction, Cell>) {
    this.domains = domains;
    this.contents = contents;
    this.cells = cells;
  }

  /** A new scalar, to which the end of each block writes the value given for it. */
  create({ type }: Value, writes: readonly (readonly [Block, Value])[]): Cell {
    const array = { name: `Scalar${this.count++}`, base: undefined, elementSize: 0, sizes: [] };
    const cell = { array, subscripts: [], type, align: 0 };
    for (const [block, value] of writes)
      this.contents.add(block, { isStore: true, cell, value, instruction: undefined });
    return cell;
  }

  /** A scalar that holds a phi at the start of its block. */
  ofPhi(phi: PhiInstruction): Cell {
    const cell =
      this.onEntry.get(phi) ??
      this.create(
        phi,
        phi.incomingBlocks.map((from, i) => [from, phi.operand(i)]),
      );
    this.onEntry.set(phi, cell);
    return cell;
  }

  /** A scalar that holds a value from the end of a block on. */
  ofValue(value: Value, block: Block): Cell {
    const key = `${value.id} ${block.id}`;
    const cell = this.afterBlock.get(key) ?? this.create(value, [[block, value]]);
    this.afterBlock.set(key, cell);
    return cell;
  }

  /** Makes some cell hold a phi at the start of its block. */
  place(phi: PhiInstruction): void {
    if (this.contents.find(phi, phi.block, 0) !== undefined) return;
    if (!this.destinations(phi).some((cell) => this.moveInto(phi, cell))) this.ofPhi(phi);
  }

  /** The cells to which values that are computed from the phi are stored. */
  private destinations(phi: PhiInstruction): Cell[] {
    const found: Cell[] = [];
    const reached = new Set<Instruction>([phi]);
    for (const value of reached) {
      for (const user of value.users) {
        const cell = user.kind === "store" ? this.cells.get(user) : undefined;
        if (cell?.type === phi.type) found.push(cell);
        else if (reached.size < MAX_FOLLOWED_USERS && (user.kind === "phi" || isComputation(user))) reached.add(user);
      }
    }
    return found;
  }

  private moveInto(phi: PhiInstruction, cell: Cell): boolean {
    const { contents, domains } = this;
    const blocks = phi.incomingBlocks;
    if (![phi.block, ...blocks].every((block) => contents.isWithin(cell, domains.siteOf(block).loops.length)))
      return false;
    const missing = blocks.filter(
      (from) => !contents.holds(cell, phi.incomingFor(from), from, contents.of(from).length),
    );
    const isTaken = (from: Block): boolean =>
      contents.of(from).some((each) => each.instruction === undefined && isSameCell(each.cell, cell));
    if (missing.some((from) => isTaken(from) || !contents.isDeadAfter(cell, from))) return false;
    for (const from of missing)
      contents.add(from, { isStore: true, cell, value: phi.incomingFor(from), instruction: undefined });
    return true;
  }
}
