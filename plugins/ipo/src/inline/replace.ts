// The step that every inliner takes once it has chosen a call.
import type { Call, PassContext } from "@ordo/core";
import { inlineCall } from "@ordo/transform";

/** Inlines a call and reports it. Returns the calls in the inlined code. */
export function replaceByBody(call: Call, context: PassContext<unknown>): Call[] {
  const callee = call.calledFunction!;
  context.remark(call, `@${callee.name} is inlined`);
  context.count("inlined");
  const calls = inlineCall(call);
  // Erasing the body now, rather than with the other dead globals, lets the calls in it stop counting as uses.
  if (!callee.hasUses && callee.hasLocalLinkage && !callee.isUsedInConstant && callee.comdat === undefined)
    callee.module.erase(callee);
  return calls;
}
