// Makes the driver's `Target` from a description of a machine.
import { CompileError, type EmitContext, type IrFunction, type Module, type Target } from "@ordo/core";
import { LegalityTable } from "../description/index.ts";
import { ModuleEmitter } from "../emit/index.ts";
import type { MachineDescription } from "./description.ts";
import { FunctionCompiler } from "./function-compiler.ts";

/** The target that compiles for the machine. Compiling changes the bodies of a module, but not what they do. */
export function defineTarget(description: MachineDescription): Target {
  let legality: LegalityTable | undefined;
  return {
    dataLayout: description.dataLayout,
    costs: description.costs,
    link: description.link,
    emit(module: Module, context: EmitContext): Uint8Array {
      legality ??= new LegalityTable(description.legality);
      const isPic = context.relocationModel === "pic";
      const emitter = new ModuleEmitter(module, description.objectFormat, { format: context.format, isPic });
      const compiler = new FunctionCompiler(description, legality, emitter, context);
      for (const fn of module.functions) {
        if (fn.isDeclaration || fn.linkage === "available_externally") continue;
        compileFunction(compiler, fn);
        fn.forgetAnalyses();
      }
      return context.time("write-object", () => emitter.finish());
    },
  };
}

function compileFunction(compiler: FunctionCompiler, fn: IrFunction): void {
  try {
    compiler.compile(fn);
  } catch (error) {
    if (error instanceof Error && !(error instanceof CompileError)) error.message += ` (in @${fn.name})`;
    throw error;
  }
}
