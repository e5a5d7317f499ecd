export { printFunction, printModule } from "./print/module.ts";
export { withPrintedNames } from "./print/names.ts";
export { type ParseOptions, parseModule } from "./read/module.ts";
