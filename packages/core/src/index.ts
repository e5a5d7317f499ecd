export * from "./arithmetic/index.ts";
export * from "./dag/index.ts";
export * from "./fold/index.ts";
export * from "./rules/index.ts";
