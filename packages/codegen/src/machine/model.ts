// What the passes after selection need to know of a machine: its registers, and how to spell a few instructions.
import type { Type } from "@ordo/core";
import type { Abi } from "../description/abi.ts";
import type { Address } from "./address.ts";
import type { MachineBlock } from "./block.ts";
import type { MachineFunction } from "./function.ts";
import type { MachineInstruction } from "./instruction.ts";
import type { Register } from "./register.ts";

/** Registers that can hold the same values. Classes do not overlap. */
export interface RegisterClass {
  /** By index. */
  readonly names: readonly string[];
  /** The indices that may be allocated, best first. A function that needs the frame pointer loses it. */
  readonly order: readonly number[];
  /** The mask of the registers that a function must preserve, under the C convention. */
  readonly calleeSaved: number;
  /** The bytes in a whole register. */
  readonly size: number;
  /** How many of those a function must preserve, if not all. The target keeps wider values out of them at calls. */
  readonly preservedSize?: number;
  /** Whether `InstructionHooks.swap` serves this class. */
  readonly canSwap: boolean;
}

/** The registers of a machine. */
export interface RegisterFile {
  readonly classes: readonly RegisterClass[];
  /** The class that holds values of a legal type. */
  classOf(type: Type): number;
  /** The bytes that a spill of such a value stores: a power of two. */
  spillSizeOf(type: Type): number;
}

/** The instructions that the machine-independent passes make. Registers are physical, and none touches the flags. */
export interface InstructionHooks {
  move(target: Register, source: Register, size: number): MachineInstruction;
  swap?(first: Register, second: Register): MachineInstruction;
  /** The frame object of a spill slot says how it is aligned: to its size, unless the stack itself is less aligned. */
  load(target: Register, address: Address, size: number): MachineInstruction;
  store(address: Address, source: Register, size: number): MachineInstruction;
  /** Turns the operand at `position`, whose constraint has `memoryBytes`, into `address`; likewise a def tied to it. */
  foldOperand?(instruction: MachineInstruction, position: number, address: Address): void;
  /** Is told that the uses which a `commutesWith` names have traded places, before any operand is folded. */
  commute?(instruction: MachineInstruction): void;
  jump(target: MachineBlock): MachineInstruction;
  /** Makes a conditional branch test the opposite. */
  invertBranch(branch: MachineInstruction): void;
  /** Runs just before allocation, when no instruction will move any more. */
  beforeAllocation?(fn: MachineFunction): void;
  /**
   * Runs last, on laid-out code with no frame objects left: expands the target's pseudo-instructions, which may use
   * labels, and applies its peepholes. The flags are never live from one block into another.
   */
  finish?(fn: MachineFunction): void;
  /** What the first block of a hot loop is aligned to, in bytes. */
  readonly loopAlignment: number;
}

/** How a machine keeps its stack, which grows down. `Frame` draws the layout. */
export interface FrameHooks {
  readonly stackPointer: Register;
  readonly framePointer: Register;
  /** The register in which a call leaves the return address, if any. A function that calls or has a frame pointer saves it. */
  readonly linkRegister?: Register;
  /** The bytes that a call pushes. */
  readonly returnAddressSize: number;
  /** What the stack pointer is a multiple of at a call, unless the module overrides it. */
  readonly stackAlignment: number;
  /** Whether that holds in a function without calls as well. */
  readonly isAlwaysAligned?: boolean;
  /** The bytes below the stack pointer that a function without calls may use. */
  readonly redZone: number;
  /** Whether the prologue of a frame of about this many bytes needs the frame pointer. */
  needsFramePointer?(fn: MachineFunction, size: number): boolean;
  /** Builds the frame that `fn.frame` describes, with its CFI and any stack probes. It keeps all that may be allocated. */
  prologue(fn: MachineFunction): MachineInstruction[];
  /** Takes the frame down before `exit`, with its CFI. It keeps the registers that `exit` reads. */
  epilogue(fn: MachineFunction, exit: MachineInstruction): MachineInstruction[];
}

/** The part of a machine description that serves the passes after selection. */
export interface MachineModel {
  readonly registers: RegisterFile;
  readonly instructions: InstructionHooks;
  readonly abi: Abi;
}
