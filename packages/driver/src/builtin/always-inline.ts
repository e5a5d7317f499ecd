// Inlines every call of an `alwaysinline` function, in `optnone` callers too: libraries such as libstdc++ have no
// out-of-line copy of them. Callees are finished first, so one sweep is enough, and a call back into a function that
// is not finished is recursion, which stays a call.
import { type Call, defineModulePass, type IrFunction, type ModulePass } from "@ordo/core";
import { inlineCall, inliningObstacle, removeUnreachableBlocks } from "@ordo/transform";
import { calleesFirst } from "../run/call-order.ts";

function isForced(call: Call, callee: IrFunction): boolean {
  if (callee.isDeclaration || call.attributes.function.has("noinline")) return false;
  return call.hasAttribute("alwaysinline");
}

/** The calls to inline, by the function that has them. */
function forcedCalls(functions: readonly IrFunction[]): Map<IrFunction, Call[]> {
  const calls = new Map<IrFunction, Call[]>();
  for (const callee of functions) {
    for (let use = callee.firstUse; use !== null; use = use.next) {
      const call = use.user;
      if (!call.isCall() || use.index !== call.operandCount - 1) continue;
      if (call.calledFunction !== callee || !isForced(call, callee)) continue;
      if (calls.has(call.function)) calls.get(call.function)!.push(call);
      else calls.set(call.function, [call]);
    }
  }
  return calls;
}

/** Inlines the calls of `alwaysinline` functions. */
export const alwaysInline: ModulePass = defineModulePass((module, context) => {
  const { functions } = module;
  const unfinished = forcedCalls(functions);
  const calleesOf = (caller: IrFunction): IrFunction[] =>
    unfinished.get(caller)?.map((call) => call.calledFunction!) ?? [];
  for (const caller of calleesFirst([...unfinished.keys()], calleesOf)) {
    for (const call of unfinished.get(caller) ?? []) {
      const callee = call.calledFunction!;
      const obstacle = unfinished.has(callee) ? "it is recursive" : inliningObstacle(call);
      if (obstacle !== undefined) {
        context.remarkMissed(call, `@${callee.name} is not inlined: ${obstacle}`);
        continue;
      }
      inlineCall(call);
      context.count("inlined");
    }
    if (unfinished.delete(caller)) removeUnreachableBlocks(caller);
  }
  for (const fn of functions) {
    if (!fn.hasAttribute("alwaysinline") || !fn.isDiscardable || fn.hasUses || fn.isUsedInConstant) continue;
    // The other members of a comdat may be kept by the linker, which then expects this one too.
    if (fn.comdat === undefined) module.erase(fn);
  }
});
