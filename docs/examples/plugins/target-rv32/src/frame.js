// Builds and takes down the frame that Ordo has laid out.
import { Address, cfi, MachineInstruction } from "@ordo/codegen";
import { instructions, op } from "./instructions.js";
import { FP, RA, SCRATCH, SP } from "./registers.js";

const sum = (target, base, offset) => new MachineInstruction(op.la, [target], new Address(base, offset));
const frameIsAt = (register, offset) => cfi({ kind: "cfa", register, offset });

function prologue({ frame }) {
  const { size, savedRegisters } = frame;
  if (size === 0) return [];
  const code = [sum(SP, SP, -size), frameIsAt(SP, size)];
  for (const { register, offset } of savedRegisters) {
    code.push(instructions.store(new Address(SP, size + offset), register), cfi({ kind: "saved", register, offset }));
  }
  if (frame.usesFramePointer)
    code.push(sum(FP, SP, size + savedRegisters[0].offset), frameIsAt(FP, -savedRegisters[0].offset));
  if (frame.realignment > 0) {
    code.push(new MachineInstruction(op.li, [SCRATCH], null, -frame.realignment));
    code.push(new MachineInstruction(op.and, [SP, SP, SCRATCH]));
  }
  return code;
}

function epilogue({ frame }) {
  const { size, savedRegisters } = frame;
  if (size === 0) return [];
  const code = frame.usesFramePointer ? [sum(SP, FP, -size - savedRegisters[0].offset), frameIsAt(SP, size)] : [];
  for (const { register, offset } of savedRegisters) {
    code.push(instructions.load(register, new Address(SP, size + offset)), cfi({ kind: "restored", register }));
  }
  return [...code, sum(SP, SP, size), frameIsAt(SP, 0)];
}

export const frame = {
  stackPointer: SP,
  framePointer: FP,
  linkRegister: RA,
  returnAddressSize: 0,
  stackAlignment: 16,
  redZone: 0,
  prologue,
  epilogue,
};
