// An address as `base + offset + the sum of scale * index`, through any chain of getelementptrs and through the adds,
// shifts and multiplications of their indices. An extension is looked through only where a flag says that the
// arithmetic inside it does not wrap.
import {
  type Block,
  type DataLayout,
  decomposeGep,
  Flag,
  type GepInstruction,
  isGep,
  unboxed,
  type Value,
} from "@ordo/core";

/** One variable part of an address. */
export interface AddressTerm {
  readonly index: Value;
  /** How the index is brought to the width of a pointer, if it is narrower. */
  readonly isZeroExtended: boolean;
  readonly scale: number;
}

/** An address in linear form. The sum wraps at the width of a pointer. */
export interface LinearAddress {
  readonly base: Value;
  readonly offset: number;
  readonly terms: readonly AddressTerm[];
  /** Whether the chain was longer than the limit, so that `base` is itself a getelementptr. */
  readonly isCutShort: boolean;
}

const MAX_CHAIN = 32;
const MAX_INDEX_DEPTH = 6;
/** Keeps every sum and product exact. */
const MAX_MAGNITUDE = 2 ** 46;

const isModest = (number: number): boolean => Math.abs(number) < MAX_MAGNITUDE;
const hasModestScale = ({ scale }: { readonly scale: number }): boolean => isModest(scale);

class Linearizer {
  offset = 0;
  /** False once the offset has grown too large to be exact. */
  isExact = true;
  readonly terms: AddressTerm[] = [];
  private readonly pointerBits: number;

  constructor(pointerBits: number) {
    this.pointerBits = pointerBits;
  }

  addTerm(index: Value, isZeroExtended: boolean, scale: number): void {
    const { terms } = this;
    for (let i = 0; i < terms.length; i++) {
      if (terms[i].index !== index || terms[i].isZeroExtended !== isZeroExtended) continue;
      const sum = terms[i].scale + scale;
      if (sum === 0) terms.splice(i, 1);
      else terms[i] = { index, isZeroExtended, scale: sum };
      return;
    }
    if (scale !== 0) terms.push({ index, isZeroExtended, scale });
  }

  addIndex(index: Value, isZeroExtended: boolean, scale: number, depth: number): void {
    if (depth >= MAX_INDEX_DEPTH || !this.takeApart(index, isZeroExtended, scale, depth + 1)) {
      this.addTerm(index, isZeroExtended && index.type.bits < this.pointerBits, scale);
    }
  }

  private takeApart(index: Value, isZeroExtended: boolean, scale: number, depth: number): boolean {
    const isNarrow = index.type.bits < this.pointerBits;
    if (index.kind === "int") {
      if (!isModest(index.small * scale) || (isZeroExtended && isNarrow && index.small < 0)) return false;
      this.offset += index.small * scale;
      this.isExact &&= Number.isSafeInteger(this.offset * 4);
      return true;
    }
    if (index.kind === "zext" || (index.kind === "sext" && !(isZeroExtended && isNarrow))) {
      this.addIndex(index.source, index.kind === "zext" && !index.hasFlags(Flag.NonNegative), scale, depth);
      return true;
    }
    if (!index.isBinary() || index.type.kind !== "int") return false;
    const { kind, lhs, rhs } = index;
    const isExact = !isNarrow || index.hasFlags(isZeroExtended ? Flag.NoUnsignedWrap : Flag.NoSignedWrap);
    if (kind === "or" ? index.hasFlags(Flag.Disjoint) : isExact && (kind === "add" || kind === "sub")) {
      this.addIndex(lhs, isZeroExtended, scale, depth);
      this.addIndex(rhs, isZeroExtended, kind === "sub" ? -scale : scale, depth);
      return true;
    }
    if (!isExact || rhs.kind !== "int" || !(rhs.small >= 0) || (kind !== "mul" && kind !== "shl")) return false;
    const scaled = scale * (kind === "mul" ? rhs.small : unboxed(2 ** rhs.small));
    if (isModest(scaled)) this.addIndex(lhs, isZeroExtended, scaled, depth);
    return isModest(scaled);
  }
}

const NO_TERMS: readonly AddressTerm[] = [];

/** The linear form of a pointer. */
export function linearize(pointer: Value, layout: DataLayout): LinearAddress {
  let isCutShort = isGep(pointer);
  if (!isCutShort || pointer.type.kind !== "pointer") return { base: pointer, offset: 0, terms: NO_TERMS, isCutShort };
  let sum: Linearizer | undefined;
  let base: Value = pointer;
  let offset = 0;
  for (let links = 0; links < MAX_CHAIN && isCutShort; links++) {
    const parts = decomposeGep(base as GepInstruction, layout);
    const { terms } = parts;
    if (!isModest(parts.offset) || (terms.length > 0 && !terms.every(hasModestScale))) break;
    offset += parts.offset;
    for (let i = 0; i < terms.length; i++) {
      sum ??= new Linearizer(layout.pointerBits);
      sum.addIndex(terms[i].index, false, terms[i].scale, 0);
    }
    base = parts.base;
    isCutShort = isGep(base);
  }
  if (sum !== undefined) offset += sum.offset;
  if (!Number.isSafeInteger(offset * 4) || sum?.isExact === false)
    return { base: pointer, offset: 0, terms: NO_TERMS, isCutShort: true };
  offset = layout.pointerBits === 32 ? offset | 0 : unboxed(offset);
  return { base, offset, terms: sum === undefined ? NO_TERMS : sum.terms, isCutShort };
}

/** The address with other values for its base and indices; `undefined` if its offset would be too large to be exact. */
export function substituteInAddress(
  address: LinearAddress,
  substitute: (part: Value) => Value,
  layout: DataLayout,
): LinearAddress | undefined {
  const start = linearize(substitute(address.base), layout);
  const sum = new Linearizer(layout.pointerBits);
  for (const { index, isZeroExtended, scale } of start.terms) sum.addTerm(index, isZeroExtended, scale);
  for (const { index, isZeroExtended, scale } of address.terms)
    sum.addIndex(substitute(index), isZeroExtended, scale, 0);
  const offset = address.offset + start.offset + sum.offset;
  if (!sum.isExact || !isModest(offset)) return undefined;
  const { base, isCutShort } = start;
  return { base, offset: layout.pointerBits === 32 ? offset | 0 : unboxed(offset), terms: sum.terms, isCutShort };
}

/** Whether the block computes the base or an index, so that the address may differ from one visit to the next. */
export function computesAddress(block: Block, { base, terms }: LinearAddress): boolean {
  if (base.isInstruction() && base.block === block) return true;
  for (let i = 0; i < terms.length; i++) {
    const { index } = terms[i];
    if (index.isInstruction() && index.block === block) return true;
  }
  return false;
}

/** The scale that an address gives to the index of a term, or 0. */
function scaleOf({ index, isZeroExtended }: AddressTerm, { terms }: LinearAddress): number {
  for (let i = 0; i < terms.length; i++)
    if (terms[i].index === index && terms[i].isZeroExtended === isZeroExtended) return terms[i].scale;
  return 0;
}

/**
 * The greatest power of two that divides the variable part of `a - b`, or 0 if that part cancels. Only a power of two
 * divides the sum after it wraps. `cancels` says whether one index has the same value in both.
 */
export function commonStride(a: LinearAddress, b: LinearAddress, cancels: (index: Value) => boolean): number {
  let bits = 0;
  let isVariable = false;
  for (let side = 0; side < 2; side++) {
    const own = side === 0 ? a.terms : b.terms;
    for (let i = 0; i < own.length; i++) {
      const term = own[i];
      const twinScale = scaleOf(term, side === 0 ? b : a);
      const left = twinScale !== 0 && cancels(term.index) ? term.scale - twinScale : term.scale;
      bits |= left;
      isVariable ||= left !== 0;
    }
  }
  return isVariable ? (bits | (1 << 30)) & -(bits | (1 << 30)) : 0;
}

/** Whether the two addresses differ only by a constant. */
export function haveSameVariablePart(a: LinearAddress, b: LinearAddress): boolean {
  const { terms } = a;
  if (a.base !== b.base || terms.length !== b.terms.length) return false;
  for (let i = 0; i < terms.length; i++) if (scaleOf(terms[i], b) !== terms[i].scale) return false;
  return true;
}
