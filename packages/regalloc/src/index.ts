/** Register allocation for any machine: describe a function as a `Problem`, `allocate` it, and apply the edits. */
export { allocate } from "./allocate.ts";
export { type Allocation, type Edit, isRegister, type Location, slotOf } from "./allocation.ts";
export { checkAllocation } from "./check/checker.ts";
export { ANY_REGISTER, OperandFlag, Problem, type RegisterClass } from "./problem.ts";
export { Workspace } from "./workspace.ts";
