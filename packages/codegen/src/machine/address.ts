// Memory operands, and the things whose addresses are known only once the code is laid out or linked.
import type { BlockAddress, Constant, Global } from "@ordo/core";
import type { MachineBlock } from "./block.ts";
import type { FrameObject } from "./frame.ts";
import { NO_REGISTER, type Register } from "./register.ts";

/** A symbol that the module need not declare, such as `memcpy` or `_GLOBAL_OFFSET_TABLE_`. */
export interface ExternalSymbol {
  readonly kind: "external";
  readonly name: string;
}

/** Read-only data that code refers to. Make one with `MachineFunction.poolConstant`. */
export interface PoolConstant {
  readonly kind: "pool";
  readonly value: Constant;
  align: number;
}

/** The targets of a multi-way branch. Make one with `MachineFunction.addJumpTable`. */
export interface JumpTable {
  readonly kind: "jump-table";
  /** Its position in the function's list. */
  readonly id: number;
  readonly targets: MachineBlock[];
}

/** A place inside a block. Make one with `MachineFunction.newLabel`. */
export interface Label {
  readonly kind: "label";
  /** Unique among the function's labels and blocks. */
  readonly id: number;
}

/** Whatever has an address that an instruction can name. `kind` tells them apart. */
export type Reference = Global | BlockAddress | ExternalSymbol | PoolConstant | JumpTable | Label | MachineBlock;

/** `base + index * scale + displacement`, plus the address of a symbol or frame object. Each has one owner. */
export class Address {
  base: Register;
  index: Register;
  scale: number;
  displacement: number;
  symbol: Reference | null;
  /** How `symbol` is reached, in the target's own numbering; 0 is plainly. */
  relocation: number;
  /** The target's number for an address space; 0 is the usual one. */
  segment: number;
  /** Stands in place of `base`, until the frame's phases turn it into a base and a displacement. */
  frameObject: FrameObject | null;
  /** @internal The object that it has been turned from. */
  resolvedObject: FrameObject | null;
  /** Whether the memory can be read anywhere in the function, and always holds the same. */
  isInvariant: boolean;

  constructor(base: Register = NO_REGISTER, displacement = 0) {
    this.base = base;
    this.index = NO_REGISTER;
    this.scale = 1;
    this.displacement = displacement;
    this.symbol = null;
    this.relocation = 0;
    this.segment = 0;
    this.frameObject = null;
    this.resolvedObject = null;
    this.isInvariant = false;
  }

  /** An address within an object of the frame. */
  static inFrame(object: FrameObject, displacement = 0): Address {
    const address = new Address(NO_REGISTER, displacement);
    address.frameObject = object;
    return address;
  }

  /** A copy, `offset` bytes further on. */
  clone(offset = 0): Address {
    const copy = new Address(this.base, this.displacement + offset);
    copy.index = this.index;
    copy.scale = this.scale;
    copy.symbol = this.symbol;
    copy.relocation = this.relocation;
    copy.segment = this.segment;
    copy.frameObject = this.frameObject;
    copy.resolvedObject = this.resolvedObject;
    copy.isInvariant = this.isInvariant;
    return copy;
  }

  equals(other: Address): boolean {
    return (
      this.base === other.base &&
      this.displacement === other.displacement &&
      this.index === other.index &&
      this.scale === other.scale &&
      this.symbol === other.symbol &&
      this.relocation === other.relocation &&
      this.segment === other.segment &&
      this.frameObject === other.frameObject
    );
  }
}
