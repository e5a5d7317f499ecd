// The front half of the back end, for one function: it prepares the IR, and then turns block after block into a DAG
// that the selector can take. It knows nothing of registers but their numbers.
import {
  type AbiPart,
  type Block,
  type Constant,
  type Dag,
  type DagStage,
  type EmitContext,
  type IrFunction,
  type LocalValue,
  reversePostorder,
} from "@ordo/core";
import type { Variables } from "../debug/variables.ts";
import type { CallingRules } from "../description/abi.ts";
import type { Legality } from "../description/legality.ts";
import { LegalityTable } from "../description/table.ts";
import { Legalizer } from "../legalize/legalizer.ts";
import { prepareFunction } from "../prepare/prepare.ts";
import { BlockBuilder } from "./builder.ts";
import { CallShapes } from "./call-shapes.ts";
import { Signature } from "./calls.ts";
import { LoweringContext, type LoweringHost } from "./context.ts";

/** The front half of the back end, for one machine. */
export interface Lowering {
  lower(fn: IrFunction, host: LoweringHost, context: EmitContext): FunctionLowering;
  /** The parts that a function takes and returns. It may be a declaration. */
  signatureOf(fn: IrFunction): Pick<FunctionLowering, "parameters" | "returns">;
}

const NO_HOST: LoweringHost = { newRegister: () => 0, newSlot: () => 0 };

/** What lowers the functions of a machine that has these types and operations, and these rules for calls. */
export function loweringFor(legality: Legality, calls: CallingRules): Lowering {
  const table = new LegalityTable(legality, calls);
  const callShapes = new WeakMap<EmitContext, CallShapes>();
  return {
    lower(fn, host, context) {
      if (!callShapes.has(context)) callShapes.set(context, new CallShapes());
      return context.time("prepare", () => new FunctionLowering(fn, table, callShapes.get(context)!, host, context));
    },
    signatureOf: (fn) => new Signature(new LoweringContext(fn, table, NO_HOST, false)),
  };
}

/** Lowers one function. Making it changes the function's body, though not what it does. */
export class FunctionLowering {
  /** All the blocks, in the order in which they must be built. Only a `br` leads to one that has phis. */
  readonly blocks: readonly Block[];
  readonly parameters: readonly AbiPart[];
  /** The virtual register that the target defines on entry for each of `parameters`. */
  readonly parameterRegisters: readonly number[];
  /** The parts that each `ret` has as operands. */
  readonly returns: readonly AbiPart[];
  /** The types that landing pads name, in the blocks built so far. A type's selector is its index plus one. */
  readonly typeInfos: readonly Constant[];
  private readonly emission: EmitContext;
  private readonly builder: BlockBuilder;
  private readonly legalizer: Legalizer;

  /** @internal */
  constructor(fn: IrFunction, table: LegalityTable, callShapes: CallShapes, host: LoweringHost, emission: EmitContext) {
    const optimizes = emission.level > 0 && !fn.hasAttribute("optnone");
    prepareFunction(fn, table, optimizes);
    const context = new LoweringContext(fn, table, host, optimizes);
    this.emission = emission;
    this.builder = new BlockBuilder(context, callShapes);
    this.legalizer = new Legalizer(context);
    this.blocks = fn.analysis(reversePostorder);
    const { signature, typeInfos } = this.builder;
    this.parameters = signature.parameters;
    this.parameterRegisters = signature.registers;
    this.returns = signature.returns;
    this.typeInfos = typeInfos;
  }

  /** The virtual registers of a block's phis, in the order of the operands of each `br` to it. */
  phiRegisters(block: Block): number[] {
    const registers: number[] = [];
    for (let phi = block.first!; phi.kind === "phi"; phi = phi.next!)
      this.builder.values.appendRegisters(phi, registers);
    return registers;
  }

  /** @internal What the `br` of a block gives to the phis of its target, if all of it is in registers on entry. */
  registersPassedBy(block: Block): number[] | undefined {
    const values = this.builder.valuesPassedBy(block);
    const registers: number[] = [];
    for (let i = 0; i < values.length; i++)
      if (!this.builder.values.appendRegisters(values[i], registers)) return undefined;
    return registers;
  }

  /** @internal Has `variables` told of each block that is built. */
  follow(variables: Variables): void {
    this.builder.variables = variables;
  }

  /** @internal The registers of an argument, or those in which other blocks find a value, once all blocks are built. */
  registersOf(value: LocalValue): readonly number[] | undefined {
    const { signature, values } = this.builder;
    const registers: number[] = [];
    if (value.kind !== "argument") return values.appendRegisters(value, registers) ? registers : undefined;
    return signature.registers.slice(signature.starts[value.index], signature.starts[value.index + 1]);
  }

  /** The legal DAG of the next of `blocks`, after the DAG passes. It lasts until the next is asked for. */
  dagOf(block: Block): Dag {
    const { builder, emission } = this;
    const { dag } = builder.context;
    // A block that only passes values on has nothing to improve.
    const runsPasses = block.first!.kind !== "br";
    emission.time("build-dag", () => builder.build(block));
    if (builder.variables !== null) {
      const { values } = builder;
      dag.replacements = new Map();
      builder.variables.noteBuilt(block, (value) => (values.isBuilt(value) ? values.get(value) : undefined));
    }
    if (runsPasses) this.runStage("build-dag", "before-legalize", dag);
    emission.time("legalize", () => this.legalize(dag));
    if (runsPasses) this.runStage("legalize", "after-legalize", dag);
    return dag;
  }

  private legalize(dag: Dag): void {
    const firstNewId = dag.nodes.length;
    this.legalizer.run();
    if (dag.exports.length > 0) this.builder.values.forwardExportedConstants();
    dag.firstLegalizedId = firstNewId;
  }

  /** Runs the stage that follows `phase`. The DAG can be viewed under either name: before the stage, or after it. */
  private runStage(phase: string, stage: DagStage, dag: Dag): void {
    this.show(phase, dag);
    this.emission.runStage(stage, dag, dag.function);
    this.show(stage, dag);
  }

  private show(phase: string, dag: Dag): void {
    this.emission.observer?.show(phase, dag.function, "dag", (form) => (form === "text" ? `${dag}` : dag.toGraphviz()));
  }
}
