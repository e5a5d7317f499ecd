// The back end, from a function's IR to its bytes. Nothing of a function is kept once it is written.
import type { Constant, EmitContext, IrFunction, MachineStage } from "@ordo/core";
import { type Allocated, RegisterAllocator } from "../allocate/allocate.ts";
import type { LoweringHost } from "../build/context.ts";
import type { Lowering } from "../build/lowering.ts";
import { Variables } from "../debug/variables.ts";
import type { ModuleEmitter } from "../emit/module-emitter.ts";
import { layOutFrame, resolveFrameAddresses } from "../frame/lay-out.ts";
import { openFrame, planFrame } from "../frame/plan.ts";
import { insertPrologueAndEpilogues, restateUnwindRules } from "../frame/prologue.ts";
import { shrinkWrap } from "../frame/shrink-wrap.ts";
import { removeDeadCode } from "../improve/dead-code.ts";
import { hoistInvariants } from "../improve/hoist.ts";
import { bypassEmptyBlocks, duplicateDispatches, duplicateExits } from "../layout/branches.ts";
import { estimateFrequencies } from "../layout/frequency.ts";
import { hoistMoves } from "../layout/hoist-moves.ts";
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
  private readonly lowering: Lowering;
  private readonly context: EmitContext;
  private readonly scheduler = new Scheduler();
  private readonly allocator: RegisterAllocator;
  private readonly writer: FunctionWriter;

  constructor(description: MachineDescription, lowering: Lowering, emitter: ModuleEmitter, context: EmitContext) {
    this.description = description;
    this.lowering = lowering;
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
    description.instructions.beforeAllocation?.(fn);
    const allocated = this.phase("regalloc", fn, () => this.allocator.run(fn, nest, planFrame(fn, description)));
    this.runStage("after-allocation", fn);
    this.phase("frame", fn, () => this.buildFrame(fn, allocated));
    this.phase("layout", fn, () => this.layOut(fn));
    this.runStage("before-emission", fn);
    context.time("encode", () => this.writer.write(fn, typeInfos));
  }

  private hostOf(fn: MachineFunction): LoweringHost {
    const file = this.description.registers;
    return {
      newRegister: (type) => fn.newRegister(file.classOf(type), file.spillSizeOf(type)),
      newSlot: (size, align, alloca) => fn.frame.addLocal(size, align, alloca ?? null).id,
    };
  }

  /** Gives the function its instructions, and returns the types that its landing pads know by number. */
  private select(fn: MachineFunction): readonly Constant[] {
    const lowering = this.lowering.lower(fn.source, this.hostOf(fn), this.context);
    const { blocks } = lowering;
    if (fn.source.debugRecords !== undefined && fn.source.getMetadata("dbg") !== undefined) {
      fn.variables = new Variables(fn, lowering);
      if (!fn.variables.isFixed) lowering.follow(fn.variables);
    }
    const driver = new SelectionDriver(
      fn,
      lowering,
      blocks,
      this.description,
      this.scheduler,
      this.context.statistics("select").count,
    );
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i];
      const first = block.first!;
      if (first.kind === "phi") driver.blockOf(block).parameters = lowering.phiRegisters(block);
      const passed = first.kind === "br" && i > 0 ? lowering.registersPassedBy(block) : undefined;
      if (passed === undefined) {
        const dag = lowering.dagOf(block);
        this.context.time("select", () => driver.selectBlock(dag));
        if (dag.replacements !== null) fn.variables!.noteSelected(dag.replacements, (node) => driver.registerOf(node));
      } else driver.selectJump(block, block.successors[0], passed);
    }
    driver.finish();
    fn.variables?.noteFunctionSelected();
    this.show("select", fn);
    return lowering.typeInfos;
  }

  private improve(fn: MachineFunction): LoopNest {
    const nest = new LoopNest(fn);
    nest.applyOrder(fn);
    if (fn.options.level === 0) return nest;
    estimateFrequencies(nest);
    const statistics = this.context.statistics("improve");
    statistics.count("dead", removeDeadCode(fn));
    statistics.count("hoisted", hoistInvariants(fn, nest));
    return nest;
  }

  private buildFrame(fn: MachineFunction, { written, arrival }: Allocated): void {
    const { description } = this;
    if (fn.blocks.length > 1) this.simplifyBranches(fn);
    layOutFrame(fn, description, written);
    shrinkWrap(fn, description, arrival);
    resolveFrameAddresses(fn, description.abi.frame);
    insertPrologueAndEpilogues(fn, description.abi.frame);
  }

  private simplifyBranches(fn: MachineFunction): void {
    const { instructions } = this.description;
    bypassEmptyBlocks(fn, instructions);
    if (fn.options.level === 0 || fn.callsReturnsTwice) return;
    if (hoistMoves(fn) > 0) bypassEmptyBlocks(fn, instructions);
    const merged = mergeTails(fn, instructions);
    if (merged === 0) return;
    this.context.statistics("layout").count("merged", merged);
    bypassEmptyBlocks(fn, instructions);
  }

  private layOut(fn: MachineFunction): void {
    const { instructions, abi } = this.description;
    if (fn.blocks.length > 1 && fn.options.level > 0) {
      duplicateExits(fn);
      const isSmall = fn.source.hasAttribute("optsize") || fn.source.hasAttribute("minsize");
      if (!isSmall) duplicateDispatches(fn);
      placeBlocks(fn, new LoopNest(fn), isSmall ? 1 : instructions.loopAlignment);
    }
    dropFallThroughJumps(fn, instructions);
    restateUnwindRules(fn, abi.frame);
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
}
