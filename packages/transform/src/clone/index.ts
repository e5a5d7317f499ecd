export { inlineCall, inliningObstacle } from "./inline.ts";
export { CloneMap, cloneBlocks, isDuplicable } from "./region.ts";
