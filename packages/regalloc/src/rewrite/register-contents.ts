/**
 * Follows what each register holds along a block, also after its piece has ended. A move to a register that still has
 * the value is dropped, and a load of a value that some register still has becomes a move.
 */
import { type Edit, isRegister, NOWHERE } from "../allocation.ts";
import { DEF } from "../problem.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import { lowestRegister } from "../register-mask.ts";
import type { Move } from "./moves.ts";

/** The values in the registers of all classes, at one gap. */
export class RegisterContents {
  private readonly fn: LiveFunction;
  /** The id of the value in each register, or -1, at 32 entries for each class. */
  private readonly held: number[];
  private gap = -1;

  constructor(fn: LiveFunction) {
    this.fn = fn;
    this.held = new Array(32 * fn.files.length).fill(-1);
  }

  /** Moves forward to `gap`. */
  advanceTo(gap: number): void {
    const { flow } = this.fn;
    const first = flow.start[flow.blockAt(gap)] + 2;
    if (this.gap < first) {
      this.held.fill(-1);
      this.gap = first;
    }
    for (; this.gap < gap; this.gap += 2) this.execute(flow.instructionAt(this.gap));
  }

  /** Returns whether `move` is still needed, having given it a better source if there is one. */
  improve(move: Move): boolean {
    const { value, from, to } = move;
    const base = 32 * value.registerClass;
    if (isRegister(to) && this.held[base + to] === value.id) return false;
    if (isRegister(from) || (from === NOWHERE && isRegister(to))) return true;
    for (const register of this.fn.files[value.registerClass].description.order) {
      if (this.held[base + register] === value.id) move.from = register;
    }
    return true;
  }

  /** Takes note of `moves`, which became the edits from index `firstEdit` on. */
  record(moves: readonly Move[], edits: readonly Edit[], firstEdit: number): void {
    const { held } = this;
    const base = 32 * moves[0].value.registerClass;
    for (let index = firstEdit; index < edits.length; index++) {
      const { kind, from, to } = edits[index];
      if (isRegister(to)) held[base + to] = -1;
      if (kind === "swap") held[base + from] = -1;
    }
    for (const { to, value } of moves) if (isRegister(to)) held[base + to] = value.id;
  }

  private execute(instruction: number): void {
    const { files, problem } = this.fn;
    const first = problem.firstOperand.data[instruction];
    const end = problem.firstOperand.data[instruction + 1];
    this.noteOperands(first, end, 0);
    for (let index = 0; index < files.length; index++) {
      for (let lost = files[index].reservedAt(this.gap + 1); lost !== 0; lost &= lost - 1) {
        this.held[32 * index + lowestRegister(lost)] = -1;
      }
    }
    this.noteOperands(first, end, DEF);
  }

  private noteOperands(first: number, end: number, role: number): void {
    const { locations, operands, problem } = this.fn;
    for (let operand = first; operand < end; operand++) {
      if ((problem.operandFlags.data[operand] & DEF) !== role || !isRegister(locations[operand])) continue;
      this.held[32 * operands[operand].registerClass + locations[operand]] = operands[operand].id;
    }
  }
}
