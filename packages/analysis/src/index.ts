export { type CallGraph, type CallGraphNode, callGraph } from "./calls/call-graph.ts";
export * from "./dataflow/index.ts";
export * from "./loops/index.ts";
export * from "./memory/index.ts";
export * from "./placement/index.ts";
export * from "./values/index.ts";
