// The loops to be generated, with every decision made, so that writing them as IR cannot fail. Forms are over the
// constant, the parameters, and one column for each level of loop.
import type { Form } from "../form.ts";
import type { Cell, Statement } from "../model/scop.ts";

/** The values of a column that satisfy all constraints of some alternative on each side. */
export interface Range {
  readonly column: number;
  readonly lower: readonly (readonly Form[])[];
  readonly upper: readonly (readonly Form[])[];
}

/** One copy of a statement, which runs if its guards hold. */
export interface Instance {
  readonly statement: Statement;
  /** Takes a form of the model to the columns of the loops. */
  readonly place: (form: Form) => Form;
  readonly guards: readonly Form[];
}

/**
 * How an innermost loop treats a cell.
 *
 * - `memory`: each load and store happens as written.
 * - `iteration`: it is loaded at most once and stored at most once in each iteration.
 * - `loop`: it is loaded before the loop and stored after it.
 */
export type Residence = "memory" | "iteration" | "loop";

/** A distinct cell of an innermost loop. */
export interface Slot {
  readonly cell: Cell;
  residence: Residence;
  /** Whether its first access is a load. */
  readonly isReadFirst: boolean;
  writes: number;
  /** The slot that was this cell in the iteration before, and hands it on in a register. */
  predecessor: Slot | undefined;
}

/** The straight-line body of an innermost loop, or statements outside any. */
export interface Straight {
  readonly instances: readonly Instance[];
  /** For each instance, the slot of each step that is a load or store. */
  readonly slots: readonly (readonly (Slot | undefined)[])[];
  /** Whether no two iterations touch the same memory, unless both only read it. */
  readonly isParallel: boolean;
}

/** An innermost loop. It runs if its guards hold. */
export interface InnerLoop extends Straight {
  readonly kind: "inner";
  readonly guards: readonly Form[];
  readonly range: Range;
  /** Whether it only runs what jammed kernels leave over. */
  readonly isCold: boolean;
}

/** Runs kernels over parts of a range, and `rest` over the gaps, which it sees in the range's column and the next. */
export interface Phases {
  readonly kind: "phases";
  readonly range: Range;
  readonly kernels: readonly InnerLoop[];
  readonly rest: Syntax;
}

/** A tree of loops. */
export type Syntax =
  | { readonly kind: "sequence"; readonly children: readonly Syntax[] }
  | { readonly kind: "loop"; readonly range: Range; readonly body: Syntax }
  /** Within the body, the storage of the cell's array holds its elements from a first one on. */
  | { readonly kind: "window"; readonly cell: Cell; readonly first: Form; readonly body: Syntax }
  | ({ readonly kind: "straight" } & Straight)
  | InnerLoop
  | Phases;
