// `gep (gep p, a), b`, seen as two counts of one unit, and the single `gep p, a + b` that can replace it.
import { simplifyBinary, type ValueFacts } from "@ordo/analysis";
import {
  Builder,
  constants,
  decomposeGep,
  Flag,
  type GepInstruction,
  type GepParts,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import { eraseIfDead, eraseWithOperands } from "@ordo/transform";

/** Two address steps, one on the other, that count in the same unit. */
export interface Pair {
  readonly inner: GepInstruction;
  readonly outer: GepInstruction;
  readonly innerIndex: Value;
  readonly outerIndex: Value;
  /** The size in bytes of what the indices count. */
  readonly unit: number;
  /** The sum of the indices, if it takes no instruction. */
  readonly foldedSum: Value | undefined;
}

function countIn(unit: number, { offset, terms }: GepParts, indexType: Type): Value | undefined {
  if (terms.length === 0) return offset % unit === 0 ? constants.int(indexType, offset / unit) : undefined;
  return terms.length === 1 && offset === 0 && terms[0].scale === unit ? terms[0].index : undefined;
}

/** The pair that ends in `outer`, if there is one. */
export function pairEndingIn(outer: GepInstruction, facts: ValueFacts): Pair | undefined {
  const inner = outer.pointer;
  if (inner.kind !== "getelementptr" || outer.type.kind !== "pointer") return undefined;
  const { layout } = facts;
  const first = decomposeGep(inner, layout);
  const second = decomposeGep(outer, layout);
  const unit = first.terms.length > 0 ? first.terms[0].scale : second.terms.length > 0 ? second.terms[0].scale : 1;
  const innerIndex = countIn(unit, first, layout.indexType);
  const outerIndex = countIn(unit, second, layout.indexType);
  if (innerIndex === undefined || outerIndex === undefined) return undefined;
  // A narrower sum could wrap where the addresses do not.
  const isFullWidth = innerIndex.type === layout.indexType && outerIndex.type === layout.indexType;
  const foldedSum = isFullWidth ? simplifyBinary("add", innerIndex, outerIndex, facts) : undefined;
  return { inner, outer, innerIndex, outerIndex, unit, foldedSum };
}

const isNegative = (index: Value): boolean => index.kind === "int" && !(index.small >= 0);

/**
 * Two steps within one object are one step within it. Without `inbounds`, `nusw` is lost, since the sum of the offsets
 * may overflow. A negative constant keeps `nuw` in bytes, but not once it is divided by the unit.
 */
function mergedFlags({ inner, outer, innerIndex, outerIndex }: Pair): number {
  const shared = inner.flags & outer.flags;
  const bounds = (shared & Flag.InBounds) !== 0 ? Flag.InBounds | Flag.NoSignedWrap : 0;
  return bounds | (isNegative(innerIndex) || isNegative(outerIndex) ? 0 : shared & Flag.NoUnsignedWrap);
}

function unitType({ inner, outer, unit }: Pair): Type {
  if (unit === 1) return types.i8;
  const { dataLayout } = outer.function.module;
  const model = [outer, inner].find(({ sourceType }) => dataLayout.sizeOf(sourceType) === unit);
  return model?.sourceType ?? types.array(types.i8, unit);
}

/** Makes the outer step compute the pair's address by itself, and erases what that leaves dead. */
export function mergePair(pair: Pair): void {
  const { inner, outer, innerIndex, outerIndex } = pair;
  const flags = mergedFlags(pair);
  let sum = pair.foldedSum;
  if (sum === undefined) {
    const builder = new Builder(outer);
    const { indexType } = builder.module.dataLayout;
    const [a, b] = innerIndex.isConstant() ? [outerIndex, innerIndex] : [innerIndex, outerIndex];
    sum = builder.add(
      builder.resize(a, indexType, "sext"),
      builder.resize(b, indexType, "sext"),
      flags & ~Flag.InBounds,
    );
  }
  if (sum.kind === "int" && sum.small === 0) {
    outer.replaceAllUsesWith(inner.pointer);
    eraseWithOperands(outer);
    return;
  }
  const old = outer.operands;
  outer.setIndices(unitType(pair), [sum]);
  outer.setOperand(0, inner.pointer);
  outer.flags = flags;
  for (let i = 0; i < old.length; i++) eraseIfDead(old[i]);
}
