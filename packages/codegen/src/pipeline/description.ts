// All that a target must say about its machine.

import type { AssemblySymbol, MachineEncoding, ObjectFormat } from "@ordo/assembler";
import type { IrFunction, Pass, PassContext, PassOptions, Target, TargetCosts } from "@ordo/core";
import type { Legality } from "../description/index.ts";
import type { ModuleEmitter } from "../emit/module-emitter.ts";
import type { Reference } from "../machine/address.ts";
import type { CodeOptions, MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import type { MachineModel } from "../machine/model.ts";
import type { Register } from "../machine/register.ts";
import type { Selection, Selector } from "../select/selection.ts";

/** What a target writes its instructions through. Labels, alignment, unwind rules and lines are written for it. */
export interface Emission {
  readonly emitter: ModuleEmitter;
  /** The function that is being written. */
  readonly function: MachineFunction;
  symbolOf(reference: Reference): AssemblySymbol;
}

/** What depends on the features of the processor. */
export interface Subtarget extends MachineModel {
  readonly costs: TargetCosts;
  readonly legality: Legality;
  /** Makes the selector of one function. */
  newSelector(selection: Selection): Selector;
}

/** A machine, for {@link defineTarget}. It is also the subtarget of its baseline processor. */
export interface MachineDescription
  extends Subtarget,
    Pick<Target, "dataLayout" | "chooseProcessor" | "honours" | "link"> {
  /** The subtarget that a function's attributes ask for: one object for each set of features. */
  subtargetOf?(fn: IrFunction): Subtarget;
  /** By default a caller must ask for all that its callee does, in the same words. */
  canInline?(caller: IrFunction, callee: IrFunction): boolean;
  readonly encoding: MachineEncoding;
  readonly objectFormat: ObjectFormat;
  /** Makes what writes each instruction of one module. */
  newWriter(emission: Emission): (instruction: MachineInstruction) => void;
  /** The number that unwind tables know a register by. */
  dwarfNumber(register: Register): number;
  /**
   * How a jump table holds its targets: as `absolute` addresses, which is the default; in four bytes `relative` to the
   * table; or in four bytes with the modifier of this name.
   */
  jumpTableEntries?(options: CodeOptions): string;
}

/** A pass over each machine function. */
export type MachinePass<Options = PassOptions> = Pass<"machine", MachineFunction, Options>;

/** Makes a pass over machine functions. Before allocation, it must leave the blocks and edges as they are. */
export function defineMachinePass<Options = PassOptions>(
  run: (fn: MachineFunction, context: PassContext<Options>) => void,
): MachinePass<Options> {
  return { kind: "machine", run };
}
