export { loopConnectedness } from "./connectedness.ts";
export { visitingOrder } from "./order.ts";
export { type DataFlowNode, type DataFlowProblem, solveDataFlow } from "./solver.ts";
