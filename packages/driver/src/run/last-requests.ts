// The requests that are carried out on IR once the passes are done with it. They are not passes, as none is optional.
import { CompileError, type Constant, constants, dominators, type IrFunction, type Module, types } from "@ordo/core";
import { answerConstantQueries } from "@ordo/transform";
import { callHooks } from "./hooks.ts";
import { sourcePlace } from "./inspector.ts";

/** `-fsanitize=function` checks an indirect call against the words that stand just before the function's entry. */
function placeTypeSignature(fn: IrFunction): void {
  const signature = fn.getMetadata("func_sanitize");
  if (signature === undefined) return;
  const words = [...(fn.prefix === undefined ? [] : [fn.prefix]), ...(signature.operands as Constant[])];
  fn.prefix = constants.aggregate(
    types.struct(
      words.map((word) => word.type),
      true,
    ),
    words,
  );
  fn.setMetadata("func_sanitize", undefined);
}

/** Reports the calls of a function with the `error` or `warning` attribute that no optimization has removed. */
function reportCalls(callee: IrFunction, warn: (text: string) => void): void {
  const [error, warning] = ["dontcall-error", "dontcall-warn"].map((name) => callee.attributes.function.string(name));
  if (error === undefined && warning === undefined) return;
  for (const call of callee.users.reverse()) {
    const caller = call.function;
    if (!call.isCall() || call.callee !== callee || caller.linkage === "available_externally") continue;
    if (!caller.analysis(dominators).isReachable(call.block)) continue;
    const message = `${sourcePlace(call)}@${caller.name} calls @${callee.name}, which is declared with the`;
    if (error !== undefined) throw new CompileError(`${message} error attribute: ${error}`);
    warn(`warning: ${message} warning attribute: ${warning}`);
  }
}

/** Answers the questions that are still open, calls the profiling hooks, and reports the calls that must not remain. */
export function carryOutLastRequests(module: Module, warn: (text: string) => void): void {
  const { functions } = module;
  const queries = functions.filter(({ intrinsic }) => intrinsic === "objectsize" || intrinsic === "is.constant");
  for (const fn of new Set(queries.flatMap(({ users }) => users.map((user) => user.function))))
    answerConstantQueries(fn);
  for (const fn of functions) {
    callHooks(fn, "-inlined");
    placeTypeSignature(fn);
    reportCalls(fn, warn);
  }
}
