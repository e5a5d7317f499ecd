// Arithmetic, compares and casts on constants. Flags are ignored: where one would make the result poison, the wrapped
// value is as good an answer. A division that would fault is undefined behaviour, and folds to poison.
import { convertFloat, floatFromInteger, floatToInteger } from "../arithmetic/float-formats.ts";
import { compareFloats, evaluateFloat, type FloatOperation, negateFloat } from "../arithmetic/floats.ts";
import { compareIntegers, evaluateInteger } from "../arithmetic/integers.ts";
import { type Constant, constants, type IntConstant } from "../ir/constant.ts";
import type { DataLayout } from "../ir/data-layout.ts";
import type { BinaryOpcode, CastOpcode, FloatPredicate, IntBinaryOpcode, IntPredicate } from "../ir/opcodes.ts";
import { type FloatType, type Type, types } from "../ir/type.ts";
import { compareAddresses, foldAddressCast, foldAddressDifference } from "./addresses.ts";
import { foldLanes, settleUndef } from "./lanes.ts";
import { reinterpretConstant } from "./memory.ts";

/** The result if numbers can compute it exactly, and NaN otherwise. */
function evaluateSmall(opcode: BinaryOpcode, a: number, b: number): number {
  if (opcode === "add") return a + b;
  if (opcode === "sub") return a - b;
  if (opcode === "mul") return a * b;
  if ((a | 0) !== a || (b | 0) !== b) return Number.NaN;
  return opcode === "and" ? a & b : opcode === "or" ? a | b : opcode === "xor" ? a ^ b : Number.NaN;
}

function foldIntegers(opcode: IntBinaryOpcode, a: IntConstant, b: IntConstant): Constant {
  const small = evaluateSmall(opcode, a.small, b.small);
  if (Number.isSafeInteger(small)) return constants.int(a.type, small);
  const result = evaluateInteger(opcode, a.type.bits, a.value, b.value);
  return typeof result === "bigint" ? constants.int(a.type, result) : constants.poison(a.type);
}

/** The result of two-operand arithmetic on constants, or `undefined` if only the linker can know it. */
export function foldBinary(opcode: BinaryOpcode, a: Constant, b: Constant, layout: DataLayout): Constant | undefined {
  const { type } = a;
  if (a.kind === "int" && b.kind === "int") return foldIntegers(opcode as IntBinaryOpcode, a, b);
  if (a.kind === "float" && b.kind === "float") {
    return constants.floatFromBits(type, evaluateFloat(opcode as FloatOperation, a.type.format, a.bits, b.bits));
  }
  if (a.kind === "poison" || b.kind === "poison") return constants.poison(type);
  if (a.kind === "undef" || b.kind === "undef") {
    if (opcode === "add" || opcode === "sub" || (opcode === "xor" && a !== b)) return constants.undef(type);
    return foldBinary(opcode, settleUndef(a), settleUndef(b), layout);
  }
  if (type.kind === "vector") return foldLanes(type, [a, b], ([x, y]) => foldBinary(opcode, x, y, layout));
  return opcode === "sub" ? foldAddressDifference(a, b, layout) : undefined;
}

/** The result of `fneg` on a constant. */
export function foldNegation(value: Constant): Constant | undefined {
  if (value.kind === "float") return constants.floatFromBits(value.type, negateFloat(value.type.format, value.bits));
  if (value.kind === "undef" || value.kind === "poison") return value;
  return value.type.kind === "vector" ? foldLanes(value.type, [value], ([lane]) => foldNegation(lane)) : undefined;
}

/** The result of `icmp` on constant integers or addresses, if it is known. */
export function foldIntCompare(
  predicate: IntPredicate,
  a: Constant,
  b: Constant,
  layout: DataLayout,
): Constant | undefined {
  if (a.kind === "int" && b.kind === "int") {
    if (predicate === "eq" || predicate === "ne") return constants.bool((a === b) === (predicate === "eq"));
    return constants.bool(compareIntegers(predicate, a.type.bits, a.value, b.value));
  }
  const type = types.withScalar(a.type, types.i1);
  if (a.kind === "poison" || b.kind === "poison") return constants.poison(type);
  if (type.kind === "vector") return foldLanes(type, [a, b], ([x, y]) => foldIntCompare(predicate, x, y, layout));
  // An undef may be taken to equal the other operand.
  if (a === b || a.kind === "undef" || b.kind === "undef") return constants.bool(compareIntegers(predicate, 1, 0n, 0n));
  const result = compareAddresses(predicate, a, b, layout);
  return result === undefined ? undefined : constants.bool(result);
}

/** The result of `fcmp` on constants. */
export function foldFloatCompare(predicate: FloatPredicate, a: Constant, b: Constant): Constant | undefined {
  const type = types.withScalar(a.type, types.i1);
  if (a.kind === "poison" || b.kind === "poison") return constants.poison(type);
  if (type.kind === "vector") return foldLanes(type, [a, b], ([x, y]) => foldFloatCompare(predicate, x, y));
  const [x, y] = [settleUndef(a), settleUndef(b)];
  if (x.kind !== "float" || y.kind !== "float") return undefined;
  return constants.bool(compareFloats(predicate, x.type.format, x.bits, y.bits));
}

function castInteger(opcode: CastOpcode, value: IntConstant, type: Type, layout: DataLayout): Constant | undefined {
  const { small } = value;
  switch (opcode) {
    case "zext":
      return constants.int(type, small >= 0 ? small : value.value);
    case "trunc":
    case "sext":
      return constants.int(type, Number.isNaN(small) ? value.signed : small);
    case "uitofp":
    case "sitofp": {
      const exact = opcode === "uitofp" ? value.value : value.signed;
      return constants.floatFromBits(type, floatFromInteger((type as FloatType).format, exact));
    }
    default:
      return foldAddressCast(opcode, value, type, layout);
  }
}

/** The result of a cast of a constant, if a constant can express it. */
export function foldCast(opcode: CastOpcode, value: Constant, type: Type, layout: DataLayout): Constant | undefined {
  if (value.kind === "poison") return constants.poison(type);
  if (value.kind === "undef")
    return opcode === "trunc" || opcode === "bitcast" ? constants.undef(type) : constants.zero(type);
  if (opcode === "bitcast") return reinterpretConstant(value, type, layout);
  if (type.kind === "vector") return foldLanes(type, [value], ([lane]) => foldCast(opcode, lane, type.element, layout));
  if (value.kind === "int") return castInteger(opcode, value, type, layout);
  if (value.kind !== "float") return foldAddressCast(opcode, value, type, layout);
  const { format } = value.type;
  if (type.kind === "float") return constants.floatFromBits(type, convertFloat(format, type.format, value.bits));
  const result = floatToInteger(format, value.bits, type.bits, opcode === "fptosi");
  return result === "poison" ? constants.poison(type) : constants.int(type, result);
}
