export { CONDITIONS, Instruction, type Operand, type OperandKind } from "./instruction.ts";
export { dwarfNumber, HIGH_BYTE, NO_REGISTER, RIP, registerName } from "./registers.ts";
export { findOp, INSTRUCTIONS, op } from "./table.ts";
