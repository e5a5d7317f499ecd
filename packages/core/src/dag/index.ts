export { Dag, type DagLegality, type DagOperand, type DagPass, defineDagPass, smallSplatOf } from "./dag.ts";
export {
  type AbiPart,
  type AssemblyOperand,
  type DagAssembly,
  type DagCall,
  type DagMemory,
  dagMemory,
  dagMemoryPart,
  type Extension,
} from "./details.ts";
export type { DagGraph, DagListener } from "./graph.ts";
export { type DagKind, dagKindIndex, dagKindTraits } from "./kinds.ts";
export type { DagDetail, DagNode, DagUse } from "./node.ts";
