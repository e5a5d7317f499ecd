// Runs one step on one unit at a time, and answers for it: whatever goes wrong names the plugin, pass and function.
import { CompileError, type IrFunction, type Module, type Processors, verifyFunction, verifyModule } from "@ordo/core";
import { printFunction, printModule } from "@ordo/llvm-ir";
import { builtIn } from "../builtin/plugin.ts";
import { messageOf } from "../plugins/registry.ts";
import type { ChangeRecord, IdleRun, Versioned } from "./change-record.ts";
import type { Inspector } from "./inspector.ts";
import type { LoadedStep } from "./load-pass.ts";
import { StepContext } from "./pass-context.ts";

/** A step, bound to one module's compilation. */
export class PassRunner {
  readonly step: LoadedStep;
  readonly name: string;
  private readonly idleRun: IdleRun;
  private readonly mayBeSkipped: boolean;
  private readonly inspector: Inspector;
  private readonly context: StepContext;
  private readonly verifies: boolean;
  private readonly isWatched: boolean;

  constructor(step: LoadedStep, inspector: Inspector, processors: Processors, changes: ChangeRecord) {
    const { name } = step.pass.entry;
    this.step = step;
    this.name = name;
    this.inspector = inspector;
    // First-party passes are tested under -verify-each. What any other leaves is checked before it can mislead them.
    this.verifies = inspector.options.verifyEach ?? !step.pass.plugin.name.startsWith("@ordo/");
    this.idleRun = changes.entryOf(step);
    this.mayBeSkipped = !step.revisits && !inspector.options.skipNothing;
    this.isWatched = this.verifies || inspector.prints;
    this.context = new StepContext(step, inspector, processors);
  }

  private get maySkip(): boolean {
    return this.mayBeSkipped && !this.context.dependsOnPlace;
  }

  /** Runs the pass on a unit of `fn`, or without that on a module, unless it would be idle or bisection skips it. */
  run(unit: object, fn: IrFunction | undefined): void {
    const { idleRun } = this;
    const { version } = unit as Versioned;
    if (this.maySkip && idleRun.unit === unit && idleRun.version === version) return;
    if (!this.step.isRequired && !this.inspector.allows(this.name, fn)) return;
    if (this.isWatched) this.runWatched(unit, fn);
    else this.invoke(unit, fn);
    if (version === undefined || !this.maySkip || (unit as Versioned).version !== version) return;
    idleRun.unit = unit;
    idleRun.version = version;
  }

  private runWatched(unit: object, fn: IrFunction | undefined): void {
    const { inspector } = this;
    const version = fn?.version;
    if (inspector.prints) {
      inspector.printAround(
        this.name,
        fn,
        () => this.render(unit),
        () => this.invoke(unit, fn),
      );
      if (fn === undefined || unit === fn) inspector.snapshot(this.name, fn ?? (unit as Module));
    } else this.invoke(unit, fn);
    if (this.verifies && (fn === undefined || (unit === fn && fn.version !== version))) this.verify(unit, fn);
  }

  private render(unit: object): string {
    const { kind } = this.step.code;
    if (kind === "module") return printModule(unit as Module);
    return kind === "function" ? printFunction(unit as IrFunction) : unit.toString();
  }

  private invoke(unit: object, fn: IrFunction | undefined): void {
    let result: unknown;
    try {
      result = this.inspector.options.timings === undefined ? this.start(unit, fn) : this.startTimed(unit, fn);
    } catch (cause) {
      if (cause instanceof CompileError && (cause.isRefusal || this.step.pass.plugin === builtIn)) throw cause;
      throw this.blame("failed", fn, messageOf(cause), cause instanceof CompileError ? cause.notes : [], cause);
    }
    if (result !== undefined && result instanceof Promise) {
      result.catch(() => {});
      throw this.blame("returned a promise", fn, "passes are synchronous");
    }
  }

  private startTimed(unit: object, fn: IrFunction | undefined): unknown {
    return this.inspector.time(this.name, () => this.start(unit, fn));
  }

  private start(unit: object, fn: IrFunction | undefined): unknown {
    const { code, prepare } = this.step;
    this.context.function = fn;
    if (unit === fn) prepare?.(fn);
    return code.run(unit, this.context);
  }

  private verify(unit: object, fn: IrFunction | undefined): void {
    const fault = this.inspector.time("verify", () => (fn ? verifyFunction(fn) : verifyModule(unit as Module)));
    if (fault === undefined) return;
    const notes = [...(fault.note ? [fault.note] : []), `-print-after=${this.name} shows the IR`];
    throw this.blame("left invalid IR", fault.global, fault.message, notes);
  }

  private blame(
    deed: string,
    where: { name: string } | undefined,
    detail: string,
    notes: readonly string[] = [],
    cause?: unknown,
  ): CompileError {
    const owner = this.step.pass.plugin.name;
    const remedy = `report this to the authors of ${owner}; --disable=${this.name} compiles without the pass`;
    const message = `the pass ${this.name} of ${owner} ${deed}${where ? ` in @${where.name}` : ""}: ${detail}`;
    return new CompileError(message, { notes: [...notes, remedy], cause });
  }
}
