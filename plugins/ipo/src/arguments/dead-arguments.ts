// Removes the parameters that a local function never reads, and the result that none of its callers does.
import { type Argument, defineModulePass, type ModulePass } from "@ordo/core";
import { allCallsOf } from "./callers.ts";
import { changeSignature, unchanged } from "./signature.ts";

/** Whether an argument is used for more than being passed on in its own place. */
function isNeeded(argument: Argument): boolean {
  for (let use = argument.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if (!user.isCall() || user.callee !== argument.function || use.index !== argument.index) return true;
  }
  // The hidden pointer to the result is also returned in a register, and `inalloca` shapes the caller's frame.
  return argument.attributes.has("sret") || argument.attributes.has("inalloca");
}

/** Removes dead parameters and results. */
export const deadargelim: ModulePass = defineModulePass((module, context) => {
  const waiting = new Set(module.functions);
  for (const fn of waiting) {
    waiting.delete(fn);
    const calls = module.contains(fn) && !fn.hasAttribute("allockind") ? allCallsOf(fn) : undefined;
    if (calls === undefined) continue;
    const needed = fn.arguments.filter(isNeeded);
    const dropsResult = fn.functionType.result.kind !== "void" && calls.every((call) => !call.hasUses);
    if (needed.length === fn.arguments.length && !dropsResult) continue;
    // A caller may have had its own argument only to pass it here.
    for (const call of calls) waiting.add(call.function);
    changeSignature(fn, calls, needed.map(unchanged), !dropsResult);
    context.count("arguments", fn.arguments.length - needed.length);
    if (dropsResult) context.count("results");
  }
});
