import { defineFunctionPass, type FunctionPass } from "@ordo/core";
import { removeDeadCode } from "@ordo/transform";

/** Removes the instructions that no effect depends on. */
export const dce: FunctionPass = defineFunctionPass((fn, context) => {
  const removed = removeDeadCode(fn);
  if (removed > 0) context.count("removed", removed);
});
