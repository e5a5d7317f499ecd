export { type LoopVectorizeOptions, loopVectorize } from "./loop/index.ts";
export { type SlpOptions, slpVectorizer } from "./slp/index.ts";
