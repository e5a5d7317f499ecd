// An address taken apart into a base, scaled indices and a constant, as far as that pays.
//
// Alias analysis takes addresses apart all the way. Here an instruction is dissolved only if it then dies, and if a
// constant or a part that belongs to an outer loop comes out of it; anything else would be computed twice. An
// extension distributes over arithmetic only where a flag says that the arithmetic does not wrap.
import type { LoopForest } from "@ordo/analysis";
import {
  type BinaryInstruction,
  type DataLayout,
  decomposeGep,
  Flag,
  type GepInstruction,
  type Instruction,
  isGep,
  type Value,
} from "@ordo/core";

const MAX_DEPTH = 6;
const MAX_CHAIN = 8;
const MAX_USES = 32;
/** Keeps every sum and product of scales and offsets exact. */
const MAX_MAGNITUDE = 2 ** 31;

/** An index, extended to the width of a pointer, times a number of bytes. */
export interface Summand {
  readonly index: Value;
  readonly isSigned: boolean;
  readonly scale: number;
  /** How many loops round the address the index varies in. */
  readonly depth: number;
}

const INDEX_ARITHMETIC: ReadonlySet<string> = new Set(["add", "sub", "or", "mul", "shl", "sext", "zext"]);

/** Whether nothing but addresses is made of a value. */
function servesOnlyAddresses(value: Instruction): boolean {
  const pending = [value];
  let uses = 0;
  while (pending.length > 0) {
    for (let use = pending.pop()!.firstUse; use !== null; use = use.next) {
      const { user } = use;
      if (++uses > MAX_USES) return false;
      if (INDEX_ARITHMETIC.has(user.kind)) pending.push(user);
      else if (user.kind !== "getelementptr" && !isAccessThrough(user, use.value)) return false;
    }
  }
  return true;
}

/** Whether an instruction loads or stores at `pointer`. */
export function isAccessThrough(user: Instruction, pointer: Value): boolean {
  return user.kind === "load" || (user.kind === "store" && user.value !== pointer);
}

/** The address `base + offset + the sum of the summands`. */
export class SplitAddress {
  base: Value;
  offset = 0;
  readonly summands: Summand[] = [];
  private readonly gep: GepInstruction;
  private readonly forest: LoopForest;
  private readonly layout: DataLayout;
  /** How many loops hold the address. */
  private readonly depth: number;

  constructor(gep: GepInstruction, forest: LoopForest) {
    this.gep = gep;
    this.forest = forest;
    this.layout = gep.function.module.dataLayout;
    this.depth = forest.depthOf(gep.block);
    this.base = gep;
    for (let links = 0; links < MAX_CHAIN && isGep(this.base); links++) {
      const { base, offset, terms } = decomposeGep(this.base, this.layout);
      if (links > 0 && !this.absorbs(this.base, terms.length === 0)) break;
      this.base = base;
      this.offset += offset;
      for (const { index, scale } of terms) this.addIndex(index, true, scale, 0);
    }
  }

  /** Whether the base and one summand, or two summands, can be added up in an outer loop. */
  get hasInvariantPart(): boolean {
    return this.depthOf(this.base) < this.depth && this.summands.some(({ depth }) => depth < this.depth);
  }

  /** Whether its numbers are small enough to have been computed exactly. */
  get isExact(): boolean {
    return Math.abs(this.offset) < MAX_MAGNITUDE && this.summands.every(({ scale }) => Math.abs(scale) < MAX_MAGNITUDE);
  }

  private depthOf(value: Value): number {
    let loop = value.isInstruction() ? this.forest.loopOf(value.block) : undefined;
    while (loop !== undefined && !loop.contains(this.gep.block)) loop = loop.parent;
    return loop?.depth ?? 0;
  }

  /** An inner step gives up its constant, or changes places with a summand that varies less. */
  private absorbs(step: Value, isConstant: boolean): boolean {
    if (!step.isInstruction()) return isConstant;
    if (isConstant) return servesOnlyAddresses(step);
    const depth = this.depthOf(step);
    return step.hasOneUse && this.summands.some((summand) => summand.depth < depth);
  }

  /** Returns whether the index was taken apart. */
  private addIndex(index: Value, isSigned: boolean, scale: number, level: number): boolean {
    const { summands, offset } = this;
    const { length } = summands;
    if (level < MAX_DEPTH && Math.abs(scale) < MAX_MAGNITUDE && this.takeApart(index, isSigned, scale, level + 1)) {
      return true;
    }
    this.offset = offset;
    summands.length = length;
    summands.push({ index, isSigned, scale, depth: this.depthOf(index) });
    return false;
  }

  private takeApart(index: Value, isSigned: boolean, scale: number, level: number): boolean {
    const { pointerBits } = this.layout;
    const isNarrow = index.type.bits < pointerBits;
    if (index.kind === "int") {
      this.offset += index.small * scale;
      return Math.abs(this.offset) < MAX_MAGNITUDE && (isSigned || !isNarrow || index.small >= 0);
    }
    if (!index.isInstruction() || !INDEX_ARITHMETIC.has(index.kind) || index.type.bits > pointerBits) return false;
    if (index.isCast()) {
      if (index.kind === "sext" && !isSigned && isNarrow) return false;
      const { source } = index;
      const wrapsUnsigned = !(source.isInstruction() && source.hasFlags(Flag.NoUnsignedWrap));
      const readsSigned = index.kind === "sext" || (index.hasFlags(Flag.NonNegative) && wrapsUnsigned);
      return this.addIndex(source, readsSigned, scale, level);
    }
    const neverWraps = index.hasFlags(isSigned ? Flag.NoSignedWrap : Flag.NoUnsignedWrap);
    if (index.kind === "or" ? !index.hasFlags(Flag.Disjoint) : isNarrow && !neverWraps) return false;
    return this.takeArithmeticApart(index as BinaryInstruction, isSigned, scale, level) && servesOnlyAddresses(index);
  }

  private takeArithmeticApart(
    { kind, lhs, rhs }: BinaryInstruction,
    isSigned: boolean,
    scale: number,
    level: number,
  ): boolean {
    if (kind === "mul" || kind === "shl") {
      if (rhs.kind !== "int" || !(rhs.small >= 0)) return false;
      return this.addIndex(lhs, isSigned, scale * (kind === "mul" ? rhs.small : 2 ** rhs.small), level);
    }
    // A subtraction takes one instruction, and adding a negated index takes two.
    if (kind === "sub" && !rhs.isConstant() && this.depthOf(rhs) === this.depth) return false;
    const isLeftApart = this.addIndex(lhs, isSigned, scale, level);
    const isRightApart = this.addIndex(rhs, isSigned, kind === "sub" ? -scale : scale, level);
    return isLeftApart || isRightApart || this.depthOf(lhs) !== this.depthOf(rhs);
  }
}
