import type { MachineInstruction } from "../machine/instruction.ts";
import type { Register } from "../machine/register.ts";

/** What allocation has made of a function's arguments. */
export class Arrival {
  /** The registers that hold something on entry. */
  registers: readonly Register[] = [];
  /** The entry block's moves between registers, each with a copy of how it was made. */
  private readonly moves = new Map<MachineInstruction, { original: MachineInstruction; source: Register }>();

  noteMove(move: MachineInstruction, source: Register): void {
    this.moves.set(move, { original: move.clone(), source });
  }

  /** The register that an instruction copies, if it is one of those moves and no pass has changed it. */
  sourceOf(instruction: MachineInstruction): Register | undefined {
    const { original, source } = this.moves.get(instruction) ?? {};
    const isUnchanged =
      original?.hasSameOperation(instruction) && `${original.registers}` === `${instruction.registers}`;
    return isUnchanged ? source : undefined;
  }
}
