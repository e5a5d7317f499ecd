// Passes arguments by `push` on i386, which takes one byte where a store takes four. The frame has room for them
// already, so the stack pointer first gives that room up, and the pushes bring it back to where it always is at a call.
import { cfi, type MachineBlock, type MachineFunction, MachineInstruction, OpcodeTrait } from "@ordo/codegen";
import { SP } from "../description/registers.ts";
import { isDeadAfter } from "./liveness.ts";
import { type InstructionSet, isX86, type X86Opcode } from "./opcodes.ts";

/** Pushes are a little slower than stores, so a block that runs more often than this keeps its stores. */
const HOTTEST_BLOCK = 4;
const BARRIERS = OpcodeTrait.Call | OpcodeTrait.SideEffects | OpcodeTrait.ReadsFlags;

function isMove(instruction: MachineInstruction, form: string): boolean {
  const opcode = instruction.opcode as X86Opcode;
  return opcode.stem === "mov" && opcode.width === 32 && opcode.form === form;
}

/** The stores of the words at 0, 4, 8 and so on, going back from `call`, if they are all that fills that room. */
function argumentStores(call: MachineInstruction, outgoingSize: number): MachineInstruction[] {
  const stores: MachineInstruction[] = [];
  for (let at = call.previous; at !== null && isX86(at.opcode) && !at.has(BARRIERS); at = at.previous) {
    const { address } = at;
    if (address?.base !== SP || address.displacement >= outgoingSize) continue;
    const isNext = address.index < 0 && address.displacement === 4 * stores.length;
    if (!isNext || !(isMove(at, "mr") || isMove(at, "mi"))) return [];
    stores.push(at);
    if (stores.length * 4 === call.payload) return stores;
  }
  return [];
}

function becomePush(set: InstructionSet, block: MachineBlock, store: MachineInstruction): void {
  const load = store.previous!;
  const [register] = store.registers;
  const isOnlyPassed = isMove(load, "rm") && !load.has(BARRIERS) && load.registers[0] === register;
  store.address = null;
  if (isOnlyPassed && isDeadAfter(block, store, register)) {
    store.become(set.get("push", "m", 32), []);
    store.address = load.address;
    block.remove(load);
  } else store.become(set.get("push", register === undefined ? "i" : "r", 32));
}

function convert(
  set: InstructionSet,
  { frame }: MachineFunction,
  block: MachineBlock,
  stores: MachineInstruction[],
): void {
  const first = stores.at(-1)!;
  const start = isMove(first.previous ?? first, "rm") ? first.previous! : first;
  let room = 4 * stores.length;
  const noteRoom = (after: MachineInstruction): void => {
    if (!frame.usesFramePointer)
      block.insert(cfi({ kind: "cfa", register: SP, offset: frame.size - room }), after.next);
  };
  const release = new MachineInstruction(set.get("add", "ri", 32), [SP, SP], null, room);
  release.location = first.location;
  block.insert(release, start);
  noteRoom(release);
  for (let at = start; room > 0; at = at.next!) {
    if (at === stores[room / 4 - 1]) {
      becomePush(set, block, at);
      room -= 4;
      noteRoom(at);
    } else if (at.address?.base === SP) at.address.displacement -= room;
  }
}

/** Converts the calls of a block. The payload of a call is the size of its arguments on the stack. */
export function pushArguments(set: InstructionSet, fn: MachineFunction, block: MachineBlock): void {
  if (block.frequency > HOTTEST_BLOCK) return;
  for (let at = block.first; at !== null; at = at.next) {
    if (!at.payload || !at.has(OpcodeTrait.Call)) continue;
    const stores = argumentStores(at, fn.frame.outgoingSize);
    const savesSpace = stores.length > 1 || (stores.length === 1 && isMove(stores[0], "mi"));
    if (savesSpace) convert(set, fn, block, stores);
  }
}
