export { loopConnectedness } from "./connectedness.ts";
export { visitingOrder } from "./order.ts";
export { type DataFlowNode, type DataFlowProblem, type DataFlowSummary, solveDataFlow } from "./solver.ts";
