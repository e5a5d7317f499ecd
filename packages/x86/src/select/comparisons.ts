// Puts an `i1` into the flags. A comparison is made afresh just before each instruction that tests it, so its flags
// never live long; a peephole drops the repeats. Only what arithmetic leaves in the flags travels between nodes.
import type { RuleFamily } from "@ordo/codegen";
import {
  type DagNode,
  Flag,
  type FloatPredicate,
  floatPredicates,
  type IntPredicate,
  intPredicates,
  isZero,
  types,
} from "@ordo/core";
import { Condition, negate } from "../machine/conditions.ts";
import { addressOf, isFoldableLoad } from "./addresses.ts";
import { countOf } from "./bits.ts";
import type { Code } from "./code.ts";
import { isZeroExtended } from "./extensions.ts";
import { exact, type General, type Held, imm, immediateOf, isImmediate, working } from "./operands.ts";
import { flagRule, type Rules, rule } from "./rule.ts";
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
  if (value.type.bits !== 1) return false;
  if (value.kind !== "icmp") return value.kind === "trunc" || conditionLeftBy(value) === Condition.Below;
  const { predicate } = value;
  if (predicate === "eq") return value.operand1.small === 0 && value.operand0.kind !== "and";
  return predicate === "ult" || (predicate === "ugt" && value.operand1.kind !== "int");
}

/** An operand of `compare`, which may stay in memory only if the comparison is made just this once. */
export function compared(code: Code, compare: DagNode, operand: DagNode): DagNode | Held {
  return compare.hasOneUse || operand.kind === "int" ? operand : code.use(operand);
}

function compareWithConstant(code: Code, compare: DagNode, x: DagNode, constant: number, isSigned: boolean): void {
  const { bits } = x.type;
  const isWidened = bits < 32 && !isSigned && (bits === 16 || code.wordBits === 32) && isZeroExtended(code, x);
  // This spares a byte register, or the slow prefix of a 16-bit immediate.
  if (isWidened && !(compare.hasOneUse && isFoldableLoad(code, x)))
    code.op("cmp", 32, code.use(x), imm(constant & ((1 << bits) - 1)));
  else code.op("cmp", exact(x), compared(code, compare, x), imm(constant));
}

/** Comparisons with -1, 0 and 1 that a comparison with zero answers, by the constant plus one. */
const CONDITIONS_AGAINST_ZERO: readonly Readonly<Partial<Record<IntPredicate, number>>>[] = [
  { sgt: Condition.NoSign, sle: Condition.Sign },
  { slt: Condition.Sign, sge: Condition.NoSign, ugt: Condition.NotEqual },
  { slt: Condition.LessOrEqual, sge: Condition.Greater, ult: Condition.Equal },
];

function compareIntegers(code: Code, compare: DagNode, written: IntPredicate, x: DagNode, y: DagNode): number {
  const { isSigned, swapped } = intPredicates[written];
  // In a register `true` is 1, where its signed value is -1.
  const predicate = isSigned && x.type === types.i1 ? swapped : written;
  if (!isImmediate(y)) {
    code.op("cmp", exact(x), compared(code, compare, x), compared(code, compare, y));
    return INTEGER_CONDITIONS[predicate];
  }
  const constant = immediateOf(y);
  const againstZero = constant >= -1 && constant <= 1 ? CONDITIONS_AGAINST_ZERO[constant + 1][predicate] : undefined;
  compareWithConstant(code, compare, x, againstZero === undefined ? constant : 0, isSigned);
  return againstZero ?? INTEGER_CONDITIONS[predicate];
}

/** Leaves a comparison that {@link isBelowTest} in the carry flag. Only zero is below 1. */
function compareIntoCarry(code: Code, compare: DagNode): number {
  const { predicate, operand0, operand1 } = compare;
  const [x, y] = predicate === "ugt" ? [operand1, operand0] : [operand0, operand1];
  if (isImmediate(y)) compareWithConstant(code, compare, x, predicate === "eq" ? 1 : immediateOf(y), false);
  else code.op("cmp", exact(x), compared(code, compare, x), compared(code, compare, y));
  return Condition.Below;
}

function testBit(code: Code, x: DagNode, index: DagNode): number {
  code.op("bt", working(x), code.use(x), countOf(code, index));
  return Condition.Below;
}

/** Leaves the lowest bit of `x` in the carry flag. A shift that only serves to put it there is not made. */
function bitIntoCarry(code: Code, x: DagNode): number {
  const isShifted = x.kind === "lshr" && x.hasOneUse;
  if (isShifted && x.operand1.kind !== "int") return testBit(code, x.operand0, x.operand1);
  const index = isShifted ? x.operand1.small & (x.type.bits - 1) : 0;
  code.op("bt", index < 32 ? 32 : 64, code.use(isShifted ? x.operand0 : x), imm(index));
  return Condition.Below;
}

/** Tests the bits of `x` under a constant mask, and returns the condition that some are set. */
function testMask(code: Code, compare: DagNode, x: DagNode, mask: number): number {
  const { bits } = x.type;
  const unsigned = bits < 32 ? mask & ((1 << bits) - 1) : mask;
  const address = compare.hasOneUse && isFoldableLoad(code, x) ? addressOf(code, x) : null;
  const byte = address === null ? 0 : (31 - Math.clz32(unsigned & -unsigned)) >> 3;
  if (unsigned > 0 && unsigned >>> (8 * byte) < 256 && (address !== null || code.wordBits === 64))
    code.op("test", 8, address?.clone(byte) ?? code.use(x), imm((unsigned << (24 - 8 * byte)) >> 24));
  else if (address !== null && bits < 32) code.op("test", exact(x), address, imm(unsigned));
  else code.op("test", bits === 64 && mask < 0 ? 64 : 32, address ?? code.use(x), imm(unsigned | 0));
  return Condition.NotEqual;
}

/** Tests a mask that is too wide for an immediate, if a shift makes it one. */
function testWideMask(code: Code, x: DagNode, mask: bigint): number | null {
  const lowest = (mask & -mask).toString(2).length - 1;
  const field = mask >> BigInt(lowest);
  if (field === 1n) {
    code.op("bt", 64, code.use(x), imm(lowest));
    return Condition.Below;
  }
  const isRest = field + 1n === 1n << BigInt(64 - lowest);
  if (!isRest && field >> 32n !== 0n) return null;
  const shifted = code.op("shr", 64, x, imm(lowest));
  if (isRest || field === 0xffffffffn) code.op("cmp", isRest ? 64 : 32, shifted, imm(0));
  else code.op("test", 32, shifted, imm(Number(field) | 0));
  return Condition.NotEqual;
}

/** The condition for `compare`, which is with zero, from the one under which some bit is set. */
function whether(compare: DagNode, someSet: number | null): number | null {
  return someSet === null || compare.predicate === "ne" ? someSet : negate(someSet);
}

function compareFloats(code: Code, compare: DagNode): number {
  let predicate = compare.floatPredicate;
  const isSwapped = FLOAT_CONDITIONS[predicate] === undefined;
  const x = compare.operand(isSwapped ? 1 : 0);
  let y = compare.operand(isSwapped ? 0 : 1);
  if (isSwapped) predicate = floatPredicates[predicate].swapped;
  if (x === y || compare.hasFlags(Flag.NoNaNs)) {
    if (predicate === "oeq") predicate = x === y ? "ord" : "ueq";
    else if (predicate === "une") predicate = x === y ? "uno" : "one";
  }
  if ((predicate === "ord" || predicate === "uno") && y.kind === "float" && isZero(y.constant)) y = x;
  if (x.type === types.x86_fp80) compareOnX87(code, x, y);
  else code.op(x.type.bits === 64 ? "ucomisd" : "ucomiss", 0, x, x === y ? code.use(y) : compared(code, compare, y));
  return FLOAT_CONDITIONS[predicate]!;
}

/** The rules that put an `i1` into the flags without computing it. */
// biome-ignore format: a rule reads best on one line
export const CONDITIONS: RuleFamily<Code, number> = { on: ["i1"], rules: {
  "test-shifted-bit": flagRule("icmp:eq|ne(and:once(lshr:once(x, n:variable), 1), 0)",
    (code, { node, x, n }) => whether(node, testBit(code, x, n))),
  "test-mask": flagRule("icmp:eq|ne(and:once(x, k@int:imm|u32), 0)",
    (code, { node, x, k }) => whether(node, testMask(code, node, x, k.small))),
  "test-wide-mask": flagRule("icmp:eq|ne(and:once(x, k@int), 0)",
    (code, { node, x, k }) => whether(node, testWideMask(code, x, k.value))),
  "test-bit": flagRule("icmp:eq|ne(and:once(x, shl:once(1, n)), 0)",
    (code, { node, x, n }) => whether(node, testBit(code, x, n))),
  "test": flagRule("icmp:eq|ne(and:once(x, y), 0)", (code, { node, x, y }) => {
    code.op("test", exact(x), compared(code, node, x), compared(code, node, y));
    return whether(node, Condition.NotEqual);
  }),
  "compare-constant-first": flagRule("icmp(k@int, x)",
    (code, { node, k, x }) => compareIntegers(code, node, intPredicates[node.predicate].swapped, x, k)),
  "compare": flagRule("icmp(x, y)", (code, { node, x, y }) => compareIntegers(code, node, node.predicate, x, y)),
  "compare-floats": flagRule("fcmp", (code, { node }) => compareFloats(code, node)),
  "left-in-flags": flagRule("result|sborrow:flag", (code, { node }) => {
    code.selection.readFlags(node);
    return conditionLeftBy(node);
  }),
  "shifted-bit": flagRule("trunc(lshr:once(x, n:variable))", (code, { x, n }) => testBit(code, x, n)),
  "low-bit": flagRule("trunc(x)", (code, { node, x }) => testMask(code, node, x, 1)),
  "opposite": flagRule("xor(c, -1)",
    (_, { node, c }) => c.kind !== "xor" && (node.hasOneUse || conditionLeftBy(c) >= 0),
    (code, { c }) => negate(setFlags(code, c))),
} };

/** Sets the flags from an `i1` in a register, so that `condition` holds exactly if it is true. */
export function testBoolean(code: Code, value: General, condition: number): number {
  if (condition === Condition.Below) code.op("bt", 32, value, imm(0));
  else if (condition === Condition.Overflow) code.op("add", 8, value, imm(127));
  else if (condition === Condition.Less) code.op("neg", 8, value);
  else if (condition === Condition.Equal) code.op("cmp", 8, value, imm(1));
  else if (code.wordBits === 64) code.op("cmp", 8, value, imm(0));
  else code.op("test", 32, value, imm(1));
  return condition;
}

/** Makes the flags hold the `i1` `value`, and returns the condition under which it is true: `wanted`, if given. */
export function setFlags(code: Code, value: DagNode, wanted?: typeof Condition.Below): number {
  if (wanted !== undefined && !isBelowTest(value)) return testBoolean(code, code.use(value), wanted);
  if (wanted !== undefined && value.kind === "icmp") return compareIntoCarry(code, value);
  if (wanted !== undefined && value.kind === "trunc") return bitIntoCarry(code, value.operand0);
  const condition = code.conditions.apply(code, value, code.selection.noteRule);
  return condition ?? testBoolean(code, code.use(value), Condition.NotEqual);
}

/** Whether `condition` holds, as an `i1`. */
export function saveCondition(code: Code, condition: number): General {
  if (condition < Condition.OrderedEqual) {
    const result = code.op("set", 0);
    code.last.condition = condition;
    return result;
  }
  const isEqual = condition === Condition.OrderedEqual;
  const zero = saveCondition(code, isEqual ? Condition.Equal : Condition.NotEqual);
  return code.op(isEqual ? "and" : "or", 8, zero, saveCondition(code, isEqual ? Condition.NoParity : Condition.Parity));
}

/** Comparisons whose result is wanted in a register. */
export const COMPARISONS: Rules = {
  on: ["i1"],
  rules: { "save-comparison": rule("icmp|fcmp", (code, { node }) => saveCondition(code, setFlags(code, node))) },
};
