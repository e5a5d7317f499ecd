export * from "./description/index.ts";
export * from "./machine/index.ts";
export * from "./select/index.ts";
