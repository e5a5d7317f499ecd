// Makes the driver's `Target` from a description of a machine.
import {
  CompileError,
  type EmitContext,
  type IrFunction,
  type Module,
  neutralProcessors,
  type Target,
} from "@ordo/core";
import { type Lowering, loweringFor } from "../build/lowering.ts";
import { ModuleEmitter } from "../emit/module-emitter.ts";
import { isEmitted, SECTION_REQUESTS } from "../emit/sections.ts";
import type { MachineDescription, Subtarget } from "./description.ts";
import { FunctionCompiler } from "./function-compiler.ts";

/** The target that compiles for the machine. Compiling changes the bodies of a module, but not what they do. */
export function defineTarget(description: MachineDescription): Target {
  const lowerings = new Map<Subtarget, Lowering>();
  const subtargetOf = (fn?: IrFunction): Subtarget => (fn && description.subtargetOf?.(fn)) ?? description;
  return {
    dataLayout: description.dataLayout,
    classifyC: description.abi.classifyC,
    costsOf: (fn) => subtargetOf(fn).costs,
    canInline: description.canInline ?? neutralProcessors.canInline,
    honours: [...SECTION_REQUESTS, ...(description.honours ?? [])],
    chooseProcessor: description.chooseProcessor,
    link: description.link,
    emit(module: Module, context: EmitContext): Uint8Array {
      const emitter = new ModuleEmitter(module, description.encoding, context);
      const compilers = new Map<Subtarget, FunctionCompiler>();
      const compilerFor = (subtarget: Subtarget): FunctionCompiler => {
        if (!lowerings.has(subtarget)) lowerings.set(subtarget, loweringFor(subtarget.legality, subtarget.abi));
        if (!compilers.has(subtarget)) {
          const machine = { ...description, ...subtarget };
          compilers.set(subtarget, new FunctionCompiler(machine, lowerings.get(subtarget)!, emitter, context));
        }
        return compilers.get(subtarget)!;
      };
      for (const fn of module.functions) {
        if (!isEmitted(fn)) continue;
        compileFunction(compilerFor(subtargetOf(fn)), fn);
        fn.forgetAnalyses();
      }
      return context.time("write-object", () => description.objectFormat.write(emitter.finish()));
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
