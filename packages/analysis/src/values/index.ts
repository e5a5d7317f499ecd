export {
  type Condition,
  type ConditionSink,
  DominatingConditions,
  enteringBlock,
  forEachTruth,
  readEdge,
} from "./conditions.ts";
export { type FactOptions, ValueFacts } from "./facts.ts";
export { impliedCompare, impliedCondition } from "./implication.ts";
export { complementedOperand, constantInteger, type LogicalOperation, logicalOperation } from "./patterns.ts";
export { isNeverPoison, isWellDefined, poisonImplies } from "./poison.ts";
export { transferRange } from "./ranges.ts";
export { factsForRules } from "./rule-facts.ts";
export { simplifyCast, simplifyInstruction, simplifyPhi, simplifySelect } from "./simplify.ts";
export { simplifyBinary } from "./simplify-arithmetic.ts";
export { simplifyIntCompare } from "./simplify-compare.ts";
export { isNeverBelowZero } from "./simplify-float-compare.ts";
export { isDereferenceable, isSafeToSpeculate, readableExtent } from "./speculation.ts";
