// What the options of a link mean for the modules that are compiled for it.
import { CompileError, type Module } from "@ordo/core";
import type { Options } from "../settings.ts";

/** Refuses the options that contradict one another. */
export function checkLinkOptions(options: Options): void {
  if (options.shared && options.static) throw new CompileError("a shared library cannot be static");
  if (options.shared && options.relocationModel === "static")
    throw new CompileError("a shared library needs the relocation model pic");
  if (options.soname !== undefined && !options.shared) throw new CompileError("only a shared library has a soname");
}

/**
 * A front end that was not told of a shared library assumes an executable: that its thread-local block comes first,
 * and that no other module has the real copy of any variable.
 */
export function openToOtherModules(module: Module): void {
  if (module.flag("PIC Level") && !module.flag("PIE Level")) return;
  const flags = module.namedMetadata.get("llvm.module.flags");
  if (flags !== undefined)
    module.namedMetadata.set(
      "llvm.module.flags",
      flags.filter((flag) => flag.get(1) !== "PIE Level"),
    );
  for (const global of module.globals)
    if (global.kind !== "function" || global.isDeclaration) global.isMarkedDsoLocal = false;
}
