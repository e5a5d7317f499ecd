export { canonicalizeLoops } from "./canonical.ts";
export { blockOfUse, closeLoop } from "./closed.ts";
export { addCounter, canExpand, Expander, expansionCost } from "./expander.ts";
export { setLoopProperty } from "./metadata.ts";
export { canCopyLoop, joinExits, versionLoop } from "./version.ts";
