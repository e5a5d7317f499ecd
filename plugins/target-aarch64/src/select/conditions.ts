// Comparisons, carries and what depends on them. A comparison is emitted with each node that reads it. Only the second
// result of arithmetic stays in the flags from one node to another.
import { type Register, type RuleFamily, type SelectionRuleMaker, SelectionRules, selectionRule } from "@ordo/codegen";
import type { DagNode } from "@ordo/core";
import { Condition, extensionOf, shiftedBy } from "../instructions/fields.ts";
import type { Name } from "../instructions/table.ts";
import { ZERO } from "../registers.ts";
import { type Code, type Input, maskOf, NODE_TESTS, type Rules, rule, SHIFTS, width } from "./code.ts";

const { eq, ne, hs, lo, mi, pl, vs, vc, hi, ls, ge, lt, gt, le } = Condition;
const INTEGER_CONDITIONS = { eq, ne, ugt: hi, uge: hs, ult: lo, ule: ls, sgt: gt, sge: ge, slt: lt, sle: le };
const FLOAT_CONDITIONS: Readonly<Record<string, number>> = {
  oeq: eq,
  ogt: gt,
  oge: ge,
  olt: mi,
  ole: ls,
  ord: vc,
  uno: vs,
  ugt: hi,
  uge: pl,
  ult: lt,
  ule: le,
  une: ne,
};
/** The condition under which the flag of each kind of node is true. The machine's carry is the opposite of a borrow. */
const FLAG_CONDITIONS: Readonly<Record<string, number>> = {
  addcarry: hs,
  subborrow: lo,
  sborrow: lt,
  saddoverflow: vs,
  ssuboverflow: vs,
};
const EXTREMES = { umin: lo, umax: hi, smin: lt, smax: gt };
const [N, Z, C, V] = [8, 4, 2, 1];
/** For each condition, flags under which it holds. */
const SATISFYING = [Z, 0, C, 0, N, 0, V, 0, C, 0, 0, N, 0, Z];

/** The condition that the node which computes `value` leaves it in, if it does. */
function conditionLeftBy(value: DagNode): number | undefined {
  return value.kind === "result" ? FLAG_CONDITIONS[value.operand0.kind] : value.kind === "sborrow" ? lt : undefined;
}

/** Makes `condition`, one of those that arithmetic leaves, hold exactly if the `i1` is true. */
function loadFlag(code: Code, value: DagNode, condition: number): void {
  if (condition === hs) code.effect("cmp#", 32, [value], 1);
  else if (condition === vs) code.effect("cmn", 32, [value, code.integer(32, 0x7fffffffn)]);
  else code.effect("cmp", 32, [ZERO, value]);
}

/** Puts the flag of a node back, after something else has destroyed it. */
export const restoreFlags = (code: Code, value: DagNode): void => loadFlag(code, value, conditionLeftBy(value)!);

function compare(code: Code, x: DagNode, y: DagNode): void {
  if (NODE_TESTS.number(y)) code.effect("cmp#", width(x), [x], y.small);
  else if (NODE_TESTS.negated(y)) code.effect("cmn#", width(x), [x], -y.small);
  else if ((y.kind === "zext" || y.kind === "sext") && y.hasOneUse && y.operand0.type.bits > 1)
    code.effect("cmp-extended", width(x), [x, y.operand0], extensionOf(y.kind === "sext", y.operand0.type.bits) << 3);
  else if (y.kind in SHIFTS && y.hasOneUse && NODE_TESTS.amount(y.operand1))
    code.effect("cmp", width(x), [x, y.operand0], shiftedBy(SHIFTS[y.kind as keyof typeof SHIFTS], y.operand1.small));
  else code.effect("cmp", width(x), [x, y]);
}

function testBits(code: Code, { predicate }: DagNode, x: DagNode, y: DagNode): number {
  const mask = maskOf(y);
  code.effect(mask === undefined ? "tst" : "tst#", width(x), mask === undefined ? [x, y] : [x], mask);
  return INTEGER_CONDITIONS[predicate];
}

/** Makes the second comparison only if the first leaves the answer open, and otherwise sets the flags to that answer. */
function compareBoth(
  code: Code,
  isAnd: boolean,
  first: DagNode,
  { predicate, operand0: x, operand1: y }: DagNode,
): number {
  const before = setFlags(code, first);
  const condition = INTEGER_CONDITIONS[predicate];
  const [open, flags] = isAnd ? [before, SATISFYING[condition ^ 1]] : [before ^ 1, SATISFYING[condition]];
  if (y.small >= 0 && y.small < 32) code.effect("ccmp#", width(x), [x], (y.small << 4) | flags, open);
  else if (y.small < 0 && y.small > -32) code.effect("ccmn#", width(x), [x], (-y.small << 4) | flags, open);
  else code.effect("ccmp", width(x), [x, y], flags, open);
  return condition;
}

function compareFloats(code: Code, predicate: string, x: DagNode, y: DagNode): number {
  if (predicate === "true" || predicate === "false") {
    code.effect("cmp", 32, [ZERO, ZERO]);
    return predicate === "true" ? eq : ne;
  }
  if (y.kind === "float" && y.constant.kind === "float" && y.constant.bits === 0n)
    code.effect("fcmp-zero", width(x), [x]);
  else code.effect("fcmp", width(x), [x, y]);
  if (predicate in FLOAT_CONDITIONS) return FLOAT_CONDITIONS[predicate];
  // "Equal" is made to look like "unordered".
  code.effect("fccmp", width(x), [x, y], V, ne);
  return predicate === "ueq" ? vs : vc;
}

const flagRule = selectionRule as SelectionRuleMaker<Code, number, keyof typeof NODE_TESTS, never>;

// biome-ignore format: a rule reads best on one line
const FLAG_RULES: RuleFamily<Code, number> = { on: ["i1"], rules: {
  "test": flagRule("icmp:eq|ne(and:once(x, y), 0)", (code, { node, x, y }) => testBits(code, node, x, y)),
  "compare": flagRule("icmp(x, y)", (code, { node, x, y }) => {
    compare(code, x, y);
    return INTEGER_CONDITIONS[node.predicate];
  }),
  "compare-floats": flagRule("fcmp(x, y)", (code, { node, x, y }) => compareFloats(code, node.floatPredicate, x, y)),
  "compare-both": flagRule("and|or:once(x@icmp|fcmp:once, y@icmp:once)", (code, { node, x, y }) => compareBoth(code, node.kind === "and", x, y)),
  "opposite": flagRule("xor(x@icmp|fcmp|result|sborrow, -1)", (code, { x }) => setFlags(code, x) ^ 1),
} };
const FLAGS = new SelectionRules([FLAG_RULES], { tests: NODE_TESTS });

/** As `setFlags`, but only for a value that is made there. */
function conditionOf(code: Code, value: DagNode): number | null {
  const left = conditionLeftBy(value);
  if (left !== undefined) code.selection.readFlags(value);
  return left ?? FLAGS.apply(code, value);
}

/** Puts an `i1` into the flags, and gives the condition under which it is true. */
export function setFlags(code: Code, value: DagNode): number {
  const condition = conditionOf(code, value);
  if (condition !== null) return condition;
  code.effect("tst#", 32, [value.kind === "trunc" ? value.operand0 : value], 1);
  return ne;
}

/** Emits arithmetic that leaves a flag, and defines those of its results that are wanted in registers. */
function withFlag(code: Code, node: DagNode, name: Name, inputs: readonly Input[], immediate = 0): void {
  const { selection } = code;
  const value = code.op(name, width(node.operand0), inputs, immediate);
  const flag = node.kind === "sborrow" ? 0 : 1;
  if (flag === 1 && code.needs(node, 0)) code.assign(selection.define(node), value);
  if (code.needs(node, flag))
    code.assign(selection.define(node.result(flag)!), code.op("cset", 32, [], 0, FLAG_CONDITIONS[node.kind]));
}

function firstLink(code: Code, node: DagNode, name: "adds" | "subs", x: DagNode, y: DagNode): void {
  if (NODE_TESTS.number(y)) withFlag(code, node, `${name}#`, [x], y.small);
  else withFlag(code, node, name, [x, y]);
}

function nextLink(code: Code, node: DagNode, name: "adcs" | "sbcs", x: DagNode, y: DagNode, carry: DagNode): void {
  const wanted = name === "adcs" ? hs : lo;
  if (conditionLeftBy(carry) === wanted) code.selection.readFlags(carry);
  else loadFlag(code, carry, wanted);
  withFlag(code, node, name, [x, y]);
}

/** `name` gives `x` if the condition holds, and otherwise what it makes of `y`. */
const choose = (code: Code, name: Name, c: DagNode, x: DagNode, y: Input, isInverted = false): Register =>
  code.op(name, width(x), [x, y], 0, setFlags(code, c) ^ (isInverted ? 1 : 0));

function branch(
  code: Code,
  { targets }: DagNode,
  name: Name,
  size: number,
  inputs: readonly Input[],
  condition: number,
  bit = 0,
): void {
  code.effect(name, size, inputs, bit, condition, code.selection.blockOf(targets[0]));
  code.effect("b", 0, [], 0, 0, code.selection.blockOf(targets[1]));
}

const branchOnBit = (code: Code, node: DagNode, x: DagNode, bit: number, condition: number): void =>
  branch(code, node, "tbz", bit < 32 ? 32 : 64, [x], condition, bit);
const isOneBit = ({ value }: DagNode): boolean => value > 0n && (value & (value - 1n)) === 0n;

// biome-ignore format: a rule reads best on one line
/** The rules that set or read the flags. */
export const CONDITIONS: Rules = { on: ["any"], rules: {
  "save-comparison": rule("icmp|fcmp", (code, { node }) => code.op("cset", 32, [], 0, setFlags(code, node))),
  "save-both": rule("and|or:i1(x@icmp|fcmp:once, y@icmp:once)", (code, { node, x, y }) => code.op("cset", 32, [], 0, compareBoth(code, node.kind === "and", x, y))),
  "spread-comparison": rule("sext:integer(c@icmp|fcmp:once)", (code, { node, c }) => code.op("csetm", width(node), [], 0, setFlags(code, c))),
  "add-condition": rule("add:integer(x, zext:once(c@icmp|fcmp|result:i1:once))", (code, { x, c }) => choose(code, "csinc", c, x, x, true)),
  "choose-one": rule("select:i8|i16|i32|i64(c, 1, y)", (code, { c, y }) => choose(code, "csinc", c, y, ZERO, true)),
  "choose-or-one": rule("select:i8|i16|i32|i64(c, x, 1)", (code, { c, x }) => choose(code, "csinc", c, x, ZERO)),
  "choose-ones": rule("select:i8|i16|i32|i64(c, -1, y)", (code, { c, y }) => choose(code, "csinv", c, y, ZERO, true)),
  "choose-or-ones": rule("select:i8|i16|i32|i64(c, x, -1)", (code, { c, x }) => choose(code, "csinv", c, x, ZERO)),
  "choose-next": rule("select:integer(c, add:once(x, 1), y)", (code, { c, x, y }) => choose(code, "csinc", c, y, x, true)),
  "choose-negation": rule("select:integer(c, sub:once(0, x), y)", (code, { c, x, y }) => choose(code, "csneg", c, y, x, true)),
  "choose": rule("select:integer(c, x, y)", (code, { c, x, y }) => choose(code, "csel", c, x, y)),
  "choose-float": rule("select:f32|f64(c, x, y)", (code, { c, x, y }) => choose(code, "fcsel", c, x, y)),
  "choose-vector": rule("select(c, x, y)", (code, { c, x, y }) => code.op("bsl", 0, [code.op("dup", 64, [code.op("csetm", 64, [], 0, setFlags(code, c))]), x, y])),
  "extreme": rule("umin|umax|smin|smax:integer(x, y)", (code, { node, x, y }) => {
    compare(code, x, y);
    return code.op("csel", width(node), [x, y], 0, EXTREMES[node.kind]);
  }),
  "magnitude": rule("abs:integer(x)", (code, { x }) => {
    code.effect("cmp#", width(x), [x]);
    return code.op("csneg", width(x), [x, x], 0, pl);
  }),

  "first-sum": rule("addcarry(x, y, 0)", (code, { node, x, y }) => firstLink(code, node, "adds", x, y)),
  "next-sum": rule("addcarry(x, y, c)", (code, { node, x, y, c }) => nextLink(code, node, "adcs", x, y, c)),
  "first-difference": rule("subborrow|sborrow(x, y, 0)", (code, { node, x, y }) => firstLink(code, node, "subs", x, y)),
  "next-difference": rule("subborrow|sborrow(x, y, c)", (code, { node, x, y, c }) => nextLink(code, node, "sbcs", x, y, c)),
  "checked-sum": rule("saddoverflow(x, y)", (code, { node, x, y }) => firstLink(code, node, "adds", x, y)),
  "checked-difference": rule("ssuboverflow(x, y)", (code, { node, x, y }) => firstLink(code, node, "subs", x, y)),

  "branch-on-bit": rule("condbr(c@icmp:eq|ne(and(x, k@int), 0))", (_, { k }) => isOneBit(k), (code, { node, c, x, k }) => branchOnBit(code, node, x, k.value.toString(2).length - 1, INTEGER_CONDITIONS[c.predicate])),
  "branch-on-zero": rule("condbr(c@icmp:eq|ne(x, 0))", (code, { node, c, x }) => branch(code, node, "cbz", width(x), [x], INTEGER_CONDITIONS[c.predicate])),
  "branch-if-negative": rule("condbr(icmp:slt(x, 0))", (code, { node, x }) => branchOnBit(code, node, x, width(x) - 1, ne)),
  "branch-unless-negative": rule("condbr(icmp:sgt(x, -1))", (code, { node, x }) => branchOnBit(code, node, x, width(x) - 1, eq)),
  "branch-on-low-bit": rule("condbr(trunc(x))", (code, { node, x }) => branchOnBit(code, node, x, 0, ne)),
  "branch": rule("condbr(c)", (code, { node, c }) => {
    const condition = conditionOf(code, c);
    return condition === null ? branch(code, node, "cbz", 32, [c], ne) : branch(code, node, "b.if", 0, [], condition);
  }),
} };
