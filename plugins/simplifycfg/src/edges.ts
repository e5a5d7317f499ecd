// What a block's branch will do, given the edge by which the block is entered. The phis take that edge's values, the
// few instructions that lead to the condition are simplified with them, and the branches on the way there are asked.
import { impliedCompare, impliedCondition, simplifyInstruction, type ValueFacts } from "@ordo/analysis";
import { type Block, constants, foldIntCompare, type Instruction, type IntPredicate, type Value } from "@ordo/core";
import { chosenSuccessor } from "@ordo/transform";

const MAX_EXPRESSION_DEPTH = 4;
const MAX_EDGES_BACK = 6;
const MAX_USES_SEARCHED = 16;
const MAX_CASES_SEARCHED = 1024;

/** The constant that taking the edge from `source` to `target` shows `value` to be. */
function constantOnEdge(value: Value, source: Block, target: Block): Value | undefined {
  const { terminator } = source;
  if (terminator.kind === "switch" && terminator.condition === value) {
    if (terminator.cases.length > MAX_CASES_SEARCHED) return undefined;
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

const isTest = ({ kind }: Instruction): boolean => kind === "icmp" || kind === "switch";

/** Whether a branch before `block` can have tested a value. */
function mayBeTested(value: Value, block: Block): boolean {
  let use = value.firstUse;
  if (use === null || use.next === null || value.isConstant()) return false;
  if (value.isInstruction() && value.block === block) return false;
  if (value.type.bits === 1 || value.kind === "add") return true;
  for (let count = 0; use !== null; use = use.next) {
    const { user } = use;
    if (++count > MAX_USES_SEARCHED) return true;
    if (user.block === block) continue;
    if (isTest(user) || (user.kind === "add" && user.firstUse !== null && user.rhs.kind === "int")) return true;
  }
  return false;
}

/** Whether the way into a block can say anything about a value there. */
export function dependsOnEdge(value: Value, block: Block, depth = 0): boolean {
  if (!value.isInstruction() || value.block !== block) return mayBeTested(value, block);
  if (value.kind === "phi") return true;
  if (depth >= MAX_EXPRESSION_DEPTH || !value.isPure) return false;
  for (let i = 0; i < value.operandCount; i++) if (dependsOnEdge(value.operand(i), block, depth + 1)) return true;
  return false;
}

/** Evaluates values of one block for one edge into it. The answers hold unless the block dominates that edge. */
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
    let operands: Value[] | undefined;
    for (let i = 0; i < value.operandCount; i++) {
      const operand = value.operand(i);
      const known = operand.kind === "int" ? operand : this.evaluate(operand, depth + 1);
      if (known === operand) continue;
      operands ??= value.operands;
      operands[i] = known;
    }
    const simpler = operands && simplifyInstruction(value, this.facts, operands);
    if (simpler !== undefined || value.kind !== "icmp") return simpler ?? value;
    return this.compare(value.predicate, operands?.[0] ?? value.lhs, operands?.[1] ?? value.rhs) ?? value;
  }

  private refine(value: Value): Value {
    if (value.type.kind !== "int" || !mayBeTested(value, this.block)) return value;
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
    if (lhs.type.kind === "vector" || !mayBeTested(lhs, this.block)) return undefined;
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

/** Where a block goes on when it is entered from `source`, if that is known. It means nothing for a back edge. */
export function successorFrom(source: Block, block: Block, facts: ValueFacts): Block | undefined {
  const { terminator } = block;
  return chosenSuccessor(terminator, new EdgeEvaluator(source, block, facts).evaluate(terminator.operand(0), 0));
}
