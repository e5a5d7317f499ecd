// Gives each phi a place in memory, so that statements communicate through cells alone. In order of preference: a cell
// that holds its value anyway; the cell that its result is bound for, as `c[i][j]` is for a dot product; an element of
// a temporary array that has one for each iteration of the loop around; a scalar.
import type { Loop } from "@ordo/analysis";
import type { Block, Instruction, IrFunction, PhiInstruction, Value } from "@ordo/core";
import { isComputation, isSquareRoot } from "../detect/shape.ts";
import { isZeroFrom, offset, plus, times, unit } from "../form.ts";
import type { Contents } from "./contents.ts";
import type { Domains } from "./domains.ts";
import { type Cell, isSameCell } from "./scop.ts";
import type { Space } from "./space.ts";

const MAX_FOLLOWED_USERS = 24;
/** Temporary arrays are on the stack. */
export const TEMPORARY_BYTES = 32768;
export const MAX_TEMPORARIES = 2;

/** A function that calls into its own module may be recursive, and then its frame must stay small. */
export function mayRecurse(fn: IrFunction): boolean {
  if (fn.hasAttribute("norecurse")) return false;
  for (const each of fn.instructions) if (each.isCall() && !each.calledFunction?.isDeclaration) return true;
  return false;
}

/** Adds the stores that keep values in memory between statements. */
export class Scalars {
  /** How many scalars there are. Statements that were formed before one was added lack its stores. */
  count = 0;
  private readonly space: Space;
  private readonly domains: Domains;
  private readonly contents: Contents;
  private readonly cells: ReadonlyMap<Instruction, Cell>;
  /** A temporary array is only known to be long enough for its own cell, within the loop that it was made for. */
  private readonly temporaries: { readonly cell: Cell; readonly owner: Loop }[] = [];
  private readonly onEntry = new Map<Value, Cell>();
  private readonly afterBlock = new Map<string, Cell>();

  constructor(space: Space, domains: Domains, contents: Contents, cells: ReadonlyMap<Instruction, Cell>) {
    this.space = space;
    this.domains = domains;
    this.contents = contents;
    this.cells = cells;
  }

  /** A new scalar, to which the end of each block writes the value given for it. */
  create({ type }: Value, writes: readonly (readonly [Block, Value])[]): Cell {
    const array = { name: `Scalar${this.count++}`, base: undefined, elementSize: 0, sizes: [], length: 1 };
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
    const held = this.contents.candidates(phi);
    const inherited = this.temporaries
      .filter(({ owner }) => phi.incomingBlocks.every((from) => owner.contains(from)) && owner.contains(phi.block))
      .flatMap(({ cell }) => (held.some((each) => isSameCell(each, cell)) ? [cell] : []));
    if ([...this.destinations(phi), ...inherited].some((cell) => this.moveInto(phi, cell))) return;
    const temporary = this.temporaryFor(phi);
    if (temporary === undefined || !this.moveInto(phi, temporary)) this.ofPhi(phi);
  }

  /** A cell for an accumulator that starts afresh in each iteration of the loop around its own. */
  private temporaryFor(phi: PhiInstruction): Cell | undefined {
    const { space, domains } = this;
    const { block, type } = phi;
    const { loops } = domains.siteOf(block);
    const [outer, own] = loops.slice(-2);
    if (own?.header !== block || this.temporaries.length === MAX_TEMPORARIES) return undefined;
    if (phi.incomingFor(own.preheader!).kind === "phi" || mayRecurse(block.function)) return undefined;
    const layout = block.function.module.dataLayout;
    const elementSize = Math.max(1, layout.sizeOf(type));
    const iterator = unit(space.width, space.firstIterator + loops.length - 2);
    const start = domains.starts.get(outer)!;
    const subscript = isZeroFrom(start, space.firstIterator) ? plus(iterator, start, -1) : iterator;
    const length = Math.floor(TEMPORARY_BYTES / elementSize);
    const around = domains.siteOf(outer.header).domain;
    const tooLong = space.violations(around, offset(times(subscript, -1), length - 1));
    if (length < 2 || space.violations(around, subscript).length > 0) return undefined;
    if (tooLong.some(({ halfSpaces }) => halfSpaces.length === 0)) return undefined;
    for (const values of tooLong) space.exclude(values);
    const array = { name: `Temporary${this.temporaries.length}`, base: undefined, elementSize, sizes: [], length };
    const cell = { array, subscripts: [subscript], type, align: layout.alignOf(type) };
    this.temporaries.push({ cell, owner: outer });
    return cell;
  }

  /** The cells to which values that are computed from the phi are stored. */
  private destinations(phi: PhiInstruction): Cell[] {
    const found: Cell[] = [];
    const reached = new Set<Instruction>([phi]);
    for (const value of reached) {
      for (const user of value.users) {
        const cell = user.kind === "store" ? this.cells.get(user) : undefined;
        if (cell?.type === phi.type) found.push(cell);
        else if (
          reached.size < MAX_FOLLOWED_USERS &&
          (user.kind === "phi" || isComputation(user) || isSquareRoot(user))
        )
          reached.add(user);
      }
    }
    return found;
  }

  private moveInto(phi: PhiInstruction, cell: Cell): boolean {
    const { contents, domains } = this;
    const blocks = phi.incomingBlocks;
    const sites = [phi.block, ...blocks].map((block) => domains.siteOf(block));
    if (!sites.every(({ loops }) => contents.isWithin(cell, loops.length))) return false;
    const missing = blocks.filter(
      (from) => !contents.holds(cell, phi.incomingFor(from), from, contents.of(from).length),
    );
    const isTaken = (from: Block): boolean =>
      contents.of(from).some((each) => each.instruction === undefined && isSameCell(each.cell, cell));
    const isFree = (from: Block): boolean => cell.array.base === undefined || contents.isDeadAfter(cell, from);
    if (missing.some((from) => isTaken(from) || !isFree(from))) return false;
    for (const from of missing)
      contents.add(from, { isStore: true, cell, value: phi.incomingFor(from), instruction: undefined });
    return true;
  }
}
