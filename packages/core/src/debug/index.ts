export { DebugBuilder } from "./builder.ts";
export {
  DebugExpression,
  type DebugOperation,
  DebugRecord,
  debugSizeOf,
  type Fragment,
  sourcePathOf,
} from "./record.ts";
export { debugOperationsOf } from "./tracked-value.ts";
