// A pass is a synchronous function over one unit: a module, a function, a block's DAG or a machine function. Its
// name, options and place in the pipeline are in its package's manifest. It need not say whether it changed anything.
import type { IrFunction } from "../ir/function.ts";
import type { Instruction } from "../ir/instruction-kinds.ts";
import type { Module } from "../ir/module.ts";
import type { Analysis } from "./analysis.ts";
import type { TargetCosts } from "./costs.ts";

/** `-O0` to `-O3`. */
export type OptimizationLevel = 0 | 1 | 2 | 3;

/** The options of a pass, by the names in its manifest, with defaults filled in. */
export type PassOptions = Readonly<Record<string, string | number | boolean>>;

/** Counters, shown by `-stats` as `PASS.counter`. */
export interface Statistics {
  count(counter: string, amount?: number): void;
  /** Keeps the greatest value that was recorded. */
  recordMaximum(counter: string, value: number): void;
}

/** What a pass is told, and how it reports. */
export interface PassContext<Options = PassOptions> extends Statistics {
  readonly options: Options;
  /** A pass that is named in `-passes` runs at level 2. */
  readonly level: OptimizationLevel;
  /** The stage that it runs in, or `undefined` if it was named in `-passes`. */
  readonly stage: string | undefined;
  /** For the processor of the function at hand. A pass over a module gets those of the target's baseline. */
  readonly costs: TargetCosts;
  /** Whether the processor of `caller` can run the code of `callee`, and calls what it calls in the same way. */
  canInline(caller: IrFunction, callee: IrFunction): boolean;
  /** Whether anyone reads the counters. A pass may skip work that only they need. */
  readonly wantsStatistics: boolean;
  /** Says what was done, under `-pass-remarks`. */
  remark(where: Instruction | IrFunction, message: string): void;
  /** Says what could not be done, and why, under `-pass-remarks-missed`. */
  remarkMissed(where: Instruction | IrFunction, message: string): void;
  /** Writes a report, as the `print<...>` passes do. */
  print(text: string): void;
  /** The analysis that an installed plugin contributes under that name. The manifest lists it in `uses`. */
  findAnalysis(name: string): Analysis<unknown> | undefined;
}

/** A pass over units of one kind. */
export interface Pass<Kind extends string, Unit, Options = PassOptions> {
  readonly kind: Kind;
  run(unit: Unit, context: PassContext<Options>): void;
}

/** A pass over each defined function. It may read other functions and add globals, but changes only its own body. */
export type FunctionPass<Options = PassOptions> = Pass<"function", IrFunction, Options>;

/** A pass over a whole module. It must itself leave alone the bodies of functions that are `optnone`. */
export type ModulePass<Options = PassOptions> = Pass<"module", Module, Options>;

/** Makes a pass over functions. */
export function defineFunctionPass<Options = PassOptions>(
  run: (fn: IrFunction, context: PassContext<Options>) => void,
): FunctionPass<Options> {
  return { kind: "function", run };
}

/** Makes a pass over a module. */
export function defineModulePass<Options = PassOptions>(
  run: (module: Module, context: PassContext<Options>) => void,
): ModulePass<Options> {
  return { kind: "module", run };
}
