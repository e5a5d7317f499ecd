// What one step is told while it runs. Its functions are fields, so that a pass may take them out of it.
import type { IrFunction, PassContext, Processors, TargetCosts } from "@ordo/core";
import type { Inspector } from "./inspector.ts";
import type { LoadedStep } from "./load-pass.ts";

/** The context of a step, for one module's compilation. */
export class StepContext implements PassContext {
  readonly options: PassContext["options"];
  readonly level: PassContext["level"];
  readonly wantsStatistics: boolean;
  readonly count: PassContext["count"];
  readonly recordMaximum: PassContext["recordMaximum"];
  readonly remark: PassContext["remark"];
  readonly remarkMissed: PassContext["remarkMissed"];
  readonly canInline: PassContext["canInline"];
  readonly findAnalysis: PassContext["findAnalysis"];
  readonly print: PassContext["print"] = this.report.bind(this);
  /** The function that the pass is running on. */
  function: IrFunction | undefined = undefined;
  /** Whether the pass has asked which stage it is in, or printed: another run may then do more than repeat one. */
  dependsOnPlace = false;

  constructor(
    private readonly step: LoadedStep,
    private readonly inspector: Inspector,
    private readonly processors: Processors,
  ) {
    const { name } = step.pass.entry;
    const statistics = inspector.statistics(name);
    this.options = step.options;
    this.level = step.level;
    this.wantsStatistics = inspector.options.statistics !== undefined;
    this.count = statistics.count;
    this.recordMaximum = statistics.recordMaximum;
    this.remark = inspector.remarker(name, false);
    this.remarkMissed = inspector.remarker(name, true);
    this.canInline = processors.canInline.bind(processors);
    this.findAnalysis = step.analyses.get.bind(step.analyses);
  }

  get costs(): TargetCosts {
    return this.processors.costsOf(this.function);
  }

  get stage(): string | undefined {
    this.dependsOnPlace = true;
    return this.step.stage;
  }

  private report(text: string): void {
    this.dependsOnPlace = true;
    this.inspector.log(text.trimEnd());
  }
}
