// Floating-point rewrites that give the same bits for every input, NaN payloads aside.
import {
  type BinaryInstruction,
  type CallInstruction,
  type CastInstruction,
  classifyFloat,
  constants,
  convertFloat,
  evaluateFloat,
  FLOAT_PREDICATES,
  Flag,
  type FloatCompareInstruction,
  FloatOutcome,
  type FloatPredicate,
  type FloatType,
  floatFromNumber,
  floatInfinity,
  floatLayouts,
  floatPredicates,
  isFloatNaN,
  splatOf,
  type Type,
  type UnaryInstruction,
  type Value,
} from "@ordo/core";
import type { Combiner } from "./combiner.ts";

/** The same number in a narrower type, if it was extended from there or is a constant that fits. */
function narrowed(value: Value, type: Type): Value | undefined {
  if (value.kind === "fpext") return value.source.type === type ? value.source : undefined;
  if (value.kind !== "float" || type.kind !== "float" || isFloatNaN(value.type.format, value.bits)) return undefined;
  const bits = convertFloat(value.type.format, type.format, value.bits);
  return convertFloat(type.format, value.type.format, bits) === value.bits
    ? constants.floatFromBits(type, bits)
    : undefined;
}

/** The reciprocal of a constant, if multiplying by it is the same as dividing, or the flags do not care. */
function reciprocal(divisor: Value, flags: number): Value | undefined {
  const constant = splatOf(divisor) ?? divisor;
  if (constant.kind !== "float") return undefined;
  const { format } = constant.type;
  const inverse = evaluateFloat("fdiv", format, floatFromNumber(format, 1), constant.bits);
  if (classifyFloat(format, constant.bits) !== "normal" || classifyFloat(format, inverse) !== "normal")
    return undefined;
  const isPowerOfTwo = BigInt.asUintN(floatLayouts[format].precision - 1, constant.bits) === 0n;
  if (!isPowerOfTwo && (flags & Flag.AllowReciprocal) === 0) return undefined;
  return constants.splat(divisor.type, constants.floatFromBits(constant.type, inverse));
}

/** Absorbs negations into arithmetic, adds instead of subtracting a constant, and multiplies instead of dividing. */
export function combineFloatArithmetic(
  { kind, lhs, rhs, flags }: BinaryInstruction,
  { builder }: Combiner,
): Value | undefined {
  if (kind === "fadd" || kind === "fsub") {
    if (rhs.kind === "fneg") return builder.binary(kind === "fadd" ? "fsub" : "fadd", lhs, rhs.source, flags);
    if (kind === "fsub" && rhs.kind === "float") return builder.binary("fadd", lhs, builder.fneg(rhs), flags);
    return kind === "fadd" && lhs.kind === "fneg" ? builder.binary("fsub", rhs, lhs.source, flags) : undefined;
  }
  if (lhs.kind === "fneg" && rhs.kind === "fneg") return builder.binary(kind, lhs.source, rhs.source, flags);
  if (lhs.kind === "fneg" && rhs.isConstant()) return builder.binary(kind, lhs.source, builder.fneg(rhs), flags);
  const inverse = kind === "fdiv" ? reciprocal(rhs, flags) : undefined;
  return inverse && builder.binary("fmul", lhs, inverse, flags);
}

/** Negates a product or quotient by negating its constant. */
export function combineNegation({ source }: UnaryInstruction, { builder }: Combiner): Value | undefined {
  if ((source.kind !== "fmul" && source.kind !== "fdiv") || !source.hasOneUse || !source.rhs.isConstant())
    return undefined;
  return builder.binary(source.kind, source.lhs, builder.fneg(source.rhs), source.flags);
}

/** Intrinsics whose result is the same in any type that holds the operand. */
const EXACT_IN_ANY_TYPE = new Set(["fabs", "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint"]);

/** Computes in the narrow type what was only widened for the operation. */
export function narrowFloatOperation({ source, type }: CastInstruction, { builder }: Combiner): Value | undefined {
  if (!source.isInstruction() || !source.hasOneUse || source.operandCount === 0) return undefined;
  const a = narrowed(source.operand(0), type);
  if (a === undefined) return undefined;
  if (source.kind === "fneg") return builder.fneg(a);
  if (source.kind === "call" && EXACT_IN_ANY_TYPE.has(source.intrinsic))
    return builder.intrinsic(source.intrinsic, [a]);
  // With twice the digits and two more, rounding twice gives what rounding once does.
  const precisionOf = (float: Type): number => floatLayouts[(float.scalar as FloatType).format].precision;
  if (precisionOf(source.type) < 2 * precisionOf(type) + 2 || type.scalar.bits < 32) return undefined;
  if (source.kind === "call" && source.intrinsic === "sqrt") return builder.intrinsic("sqrt", [a]);
  const b = source.isBinary() ? narrowed(source.rhs, type) : undefined;
  return b && source.isBinary() ? builder.binary(source.kind, a, b) : undefined;
}

const isMagnitude = (value: Value): value is CallInstruction => value.kind === "call" && value.intrinsic === "fabs";

function isFloatZero(value: Value): boolean {
  const constant = splatOf(value) ?? value;
  return constant.kind === "float" && classifyFloat(constant.type.format, constant.bits) === "zero";
}

/** Takes the magnitude of a number whatever its sign was made to be. */
export function combineMagnitude(call: CallInstruction, combiner: Combiner): Value | undefined {
  const operand = call.operand(0);
  const setsSign = operand.kind === "fneg" || (operand.kind === "call" && operand.intrinsic === "copysign");
  if (setsSign || isMagnitude(operand)) return combiner.update(call, 0, operand.operand(0));
  return operand.kind === "uitofp" ? operand : undefined;
}

/** Compares floats as they were before a negation or an extension, and a number with zero in place of its magnitude. */
export function combineFloatCompare(
  { predicate, lhs, rhs, flags }: FloatCompareInstruction,
  { builder }: Combiner,
): Value | undefined {
  const { outcomes, swapped } = floatPredicates[predicate];
  if (lhs.kind === "fneg" && (rhs.kind === "fneg" || rhs.isConstant())) {
    return builder.fcmp(swapped, lhs.source, rhs.kind === "fneg" ? rhs.source : builder.fneg(rhs), flags);
  }
  if (isMagnitude(lhs) && isFloatZero(rhs)) {
    const { Greater, Less } = FloatOutcome;
    return builder.fcmp(
      FLOAT_PREDICATES[outcomes & Greater ? outcomes | Less : outcomes & ~Less],
      lhs.operand(0),
      rhs,
      flags,
    );
  }
  const other = lhs.kind === "fpext" && lhs.source.type.scalar.bits >= 32 ? narrowed(rhs, lhs.source.type) : undefined;
  return other && lhs.kind === "fpext" ? builder.fcmp(predicate, lhs.source, other, flags) : undefined;
}

/** Converts as signed, which machines do directly, an integer that is not negative. */
export function convertAsSigned(cast: CastInstruction, { builder }: Combiner): Value | undefined {
  return cast.hasFlags(Flag.NonNegative) && cast.source.type.scalar.bits >= 32
    ? builder.cast("sitofp", cast.source, cast.type)
    : undefined;
}

/** By the mask of `llvm.is.fpclass`: how the magnitude compares with infinity. */
const CLASS_TESTS: Readonly<Record<number, FloatPredicate>> = {
  3: "uno",
  1020: "ord",
  516: "oeq",
  507: "une",
  504: "one",
  519: "ueq",
};

/** Tests for NaN and infinity with a compare. */
export function classTestToCompare(call: CallInstruction, { builder }: Combiner): Value | undefined {
  const [value, mask] = call.arguments;
  const predicate = mask.kind === "int" ? CLASS_TESTS[mask.small] : undefined;
  if (predicate === undefined || value.type.kind !== "float" || call.hasAttribute("strictfp")) return undefined;
  if (predicate === "uno" || predicate === "ord") return builder.fcmp(predicate, value, value);
  return builder.fcmp(
    predicate,
    builder.intrinsic("fabs", [value]),
    constants.floatFromBits(value.type, floatInfinity(value.type.format)),
  );
}
