export { loopDeletion } from "./deletion.ts";
export { loopIdiom } from "./idiom.ts";
export { indvars } from "./indvars/index.ts";
export { licm } from "./licm/index.ts";
export { loopReduce } from "./reduce/index.ts";
export { loopRotate } from "./rotate.ts";
export { loopUnroll } from "./unroll/index.ts";
export { simpleLoopUnswitch } from "./unswitch.ts";
