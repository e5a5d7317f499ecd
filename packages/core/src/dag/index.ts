export { addressBase, addressOffset } from "./addresses.ts";
export { Dag, type DagLegality, type DagPass, defineDagPass, smallSplatOf } from "./dag.ts";
export {
  type AbiPart,
  type AssemblyOperand,
  type DagCall,
  type DagMemory,
  dagMemory,
  dagMemoryPart,
  type Extension,
} from "./details.ts";
export { type DagKind, dagKindIndex, dagKindTraits } from "./kinds.ts";
export type { DagNode, DagUse } from "./node.ts";
