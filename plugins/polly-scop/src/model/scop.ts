// The polyhedral model of a static control part. It no longer refers to the control flow that it came from: a
// statement is a list of loads and stores of array cells, with the computations between them as trees.
import type { Loop } from "@ordo/analysis";
import type { Instruction, LoadInstruction, Type, Value } from "@ordo/core";
import type { Polyhedron } from "@ordo/presburger";
import type { RowTable } from "../detect/accesses.ts";
import type { Invariants } from "../detect/invariants.ts";
import type { Region } from "../detect/region.ts";
import { agree, type Form } from "../form.ts";
import type { Space } from "./space.ts";

/** Memory that is addressed by subscripts. A scalar that crosses statements is an array with no dimension. */
export interface ScopArray {
  readonly name: string;
  /** The address of the cell whose subscripts are zero; `undefined` for a scalar or a temporary array. */
  readonly base: Value | undefined;
  /** If each row has its own pointer, the base is that of their table, and the first size is infinite. */
  readonly table?: RowTable;
  /** How many elements to allocate, if it has no base. */
  readonly length: number;
  readonly elementSize: number;
  /** The size of each dimension but the outermost, in the parameters. */
  readonly sizes: readonly Form[];
}

/** One element of an array, as a function of parameters and iterators. */
export interface Cell {
  readonly array: ScopArray;
  readonly subscripts: readonly Form[];
  readonly type: Type;
  readonly align: number;
}

/** Whether two cells are written the same. */
export function isSameCell(a: Cell, b: Cell): boolean {
  return a.array === b.array && a.type === b.type && a.subscripts.every((form, d) => agree(form, b.subscripts[d]));
}

/** The cell with each subscript changed. */
export function mapCell({ array, subscripts, type, align }: Cell, change: (subscript: Form) => Form): Cell {
  return { array, subscripts: subscripts.map(change), type, align };
}

/** Reads a cell. */
export interface Load {
  readonly kind: "load";
  readonly cell: Cell;
}

/** A value that a statement uses. */
export type Operand =
  | Load
  | { readonly kind: "invariant"; readonly value: Value }
  | { readonly kind: "affine"; readonly form: Form; readonly type: Type }
  | { readonly kind: "computed"; readonly instruction: Instruction; readonly operands: readonly Operand[] };

/** What a statement does, in order. A test ends the instance unless its condition is as expected. */
export type Step =
  | Load
  | { readonly kind: "store"; readonly cell: Cell; readonly value: Operand }
  | { readonly kind: "test"; readonly condition: Operand; readonly expected: boolean };

/** A run of cells: `first`, and the next `extent` along the innermost dimension. */
export interface Access {
  readonly kind: "read" | "write" | "may-write";
  readonly first: Cell;
  readonly extent: number;
}

/** One tile of a matrix, transposed. Its two subscripts are iterators, of which it holds only those of the tile. */
export interface Panel {
  readonly cell: Cell;
  /** How many values of each subscript a tile has. */
  readonly tile: readonly number[];
  /** The statement that fills it, in the iterators of its reader. */
  readonly copy: Statement;
}

/** The unit of scheduling. It has one instance for each integer point of its domain. */
export interface Statement {
  /** Its position in the original order. */
  readonly index: number;
  /** The loops around it within the nest, outermost first. */
  readonly loops: readonly Loop[];
  readonly domain: Polyhedron;
  readonly steps: readonly Step[];
  readonly accesses: readonly Access[];
  /** Roughly how many instructions an instance takes. */
  readonly size: number;
  /** The copies that it reads from, which must be made at the start of each tile. */
  readonly panels?: readonly Panel[];
}

/** A load that the model takes as invariant. */
export interface Preload {
  readonly load: LoadInstruction;
  /** If it might fault, constraints on the parameters under which the original code makes it. */
  readonly guard: readonly Form[] | undefined;
  /** The arrays whose stores might overwrite it. */
  readonly threats: readonly ScopArray[];
  /** The arrays whose stores might overwrite an earlier preload before the original code makes this one. */
  readonly writtenBefore: readonly ScopArray[];
}

/** A flat index, as subscripts into an array that must have no more than `limit` elements. */
export interface IndexLimit {
  readonly domain: readonly Polyhedron[];
  readonly outermost: Form;
  readonly sizes: readonly Form[];
  readonly limit: number;
}

/** A static control part. */
export interface Scop {
  readonly region: Region;
  readonly invariants: Invariants;
  readonly preloads: readonly Preload[];
  readonly flatIndices: readonly IndexLimit[];
  readonly space: Space;
  readonly statements: readonly Statement[];
  /** The scalar in which the statements leave each value that is used after the nest. */
  readonly results: ReadonlyMap<Instruction, Cell>;
  /** Parameter values for which the model holds, but some inner loop is too short to gain from it. */
  readonly tooShort: readonly Polyhedron[];
}

/** How many loops are around both statements. */
export function commonDepth(a: Statement, b: Statement): number {
  let depth = 0;
  while (depth < a.loops.length && a.loops[depth] === b.loops[depth]) depth++;
  return depth;
}
