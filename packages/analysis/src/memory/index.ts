export { type AliasAnalysis, aliases, Effect, type Timing } from "./aliases.ts";
export { type Escapes, escapes } from "./escapes.ts";
export { Footprint } from "./footprint.ts";
export { computesAddress, haveSameVariablePart, type LinearAddress, substituteInAddress } from "./linear-address.ts";
export {
  argumentLocation,
  blockOperationOf,
  isOpaqueCall,
  locationAround,
  locationOf,
  type MemoryLocation,
} from "./location.ts";
export { type MemorySsa, memorySsa } from "./memory-ssa.ts";
export type { MemoryState } from "./memory-view.ts";
export { allocatorKinds, isIdentifiedObject, isLocalObject, objectSize, underlyingObject } from "./objects.ts";
