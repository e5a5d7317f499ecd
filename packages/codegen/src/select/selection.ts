// What passes between the selection driver and a target's selector.
//
// The driver walks each block from the bottom up, and hands the selector every node that is still needed. The selector
// emits that node's instructions in forward order, and they stay together. To fold an operand, it looks through the
// operand and asks for the registers of that one's operands: a node that nobody asks for is never selected.
import type { AbiPart, Block, DagNode, Type } from "@ordo/core";
import type { Address } from "../machine/address.ts";
import type { MachineBlock } from "../machine/block.ts";
import type { FrameObject } from "../machine/frame.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import type { Opcode } from "../machine/opcode.ts";
import type { Register } from "../machine/register.ts";

/** A target's instruction selector, for one function. */
export interface Selector {
  /** Emits what defines the registers of the parameters. */
  enter(): void;
  /**
   * Emits a node's instructions. The driver itself deals with `register`, `result`, `export`, `undef`, `tokenfactor`,
   * `br` and `unreachable`, with the edges of every terminator, and with the jump after the call of an `invoke`.
   */
  select(node: DagNode): void;
  /** Emits what puts `value` in the flags again. Only a selector that calls `readFlags` needs it. */
  restoreFlags?(value: DagNode): void;
}

/** How a function takes its arguments and gives its result. */
export interface Signature {
  readonly parameters: readonly AbiPart[];
  /** The virtual register that each parameter is expected in. */
  readonly parameterRegisters: readonly Register[];
  readonly returns: readonly AbiPart[];
}

/** What the driver offers a selector. */
export interface Selection {
  readonly function: MachineFunction;
  readonly lowering: Signature;
  /** The block that is being selected. */
  readonly block: MachineBlock;
  /** Whether later code reads flags that are set above the current node. Destroying them is correct, but costs. */
  readonly flagsAreLive: boolean;

  /** Is told the name of each rule that is applied, for the statistics. */
  readonly noteRule: ((name: string) => void) | undefined;

  /** The register that holds a value, which is thereby needed. */
  use(value: DagNode): Register;
  /** The register to define for the current node or one of its further results. */
  define(value: DagNode): Register;
  /** Whether later code wants the value in a register. */
  isNeeded(value: DagNode | null | undefined): boolean;
  /** A new virtual register for values of a legal type. */
  temporary(type: Type): Register;

  emit(
    opcode: Opcode,
    registers?: Register[],
    address?: Address | null,
    immediate?: number | bigint,
  ): MachineInstruction;
  append(instruction: MachineInstruction): void;
  /** Emits `Pseudo.copy`. */
  copy(target: Register, source: Register): void;

  /** Whether `node` is a plain load with one use that may be done by the current node's instructions instead. */
  canFoldLoad(node: DagNode): boolean;
  /** Says that the current node's instructions expect this `i1` in the flags, in the selector's own convention. */
  readFlags(value: DagNode): void;
  /** Whether the current node's instructions must leave this result of it in the flags. */
  isWantedInFlags(value: DagNode | null | undefined): boolean;

  /** Defines `virtual` as what `physical` holds on arrival at the function, or at the current landing pad. */
  arrive(virtual: Register, physical: Register): void;
  /** Runs `emit`, whose instructions go near the top of the entry block. It cannot use the values of nodes. */
  inEntry(emit: () => void): void;
  blockOf(block: Block): MachineBlock;
  /** The object that a `slot` node numbers. */
  frameObject(slot: number): FrameObject;
}
