export * from "./cfg/index.ts";
export * from "./clone/index.ts";
export { copyDebugRecords, dropSourceLine, forgetVariables } from "./debug.ts";
export { allowsBuiltin, bytesDiffer, isOnlyTestedForZero } from "./library-calls.ts";
export { linkModules } from "./link/link.ts";
export * from "./loops/index.ts";
export { answerConstantQueries } from "./queries/constant-queries.ts";
export { exactObjectSize } from "./queries/object-size.ts";
export * from "./ssa/index.ts";
