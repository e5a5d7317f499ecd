export { CONDITIONS, Instruction, type Operand } from "./instruction.ts";
export { dwarfNumber, HIGH_BYTE, NO_REGISTER, RIP, registerName, vectorName } from "./registers.ts";
export type { Form, Mnemonic, Width } from "./signatures.ts";
export { INSTRUCTIONS, op } from "./table.ts";
