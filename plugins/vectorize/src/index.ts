export { type LoopVectorizeOptions, loopVectorize } from "./loop/index.ts";
