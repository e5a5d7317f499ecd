export { loopVectorize } from "./loop/index.ts";
export { slpVectorizer } from "./slp/index.ts";
