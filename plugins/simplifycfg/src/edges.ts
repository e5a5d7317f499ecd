// What a block's branch will do, given the edge by which the block is entered. The phis take that edge's values, the
// few instructions that lead to the condition are simplified with them, and the branches on the way there are asked.
import {
  impliedCompare,
  impliedCondition,
  simplifyInstruction,
  simplifyIntCompare,
  type ValueFacts,
} from "@ordo/analysis";
import { type Block, constants, foldIntCompare, type IntPredicate, type Value } from "@ordo/core";
import { chosenSuccessor } from "@ordo/transform";

const MAX_EXPRESSION_DEPTH = 4;
const MAX_EDGES_BACK = 6;

/** The constant that taking the edge from `source` to `target` shows `value` to be. */
function constantOnEdge(value: Value, source: Block, target: Block): Value | undefined {
  const { terminator } = source;
  if (terminator.kind === "switch" && terminator.condition === value) {
    const index = terminator.successors.indexOf(target);
    return index > 0 && terminator.successors.lastIndexOf(target) === index ? terminator.cases[index - 1] : undefined;
  }
  if (terminator.kind !== "condbr" || terminator.trueTarget === terminator.falseTarget) return undefined;
  const { condition } = terminator;
  const isTrue = terminator.trueTarget === target;
  if (value.type.bits === 1) {
    const implied = impliedCondition(condition, isTrue, value);
    return implied === undefined ? undefined : constants.bool(implied);
  }
  const isEqual =
    condition.kind === "icmp" && condition.predicate === (isTrue ? "eq" : "ne") && condition.lhs === value;
  return isEqual && condition.rhs.kind === "int" ? condition.rhs : undefined;
}

/** Evaluates values of one block for one edge into it. The block must not head a loop. */
class EdgeEvaluator {
  constructor(
    private readonly source: Block,
    private readonly block: Block,
    private readonly facts: ValueFacts,
  ) {}

  /** A constant, or a value from before the block, that equals `value`; failing that, `value` itself. */
  evaluate(value: Value, depth: number): Value {
    if (!value.isInstruction() || value.block !== this.block) return this.refine(value);
    if (value.kind === "phi") return this.refine(value.incomingFor(this.source));
    if (depth >= MAX_EXPRESSION_DEPTH || !value.isPure || value.kind === "freeze") return value;
    const operands = value.operands.map((operand) => this.evaluate(operand, depth + 1));
    const hasChanged = operands.some((operand, index) => operand !== value.operand(index));
    if (value.kind !== "icmp") return (hasChanged && simplifyInstruction(value, this.facts, operands)) || value;
    const [lhs, rhs] = operands;
    return (
      (hasChanged && simplifyIntCompare(value.predicate, lhs, rhs, this.facts)) ||
      (this.compare(value.predicate, lhs, rhs) ?? value)
    );
  }

  /** Whether an earlier branch can have tested a value. */
  private mayBeTested(value: Value): boolean {
    return !value.isConstant() && !value.hasOneUse && !(value.isInstruction() && value.block === this.block);
  }

  private refine(value: Value): Value {
    if (value.type.kind !== "int" || !this.mayBeTested(value)) return value;
    let target = this.block;
    let source: Block | undefined = this.source;
    for (let steps = 0; source !== undefined && steps < MAX_EDGES_BACK; steps++) {
      const constant = constantOnEdge(value, source, target);
      if (constant !== undefined) return constant;
      target = source;
      source = source.singlePredecessor;
    }
    return value;
  }

  private compare(predicate: IntPredicate, lhs: Value, rhs: Value): Value | undefined {
    if (lhs.isConstant() && rhs.isConstant()) return foldIntCompare(predicate, lhs, rhs, this.facts.layout);
    if (lhs.type.kind === "vector" || !this.mayBeTested(lhs)) return undefined;
    let target = this.block;
    let source: Block | undefined = this.source;
    for (let steps = 0; source !== undefined && steps < MAX_EDGES_BACK; steps++) {
      const { terminator } = source;
      if (terminator.kind === "condbr" && terminator.trueTarget !== terminator.falseTarget) {
        const implied = impliedCompare(terminator.condition, terminator.trueTarget === target, predicate, lhs, rhs);
        if (implied !== undefined) return constants.bool(implied);
      }
      target = source;
      source = source.singlePredecessor;
    }
    return undefined;
  }
}

/** Where a block that does not head a loop goes on when it is entered from `source`, if that is known. */
export function successorFrom(source: Block, block: Block, facts: ValueFacts): Block | undefined {
  const { terminator } = block;
  return chosenSuccessor(terminator, new EdgeEvaluator(source, block, facts).evaluate(terminator.operand(0), 0));
}
