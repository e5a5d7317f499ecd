export { createWriter, encoding, objectFormat } from "./format.ts";
export { linker } from "./link-target.ts";
export type { Address, Immediate } from "./operands.ts";
export type { InstructionWriter } from "./writer.ts";
