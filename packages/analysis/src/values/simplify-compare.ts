// Compares whose result is a constant, or a boolean that exists already.
import {
  compareKnownBits,
  constants,
  decomposeGep,
  Flag,
  foldIntCompare,
  type IntPredicate,
  intPredicates,
  isSized,
  isZero,
  types,
  type Value,
} from "@ordo/core";
import type { ValueFacts } from "./facts.ts";
import { RELATIONS } from "./implication.ts";
import { smallInteger } from "./patterns.ts";

/** The result of a predicate on integers known to stand in one of the given relations. */
function decide(predicate: IntPredicate, possible: number): boolean | undefined {
  const wanted = RELATIONS[predicate];
  return (possible & ~wanted) === 0 ? true : (possible & wanted) === 0 ? false : undefined;
}

const ANY_RELATION = 31;

/** How `a` stands to `b`, when `a` is computed from `b`. */
function relationToOperand(a: Value, b: Value, facts: ValueFacts): number {
  if (a.kind === "call" && a.argumentCount === 2 && (a.operand(0) === b || a.operand(1) === b)) {
    const name = a.intrinsic;
    if (name === "umin" || name === "umax") return name === "umin" ? RELATIONS.ule : RELATIONS.uge;
    if (name === "smin" || name === "smax") return name === "smin" ? RELATIONS.sle : RELATIONS.sge;
  }
  if (!a.isBinary() || (a.lhs !== b && a.rhs !== b)) return ANY_RELATION;
  const flags = facts.usesFlags ? a.flags : 0;
  const isLeft = a.lhs === b;
  const other = isLeft ? a.rhs : a.lhs;
  switch (a.kind) {
    case "and":
      return RELATIONS.ule;
    case "or":
      return RELATIONS.uge;
    case "lshr":
    case "udiv":
      return isLeft ? RELATIONS.ule : ANY_RELATION;
    case "urem":
      return isLeft ? RELATIONS.ule : RELATIONS.ult;
    case "sub":
      return isLeft && (flags & Flag.NoUnsignedWrap) !== 0 ? RELATIONS.ule : ANY_RELATION;
    case "add": {
      let possible = facts.isNonZero(other) ? RELATIONS.ne : ANY_RELATION;
      if ((flags & Flag.NoUnsignedWrap) !== 0) possible &= RELATIONS.uge;
      if ((flags & Flag.NoSignedWrap) === 0) return possible;
      const known = facts.knownBits(other);
      return possible & (known.isNonNegative ? RELATIONS.sge : known.isNegative ? RELATIONS.slt : ANY_RELATION);
    }
    default:
      return ANY_RELATION;
  }
}

interface Address {
  readonly base: Value;
  readonly offset: number;
  readonly isInBounds: boolean;
}

function addressOf(pointer: Value, facts: ValueFacts): Address {
  let base = pointer;
  let offset = 0;
  let isInBounds = facts.usesFlags;
  for (let steps = 0; steps < 8 && base.kind === "getelementptr"; steps++) {
    const parts = decomposeGep(base, facts.layout);
    if (parts.terms.length > 0 || Math.abs(offset + parts.offset) > 1 << 30) break;
    isInBounds &&= base.hasFlags(Flag.InBounds);
    offset += parts.offset;
    base = parts.base;
  }
  return { base, offset, isInBounds };
}

/** Whether an address is strictly inside a stack slot or variable, where no other object can be. */
function isInsideObject({ base, offset }: Address, facts: ValueFacts): boolean {
  if (base.kind === "alloca")
    return (
      base.isStatic && smallInteger(base.count) >= 1 && offset >= 0 && offset < facts.layout.sizeOf(base.allocatedType)
    );
  return (
    base.kind === "variable" &&
    base.linkage !== "extern_weak" &&
    isSized(base.valueType) &&
    offset >= 0 &&
    offset < facts.layout.sizeOf(base.valueType)
  );
}

const isObjectOrStep = ({ kind }: Value): boolean => kind === "getelementptr" || kind === "alloca";

function comparePointers(predicate: IntPredicate, a: Value, b: Value, facts: ValueFacts): boolean | undefined {
  if (b.kind === "null") return decide(predicate, facts.isNonZero(a) ? RELATIONS.ugt : RELATIONS.uge);
  if (!isObjectOrStep(a) && !isObjectOrStep(b)) return undefined;
  const x = addressOf(a, facts);
  const y = addressOf(b, facts);
  if (x.base === y.base) {
    if (x.offset === y.offset) return decide(predicate, RELATIONS.eq);
    return decide(
      predicate,
      !x.isInBounds || !y.isInBounds ? RELATIONS.ne : x.offset < y.offset ? RELATIONS.ult : RELATIONS.ugt,
    );
  }
  const isOnStack = x.base.kind === "alloca" || y.base.kind === "alloca";
  return isOnStack && isInsideObject(x, facts) && isInsideObject(y, facts)
    ? decide(predicate, RELATIONS.ne)
    : undefined;
}

const isOpaque = (value: Value, facts: ValueFacts): boolean =>
  (value.kind === "add" || value.kind === "sub" || !hasTellingRange(value, facts)) && facts.knownBits(value).isUnknown;

/** Whether a range can say more about the value than its known bits do. */
function hasTellingRange(value: Value, facts: ValueFacts): boolean {
  switch (value.kind) {
    case "load":
      return value.getMetadata("range") !== undefined;
    case "call":
      return value.intrinsic !== "" || value.attributes.result.has("range");
    case "add":
    case "sub":
      return value.hasFlags(Flag.NoUnsignedWrap) || !isOpaque(value.lhs, facts);
    case "sext":
    case "ashr":
    case "select":
    case "urem":
    case "srem":
    case "udiv":
    case "sdiv":
      return true;
    default:
      return false;
  }
}

function compareIntegers(predicate: IntPredicate, a: Value, b: Value, facts: ValueFacts): boolean | undefined {
  const known = facts.knownBits(a);
  // Against an unknown integer only an extreme constant decides a compare.
  const fromBits =
    known.isUnknown && !b.isConstant() ? undefined : compareKnownBits(predicate, known, facts.knownBits(b));
  if (fromBits !== undefined) return fromBits;
  if (!b.isConstant()) {
    return (
      decide(predicate, relationToOperand(a, b, facts)) ??
      decide(intPredicates[predicate].swapped, relationToOperand(b, a, facts))
    );
  }
  if (isZero(b) && !intPredicates[predicate].isSigned)
    return facts.isNonZero(a) ? decide(predicate, RELATIONS.ugt) : undefined;
  return hasTellingRange(a, facts) ? facts.range(a).compare(predicate, facts.range(b)) : undefined;
}

/** The boolean that the compare only restates: `b != false`, or `zext b != 0`. */
function restatedBoolean(predicate: IntPredicate, a: Value, b: Value): Value | undefined {
  const small = smallInteger(b);
  const boolean = a.kind === "zext" || a.kind === "sext" ? a.source : a;
  if (boolean.type.scalar.bits !== 1) return undefined;
  return (predicate === "ne" && small === 0) || (predicate === "eq" && small === (a.kind === "zext" ? 1 : -1))
    ? boolean
    : undefined;
}

/** A constant or existing value that can stand for `icmp predicate a, b`. */
export function simplifyIntCompare(predicate: IntPredicate, a: Value, b: Value, facts: ValueFacts): Value | undefined {
  if (a.isConstant()) {
    return b.isConstant()
      ? foldIntCompare(predicate, a, b, facts.layout)
      : simplifyIntCompare(intPredicates[predicate].swapped, b, a, facts);
  }
  let result: boolean | undefined;
  if (a === b || b.kind === "undef" || b.kind === "poison") result = decide(predicate, RELATIONS.eq);
  else if (a.type.kind === "pointer") result = comparePointers(predicate, a, b, facts);
  else if (a.type.scalar.kind === "int") result = compareIntegers(predicate, a, b, facts);
  if (result === undefined) return restatedBoolean(predicate, a, b);
  return constants.splat(types.withScalar(a.type, types.i1), constants.bool(result));
}
