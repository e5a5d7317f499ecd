export type { Legality, LegalityRow, Lowered } from "./legality.ts";
export { LegalityTable } from "./table.ts";
