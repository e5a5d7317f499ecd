export { controlsLatch } from "./counters.ts";
export { type ScalarEvolution, scalarEvolution } from "./evolution.ts";
export type { Expression, ExpressionKind, ExtremumKind } from "./expression.ts";
export { type FlowGraph, FoundLoop, findLoops, type LoopLayout } from "./finder.ts";
export { cycles, type Loop, type LoopForest, loops } from "./forest.ts";
export { alwaysReachesItsBranches, everyInstruction, loopProperty, mustTerminate } from "./progress.ts";
export type { ExitCount } from "./trip-count.ts";
