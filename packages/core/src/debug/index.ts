export { DebugExpression, type DebugOperation, DebugRecord, debugSizeOf, type Fragment } from "./record.ts";
export type { DebugRecords } from "./records.ts";
