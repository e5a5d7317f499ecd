// The front half of the back end, for one function: it prepares the IR, and then turns block after block into a DAG
// that the selector can take.
import { type AbiPart, type Block, type Constant, type Dag, type IrFunction, reversePostorder } from "@ordo/core";
import type { LegalityTable } from "../description/table.ts";
import { Legalizer } from "../legalize/legalizer.ts";
import { prepareFunction } from "../prepare/prepare.ts";
import { BlockBuilder } from "./builder.ts";
import { LoweringContext, type LoweringHost } from "./context.ts";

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
  private readonly builder: BlockBuilder;
  private readonly legalizer: Legalizer;

  /** @internal */
  constructor(fn: IrFunction, table: LegalityTable, host: LoweringHost, options: { readonly optimize: boolean }) {
    prepareFunction(fn, table, options.optimize);
    const context = new LoweringContext(fn, table, host, options.optimize);
    this.builder = new BlockBuilder(context);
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

  /** @internal The block's DAG, which lasts until the next is built. */
  build(block: Block): Dag {
    this.builder.build(block);
    return this.builder.context.dag;
  }

  /** @internal Leaves only nodes that the target selects. It may be called again after more rewriting. */
  legalize(dag: Dag): void {
    const firstNewId = dag.nodes.length;
    this.legalizer.run();
    if (dag.exports.length > 0) this.builder.values.forwardExportedConstants();
    dag.firstLegalizedId = firstNewId;
  }
}
