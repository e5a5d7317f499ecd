// Makes the driver's `Target` from a description of a machine.
import {
  CompileError,
  type EmitContext,
  type IrFunction,
  type Module,
  neutralProcessors,
  type Target,
} from "@ordo/core";
import { LegalityTable } from "../description/index.ts";
import { ModuleEmitter } from "../emit/index.ts";
import type { MachineDescription, Subtarget } from "./description.ts";
import { FunctionCompiler } from "./function-compiler.ts";

/** The target that compiles for the machine. Compiling changes the bodies of a module, but not what they do. */
export function defineTarget(description: MachineDescription): Target {
  const legalities = new Map<Subtarget, LegalityTable>();
  const subtargetOf = (fn?: IrFunction): Subtarget => (fn && description.subtargetOf?.(fn)) ?? description;
  return {
    dataLayout: description.dataLayout,
    costsOf: (fn) => subtargetOf(fn).costs,
    canInline: description.canInline ?? neutralProcessors.canInline,
    honours: description.honours,
    link: description.link,
    emit(module: Module, context: EmitContext): Uint8Array {
      const isPic = context.relocationModel === "pic";
      const emitter = new ModuleEmitter(module, description.objectFormat, { format: context.format, isPic });
      const compilers = new Map<Subtarget, FunctionCompiler>();
      const compilerFor = (subtarget: Subtarget): FunctionCompiler => {
        if (!legalities.has(subtarget)) legalities.set(subtarget, new LegalityTable(subtarget.legality));
        if (!compilers.has(subtarget)) {
          const machine = { ...description, ...subtarget };
          compilers.set(subtarget, new FunctionCompiler(machine, legalities.get(subtarget)!, emitter, context));
        }
        return compilers.get(subtarget)!;
      };
      for (const fn of module.functions) {
        if (fn.isDeclaration || fn.linkage === "available_externally") continue;
        compileFunction(compilerFor(subtargetOf(fn)), fn);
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
