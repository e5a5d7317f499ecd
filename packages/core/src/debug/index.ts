export { DebugBuilder, type DebugScope, type DebugType, type SourcePlace } from "./builder.ts";
export {
  DebugExpression,
  type DebugOperation,
  DebugRecord,
  debugSizeOf,
  type Fragment,
  sourcePathOf,
} from "./record.ts";
export type { DebugRecords } from "./records.ts";
export { debugOperationsOf } from "./tracked-value.ts";
