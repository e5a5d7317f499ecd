export { foldInstruction } from "./instruction.ts";
export { foldLoad, readConstant } from "./memory.ts";
export { foldBinary, foldCast, foldFloatCompare, foldIntCompare } from "./operations.ts";
