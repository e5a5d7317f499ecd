export * from "./files/index.ts";
export * from "./interpreter/index.ts";
export * from "./prover/index.ts";
export { checkRandomPrograms } from "./random/check.ts";
export { Choices } from "./random/choices.ts";
export { type RandomOptions, randomModule } from "./random/index.ts";
