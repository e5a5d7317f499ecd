export { cloneBlockList, cloneBody } from "./function.ts";
export { inliningObstacle, isLastCall } from "./inlinable.ts";
export { inlineCall } from "./inline.ts";
export { CloneMap, cloneBlocks, isDuplicable } from "./region.ts";
