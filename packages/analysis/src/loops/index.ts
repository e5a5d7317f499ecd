export { controlsLatch } from "./counters.ts";
export { type ScalarEvolution, scalarEvolution } from "./evolution.ts";
export type { Expression } from "./expression.ts";
export { type FlowGraph, FoundLoop, findLoops } from "./finder.ts";
export { cycles, type Loop, type LoopForest, loops } from "./forest.ts";
export { alwaysReachesItsBranches, everyInstruction, loopProperty, mustTerminate } from "./progress.ts";
