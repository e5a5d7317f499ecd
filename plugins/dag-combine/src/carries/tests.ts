/**
 * Turns an unsigned compare whose result is added, or enters a link, into the flag of a link. Where the sum or the
 * difference that the compare is about exists already, the link computes that too.
 */
import type { Dag, DagNode } from "@ordo/core";
import { findUser } from "../users.ts";
import { hasLinks, isFlag } from "./flags.ts";

/** Whether {@link turnIntoFlag} takes the node. */
export function isUnsignedTest(dag: Dag, node: DagNode): boolean {
  if (node.kind !== "icmp" || !hasLinks(dag, node.operand0.type)) return false;
  const { predicate } = node;
  if (predicate !== "eq" && predicate !== "ne") return predicate[0] === "u";
  return node.operand1.small === 0 || node.operand1.small === -1;
}

/** A compare as `left < right`, or the negation of that. */
interface Below {
  readonly left: DagNode;
  readonly right: DagNode;
  readonly isInverted: boolean;
}

/** A constant stays on the right, where machines take one. */
function asBelow(dag: Dag, compare: DagNode): Below {
  const { predicate } = compare;
  const left = compare.operand0;
  const right = compare.operand1;
  if (predicate === "ult" || predicate === "uge") return { left, right, isInverted: predicate === "uge" };
  if (predicate[0] !== "u" && right.small === -1) return { left, right, isInverted: predicate === "eq" };
  const isAbove = predicate === "ugt" || predicate === "ne";
  if (right.kind !== "int" || right.small === -1) return { left: right, right: left, isInverted: !isAbove };
  return { left, right: dag.int(right.type, right.value + 1n), isInverted: isAbove };
}

/** A link whose flag is the compare or its negation, and the node that the link's first result can replace. */
interface Test {
  readonly link: DagNode;
  readonly isInverted: boolean;
  readonly sum: DagNode | undefined;
}

const MOST_LIMBS = 16;

/** Whether `flag` is the borrow of negating, limb by limb, the words that `word` is the `or` of. */
function isNegationOf(flag: DagNode, word: DagNode, depth: number): boolean {
  if (!isFlag(flag) || depth > MOST_LIMBS) return false;
  const link = flag.operand0;
  if (link.kind !== "subborrow" || link.operand0.small !== 0) return false;
  if (link.operand2.small === 0) return link.operand1 === word;
  const last = word.kind === "or" ? word.operands.indexOf(link.operand1) : -1;
  return last >= 0 && isNegationOf(link.operand2, word.operand(1 - last), depth + 1);
}

/** A word is not zero exactly when negating it borrows. Optimizers turn the borrow of several limbs into an `or`. */
function testByNegation(dag: Dag, word: DagNode, isInverted: boolean): Test | undefined {
  const sum = findUser(word, (user) => user.kind === "sub" && user.operand0.small === 0);
  if (sum !== undefined) return { link: dag.withCarry("subborrow", sum.operand0, word), isInverted, sum };
  for (const limb of word.kind === "or" ? word.operands : []) {
    const link = findUser(limb, (user) => user.kind === "subborrow" && isNegationOf(dag.carryOf(user), word, 0));
    if (link !== undefined) return { link, isInverted, sum: undefined };
  }
  return undefined;
}

/** `x + C` carries exactly when `x` is not below `-C`, and `x + 1` also when it is zero. */
function testByAddition(dag: Dag, { left, right, isInverted }: Below): Test | undefined {
  if (right.small === 1 && left.kind === "add" && left.operand1.small === 1) {
    return { link: dag.withCarry("addcarry", left.operand0, right), isInverted, sum: left };
  }
  const negation = dag.int(right.type, -right.value);
  const sum =
    right.small === 0 ? undefined : findUser(left, (user) => user.kind === "add" && user.operand1 === negation);
  // With a borrow wanted, subtracting `C` gives the same sum.
  const link =
    sum && (isInverted ? dag.withCarry("addcarry", left, negation) : dag.withCarry("subborrow", left, right));
  return link && { link, isInverted: false, sum };
}

function testOf(dag: Dag, below: Below, avoidsNot: boolean): Test {
  const { left, right, isInverted } = below;
  const special =
    right.kind !== "int"
      ? undefined
      : ((right.small === 1 ? testByNegation(dag, left, !isInverted) : undefined) ?? testByAddition(dag, below));
  if (special !== undefined) return special;
  if (avoidsNot && isInverted && right.kind === "int" && right.small !== 0) {
    return {
      link: dag.withCarry("subborrow", dag.int(right.type, right.value - 1n), left),
      isInverted: false,
      sum: undefined,
    };
  }
  const sum = findUser(right, (user) => user.kind === "sub" && user.operand0 === left && user.operand1 === right);
  return { link: dag.withCarry("subborrow", left, right), isInverted, sum };
}

/** A sum can take an inverted flag for free, and a link cannot: for one, `avoidsNot` spends a register instead. */
export function turnIntoFlag(dag: Dag, compare: DagNode, avoidsNot: boolean): void {
  const { link, isInverted, sum } = testOf(dag, asBelow(dag, compare), avoidsNot);
  dag.replaceValue(compare, isInverted ? dag.not(dag.carryOf(link)) : dag.carryOf(link));
  if (sum !== undefined && !sum.isDead && !link.isDead) dag.replaceValue(sum, link);
}
