export { printFunction, printInstruction, printModule } from "./print/module.ts";
export { type ParseOptions, parseModule } from "./read/module.ts";
