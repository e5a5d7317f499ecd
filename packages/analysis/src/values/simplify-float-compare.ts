// Deciding `fcmp`. Two floats are equal, greater, less or unordered, and a predicate is a set of those outcomes. The
// compare is decided when what is known of its operands leaves only outcomes within that set, or only others.
import {
  classifyFloat,
  compareFloats,
  constants,
  FloatOutcome,
  type FloatPredicate,
  floatPredicates,
  foldFloatCompare,
  type Instruction,
  isFloatNaN,
  splatOf,
  types,
  type Value,
} from "@ordo/core";

const { Equal, Greater, Less, Unordered } = FloatOutcome;
const MAX_VALUES_FOLLOWED = 24;

const NEVER_NEGATIVE = new Set(["fabs", "sqrt", "exp", "exp2", "exp10"]);
/** Intrinsics that are below zero only if one of their arguments is. */
const KEEP_SIGN = new Set("floor ceil trunc round roundeven rint nearbyint minnum maxnum minimum maximum".split(" "));

/** The operands of which one must be below zero for the result to be; `undefined` if it may be so regardless. */
function signSources(instruction: Instruction): readonly Value[] | undefined {
  switch (instruction.kind) {
    case "uitofp":
      return [];
    case "fmul":
      return instruction.lhs === instruction.rhs ? [] : instruction.operands;
    // No quotient is here, since 1 / -0 is below zero.
    case "fadd":
    case "fpext":
    case "fptrunc":
    case "phi":
      return instruction.operandCount <= MAX_VALUES_FOLLOWED ? instruction.operands : undefined;
    case "select":
      return [instruction.ifTrue, instruction.ifFalse];
    case "call": {
      const { intrinsic, arguments: operands } = instruction;
      if (intrinsic === "fma" || intrinsic === "fmuladd") return operands[0] === operands[1] ? [operands[2]] : operands;
      return NEVER_NEGATIVE.has(intrinsic) ? [] : KEEP_SIGN.has(intrinsic) ? operands : undefined;
    }
    default:
      return undefined;
  }
}

/** Whether a float is never less than zero. It may still be -0 or NaN. A cycle of phis holds by induction. */
export function isNeverBelowZero(value: Value): boolean {
  const reached = new Set([value]);
  for (const each of reached) {
    const constant = splatOf(each) ?? each;
    if (constant.kind === "float" && !compareFloats("olt", constant.type.format, constant.bits, 0n)) continue;
    const sources = each.isInstruction() && reached.size <= MAX_VALUES_FOLLOWED ? signSources(each) : undefined;
    if (sources === undefined) return false;
    for (const source of sources) reached.add(source);
  }
  return true;
}

function isNeverNaN(value: Value): boolean {
  if (value.kind === "float") return !isFloatNaN(value.type.format, value.bits);
  return value.kind === "sitofp" || value.kind === "uitofp";
}

function possibleOutcomes(a: Value, b: Value): number {
  const bound = splatOf(b) ?? b;
  const unordered = isNeverNaN(a) && isNeverNaN(bound) ? 0 : Unordered;
  if (a === b) return Equal | unordered;
  if (bound.kind !== "float") return Equal | Greater | Less | unordered;
  const { format } = bound.type;
  if (isFloatNaN(format, bound.bits)) return Unordered;
  const size = classifyFloat(format, bound.bits);
  const isNegative = compareFloats("olt", format, bound.bits, 0n);
  // A processor may be set to read a subnormal as zero.
  if ((isNegative || size === "zero") && isNeverBelowZero(a)) {
    return Greater | unordered | (size === "zero" || size === "subnormal" ? Equal : 0);
  }
  return Equal | unordered | (size !== "infinity" ? Greater | Less : isNegative ? Greater : Less);
}

/** The constant that `fcmp predicate a, b` comes to, if any. */
export function simplifyFloatCompare(predicate: FloatPredicate, a: Value, b: Value): Value | undefined {
  if (a.isConstant()) {
    return b.isConstant()
      ? foldFloatCompare(predicate, a, b)
      : simplifyFloatCompare(floatPredicates[predicate].swapped, b, a);
  }
  const possible = possibleOutcomes(a, b);
  const satisfying = possible & floatPredicates[predicate].outcomes;
  if (satisfying !== 0 && satisfying !== possible) return undefined;
  return constants.splat(types.withScalar(a.type, types.i1), constants.bool(satisfying !== 0));
}
