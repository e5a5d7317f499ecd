export type { Legality, LegalityRow, Lowered } from "./description/index.ts";
export * from "./emit/index.ts";
export * from "./machine/index.ts";
export * from "./pipeline/index.ts";
export * from "./runtime/index.ts";
export * from "./select/index.ts";
