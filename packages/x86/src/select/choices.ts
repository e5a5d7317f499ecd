// Choosing between two values without a branch: `select`, minimum, maximum and absolute value.
import { Address } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import { Condition, negate } from "../machine/conditions.ts";
import { VECTOR_SELECT } from "../machine/pseudos.ts";
import { isFoldableLoad } from "./addresses.ts";
import type { Code } from "./code.ts";
import { saveCondition, setFlags } from "./comparisons.ts";
import { maskFromBoolean } from "./extensions.ts";
import { exact, type General, type Vector, working } from "./operands.ts";
import { type Rules, rule } from "./rule.ts";

/** `ifTrue` if the flags say `condition`, and otherwise `ifFalse`. */
export function conditionalMove(
  code: Code,
  width: 32 | 64,
  condition: number,
  ifTrue: General | DagNode,
  ifFalse: General | DagNode,
): General {
  const result = code.op("cmov", width, ifFalse, ifTrue);
  code.last.condition = condition;
  return result;
}

/** Computes a choice between two close constants from the condition as a number. */
function betweenConstants(code: Code, condition: DagNode, x: DagNode, y: DagNode): General | null {
  const distance = Math.abs(x.small - y.small);
  if (distance !== 1 && distance !== 2 && distance !== 4 && distance !== 8) return null;
  const holds = setFlags(code, condition);
  const bit = code.op("movzb", 32, saveCondition(code, x.small > y.small ? holds : negate(holds)));
  const sum = new Address(distance <= 2 ? bit : -1, Math.min(x.small, y.small));
  if (distance === 1 && sum.displacement === 0) return bit;
  code.widened(bit, working(x));
  if (distance >= 2) sum.index = bit;
  if (distance > 2) sum.scale = distance;
  return code.op("lea", working(x), sum);
}

function chooseInteger(code: Code, condition: DagNode, x: DagNode, y: DagNode): General {
  const width = working(x);
  const holds = setFlags(code, condition);
  if (holds < Condition.OrderedEqual) {
    const isInverted = isFoldableLoad(code, y);
    return conditionalMove(code, width, isInverted ? negate(holds) : holds, isInverted ? y : x, isInverted ? x : y);
  }
  const [ifEqual, otherwise] = (holds === Condition.OrderedEqual ? [x, y] : [y, x]).map((arm) => code.use(arm));
  const ifOrdered = conditionalMove(code, width, Condition.NotEqual, otherwise, ifEqual);
  return conditionalMove(code, width, Condition.Parity, otherwise, ifOrdered);
}

/** The condition under which the second operand is the answer. */
const SECOND_WINS = {
  umin: Condition.AboveOrEqual,
  umax: Condition.Below,
  smin: Condition.GreaterOrEqual,
  smax: Condition.Less,
};

/** Choices between integers. */
// biome-ignore format: a rule reads best on one line
export const INTEGER_CHOICES: Rules = { on: ["integer"], rules: {
  "mask-of-carry": rule("select:i8|i16|i32|i64(c:below, -1, 0)",
    (code, { node, c }) => maskFromBoolean(code, working(node), c)),
  "choose-close-constants": rule("select:i8|i16|i32|i64(c, x@int:imm, y@int:imm)",
    (code, { c, x, y }) => betweenConstants(code, c, x, y)),
  "choose": rule("select(c, x, y)", (code, { c, x, y }) => chooseInteger(code, c, x, y)),
  "extremum": rule("umin|umax|smin|smax(x, y)", (code, { node, x, y }) => {
    const [first, second] = [code.use(x), code.use(y)];
    code.op("cmp", exact(x), first, y);
    return conditionalMove(code, working(x), SECOND_WINS[node.kind], second, first);
  }),
  "absolute": rule("abs(x)",
    (code, { x }) => conditionalMove(code, working(x), Condition.Sign, code.use(x), code.op("neg", exact(x), x))),
} };

function chooseByBranch(code: Code, condition: DagNode, x: DagNode, y: DagNode): Vector {
  let holds = setFlags(code, condition);
  if (holds >= Condition.OrderedEqual) {
    saveCondition(code, holds);
    holds = Condition.NotEqual;
  }
  const result = code.produce(VECTOR_SELECT, code.freshVector(), [code.use(y), code.use(x)], code.vectorWidth);
  code.last.condition = holds;
  return result;
}

/** What is left of choices in SSE registers, once the rules for floats have had their turn. */
export const OTHER_CHOICES: Rules = {
  on: ["float", "vector"],
  rules: { "choose-by-branch": rule("select(c, x, y)", (code, { c, x, y }) => chooseByBranch(code, c, x, y)) },
};
