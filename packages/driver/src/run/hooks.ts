// Calls the hooks that tracers and profilers ask for with attributes, at the start of a function and before each return.
// An attribute goes once its calls are made, and until then it keeps the function from being inlined.
import { Builder, constants, type Instruction, type IrFunction, type Module, types, unsupported } from "@ordo/core";

/** These take the function and the place that it returns to. */
const TRACERS = new Set(["__cyg_profile_func_enter", "__cyg_profile_func_exit"]);
/** These take nothing, and find their caller by its frame. */
const COUNTERS = new Set(["mcount", ".mcount", "_mcount", "__mcount", "__cyg_profile_func_enter_bare"]);

function callHook(name: string, before: Instruction): void {
  const builder = new Builder(before);
  const fn = before.function;
  if (!TRACERS.has(name) && !COUNTERS.has(name)) throw unsupported(`the instrumentation hook ${name}`, fn);
  const args = TRACERS.has(name)
    ? [fn, builder.intrinsic("returnaddress", [constants.zero(types.i32)], types.ptr, [])]
    : [];
  const type = types.function(
    types.void,
    args.map((argument) => argument.type),
  );
  builder.call(fn.module.runtimeFunction(name, type), args, { type });
}

/** Makes the calls that are due before inlining, or with the suffix `-inlined` those that are due after it. */
export function callHooks(fn: IrFunction, suffix: "" | "-inlined"): void {
  const names = [`instrument-function-entry${suffix}`, `instrument-function-exit${suffix}`];
  const own = fn.attributes.function;
  const [onEntry, onExit] = names.map((name) => own.string(name));
  if (onEntry === undefined && onExit === undefined) return;
  fn.attributes = fn.attributes.withFunction(own.without(...names.map((name) => `"${name}"`)));
  // The address of a function that is only available for inlining may exist nowhere.
  if (fn.isDeclaration || fn.hasAttribute("naked") || fn.linkage === "available_externally") return;
  if (onEntry) callHook(onEntry, fn.entry.first!);
  for (const { terminator } of onExit ? fn.blocks : []) {
    if (terminator.kind !== "ret") continue;
    const { previous } = terminator;
    callHook(onExit!, previous?.kind === "call" && previous.tail === "musttail" ? previous : terminator);
  }
}

/** Calls the hooks of `-finstrument-functions`, which see every function whether or not it is inlined later. */
export function instrumentFunctions(module: Module): void {
  for (const fn of module.functions) callHooks(fn, "");
}
