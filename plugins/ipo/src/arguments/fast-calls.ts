// Lets the target choose how local functions are called, since no other module has to agree.
import { defineModulePass, type ModulePass } from "@ordo/core";
import { allCallsOf } from "./callers.ts";

/** Gives the `fastcc` convention to local functions whose address is not taken. */
export const fastcc: ModulePass = defineModulePass((module, context) => {
  for (const fn of module.functions) {
    const isConstrained = fn.arguments.some(({ attributes }) => attributes.has("inalloca") || attributes.has("inreg"));
    const calls = fn.callingConvention === "ccc" && !isConstrained ? allCallsOf(fn) : undefined;
    if (calls === undefined) continue;
    fn.callingConvention = "fastcc";
    for (const call of calls) call.callingConvention = "fastcc";
    context.count("functions");
  }
});
