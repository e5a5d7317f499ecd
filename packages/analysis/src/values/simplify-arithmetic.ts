// Two-operand arithmetic that comes to a constant, or to a value that exists already.
import {
  type BinaryOpcode,
  constants,
  Flag,
  floatFromNumber,
  foldBinary,
  isZero,
  knownBitsOfOperation,
  negateFloat,
  splatOf,
  stripConstantOffsets,
  type Value,
} from "@ordo/core";
import type { ValueFacts } from "./facts.ts";
import { impliedCondition } from "./implication.ts";
import { complementedOperand, isOne, smallInteger } from "./patterns.ts";

const zeroLike = (value: Value): Value => constants.zero(value.type);
const areComplements = (a: Value, b: Value): boolean => complementedOperand(a) === b || complementedOperand(b) === a;

/** The other operand, if `value` is the commutative operation `kind` on `operand`. */
function otherOperand(value: Value, kind: BinaryOpcode, operand: Value): Value | undefined {
  if (value.kind !== kind || !value.isBinary()) return undefined;
  return value.lhs === operand ? value.rhs : value.rhs === operand ? value.lhs : undefined;
}

function simplifyAdd(a: Value, b: Value): Value | undefined {
  if (isZero(b)) return a;
  if (a.kind === "sub" && a.rhs === b) return a.lhs;
  if (b.kind === "sub" && b.rhs === a) return b.lhs;
  if (a.kind === "add" && smallInteger(a.rhs) + smallInteger(b) === 0) return a.lhs;
  return areComplements(a, b) ? constants.intOrSplat(a.type, -1) : undefined;
}

function simplifySub(a: Value, b: Value, facts: ValueFacts): Value | undefined {
  if (isZero(b)) return a;
  if (a === b) return zeroLike(a);
  if (b.kind === "sub" && b.lhs === a) return b.rhs;
  if (
    a.kind === "ptrtoint" &&
    b.kind === "ptrtoint" &&
    a.type.kind === "int" &&
    a.type.bits <= facts.layout.pointerBits
  ) {
    const x = stripConstantOffsets(a.source, facts.layout);
    const y = stripConstantOffsets(b.source, facts.layout);
    if (x.base === y.base) return constants.int(a.type, BigInt(x.offset) - BigInt(y.offset));
  }
  if (b.kind === "add" && b.lhs === a && b.rhs.kind === "int") return constants.int(a.type, -b.rhs.value);
  return otherOperand(a, "add", b);
}

/** `and` and `or` are duals: `absorbing` is the constant, 0 or -1, that decides the result. */
function simplifyBitwise(opcode: "and" | "or", a: Value, b: Value, facts: ValueFacts): Value | undefined {
  const isAnd = opcode === "and";
  const absorbing = isAnd ? 0 : -1;
  const small = smallInteger(b);
  if (small === absorbing) return b;
  if (small === ~absorbing || a === b) return a;
  if (areComplements(a, b)) return constants.intOrSplat(a.type, absorbing);
  const dual = isAnd ? "or" : "and";
  if (otherOperand(a, dual, b) || otherOperand(b, opcode, a)) return b;
  if (otherOperand(b, dual, a) || otherOperand(a, opcode, b)) return a;
  if (a.type.bits === 1) {
    const second = impliedCondition(a, isAnd, b, facts.usesFlags);
    if (second !== undefined) return second === isAnd ? a : constants.bool(second);
    const first = impliedCondition(b, isAnd, a, facts.usesFlags);
    return first === undefined ? undefined : first === isAnd ? b : constants.bool(first);
  }
  const x = facts.knownBits(a);
  if (x.isUnknown) return undefined;
  const y = facts.knownBits(b);
  if (x.isSubsetOf(y)) return isAnd ? a : b;
  if (y.isSubsetOf(x)) return isAnd ? b : a;
  const known = isAnd ? x.and(y) : x.or(y);
  return known.isConstant ? constants.intOrSplat(a.type, known.one) : undefined;
}

function simplifyXor(a: Value, b: Value): Value | undefined {
  if (isZero(b)) return a;
  if (a === b) return zeroLike(a);
  if (areComplements(a, b)) return constants.intOrSplat(a.type, -1);
  return otherOperand(a, "xor", b) ?? otherOperand(b, "xor", a);
}

function simplifyShift(opcode: "shl" | "lshr" | "ashr", a: Value, b: Value, facts: ValueFacts): Value | undefined {
  const { bits } = a.type.scalar;
  const amount = smallInteger(b);
  if (amount === 0 || isZero(a) || bits === 1) return a;
  if (amount < 0 || amount >= bits) return constants.poison(a.type);
  if (facts.usesFlags && a.isBinary() && a.rhs === b) {
    const isShiftedBack = opcode === "shl" ? a.kind === "lshr" || a.kind === "ashr" : a.kind === "shl";
    const lossless = opcode === "shl" ? Flag.Exact : opcode === "lshr" ? Flag.NoUnsignedWrap : Flag.NoSignedWrap;
    if (isShiftedBack && a.hasFlags(lossless)) return a.lhs;
  }
  if (opcode === "ashr" && facts.signBits(a) === bits) return a;
  const shifted = facts.knownBits(a);
  if (shifted.isUnknown) return undefined;
  const known = knownBitsOfOperation(opcode, shifted, facts.knownBits(b));
  return known.isConstant ? constants.intOrSplat(a.type, known.one) : undefined;
}

function simplifyDivision(
  opcode: "udiv" | "sdiv" | "urem" | "srem",
  a: Value,
  b: Value,
  facts: ValueFacts,
): Value | undefined {
  const isQuotient = opcode === "udiv" || opcode === "sdiv";
  const isSigned = opcode === "sdiv" || opcode === "srem";
  if (isZero(b)) return constants.poison(a.type);
  if (isZero(a)) return a;
  if (isOne(b) || a.type.scalar.bits === 1) return isQuotient ? a : zeroLike(a);
  if (a === b) return constants.intOrSplat(a.type, isQuotient ? 1 : 0);
  if (opcode === "srem" && smallInteger(b) === -1) return zeroLike(a);
  if (!isQuotient && a.kind === opcode && a.isBinary() && a.rhs === b) return a;
  if (facts.usesFlags && a.kind === "mul" && a.hasFlags(isSigned ? Flag.NoSignedWrap : Flag.NoUnsignedWrap)) {
    const factor = otherOperand(a, "mul", b);
    if (factor !== undefined) return isQuotient ? factor : zeroLike(a);
  }
  const dividend = facts.knownBits(a);
  const divisor = facts.knownBits(b);
  const isSmaller = dividend.smallMaximum < divisor.smallMinimum && (!isSigned || divisor.isNonNegative);
  return isSmaller ? (isQuotient ? zeroLike(a) : a) : undefined;
}

function simplifyFloat(opcode: BinaryOpcode, a: Value, b: Value, flags: number): Value | undefined {
  const constant = splatOf(b) ?? b;
  const ignoresSign = (flags & Flag.NoSignedZeros) !== 0;
  const isNumber = (flags & Flag.NoNaNs) !== 0;
  if (opcode === "fsub" && a === b && isNumber) return zeroLike(a);
  if (constant.kind !== "float") return undefined;
  const { bits, type } = constant;
  const isNegativeZero = negateFloat(type.format, bits) === 0n;
  // Adding +0 turns -0 into +0, but a converted integer is never -0.
  const isZeroAndHarmless =
    (bits === 0n || isNegativeZero) && (ignoresSign || a.kind === "sitofp" || a.kind === "uitofp");
  if (opcode === "fadd") return isNegativeZero || isZeroAndHarmless ? a : undefined;
  if (opcode === "fsub") return bits === 0n || isZeroAndHarmless ? a : undefined;
  if (opcode === "fmul" && bits === 0n && isNumber && ignoresSign) return b;
  return opcode !== "frem" && bits === floatFromNumber(type.format, 1) ? a : undefined;
}

function isCommutative(opcode: BinaryOpcode): boolean {
  return (
    opcode === "add" ||
    opcode === "mul" ||
    opcode === "and" ||
    opcode === "or" ||
    opcode === "xor" ||
    opcode === "fadd" ||
    opcode === "fmul"
  );
}

/** A constant or existing value that can stand for `opcode a, b` with the given flags. */
export function simplifyBinary(
  opcode: BinaryOpcode,
  a: Value,
  b: Value,
  facts: ValueFacts,
  flags = 0,
): Value | undefined {
  if (a.isConstant()) {
    const folded = b.isConstant() ? foldBinary(opcode, a, b, facts.layout) : undefined;
    if (folded !== undefined) return folded;
    if (isCommutative(opcode) && (!b.isConstant() || (b.kind === "expression" && a.kind !== "expression"))) {
      return simplifyBinary(opcode, b, a, facts, flags);
    }
  }
  if (a.kind === "poison" || b.kind === "poison") return constants.poison(a.type);
  if (a.kind === "undef" || b.kind === "undef") {
    if (opcode === "add" || opcode === "sub" || opcode === "xor") return constants.undef(a.type);
    return simplifyBinary(
      opcode,
      a.kind === "undef" ? zeroLike(a) : a,
      b.kind === "undef" ? zeroLike(b) : b,
      facts,
      flags,
    );
  }
  switch (opcode) {
    case "add":
      return simplifyAdd(a, b);
    case "sub":
      return simplifySub(a, b, facts);
    case "mul":
      if (facts.usesFlags && (a.kind === "sdiv" || a.kind === "udiv") && a.rhs === b && a.hasFlags(Flag.Exact))
        return a.lhs;
      return isZero(b) ? b : isOne(b) ? a : undefined;
    case "and":
    case "or":
      return simplifyBitwise(opcode, a, b, facts);
    case "xor":
      return simplifyXor(a, b);
    case "shl":
    case "lshr":
    case "ashr":
      return simplifyShift(opcode, a, b, facts);
    case "udiv":
    case "sdiv":
    case "urem":
    case "srem":
      return simplifyDivision(opcode, a, b, facts);
    default:
      return simplifyFloat(opcode, a, b, facts.usesFlags ? flags : 0);
  }
}
