// Addresses: the canonical form of one `getelementptr`, and differences and compares of pointers into one object.
import { simplifyInstruction } from "@ordo/analysis";
import {
  type BinaryInstruction,
  type CastInstruction,
  constants,
  decomposeGep,
  Flag,
  type GepInstruction,
  type IntCompareInstruction,
  intPredicates,
  isZero,
  types,
  type Value,
} from "@ordo/core";
import type { Combiner } from "./combiner.ts";

const MAX_CHAIN = 4;

function hasConstantIndices(gep: GepInstruction): boolean {
  for (let i = 1; i < gep.operandCount; i++) if (gep.operand(i).kind !== "int") return false;
  return true;
}

/** Gives a constant offset in bytes, an array's element by one index, and every index the width of a pointer. */
export function combineGep(gep: GepInstruction, combiner: Combiner): Value | undefined {
  const { layout } = combiner;
  const { sourceType, pointer, operandCount } = gep;
  const isPlain = gep.type === types.ptr;
  const simpler = isPlain && !pointer.isConstant() ? undefined : simplifyInstruction(gep, combiner.facts);
  if (simpler !== undefined || !isPlain) return simpler;
  if (hasConstantIndices(gep)) {
    const isInBytes = operandCount === 2 && sourceType === types.i8 && gep.operand(1).type === layout.indexType;
    if (isInBytes) return isZero(gep.operand(1)) ? pointer : undefined;
    const { offset, terms } = decomposeGep(gep, layout);
    if (terms.length === 0) {
      if (offset === 0) return pointer;
      gep.setIndices(types.i8, [constants.int(layout.indexType, offset)]);
      return gep;
    }
  }
  for (let i = 1; i < operandCount; i++) {
    const index = gep.operand(i);
    if (index.kind !== "int" && index.type !== layout.indexType)
      return combiner.update(gep, i, combiner.resize(index, layout.indexType, "sext"));
  }
  if (operandCount === 2) return cancelDivision(gep, combiner);
  if (sourceType.kind !== "array" || !isZero(gep.operand(1))) return undefined;
  gep.setIndices(sourceType.element, gep.operands.slice(2));
  return gep;
}

/** An index that is an exact quotient by the size of an element was a number of bytes, as in `to + (item - from)`. */
function cancelDivision(gep: GepInstruction, { layout }: Combiner): Value | undefined {
  const index = gep.operand(1);
  if (!index.isBinary() || !index.hasFlags(Flag.Exact) || index.rhs.kind !== "int") return undefined;
  const { kind, lhs, rhs } = index;
  const divisor = kind === "ashr" || kind === "lshr" ? 2 ** rhs.small : rhs.small;
  if (lhs.type !== layout.indexType || divisor !== layout.sizeOf(gep.sourceType)) return undefined;
  // Where the quotient is needed anyway, the scale of an addressing mode is as good and keeps one value fewer.
  if (!index.hasOneUse && divisor <= 8) return undefined;
  gep.setIndices(types.i8, [lhs]);
  return gep;
}

/** A pointer and those that it is computed from, nearest first. */
function ancestry(pointer: Value): Value[] {
  const chain = [pointer];
  for (let link = pointer; link.kind === "getelementptr" && chain.length <= MAX_CHAIN; link = link.pointer)
    chain.push(link.pointer);
  return chain;
}

function haveCommonAncestor(a: Value, b: Value): boolean {
  for (let i = 0, x = a; i <= MAX_CHAIN; i++, x = x.pointer) {
    for (let j = 0, y = b; j <= MAX_CHAIN; j++, y = y.pointer) {
      if (x === y) return true;
      if (y.kind !== "getelementptr") break;
    }
    if (x.kind !== "getelementptr") break;
  }
  return false;
}

/** The steps from the nearest pointer that both are computed from to each, unless repeating them would cost more. */
function stepsApart(a: Value, b: Value, { layout }: Combiner): [GepInstruction[], GepInstruction[]] | undefined {
  if ((a.kind !== "getelementptr" && b.kind !== "getelementptr") || a.type !== types.ptr) return undefined;
  if (!haveCommonAncestor(a, b)) return undefined;
  const [left, right] = [ancestry(a), ancestry(b)];
  const common = left.findIndex((link) => right.includes(link));
  const steps = [left.slice(0, common), right.slice(0, right.indexOf(left[common]))] as [
    GepInstruction[],
    GepInstruction[],
  ];
  const terms = steps.flat().reduce((count, gep) => count + decomposeGep(gep, layout).terms.length, 0);
  return terms <= 2 ? steps : undefined;
}

const areInBounds = (steps: readonly GepInstruction[]): boolean => steps.every((gep) => gep.hasFlags(Flag.InBounds));

/** Within one object no sum of whole steps overflows. Part of a step with several indices may. */
function buildOffset(steps: readonly GepInstruction[], combiner: Combiner): Value {
  const type = combiner.layout.indexType;
  const flags = areInBounds(steps) ? Flag.NoSignedWrap : 0;
  let total: Value = constants.int(type, 0);
  for (const gep of steps.toReversed()) {
    const { offset, terms } = decomposeGep(gep, combiner.layout);
    const isAlone = steps.length === 1 && terms.length === 1 && offset === 0;
    const within = terms.length === 1 || (terms.length === 2 && offset === 0) ? flags : 0;
    let step: Value = constants.int(type, 0);
    for (const { index, scale } of terms) {
      const scaled = combiner.binary(
        "mul",
        combiner.resize(index, type, "sext"),
        constants.int(type, scale),
        isAlone ? flags | (gep.flags & Flag.NoUnsignedWrap) : flags,
      );
      step = combiner.binary("add", step, scaled, within);
    }
    total = combiner.binary("add", total, combiner.binary("add", step, constants.int(type, offset), within), flags);
  }
  return total;
}

/** Whether two `getelementptr`s differ only in their bases. */
function isSameStep(a: Value, b: Value): a is GepInstruction {
  if (a.kind !== "getelementptr" || b.kind !== "getelementptr" || !a.isSameOperationAs(b)) return false;
  return a.operands.every((operand, i) => i === 0 || operand === b.operand(i));
}

/** Leaves out the last steps of two addresses where they are alike. */
function dropCommonSteps(a: Value, b: Value, flags: number): readonly [Value, Value] {
  let [x, y] = [a, b];
  for (
    let links = 0;
    links < MAX_CHAIN && isSameStep(x, y) && (x.flags & (y as GepInstruction).flags & flags) === flags;
    links++
  )
    [x, y] = [x.pointer, (y as GepInstruction).pointer];
  return [x, y];
}

/** Computes the difference of two addresses from the offsets between them. */
export function subtractPointers({ lhs, rhs, type }: BinaryInstruction, combiner: Combiner): Value | undefined {
  if (lhs.kind !== "ptrtoint" || rhs.kind !== "ptrtoint" || type !== combiner.layout.indexType) return undefined;
  if (lhs.source.type !== types.ptr || rhs.source.type !== types.ptr) return undefined;
  const [a, b] = dropCommonSteps(lhs.source, rhs.source, 0);
  const steps = stepsApart(a, b, combiner);
  if (steps !== undefined) {
    const flags = areInBounds(steps.flat()) ? Flag.NoSignedWrap : 0;
    return combiner.binary("sub", buildOffset(steps[0], combiner), buildOffset(steps[1], combiner), flags);
  }
  if (a === lhs.source || !lhs.hasOneUse || !rhs.hasOneUse) return undefined;
  return combiner.binary("sub", combiner.cast("ptrtoint", a, type), combiner.cast("ptrtoint", b, type));
}

/** Compares the offsets of two addresses in one object, or the pointers that two integers stand for. */
export function comparePointers({ predicate, lhs, rhs }: IntCompareInstruction, combiner: Combiner): Value | undefined {
  const { indexType } = combiner.layout;
  if (lhs.kind === "ptrtoint" && lhs.type === indexType && lhs.source.type === types.ptr) {
    const other = isZero(rhs)
      ? constants.null
      : rhs.kind === "ptrtoint" && rhs.source.type === types.ptr
        ? rhs.source
        : undefined;
    return other && combiner.builder.icmp(predicate, lhs.source, other);
  }
  if (lhs.type !== types.ptr) return undefined;
  const isEquality = predicate === "eq" || predicate === "ne";
  if (rhs.kind === "null") {
    if (lhs.kind === "inttoptr" && lhs.source.type === indexType)
      return combiner.builder.icmp(predicate, lhs.source, 0);
    const keepsNull =
      lhs.kind === "getelementptr" &&
      lhs.hasFlags(Flag.InBounds) &&
      !lhs.function.hasAttribute("null_pointer_is_valid");
    return keepsNull && isEquality ? combiner.builder.icmp(predicate, lhs.pointer, rhs) : undefined;
  }
  if (intPredicates[predicate].isSigned) return undefined;
  const [a, b] = isSameStep(lhs, rhs) ? dropCommonSteps(lhs, rhs, isEquality ? 0 : Flag.InBounds) : [lhs, rhs];
  const steps = stepsApart(a, b, combiner);
  // A loop that tests the stepped pointers would otherwise keep the old ones too.
  if (a !== lhs && (steps !== undefined || (lhs.hasOneUse && rhs.hasOneUse)))
    return combiner.builder.icmp(predicate, a, b);
  if (steps === undefined || (!isEquality && !areInBounds(steps.flat()))) return undefined;
  const scales = steps.flat().flatMap((gep) => decomposeGep(gep, combiner.layout).terms.map(({ scale }) => scale));
  if (steps[0].length + steps[1].length > 2 && scales.length === 2 && scales[0] !== scales[1]) return undefined;
  const signed = isEquality ? predicate : (`s${predicate.slice(1)}` as typeof predicate);
  return combiner.builder.icmp(signed, buildOffset(steps[0], combiner), buildOffset(steps[1], combiner));
}

/** Converts between pointers and integers only at the width of a pointer, leaving the rest to integer casts. */
export function canonicalizePointerCast(
  { kind, source, type }: CastInstruction,
  combiner: Combiner,
): Value | undefined {
  const { indexType } = combiner.layout;
  if (kind === "inttoptr") {
    return type === types.ptr && source.type !== indexType
      ? combiner.cast(kind, combiner.resize(source, indexType, "zext"), type)
      : undefined;
  }
  if (source.type !== types.ptr) return undefined;
  if (type !== indexType) return combiner.resize(combiner.cast(kind, source, indexType), type, "zext");
  return source.kind === "getelementptr" && source.pointer.kind === "null"
    ? buildOffset([source], combiner)
    : undefined;
}
