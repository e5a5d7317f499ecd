// Which registers a function must give back as it found them: those that its convention or attributes say, less those
// in which it returns something.
import { classOfRegister, indexOfRegister, type Register } from "@ordo/codegen";
import type { AbiPart, IrFunction } from "@ordo/core";
import { AX, BP, everyRegister, VECTOR } from "../description/registers.ts";
import type { Convention } from "./conventions.ts";

/** The masks of the registers that `fn` preserves, for each class. `results` are the places of its result. */
export function preservedBy(
  fn: IrFunction,
  convention: Convention,
  parameters: readonly AbiPart[],
  results: readonly Register[],
): number[] {
  let masks = [...convention.preserved];
  const returned = [...results];
  if (fn.hasAttribute('"no_callee_saved_registers"')) masks = [1 << BP, 0];
  else if (fn.hasAttribute('"no_caller_saved_registers"')) {
    masks = [everyRegister(convention.wordBits), convention.wordBits === 64 ? 0xffff : 0xff];
    if (parameters.some(({ role }) => role === "sret")) returned.push(AX);
  }
  if (!convention.hasSse) masks[VECTOR] = 0;
  const error = convention.roleRegisters.swifterror;
  if (error !== undefined && parameters.some(({ role }) => role === "swifterror")) returned.push(error);
  for (const register of returned)
    if (register >= 0) masks[classOfRegister(register)] &= ~(1 << indexOfRegister(register));
  return masks;
}
