// Keeps a carry in the flags round a loop of one block. Such a loop opens by moving the carry from a register into the
// flags, and closes by saving it there again. If what remains leaves the carry flag alone, as `inc`, `dec` and `lea` do,
// the first goes before the loop and the second after it.
import { Address, type MachineBlock, type MachineFunction, type MachineInstruction, OpcodeTrait } from "@ordo/codegen";
import { Condition } from "./conditions.ts";
import { reads, writes } from "./liveness.ts";
import type { InstructionSet, X86Opcode } from "./opcodes.ts";
import { Sequence } from "./sequence.ts";

const USES_FLAGS = OpcodeTrait.ReadsFlags | OpcodeTrait.WritesFlags;

const is = ({ opcode }: MachineInstruction, stem: string, form: string): boolean =>
  (opcode as X86Opcode).stem === stem && (opcode as X86Opcode).form === form;
const isCount = (at: MachineInstruction): boolean => is(at, "inc", "r") || is(at, "dec", "r");
const widthOf = ({ opcode }: MachineInstruction): number => (opcode as X86Opcode).width;
const isStep = (at: MachineInstruction): boolean => is(at, "add", "ri") && at.target === null && widthOf(at) >= 32;

/** The instructions of a block up to its branch to itself, if they are all plain ones from the table. */
function bodyOf(block: MachineBlock): MachineInstruction[] | undefined {
  const branch = block.last?.has(OpcodeTrait.Jump) ? block.last.previous : block.last;
  if (branch?.target !== block || !is(branch, "j", "l") || branch.condition !== Condition.NotEqual) return undefined;
  const body: MachineInstruction[] = [];
  for (let at = block.first!; at !== branch; at = at.next!) {
    if (!(at.opcode as X86Opcode).entry || at.has(OpcodeTrait.Call | OpcodeTrait.Terminator)) return undefined;
    body.push(at);
  }
  return [...body, branch];
}

/** Works on a block whose peepholes are done. */
export function keepCarryRoundLoop(set: InstructionSet, fn: MachineFunction, block: MachineBlock): void {
  const body = bodyOf(block);
  const restore = body?.find((at) => at.has(USES_FLAGS));
  if (body === undefined || restore === undefined || !is(restore, "bt", "ri") || restore.immediate !== 0) return;
  const [register] = restore.registers;
  const [first, save, ...others] = body.filter((at) => reads(at, register) || writes(at, register));
  if (first !== restore || save === undefined || others.length > 0) return;
  if (!is(save, "set", "r") || save.condition !== Condition.Below) return;
  // Nothing may read the other flags as `bt` leaves them, since they come from the count from the second turn on.
  const link = body.slice(body.indexOf(restore) + 1).find((at) => at.has(USES_FLAGS))!;
  if (!["adc", "sbb"].includes((link.opcode as X86Opcode).stem)) return;

  const branch = body.pop()!;
  const tail = body.slice(body.indexOf(save) + 1);
  const closing = tail.filter((at) => at.has(USES_FLAGS));
  const test = closing.length > 0 && is(closing.at(-1)!, "test", "rr") ? closing.pop()! : undefined;
  const count = closing.findLast(isCount);
  if (count === undefined || !closing.every((at) => isCount(at) || isStep(at))) return;
  const [counter] = count.registers;
  const testsCount =
    test === undefined
      ? count === closing.at(-1)
      : test.registers.every((each) => each === counter) && widthOf(test) === widthOf(count);
  if (!testsCount || tail.slice(tail.indexOf(count) + 1).some((at) => writes(at, counter))) return;

  for (const step of closing.filter(isStep)) {
    step.address = new Address(step.registers[0], Number(step.immediate));
    step.immediate = 0;
    step.become(set.inPlaceOf(step, "lea", "rm"), [step.registers[0]]);
  }
  if (test !== undefined) block.remove(test);
  const top = new Sequence(set, fn);
  branch.target = top.place();
  block.remove(restore);
  block.insert(top.instructions[0], block.first);
  block.insert(restore, block.first);
  block.remove(save);
  block.insert(save, branch.next);
}
