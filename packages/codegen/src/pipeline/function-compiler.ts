// The back end, from a function's IR to its bytes. Nothing of a function is kept once it is written.
import type { Block, Constant, Dag, DagStage, EmitContext, IrFunction, MachineStage } from "@ordo/core";
import { RegisterAllocator } from "../allocate/allocate.ts";
import { FunctionLowering } from "../build/index.ts";
import type { LegalityTable } from "../description/index.ts";
import type { ModuleEmitter } from "../emit/index.ts";
import { layOutFrame, resolveFrameAddresses } from "../frame/lay-out.ts";
import { openFrame, planFrame } from "../frame/plan.ts";
import { insertPrologueAndEpilogues, restateUnwindRules } from "../frame/prologue.ts";
import { shrinkWrap } from "../frame/shrink-wrap.ts";
import { removeDeadCode } from "../improve/dead-code.ts";
import { hoistInvariants } from "../improve/hoist.ts";
import { bypassEmptyBlocks, duplicateTails } from "../layout/branches.ts";
import { estimateFrequencies } from "../layout/frequency.ts";
import { LoopNest } from "../layout/loop-nest.ts";
import { dropFallThroughJumps, placeBlocks } from "../layout/placement.ts";
import { mergeTails } from "../layout/tail-merge.ts";
import { MachineFunction } from "../machine/function.ts";
import { Scheduler } from "../schedule/scheduler.ts";
import { SelectionDriver } from "../select/driver.ts";
import type { MachineDescription } from "./description.ts";
import { FunctionWriter } from "./function-writer.ts";

/** Compiles the functions of one module. */
export class FunctionCompiler {
  private readonly description: MachineDescription;
  private readonly legality: LegalityTable;
  private readonly context: EmitContext;
  private readonly scheduler = new Scheduler();
  private readonly allocator: RegisterAllocator;
  private readonly writer: FunctionWriter;

  constructor(description: MachineDescription, legality: LegalityTable, emitter: ModuleEmitter, context: EmitContext) {
    this.description = description;
    this.legality = legality;
    this.context = context;
    this.allocator = new RegisterAllocator(description, context.statistics("regalloc"), context.verifies);
    this.writer = new FunctionWriter(emitter, description);
  }

  compile(source: IrFunction): void {
    const { context, description } = this;
    const level = source.hasAttribute("optnone") ? 0 : context.level;
    const options = { level, isPositionIndependent: context.relocationModel === "pic" };
    const fn = new MachineFunction(source, options, description.registers);
    openFrame(fn, description);
    const typeInfos = this.select(fn);
    const nest = this.phase("improve", fn, () => this.improve(fn));
    this.runStage("before-allocation", fn);
    const written = this.phase("regalloc", fn, () => this.allocator.run(fn, nest, planFrame(fn, description)));
    this.runStage("after-allocation", fn);
    this.phase("frame", fn, () => this.buildFrame(fn, written));
    this.phase("layout", fn, () => this.layOut(fn));
    this.runStage("before-emission", fn);
    context.time("encode", () => this.writer.write(fn, typeInfos));
  }

  private prepare(fn: MachineFunction): FunctionLowering {
    const file = this.description.registers;
    return new FunctionLowering(
      fn.source,
      this.legality,
      {
        newRegister: (type) => fn.newRegister(file.classOf(type), file.spillSizeOf(type)),
        newSlot: (size, align, alloca) => fn.frame.addLocal(size, align, alloca ?? null).id,
      },
      { optimize: fn.options.level > 0 },
    );
  }

  /** Gives the function its instructions, and returns the types that its landing pads know by number. */
  private select(fn: MachineFunction): readonly Constant[] {
    const lowering = this.context.time("prepare", () => this.prepare(fn));
    const { blocks } = lowering;
    const driver = new SelectionDriver(fn, lowering, blocks, this.description, this.scheduler);
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i];
      const first = block.first!;
      if (first.kind === "phi") driver.blockOf(block).parameters = lowering.phiRegisters(block);
      const passed = first.kind === "br" && i > 0 ? lowering.registersPassedBy(block) : undefined;
      if (passed === undefined) this.selectBlock(block, lowering, driver);
      else driver.selectJump(block, first.successors[0], passed);
    }
    driver.finish();
    this.show("select", fn);
    return lowering.typeInfos;
  }

  private selectBlock(block: Block, lowering: FunctionLowering, driver: SelectionDriver): void {
    const { context } = this;
    // A block that only passes values on has nothing to improve.
    const runsPasses = block.first!.kind !== "br";
    const dag = context.time("build-dag", () => lowering.build(block));
    if (runsPasses) this.runDagStage("build-dag", "before-legalize", dag);
    context.time("legalize", () => lowering.legalize(dag));
    if (runsPasses) this.runDagStage("legalize", "after-legalize", dag);
    context.time("select", () => driver.selectBlock(dag));
  }

  private improve(fn: MachineFunction): LoopNest {
    const nest = new LoopNest(fn);
    nest.applyOrder(fn);
    estimateFrequencies(nest);
    if (fn.options.level === 0) return nest;
    const statistics = this.context.statistics("improve");
    statistics.count("dead", removeDeadCode(fn));
    statistics.count("hoisted", hoistInvariants(fn, nest));
    return nest;
  }

  private buildFrame(fn: MachineFunction, written: readonly number[]): void {
    const { description } = this;
    if (fn.blocks.length > 1) this.simplifyBranches(fn);
    layOutFrame(fn, description, written);
    shrinkWrap(fn, description);
    resolveFrameAddresses(fn, description.frame);
    insertPrologueAndEpilogues(fn, description.frame);
  }

  private simplifyBranches(fn: MachineFunction): void {
    const { instructions } = this.description;
    bypassEmptyBlocks(fn, instructions);
    if (fn.options.level === 0 || fn.callsReturnsTwice) return;
    const merged = mergeTails(fn, instructions);
    if (merged === 0) return;
    this.context.statistics("layout").count("merged", merged);
    bypassEmptyBlocks(fn, instructions);
  }

  private layOut(fn: MachineFunction): void {
    const { instructions, frame } = this.description;
    if (fn.blocks.length > 1) {
      if (fn.options.level > 0) duplicateTails(fn);
      const isSmall = fn.options.level === 0 || fn.source.hasAttribute("optsize") || fn.source.hasAttribute("minsize");
      placeBlocks(fn, new LoopNest(fn), isSmall ? 1 : instructions.loopAlignment);
    }
    dropFallThroughJumps(fn, instructions);
    restateUnwindRules(fn, frame);
    instructions.finish?.(fn);
  }

  private phase<Result>(name: string, fn: MachineFunction, run: () => Result): Result {
    const result = this.context.time(name, run);
    this.show(name, fn);
    return result;
  }

  private show(phase: string, fn: MachineFunction): void {
    this.context.observer?.show(phase, fn.source, "machine", () => fn.toString());
  }

  private runStage(stage: MachineStage, fn: MachineFunction): void {
    if (this.context.hasPasses(stage)) this.context.runStage(stage, fn, fn.source);
  }

  /** Runs the stage that follows `phase`. The DAG can be viewed under either name: before the stage, or after it. */
  private runDagStage(phase: string, stage: DagStage, dag: Dag): void {
    this.showDag(phase, dag);
    this.context.runStage(stage, dag, dag.function);
    this.showDag(stage, dag);
  }

  private showDag(phase: string, dag: Dag): void {
    this.context.observer?.show(phase, dag.function, "dag", (form) => (form === "text" ? `${dag}` : dag.toGraphviz()));
  }
}
