// Puts an `i1` into the flags. A comparison is made afresh just before each instruction that tests it, so its flags
// never live long; a peephole drops the repeats. Only what arithmetic leaves in the flags travels between nodes.
import type { Register } from "@ordo/codegen";
import {
  type DagNode,
  Flag,
  type FloatPredicate,
  floatPredicates,
  type IntPredicate,
  intPredicates,
  types,
} from "@ordo/core";
import { Condition, negate } from "../machine/conditions.ts";
import { addressOf, isFoldableLoad } from "./addresses.ts";
import { countOf, singleBitIndex } from "./bits.ts";
import { type Code, immediateOf, isImmediate, type Source, workingWidth } from "./code.ts";
import { isZeroExtended } from "./extensions.ts";
import { floatSourceOf, scalarSuffix } from "./floats.ts";
import { compareOnX87 } from "./x87.ts";

const INTEGER_CONDITIONS: Readonly<Record<IntPredicate, number>> = {
  eq: Condition.Equal,
  ne: Condition.NotEqual,
  ugt: Condition.Above,
  uge: Condition.AboveOrEqual,
  ult: Condition.Below,
  ule: Condition.BelowOrEqual,
  sgt: Condition.Greater,
  sge: Condition.GreaterOrEqual,
  slt: Condition.Less,
  sle: Condition.LessOrEqual,
};

/** An unordered comparison sets the zero, parity and carry flags. The predicates left out exchange their operands. */
const FLOAT_CONDITIONS: Readonly<Partial<Record<FloatPredicate, number>>> = {
  oeq: Condition.OrderedEqual,
  une: Condition.UnorderedOrNotEqual,
  ogt: Condition.Above,
  oge: Condition.AboveOrEqual,
  ult: Condition.Below,
  ule: Condition.BelowOrEqual,
  one: Condition.NotEqual,
  ueq: Condition.Equal,
  ord: Condition.NoParity,
  uno: Condition.Parity,
};

/** The condition under which the second result of each kind is true. */
const RESULT_CONDITIONS: Readonly<Record<string, number>> = {
  addcarry: Condition.Below,
  subborrow: Condition.Below,
  saddoverflow: Condition.Overflow,
  ssuboverflow: Condition.Overflow,
  smuloverflow: Condition.Overflow,
  umuloverflow: Condition.Overflow,
  cmpxchg: Condition.Equal,
};

/** The condition in which the instruction that computes `value` leaves it, or -1 if it leaves none. */
export function conditionLeftBy(value: DagNode): number {
  if (value.kind === "sborrow") return Condition.Less;
  return value.kind === "result" && value.type === types.i1 ? (RESULT_CONDITIONS[value.operand0.kind] ?? -1) : -1;
}

/** Whether `value` is an `i1` that can be had in the carry flag with no extra instruction. */
export function isBelowTest(value: DagNode): boolean {
  if (value.kind !== "icmp") return conditionLeftBy(value) === Condition.Below;
  const { predicate } = value;
  if (predicate === "eq") return value.operand1.small === 0 && value.operand0.kind !== "and";
  return predicate === "ult" || (predicate === "ugt" && value.operand1.kind !== "int");
}

/** The operand of a comparison: in memory, if the comparison is made only this once. */
function comparedSource(code: Code, compare: DagNode, operand: DagNode): Source {
  return compare.hasOneUse && isFoldableLoad(code, operand) ? addressOf(code, operand) : code.use(operand);
}

function emitWithImmediate(code: Code, stem: string, width: number, source: Source, immediate: number): void {
  if (typeof source === "number") code.emit(stem, "ri", width, [source], null, immediate);
  else code.emit(stem, "mi", width, [], source, immediate);
}

function compareWithImmediate(
  code: Code,
  compare: DagNode,
  value: DagNode,
  immediate: number,
  isSigned: boolean,
): void {
  const { bits } = value.type;
  const source = comparedSource(code, compare, value);
  if (
    bits < 32 &&
    typeof source === "number" &&
    !isSigned &&
    isZeroExtended(code, value) &&
    (bits === 16 || code.wordBits === 32)
  ) {
    // This spares a byte register, or the slow prefix of a 16-bit immediate.
    code.emit("cmp", "ri", 32, [source], null, immediate & ((1 << bits) - 1));
  } else emitWithImmediate(code, "cmp", Math.max(bits, 8), source, immediate);
}

function emitCompare(code: Code, stem: string, compare: DagNode, lhs: DagNode, rhs: DagNode): void {
  const width = Math.max(lhs.type.bits, 8);
  const right = comparedSource(code, compare, rhs);
  if (typeof right !== "number") {
    code.emit(stem, "rm", width, [code.use(lhs)], right);
    return;
  }
  const left = comparedSource(code, compare, lhs);
  if (typeof left === "number") code.emit(stem, "rr", width, [left, right]);
  else code.emit(stem, "mr", width, [right], left);
}

function testBit(code: Code, value: DagNode, index: DagNode): number {
  const width = workingWidth(value.type);
  code.emit("bt", "rr", width, [code.use(value), countOf(code, index, width)]);
  return Condition.Below;
}

/** Tests the bits of `value` under a constant mask, and returns the condition that some are set. */
function testMask(code: Code, compare: DagNode, value: DagNode, mask: number): number {
  const { bits } = value.type;
  const unsigned = bits < 32 ? mask & ((1 << bits) - 1) : mask;
  const width = bits === 64 && mask < 0 ? 64 : 32;
  const source = comparedSource(code, compare, value);
  const isInMemory = typeof source !== "number";
  const byte = isInMemory ? (31 - Math.clz32(unsigned & -unsigned)) >> 3 : 0;
  if (unsigned > 0 && unsigned >>> (8 * byte) < 256 && (isInMemory || code.wordBits === 64)) {
    if (isInMemory) source.displacement += byte;
    emitWithImmediate(code, "test", 8, source, (unsigned << (24 - 8 * byte)) >> 24);
  } else emitWithImmediate(code, "test", isInMemory ? Math.min(bits, width) : width, source, unsigned | 0);
  return Condition.NotEqual;
}

/** Tests a mask that is too wide for an immediate, if a shift makes it one; otherwise returns -1. */
function testWideMask(code: Code, value: DagNode, mask: bigint): number {
  const lowest = (mask & -mask).toString(2).length - 1;
  const field = mask >> BigInt(lowest);
  if (field === 1n) {
    code.emit("bt", "ri", 64, [code.use(value)], null, lowest);
    return Condition.Below;
  }
  const isRest = field + 1n === 1n << BigInt(64 - lowest);
  if (!isRest && field >> 32n !== 0n) return -1;
  const shifted = code.withImmediate("shr", 64, code.use(value), lowest);
  if (isRest || field === 0xffffffffn) code.emit("cmp", "ri", isRest ? 64 : 32, [shifted], null, 0);
  else code.emit("test", "ri", 32, [shifted], null, Number(field) | 0);
  return Condition.NotEqual;
}

/** Tests an `and` without computing it, and returns the condition that it is not zero. */
function testAnd(code: Code, compare: DagNode, and: DagNode): number {
  const lhs = and.operand0;
  const rhs = and.operand1;
  const mask = rhs.small;
  if (mask === 1 && lhs.kind === "lshr" && lhs.hasOneUse && lhs.operand1.kind !== "int") {
    return testBit(code, lhs.operand0, lhs.operand1);
  }
  if (isImmediate(rhs) || (mask > 0 && mask < 2 ** 32)) return testMask(code, compare, lhs, mask);
  if (rhs.kind === "int") {
    const condition = testWideMask(code, lhs, rhs.value);
    if (condition >= 0) return condition;
  }
  if (singleBitIndex(rhs) !== null) return testBit(code, lhs, rhs.operand1);
  if (singleBitIndex(lhs) !== null) return testBit(code, rhs, lhs.operand1);
  emitCompare(code, "test", compare, lhs, rhs);
  return Condition.NotEqual;
}

/** Comparisons with -1, 0 and 1 that a comparison with zero answers, by the constant plus one. */
const CONDITIONS_AGAINST_ZERO: readonly Readonly<Partial<Record<IntPredicate, number>>>[] = [
  { sgt: Condition.NoSign, sle: Condition.Sign },
  { slt: Condition.Sign, sge: Condition.NoSign, ugt: Condition.NotEqual },
  { slt: Condition.LessOrEqual, sge: Condition.Greater, ult: Condition.Equal },
];

function compareIntegers(code: Code, compare: DagNode, wantsBelow: boolean): number {
  let { predicate } = compare;
  const isSwapped = wantsBelow ? predicate === "ugt" : compare.operand0.kind === "int";
  const lhs = compare.operand(isSwapped ? 1 : 0);
  const rhs = compare.operand(isSwapped ? 0 : 1);
  if (isSwapped) predicate = intPredicates[predicate].swapped;
  // In a register `true` is 1, where its signed value is -1.
  if (lhs.type === types.i1 && intPredicates[predicate].isSigned) predicate = intPredicates[predicate].swapped;
  if (!isImmediate(rhs)) {
    emitCompare(code, "cmp", compare, lhs, rhs);
    return INTEGER_CONDITIONS[predicate];
  }
  const constant = immediateOf(rhs);
  if (wantsBelow) {
    compareWithImmediate(code, compare, lhs, predicate === "eq" ? 1 : constant, false);
    return Condition.Below;
  }
  if (constant === 0 && lhs.kind === "and" && lhs.hasOneUse && lhs.type.bits > 1) {
    if (predicate === "ne") return testAnd(code, compare, lhs);
    if (predicate === "eq") return negate(testAnd(code, compare, lhs));
  }
  const againstZero = constant >= -1 && constant <= 1 ? CONDITIONS_AGAINST_ZERO[constant + 1][predicate] : undefined;
  compareWithImmediate(code, compare, lhs, againstZero === undefined ? constant : 0, intPredicates[predicate].isSigned);
  return againstZero ?? INTEGER_CONDITIONS[predicate];
}

function compareFloats(code: Code, compare: DagNode): number {
  let predicate = compare.floatPredicate;
  const isSwapped = FLOAT_CONDITIONS[predicate] === undefined;
  const lhs = compare.operand(isSwapped ? 1 : 0);
  let rhs = compare.operand(isSwapped ? 0 : 1);
  if (isSwapped) predicate = floatPredicates[predicate].swapped;
  if (lhs === rhs || compare.hasFlags(Flag.NoNaNs)) {
    if (predicate === "oeq") predicate = lhs === rhs ? "ord" : "ueq";
    else if (predicate === "une") predicate = lhs === rhs ? "uno" : "one";
  }
  const asksForNaN = predicate === "ord" || predicate === "uno";
  if (asksForNaN && rhs.kind === "float" && rhs.constant.kind === "float" && rhs.constant.bits === 0n) rhs = lhs;
  if (lhs.type === types.x86_fp80) compareOnX87(code, lhs, rhs);
  else {
    const stem = `ucomi${scalarSuffix(lhs.type)}`;
    const source = compare.hasOneUse && lhs !== rhs ? floatSourceOf(code, rhs) : code.use(rhs);
    if (typeof source === "number") code.emit(stem, "xx", 0, [code.use(lhs), source]);
    else code.emit(stem, "xm", 0, [code.use(lhs)], source);
  }
  return FLOAT_CONDITIONS[predicate]!;
}

/** Sets the flags from an `i1` in a register, so that `condition` holds exactly if it is true. */
export function testBoolean(code: Code, value: Register, condition: number): number {
  if (condition === Condition.Below) code.emit("bt", "ri", 32, [value], null, 0);
  else if (condition === Condition.Overflow) code.withImmediate("add", 8, value, 127);
  else if (condition === Condition.Less) code.inPlace("neg", 8, value);
  else if (condition === Condition.Equal) code.emit("cmp", "ri", 8, [value], null, 1);
  else if (code.wordBits === 64) code.emit("cmp", "ri", 8, [value], null, 0);
  else code.emit("test", "ri", 32, [value], null, 1);
  return condition;
}

/**
 * Makes the flags hold the `i1` `value`, and returns the condition under which it is true. If `wanted` is
 * `Condition.Below`, that is the condition.
 */
export function setFlags(code: Code, value: DagNode, wanted = -1): number {
  if (wanted >= 0 && !isBelowTest(value)) return testBoolean(code, code.use(value), wanted);
  if (value.kind === "icmp") return compareIntegers(code, value, wanted >= 0);
  const left = conditionLeftBy(value);
  if (left >= 0) {
    code.selection.readFlags(value);
    return left;
  }
  if (value.kind === "fcmp") return compareFloats(code, value);
  if (value.kind === "trunc") {
    const whole = value.operand0;
    const isShifted = whole.kind === "lshr" && whole.hasOneUse && whole.operand1.kind !== "int";
    return isShifted ? testBit(code, whole.operand0, whole.operand1) : testMask(code, value, whole, 1);
  }
  if (value.kind === "xor" && value.operand1.small === -1 && value.operand0.kind !== "xor") {
    if (value.hasOneUse || conditionLeftBy(value.operand0) >= 0) return negate(setFlags(code, value.operand0));
  }
  return testBoolean(code, code.use(value), Condition.NotEqual);
}

/** Stores whether `condition` holds as an `i1`. */
export function saveCondition(code: Code, condition: number, target = code.fresh(8)): Register {
  if (condition < Condition.OrderedEqual) {
    code.emit("set", "r", 0, [target]).condition = condition;
    return target;
  }
  const isEqual = condition === Condition.OrderedEqual;
  const zero = saveCondition(code, isEqual ? Condition.Equal : Condition.NotEqual);
  const parity = saveCondition(code, isEqual ? Condition.NoParity : Condition.Parity);
  return code.binary(isEqual ? "and" : "or", 8, zero, parity, target);
}

/** Selects `icmp` and `fcmp`, where the result is wanted in a register. */
export function selectComparison(code: Code, node: DagNode): void {
  saveCondition(code, setFlags(code, node), code.define(node));
}
