/** The allocator's output: a location for each operand, and the moves to insert. */

/** A register of the operand's class (0 to 31), a stack slot (see `slotOf`), or `NOWHERE`. */
export type Location = number;

/** The location of a rematerializable value that is in no register. */
export const NOWHERE = -1;

const FIRST_SLOT = 32;

/** Whether `location` is a register, whose number it then is. */
export function isRegister(location: Location): boolean {
  return location >= 0 && location < FIRST_SLOT;
}

/** The slot number of a location that is neither a register nor `NOWHERE`. */
export function slotOf(location: Location): number {
  return location - FIRST_SLOT;
}

/** @internal */
export function slotLocation(slot: number): Location {
  return slot + FIRST_SLOT;
}

/**
 * One instruction to insert. It must leave alone any state that the allocator does not know, such as condition flags.
 *
 * | Kind | From | To |
 * | --- | --- | --- |
 * | `move`, `swap` | register | register |
 * | `spill` | register | slot |
 * | `reload` | slot | register |
 * | `rematerialize` | `NOWHERE` | register |
 * | `copy`, only in a class without registers | slot | slot |
 */
export interface Edit {
  readonly kind: "move" | "swap" | "spill" | "reload" | "rematerialize" | "copy";
  readonly registerClass: number;
  /** The bytes that must be moved. */
  readonly size: number;
  readonly from: Location;
  readonly to: Location;
  /** The value to recompute, for `rematerialize`. */
  readonly value: number;
  /** The instruction that the edit precedes, or the edge that it is on. */
  readonly at: number;
}

/** The solution to a `Problem`, valid until the next allocation in the same `Workspace`. */
export interface Allocation {
  /** The location of each operand. */
  readonly locations: Int32Array;
  /** The edits that go before instructions, in order of instruction and then of execution. */
  readonly edits: readonly Edit[];
  /**
   * The edits that go on edges, in order of edge and then of execution. They run after the branch: the client puts
   * them before a plain jump, at the top of a target with one predecessor, or else in a new block.
   */
  readonly edgeEdits: readonly Edit[];
  /** The size of each slot. The first `homeCount` are those of `Problem.setHome`, and need no space in the frame. */
  readonly slotSizes: readonly number[];
  readonly homeCount: number;
  /** For each class, the registers that operands and edits write, with those that instructions clobber. */
  readonly usedRegisters: readonly number[];
  /** Where a parameter is at the start of its block; `NOWHERE` if nothing needs it. */
  firstLocationOf(parameter: number): Location;
  /** Counts of the work done, by name. */
  readonly statistics: Readonly<Record<string, number>>;
}
