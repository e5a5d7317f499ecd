// Joins a load, an operation and a store into one instruction on memory, where selection could not because the flags
// of the result are used later, as in a carry chain. `a` is the memory that is updated, and `r` is dead afterwards.
import { type MachineBlock, type MachineInstruction, OpcodeTrait, type Register } from "@ordo/codegen";
import type { Mnemonic } from "../instructions/index.ts";
import { isDeadAfter, isInAddress, reads, writes } from "./liveness.ts";
import type { InstructionSet, X86Opcode } from "./opcodes.ts";

const UPDATES: ReadonlySet<string> = new Set<Mnemonic>(["add", "sub", "adc", "sbb", "and", "or", "xor"]);
/** They move a carry between the flags and a register, and so stand next to the links of a chain. */
const CARRY_MOVES: ReadonlySet<string> = new Set<Mnemonic>(["bt", "set"]);

/** The instruction before `reader`, or the one before that if it is a carry's move that touches none of `kept`. */
function before(reader: MachineInstruction, kept: readonly Register[]): MachineInstruction | null {
  const at = reader.previous;
  if (
    at === null ||
    !CARRY_MOVES.has((at.opcode as X86Opcode).stem) ||
    at.has(OpcodeTrait.Stores | OpcodeTrait.SideEffects)
  )
    return at;
  return kept.some((register) => writes(at, register)) || reads(at, kept[0]) ? null : at.previous;
}

/** Returns whether `store` has become part of an earlier instruction, and is to go. */
export function fuseUpdate(set: InstructionSet, block: MachineBlock, store: MachineInstruction): boolean {
  const previous = (store.previous?.opcode as X86Opcode | undefined)?.stem;
  if (previous === undefined || !(UPDATES.has(previous) || CARRY_MOVES.has(previous))) return false;
  const [register] = store.registers;
  const address = store.address!;
  const kept = [register, address.base, address.index];
  const operation = before(store, kept);
  if (operation?.registers[0] !== register || store.opcode !== set.inPlaceOf(store, "mov", "mr")) return false;
  const made = operation.opcode as X86Opcode;
  if (!UPDATES.has(made.stem) || made.width !== (store.opcode as X86Opcode).width) return false;
  if (operation.has(OpcodeTrait.SideEffects) || isInAddress(store, register) || isInAddress(operation, register))
    return false;
  if (operation.registers[2] === register || !isDeadAfter(block, store, register)) return false;
  const source = before(operation, kept);
  const setsRegister = (form: "rm" | "rr"): boolean =>
    source?.opcode === set.inPlaceOf(store, "mov", form) && source.registers[0] === register;
  const update = (operand: Register): void =>
    operation.become(set.inPlaceOf(operation, made.stem as "add", "mr"), [operand]);

  if (made.form === "rm" && operation.address!.equals(address) && made.entry!.isCommutative) {
    // op a, r; mov r, a
    const isCopy = setsRegister("rr") && source === operation.previous;
    update(isCopy ? source!.registers[1] : register);
    if (isCopy) block.remove(source!);
    return true;
  }
  if (!setsRegister("rm") || !source!.address!.equals(address)) return false;
  if (made.form === "rm") {
    // mov a, r; op b, r; mov r, a
    if (source !== operation.previous && operation.previous!.has(OpcodeTrait.ReadsFlags)) return false;
    source!.address = operation.address;
    update(register);
  } else {
    operation.become(set.withMemory(made, 0), operation.registers.slice(2));
    block.remove(source!);
  }
  operation.address = address;
  return true;
}
