export * from "./cfg/index.ts";
export * from "./clone/index.ts";
export { answerConstantQueries } from "./constant-queries.ts";
export { copyDebugRecords, dropSourceLine, forgetVariables } from "./debug.ts";
export { linkModules } from "./link/link.ts";
export * from "./loops/index.ts";
export { exactObjectSize } from "./object-size.ts";
export * from "./ssa/index.ts";
