/** The phases of an allocation, in order. The README explains how they fit together. */
import type { Allocation } from "./allocation.ts";
import { assignRegisters } from "./assign/assigner.ts";
import type { Problem } from "./problem.ts";
import { coalesce } from "./ranges/coalesce.ts";
import { collectConstraints } from "./ranges/constraints.ts";
import { LiveFunction } from "./ranges/live-function.ts";
import { computeLiveness } from "./ranges/liveness.ts";
import { rewrite } from "./rewrite/rewrite.ts";
import { Workspace } from "./workspace.ts";

/**
 * Allocates registers and stack slots for `problem`, which cannot be allocated again. Throws if the problem is not in strict
 * SSA form, or if one instruction needs more registers than there are.
 */
export function allocate(problem: Problem, workspace: Workspace = new Workspace()): Allocation {
  const fn = new LiveFunction(problem, workspace);
  computeLiveness(fn);
  coalesce(problem);
  collectConstraints(fn);
  assignRegisters(fn);
  return rewrite(fn);
}
