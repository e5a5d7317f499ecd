// A machine instruction. All have one shape, and the opcode says which fields mean something.
import type { MetadataNode } from "@ordo/core";
import type { Address, Reference } from "./address.ts";
import type { MachineBlock } from "./block.ts";
import type { Constraint } from "./constraint.ts";
import { type Opcode, Pseudo } from "./opcode.ts";
import type { Register } from "./register.ts";

/** One instruction of the target, or a pseudo-instruction. */
export class MachineInstruction {
  opcode: Opcode;
  /** One for each constraint. Allocation makes them physical; both halves of a tied pair stay. */
  registers: Register[];
  /** The opcode's, unless the instruction needs its own, as a call does. So are the clobbers. */
  constraints: readonly Constraint[];
  clobbers: readonly number[];
  address: Address | null;
  /** A `bigint` only if it is not a safe integer. With a `target`, it is added to that address. */
  immediate: number | bigint;
  /** A condition code, in the target's own numbering. */
  condition: number;
  /** Where a branch or call goes, or the symbol whose address is the immediate. */
  target: Reference | null;
  /** How `target` is reached, in the target's own numbering; 0 is plainly. */
  relocation: number;
  /** Where a call unwinds to. */
  landingPad: MachineBlock | null;
  /** Whatever else its opcode needs, such as a CFI directive or the text of inline assembly. */
  payload: unknown;
  /** The `!dbg` location. */
  location: MetadataNode | undefined;
  previous: MachineInstruction | null;
  next: MachineInstruction | null;

  constructor(
    opcode: Opcode,
    registers: Register[] = [],
    address: Address | null = null,
    immediate: number | bigint = 0,
  ) {
    this.opcode = opcode;
    this.registers = registers;
    this.constraints = opcode.constraints;
    this.clobbers = opcode.clobbers;
    this.address = address;
    this.immediate = immediate;
    this.condition = 0;
    this.target = null;
    this.relocation = 0;
    this.landingPad = null;
    this.payload = null;
    this.location = undefined;
    this.previous = null;
    this.next = null;
  }

  /** Whether its opcode has any of the given `OpcodeTrait` bits. */
  has(traits: number): boolean {
    return (this.opcode.traits & traits) !== 0;
  }

  /** Makes it another instruction in the same place, with the constraints and clobbers of `opcode`. */
  become(opcode: Opcode, registers: Register[] = this.registers): void {
    this.opcode = opcode;
    this.registers = registers;
    this.constraints = opcode.constraints;
    this.clobbers = opcode.clobbers;
  }

  /** Whether the two differ at most in their `registers` and their source locations. */
  hasSameOperation(other: MachineInstruction): boolean {
    if (this.opcode !== other.opcode || this.immediate !== other.immediate || this.payload !== other.payload)
      return false;
    if (this.target !== other.target || this.relocation !== other.relocation) return false;
    if (this.condition !== other.condition || this.landingPad !== other.landingPad) return false;
    const { address, clobbers } = this;
    if (address === null || other.address === null ? address !== other.address : !address.equals(other.address))
      return false;
    return clobbers === other.clobbers || clobbers.join() === other.clobbers.join();
  }

  /** A copy in no block. */
  clone(): MachineInstruction {
    const address = this.address === null ? null : this.address.clone();
    const copy = new MachineInstruction(this.opcode, this.registers.slice(), address, this.immediate);
    copy.constraints = this.constraints;
    copy.clobbers = this.clobbers;
    copy.condition = this.condition;
    copy.target = this.target;
    copy.relocation = this.relocation;
    copy.landingPad = this.landingPad;
    copy.payload = this.payload;
    copy.location = this.location;
    return copy;
  }
}

/** A change in how to unwind the frame. The canonical frame address (CFA) is the caller's stack pointer. */
export type CfiDirective =
  /** The CFA is `register + offset`. */
  | { readonly kind: "cfa"; readonly register: Register; readonly offset: number }
  /** The caller's `register` is saved at `CFA + offset`. */
  | { readonly kind: "saved"; readonly register: Register; readonly offset: number }
  /** `register` holds the caller's value again. */
  | { readonly kind: "restored"; readonly register: Register };

/** The pseudo-instruction for a directive. */
export function cfi(directive: CfiDirective): MachineInstruction {
  const instruction = new MachineInstruction(Pseudo.cfi);
  instruction.payload = directive;
  return instruction;
}
