// Choosing between two values without a branch: `select`, minimum, maximum and absolute value.
import { Address, type Register } from "@ordo/codegen";
import { type DagNode, type FloatPredicate, types } from "@ordo/core";
import { Condition, negate } from "../machine/conditions.ts";
import { VECTOR_SELECT } from "../machine/pseudos.ts";
import { isFoldableLoad } from "./addresses.ts";
import { sourceAt } from "./arithmetic.ts";
import { type Code, isImmediate, type Source, workingWidth } from "./code.ts";
import { isBelowTest, saveCondition, setFlags } from "./comparisons.ts";
import { maskFromBoolean, zeroExtend } from "./extensions.ts";
import { compareToMask, floatSourceOf, scalarSuffix } from "./floats.ts";

function conditionalMove(
  code: Code,
  width: number,
  condition: number,
  ifTrue: Source,
  ifFalse: Register,
  target: Register,
): Register {
  const move =
    typeof ifTrue === "number"
      ? code.emit("cmov", "rr", width, [target, ifFalse, ifTrue])
      : code.emit("cmov", "rm", width, [target, ifFalse], ifTrue);
  move.condition = condition;
  return target;
}

/** Computes a choice between two close constants from the condition as a number. False if they are not close. */
function selectBetweenConstants(code: Code, node: DagNode): boolean {
  const condition = node.operand0;
  const width = workingWidth(node.type);
  const ifTrue = node.operand1.small;
  const ifFalse = node.operand2.small;
  const distance = Math.abs(ifTrue - ifFalse);
  if (ifTrue === -1 && ifFalse === 0 && isBelowTest(condition)) {
    maskFromBoolean(code, width, condition, code.define(node));
    return true;
  }
  if (distance !== 1 && distance !== 2 && distance !== 4 && distance !== 8) return false;
  const holds = setFlags(code, condition);
  const flag = saveCondition(code, ifTrue > ifFalse ? holds : negate(holds));
  const least = Math.min(ifTrue, ifFalse);
  if (distance === 1 && least === 0) {
    zeroExtend(code, 8, flag, code.define(node));
    return true;
  }
  const sum = new Address(-1, least);
  const bit = zeroExtend(code, 8, flag, code.fresh(width));
  if (distance <= 2) sum.base = bit;
  if (distance >= 2) sum.index = bit;
  if (distance > 2) sum.scale = distance;
  code.unary("lea", width, sum, code.define(node));
  return true;
}

function selectInteger(code: Code, node: DagNode): void {
  const width = workingWidth(node.type);
  const areConstants = isImmediate(node.operand1) && isImmediate(node.operand2);
  if (areConstants && node.type !== types.i1 && selectBetweenConstants(code, node)) return;
  const holds = setFlags(code, node.operand0);
  const isDouble = holds >= Condition.OrderedEqual;
  const isInverted = isDouble ? holds === Condition.OrderedEqual : isFoldableLoad(code, node.operand2);
  const moved = node.operand(isInverted ? 2 : 1);
  const kept = code.use(node.operand(isInverted ? 1 : 2));
  if (isDouble) {
    const partial = conditionalMove(code, width, Condition.NotEqual, code.use(moved), kept, code.fresh(width));
    conditionalMove(code, width, Condition.Parity, code.use(moved), partial, code.define(node));
  } else {
    conditionalMove(
      code,
      width,
      isInverted ? negate(holds) : holds,
      sourceAt(code, moved, width),
      kept,
      code.define(node),
    );
  }
}

/** `min a, b` is exactly `a < b ? a : b`, and `max` likewise. For each predicate: the stem, and whether it is negated. */
const EXTREMA: Readonly<Partial<Record<FloatPredicate, readonly [string, string, boolean]>>> = {
  olt: ["min", "max", false],
  ogt: ["max", "min", false],
  uge: ["min", "max", true],
  ule: ["max", "min", true],
};

/** Selects a choice between the very floats that `compare` compares. `suffix` names their type. False for any other. */
export function selectFloatExtremum(code: Code, node: DagNode, suffix: string): boolean {
  const compare = node.operand0;
  const form = EXTREMA[compare.floatPredicate];
  if (form === undefined) return false;
  const [inOrder, exchanged, isNegated] = form;
  const first = node.operand(isNegated ? 2 : 1);
  const second = node.operand(isNegated ? 1 : 2);
  const isInOrder = first === compare.operand0 && second === compare.operand1;
  if (!isInOrder && (first !== compare.operand1 || second !== compare.operand0)) return false;
  code.sse((isInOrder ? inOrder : exchanged) + suffix, code.use(first), floatSourceOf(code, second), code.define(node));
  return true;
}

function isZeroBits({ kind, constant }: DagNode): boolean {
  return kind === "float" && constant.kind === "float" && constant.bits === 0n;
}

function selectFloatByMask(code: Code, node: DagNode): void {
  const [compare, ifTrue, ifFalse] = node.operands;
  const size = node.type.bits / 8;
  const target = code.define(node);
  const mask = compareToMask(code, compare, scalarSuffix(node.type), code.freshVector(size));
  if (isZeroBits(ifFalse)) code.sse("andps", mask, code.use(ifTrue), target);
  else if (isZeroBits(ifTrue)) code.sse("andnps", mask, code.use(ifFalse), target);
  else {
    const chosen = code.sse("andps", code.use(ifTrue), mask, code.freshVector(size));
    code.sse("orps", code.sse("andnps", mask, code.use(ifFalse), code.freshVector(size)), chosen, target);
  }
}

function selectInVectorRegister(code: Code, node: DagNode): void {
  const { type } = node;
  const condition = node.operand0;
  if (condition.kind === "fcmp" && condition.operand0.type === type && type !== types.x86_fp80) {
    if (!selectFloatExtremum(code, node, scalarSuffix(type))) selectFloatByMask(code, node);
    return;
  }
  let holds = setFlags(code, condition);
  if (holds >= Condition.OrderedEqual) {
    saveCondition(code, holds);
    holds = Condition.NotEqual;
  }
  code.append(VECTOR_SELECT, [code.define(node), code.use(node.operand2), code.use(node.operand1)]).condition = holds;
}

/** Selects `select`, of any type. */
export function selectSelect(code: Code, node: DagNode): void {
  if (node.type.kind === "int") selectInteger(code, node);
  else selectInVectorRegister(code, node);
}

/** The condition under which the second operand is the answer. */
const EXTREMUM_CONDITIONS: Readonly<Record<string, number>> = {
  umin: Condition.AboveOrEqual,
  umax: Condition.Below,
  smin: Condition.GreaterOrEqual,
  smax: Condition.Less,
};

/** Selects `umin`, `umax`, `smin` and `smax`. */
export function selectExtremum(code: Code, node: DagNode): void {
  const width = workingWidth(node.type);
  const lhs = code.use(node.operand0);
  const rhs = code.use(node.operand1);
  if (isImmediate(node.operand1)) code.emit("cmp", "ri", node.type.bits, [lhs], null, node.operand1.small);
  else code.emit("cmp", "rr", node.type.bits, [lhs, rhs]);
  conditionalMove(code, width, EXTREMUM_CONDITIONS[node.kind], rhs, lhs, code.define(node));
}

/** Selects `abs`. */
export function selectAbsolute(code: Code, node: DagNode): void {
  const value = code.use(node.operand0);
  const negated = code.inPlace("neg", node.type.bits, value);
  conditionalMove(code, workingWidth(node.type), Condition.Sign, value, negated, code.define(node));
}
