/**
 * Code generation for any machine. {@link defineTarget} is the whole back end. A machine without registers takes only
 * {@link loweringFor}, which gives it legal DAGs, and {@link ModuleEmitter}, which gives it symbols and data.
 *
 * @module
 */
export type { LoweringHost } from "./build/context.ts";
export { type FunctionLowering, type Lowering, loweringFor } from "./build/lowering.ts";
export type { Abi, CallingRules } from "./description/abi.ts";
export type { Legality, LegalityRow, Lowered } from "./description/legality.ts";
export { codeModelOf, isFarData } from "./emit/code-model.ts";
export { ModuleEmitter } from "./emit/module-emitter.ts";
export { lowerPairExchange, PAIR_COMPARE_EXCHANGE } from "./legalize/pair-exchange.ts";
export { Address, type ExternalSymbol, type Label, type Reference } from "./machine/address.ts";
export { type Edge, MachineBlock } from "./machine/block.ts";
export { Constraint } from "./machine/constraint.ts";
export type { Frame, FrameObject, SavedRegister } from "./machine/frame.ts";
export type { MachineFunction } from "./machine/function.ts";
export { type CfiDirective, cfi, MachineInstruction } from "./machine/instruction.ts";
export type { FrameHooks, InstructionHooks, RegisterClass, RegisterFile } from "./machine/model.ts";
export { Opcode, OpcodeTrait, Pseudo } from "./machine/opcode.ts";
export {
  classOfRegister,
  indexOfRegister,
  isVirtual,
  NO_REGISTER,
  physicalRegister,
  type Register,
} from "./machine/register.ts";
export {
  defineMachinePass,
  type Emission,
  type MachineDescription,
  type MachinePass,
  type Subtarget,
} from "./pipeline/description.ts";
export { defineTarget } from "./pipeline/target.ts";
export { runtimeHelpers } from "./runtime/index.ts";
export * from "./select/index.ts";
