// Intrinsics on constants. Functions whose rounding the C library decides, such as `sin`, are left to run.
import { floatToIntegerSaturating } from "../arithmetic/float-formats.ts";
import { evaluateFloatIntrinsic, isFloatIntrinsic, isInFloatClasses } from "../arithmetic/floats.ts";
import { evaluateIntegerIntrinsic, isIntegerIntrinsic } from "../arithmetic/integer-intrinsics.ts";
import { evaluateInteger, wrapsSigned, wrapsUnsigned } from "../arithmetic/integers.ts";
import { type Constant, constants, type FloatConstant, type IntConstant } from "../ir/constant.ts";
import type { Type } from "../ir/type.ts";
import { foldLanes, settleUndef } from "./lanes.ts";

const WITH_OVERFLOW = /^([su])(add|sub|mul)\.with\.overflow$/;

function foldIntegerIntrinsic(name: string, type: Type, operands: readonly IntConstant[]): Constant | undefined {
  const [a, b, c] = operands;
  const width = a.type.bits;
  if (isIntegerIntrinsic(name))
    return constants.int(type, evaluateIntegerIntrinsic(name, width, a.value, b?.value, c?.value));
  if (name === "ucmp" || name === "scmp") {
    return constants.int(type, a === b ? 0 : (name === "ucmp" ? a.value < b.value : a.signed < b.signed) ? -1 : 1);
  }
  const match = WITH_OVERFLOW.exec(name);
  if (match === null) return undefined;
  const operation = match[2] as "add" | "sub" | "mul";
  const wraps = (match[1] === "s" ? wrapsSigned : wrapsUnsigned)(operation, width, a.value, b.value);
  const result = constants.int(a.type, evaluateInteger(operation, width, a.value, b.value) as bigint);
  return constants.aggregate(type, [result, constants.bool(wraps)]);
}

function foldFloatIntrinsic(name: string, type: Type, operands: readonly Constant[]): Constant | undefined {
  const [a, b, c] = operands as readonly FloatConstant[];
  const { format } = a.type;
  if (name === "fptosi.sat" || name === "fptoui.sat") {
    return constants.int(type, floatToIntegerSaturating(format, a.bits, type.bits, name === "fptosi.sat"));
  }
  if (name === "is.fpclass")
    return constants.bool(isInFloatClasses(format, a.bits, (operands[1] as IntConstant).small));
  if (!isFloatIntrinsic(name) || !operands.every((operand) => operand.kind === "float")) return undefined;
  return constants.floatFromBits(type, evaluateFloatIntrinsic(name, format, a.bits, b?.bits, c?.bits));
}

/** The result of the intrinsic `name`, whose result has `type`, on constant arguments. */
export function foldIntrinsic(name: string, type: Type, operands: readonly Constant[]): Constant | undefined {
  if (operands.length === 0 || type.kind === "void") return undefined;
  if (type.kind === "vector") return foldLanes(type, operands, (lanes) => foldIntrinsic(name, type.element, lanes));
  // Poison too may be taken as any value.
  const settled = operands.map((operand) =>
    operand.kind === "poison" ? constants.zero(operand.type) : settleUndef(operand),
  );
  if (name === "is.constant")
    return settled[0].kind === "int" || settled[0].kind === "float" ? constants.true : undefined;
  if (settled[0].kind === "float") return foldFloatIntrinsic(name, type, settled);
  return settled.every((operand) => operand.kind === "int") ? foldIntegerIntrinsic(name, type, settled) : undefined;
}
