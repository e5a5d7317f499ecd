export {
  eraseBlocks,
  eraseIfDead,
  eraseWithOperands,
  isLifetimeMarker,
  removeDeadCode,
  removeUnreachableBlocks,
} from "./dead-code.ts";
export { intersectPromises, prepareToSpeculate } from "./motion.ts";
export {
  addPhi,
  copyPhiEntries,
  foldSingleEntryPhis,
  mergeIntoPredecessor,
  splitBlock,
  splitEdge,
  splitPredecessors,
} from "./split.ts";
export {
  branchOnlyTo,
  branchWeights,
  chosenSuccessor,
  foldTerminator,
  invokeToCall,
  optionsOfCall,
  setBranchWeights,
  truncateBlock,
} from "./terminators.ts";
