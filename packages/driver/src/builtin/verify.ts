import { CompileError, defineModulePass, type Module, type ModulePass, verifyModule } from "@ordo/core";

/** Throws if the module is not well formed. */
export function requireValid(module: Module): void {
  const fault = verifyModule(module);
  if (fault === undefined) return;
  throw new CompileError(`invalid IR${fault.global ? ` in @${fault.global.name}` : ""}: ${fault.message}`, {
    notes: fault.note === undefined ? [] : [fault.note],
  });
}

/** Checks that the IR is well formed. */
export const verify: ModulePass = defineModulePass(requireValid);
