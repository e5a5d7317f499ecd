export { correlatedPropagation } from "./correlated/propagate.ts";
export { lowerExpect } from "./expect.ts";
export { simplifycfg } from "./simplify.ts";
