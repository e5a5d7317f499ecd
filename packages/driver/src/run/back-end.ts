// The driver's side of a target: the contexts that it hands to `emit` and `link`.
import {
  CompileError,
  type EmitContext,
  type IrFunction,
  type LinkInput,
  type Module,
  refuseUnhonouredRequests,
  type Target,
} from "@ordo/core";
import { messageOf } from "../plugins/registry.ts";
import type { Options } from "../settings.ts";
import type { Inspector } from "./inspector.ts";
import { carryOutLastRequests } from "./last-requests.ts";
import type { PassRunner } from "./pass-runner.ts";

const NO_FILES: NonNullable<Options["files"]> = { readFile: () => undefined, listFolder: () => [] };

/** A loaded target. */
export interface LoadedTarget {
  readonly code: Target;
  /** The package that contributes it. */
  readonly owner: string;
}

/** A target with the passes that are contributed to it. */
export class BackEnd {
  private readonly target: LoadedTarget;
  private readonly options: Options;
  private readonly inspector: Inspector;
  private readonly stages = new Map<string | undefined, PassRunner[]>();

  constructor(target: LoadedTarget, runners: readonly PassRunner[], options: Options, inspector: Inspector) {
    this.target = target;
    this.options = options;
    this.inspector = inspector;
    for (const runner of runners) {
      this.stages.set(runner.step.stage, [...(this.stages.get(runner.step.stage) ?? []), runner]);
    }
  }

  emit(module: Module, format: EmitContext["format"]): Uint8Array {
    const { inspector, options, stages } = this;
    carryOutLastRequests(module, inspector.log);
    refuseUnhonouredRequests(module, this.target.code.honours ?? []);
    const noteProgress = this.progressReporter(module);
    const context: EmitContext = {
      format,
      level: options.level ?? 2,
      relocationModel: options.relocationModel ?? "pic",
      functionSections: options.functionSections,
      dataSections: options.dataSections,
      verifies: options.verifyEach ?? false,
      hasPasses: (stage) => stages.has(stage) || (noteProgress !== undefined && stage === "before-emission"),
      runStage(stage, unit, fn) {
        noteProgress?.(fn);
        const runners = stages.get(stage);
        if (runners === undefined) return;
        const isOptnone = fn.hasAttribute("optnone");
        for (const runner of runners) if (!isOptnone || runner.step.isRequired) runner.run(unit, fn);
      },
      time: (phase, run) => inspector.time(phase, run),
      statistics: (phase) => inspector.statistics(phase),
      observer: inspector.observer,
    };
    const bytes = this.guard("generate-code", () => this.target.code.emit(module, context));
    inspector.reportUnknownViews();
    return bytes;
  }

  link(inputs: readonly LinkInput[], triples: readonly string[]): Uint8Array {
    const { code, owner } = this.target;
    if (code.link === undefined) {
      throw new CompileError(`${owner} has no linker`, {
        notes: ["make an object with -c, and link that with another tool"],
      });
    }
    const { files = NO_FILES } = this.options;
    return this.guard("link", () =>
      code.link!(inputs, {
        ...this.options,
        triples,
        readFile: (path) => files.readFile(path),
        listFolder: (path) => files.listFolder(path),
        compile: (module) => this.emit(module, "object"),
      }),
    );
  }

  private progressReporter(module: Module): ((fn: IrFunction) => void) | undefined {
    const { onProgress } = this.options;
    if (onProgress === undefined) return undefined;
    const total = module.functions.filter((fn) => !fn.isDeclaration).length;
    let current: IrFunction | undefined;
    let done = 0;
    return (fn) => {
      if (fn !== current) onProgress({ activity: "generating code", functionName: fn.name, done: done++, total });
      current = fn;
    };
  }

  private guard(phase: string, run: () => Uint8Array): Uint8Array {
    try {
      return this.inspector.time(phase, run);
    } catch (cause) {
      if (cause instanceof CompileError) throw cause;
      const { owner } = this.target;
      throw new CompileError(`${owner} failed to ${phase.replace("-", " ")}: ${messageOf(cause)}`, {
        notes: [`report this to the authors of ${owner}; -verify-each shows whether a pass broke the IR first`],
        cause,
      });
    }
  }
}
