// The front door for what is known of a value wherever it is defined: its bits, sign, range and non-nullness. Each
// answer comes from a walk of bounded depth over the operands, and holds unless the value is poison. For a vector it
// holds in every lane.
import {
  type DataLayout,
  type Instruction,
  type IntegerRange,
  type IrFunction,
  KnownBits,
  type Value,
  ValueMap,
} from "@ordo/core";
import { computeKnownBits, computeSignBits, leafBits } from "./known-bits.ts";
import { computeNonZero } from "./non-zero.ts";
import { constantInteger } from "./patterns.ts";
import { computeRange, rangeOfInteger } from "./ranges.ts";

/** How far a query follows operands. */
export const MAX_DEPTH = 6;

/** How a {@link ValueFacts} answers. */
export interface FactOptions {
  /** Whether to disregard flags, metadata and the attributes of calls, as a pass that may drop them must. */
  readonly ignoresFlags?: boolean;
  /**
   * Whether to remember known bits. Asking in dependency order then takes constant time and sees to any depth, but
   * whoever changes an instruction's result or drops its flags must call `forget`.
   */
  readonly remembers?: boolean;
}

/** Answers questions about the values of one function. Unless it remembers, it is free to make and never stale. */
export class ValueFacts {
  readonly function: IrFunction;
  readonly layout: DataLayout;
  /** Whether flags, metadata and the attributes of calls count. */
  readonly usesFlags: boolean;
  private readonly remembered: ValueMap<KnownBits> | null;
  private cutOffs = 0;

  constructor(fn: IrFunction, options: FactOptions = {}) {
    this.function = fn;
    this.layout = fn.module.dataLayout;
    this.usesFlags = options.ignoresFlags !== true;
    this.remembered = options.remembers === true ? new ValueMap(fn) : null;
  }

  /** The width of an integer or pointer, or of one lane. */
  widthOf(value: Value): number {
    const { scalar } = value.type;
    return scalar.bits !== 0 ? scalar.bits : this.layout.bitsOf(scalar);
  }

  /** The known bits of an integer or pointer. `depth` is how far the query has come. */
  knownBits(value: Value, depth = 0): KnownBits {
    // Looking these up takes no longer than remembering them would.
    if (value.kind === "load" || !value.isInstruction()) return leafBits(value, this);
    const { remembered, cutOffs } = this;
    const known = remembered?.get(value);
    if (known !== undefined) return known;
    if (depth >= MAX_DEPTH) {
      this.cutOffs++;
      return KnownBits.unknown(this.widthOf(value));
    }
    const computed = computeKnownBits(value, this, depth + 1);
    const result = !computed.isUnknown && computed.hasConflict ? KnownBits.unknown(computed.width) : computed;
    if (remembered !== null && value.id >= 0) {
      const isWorthKeeping = depth === 0 || cutOffs === this.cutOffs || (value.kind === "phi" && depth < MAX_DEPTH - 3);
      if (isWorthKeeping) {
        remembered.set(value, result);
        this.cutOffs = cutOffs;
      }
    }
    return result;
  }

  /** How many top bits of an integer equal its sign bit, itself included. */
  signBits(value: Value, depth = 0): number {
    const fromBits = this.knownBits(value, depth).signBits;
    return value.isInstruction() && depth < MAX_DEPTH
      ? Math.max(fromBits, computeSignBits(value, this, depth + 1))
      : fromBits;
  }

  /** A range that holds an integer. */
  range(value: Value, depth = 0): IntegerRange {
    const constant = constantInteger(value);
    return constant ? rangeOfInteger(constant) : computeRange(value, this, depth);
  }

  /** Whether an integer is known not to be zero, or a pointer not to be null. */
  isNonZero(value: Value, depth = 0): boolean {
    return computeNonZero(value, this, depth);
  }

  /** Whether an integer's sign bit is known to be clear. */
  isNonNegative(value: Value): boolean {
    return this.knownBits(value).isNonNegative;
  }

  /** The alignment, in bytes, that a pointer is known to have. */
  alignment(pointer: Value): number {
    return 1 << Math.min(this.knownBits(pointer).trailingZeros, 29);
  }

  /** Drops what is remembered of one instruction, which is still true but may no longer be all that can be known. */
  refresh(instruction: Instruction): void {
    this.remembered?.delete(instruction);
  }

  /** Drops what is remembered of an instruction and of those computed from it. */
  forget(instruction: Instruction): void {
    const { remembered } = this;
    if (remembered === null) return;
    remembered.delete(instruction);
    const stale = [instruction];
    for (let current = stale.pop(); current !== undefined; current = stale.pop()) {
      for (let use = current.firstUse; use !== null; use = use.next) {
        const known = remembered.get(use.user);
        if (known === undefined) continue;
        remembered.delete(use.user);
        if (!known.isUnknown) stale.push(use.user);
      }
    }
  }
}
