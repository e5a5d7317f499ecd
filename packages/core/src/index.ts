export * from "./arithmetic/index.ts";
export { CSignature, type CType } from "./c-abi/signature.ts";
export * from "./dag/index.ts";
export { CompileError, type ErrorDetails, type SourceLocation, unsupported } from "./diagnostics.ts";
export * from "./fold/index.ts";
export * from "./ir/index.ts";
export * from "./plugin/index.ts";
export * from "./rules/index.ts";
export * from "./verify/index.ts";
