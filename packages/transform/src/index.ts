export * from "./cfg/index.ts";
export * from "./clone/index.ts";
export * from "./loops/index.ts";
export * from "./ssa/index.ts";
