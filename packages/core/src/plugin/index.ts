export { type Analysis, defineAnalysis } from "./analysis.ts";
export { type AddressingMode, neutralCosts, neutralProcessors, type Processors, type TargetCosts } from "./costs.ts";
export {
  defineFunctionPass,
  defineModulePass,
  type FunctionPass,
  type ModulePass,
  type OptimizationLevel,
  type Pass,
  type PassContext,
  type PassOptions,
  type Statistics,
} from "./pass.ts";
export { DAG_STAGES, type DagStage, IR_STAGES, type IrStage, MACHINE_STAGES, type MachineStage } from "./stages.ts";
export type {
  EmitContext,
  EmitObserver,
  LinkContext,
  LinkInput,
  LinkOptions,
  ProcessorChoice,
  Target,
} from "./target.ts";
