// Places the step of a pointer among the accesses through it, before allocation. No access through the old pointer should
// follow the step, so that old and new can share a register. Best is directly after an access that can do the step itself.
import { type MachineBlock, type MachineInstruction, NO_REGISTER, OpcodeTrait } from "@ordo/codegen";
import { isShortOffset, TransferOpcode } from "../instructions/transfers.ts";
import { amountAddedBy, touches } from "./fusion.ts";

/** How far a step moves. */
const WINDOW = 48;
const ENDS_SEARCH = OpcodeTrait.Call | OpcodeTrait.Terminator;

/** The last access through the old pointer that the step can go after, or else the instruction before the step. */
function lastPlace(step: MachineInstruction): MachineInstruction | null {
  const [next, old] = step.registers;
  let last = step.previous;
  for (let at = step.next, left = WINDOW; at !== null && left > 0; at = at.next, left--) {
    if (at.has(ENDS_SEARCH) || touches(at, next)) break;
    if (at.address !== null && touches(at, old)) last = at;
  }
  return last;
}

/** Goes up from `last` to an access that can do the step, and makes those on the way use the new pointer. */
function bestPlace(
  { registers: [next, old] }: MachineInstruction,
  amount: number,
  last: MachineInstruction,
): MachineInstruction {
  const passed: MachineInstruction[] = [];
  for (let at: MachineInstruction | null = last, left = WINDOW; at !== null && left > 0; at = at.previous, left--) {
    const { opcode, address } = at;
    if (at.has(ENDS_SEARCH) || at.registers.includes(old) || address?.index === old) break;
    if (address?.base !== old) continue;
    if (!(opcode instanceof TransferOpcode) || address.index !== NO_REGISTER) break;
    if (address.displacement === 0 || address.displacement === amount) {
      // Two that follow each other may become a pair.
      const place = passed.at(-1) === at.next && at.next!.opcode === opcode ? passed.pop()! : at;
      for (const access of passed) access.address = Object.assign(access.address!.clone(-amount), { base: next });
      return place;
    }
    if (!opcode.fits(address.displacement - amount)) break;
    passed.push(at);
  }
  return last;
}

/** Works on a block in a loop. */
export function placeSteps(block: MachineBlock): void {
  const steps: MachineInstruction[] = [];
  for (let at = block.first; at !== null; at = at.next) if (!Number.isNaN(amountAddedBy(at))) steps.push(at);
  for (const step of steps) {
    const amount = amountAddedBy(step);
    const last = lastPlace(step);
    block.remove(step);
    const place = last !== null && isShortOffset(amount) ? bestPlace(step, amount, last) : last;
    block.insert(step, place === null ? block.first : place.next);
  }
}
