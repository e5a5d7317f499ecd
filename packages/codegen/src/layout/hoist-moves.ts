// Where one side of a branch only sets a register, and the other side starts by setting it too, the first can be done
// before the branch. That side is then empty, and neither needs a jump.
import type { MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import { OpcodeTrait } from "../machine/opcode.ts";
import type { Register } from "../machine/register.ts";

const LONGEST_SEARCH = 4;
/** The other side runs the move for nothing, so this side must not be much rarer. */
const LEAST_SHARE = 1 / 4;

/** The instruction that is all of a block but for its jump, if it only sets one register. */
function onlyMove({ first, successors, predecessors, addresses }: MachineBlock): MachineInstruction | undefined {
  if (predecessors.length !== 1 || successors.length !== 1 || addresses.length > 0) return undefined;
  const { next, opcode, constraints, clobbers, payload } = first!;
  const isPlain = opcode.traits === 0 && clobbers.length === 0 && payload === null;
  const setsOne = constraints.length > 0 && constraints.every(({ isDef }, i) => isDef === (i === 0));
  return isPlain && setsOne && next?.has(OpcodeTrait.Jump) ? first! : undefined;
}

function reads({ registers, constraints, address }: MachineInstruction, register: Register): boolean {
  if (address !== null && (address.base === register || address.index === register)) return true;
  return registers.some((each, i) => each === register && !constraints[i].isDef);
}

function isOverwrittenIn(block: MachineBlock, register: Register): boolean {
  let at = block.first;
  for (let count = 0; at !== null && count < LONGEST_SEARCH; at = at.next, count++) {
    if (reads(at, register) || at.has(OpcodeTrait.Call | OpcodeTrait.SideEffects)) return false;
    if (at.registers.includes(register)) return true;
  }
  return false;
}

/** Works on allocated code. Returns how many blocks it has left that only jump. */
export function hoistMoves(fn: MachineFunction): number {
  let count = 0;
  for (const block of fn.blocks) {
    const { successors } = block;
    const branch = successors.length === 2 ? block.firstTerminator! : undefined;
    if (!branch?.has(OpcodeTrait.Branch) || !branch.next!.has(OpcodeTrait.Jump)) continue;
    for (let side = 0; side < 2; side++) {
      const { target, frequency } = successors[side];
      const move = frequency >= LEAST_SHARE * block.frequency ? onlyMove(target) : undefined;
      if (move === undefined || reads(branch, move.registers[0])) continue;
      if (!isOverwrittenIn(successors[1 - side].target, move.registers[0])) continue;
      target.remove(move);
      block.insert(move, branch);
      move.location = undefined;
      count++;
      break;
    }
  }
  return count;
}
