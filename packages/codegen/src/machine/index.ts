export {
  Address,
  type ExternalSymbol,
  type JumpTable,
  type Label,
  type PoolConstant,
  type Reference,
} from "./address.ts";
export { type Edge, type EdgeKind, MachineBlock } from "./block.ts";
export { Constraint, type ConstraintOptions } from "./constraint.ts";
export { Frame, type FrameObject, type SavedRegister } from "./frame.ts";
export { type CodeOptions, MachineFunction } from "./function.ts";
export { type CfiDirective, cfi, MachineInstruction } from "./instruction.ts";
export type { FrameHooks, InstructionHooks, MachineModel, RegisterClass, RegisterFile } from "./model.ts";
export { Opcode, OpcodeTrait, Pseudo } from "./opcode.ts";
export {
  classOfRegister,
  indexOfRegister,
  isVirtual,
  NO_REGISTER,
  physicalRegister,
  type Register,
} from "./register.ts";
