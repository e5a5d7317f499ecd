export { defineX86Target, type X86TargetOptions } from "./description/machine.ts";
