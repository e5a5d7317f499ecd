// The conditions that hold at each point, because a branch or an assumption above it tested them.
//
// `forEachTruth` reads one test, and `enteringBlock` says which edge a block may rely on. For questions about a whole
// function, conditions are filed under the values that they mention, in preorder of the dominator tree, and each links
// to the nearest one above it. A query finds its place by bisection and follows the links, so it never scans.
import {
  type Block,
  type DominatorTree,
  type Instruction,
  IntegerRange,
  type IntPredicate,
  type IrFunction,
  intPredicates,
  type Value,
  ValueMap,
} from "@ordo/core";
import { complementedOperand, logicalOperation } from "./patterns.ts";

/** Something known of one value from `block` on down the tree. */
export interface Condition {
  readonly block: Block;
  /** The assumption after which it holds, or `null` for the start of the block. */
  readonly after: Instruction | null;
  /** It says `value predicate other`, or without a predicate, only that the value is in `range`. */
  readonly predicate: IntPredicate | undefined;
  readonly other: Value | undefined;
  readonly range: IntegerRange | undefined;
  readonly above: Condition | undefined;
}

/** Receives what an edge or an assumption says about a value. */
export type ConditionSink = (
  value: Value,
  predicate: IntPredicate | undefined,
  other: Value | undefined,
  range: IntegerRange | undefined,
) => void;

const MAX_CONDITION_DEPTH = 4;
const MAX_CASES = 256;
/** How many conditions that do not dominate a place are passed over, in search of one that does. */
const MAX_STEPS_UP = 64;
const [FALSE, TRUE] = [IntegerRange.single(1, 0n), IntegerRange.single(1, 1n)];

/** Visits a boolean that is known to be `isTrue`, and the booleans that this decides through `not`, `and` and `or`. */
export function forEachTruth(
  condition: Value,
  isTrue: boolean,
  visit: (condition: Value, isTrue: boolean) => void,
  depth = 0,
): void {
  if (condition.isConstant() || depth > MAX_CONDITION_DEPTH) return;
  visit(condition, isTrue);
  if (condition.kind === "icmp") return;
  const negated = complementedOperand(condition);
  if (negated !== undefined) forEachTruth(negated, !isTrue, visit, depth + 1);
  const parts = logicalOperation(condition);
  if (parts?.isAnd !== isTrue) return;
  forEachTruth(parts.lhs, isTrue, visit, depth + 1);
  forEachTruth(parts.rhs, isTrue, visit, depth + 1);
}

function readCondition(test: Value, outcome: boolean, sink: ConditionSink): void {
  forEachTruth(test, outcome, (condition, isTrue) => {
    if (!condition.hasOneUse) sink(condition, undefined, undefined, isTrue ? TRUE : FALSE);
    if (condition.kind !== "icmp") return;
    const { lhs, rhs } = condition;
    const predicate = isTrue ? condition.predicate : intPredicates[condition.predicate].inverse;
    sink(lhs, predicate, rhs, undefined);
    if (!rhs.isConstant()) sink(rhs, intPredicates[predicate].swapped, lhs, undefined);
    else if (rhs.kind === "int" && lhs.kind === "add" && lhs.rhs.kind === "int") {
      const range = IntegerRange.allowedBy(predicate, IntegerRange.single(rhs.type.bits, rhs.value));
      sink(lhs.lhs, undefined, undefined, range.offset(-lhs.rhs.value));
    }
  });
}

/** Reports what is known whenever control passes from `source` to `target`. */
export function readEdge(source: Block, target: Block, sink: ConditionSink): void {
  const { terminator } = source;
  if (terminator.kind === "condbr" && terminator.trueTarget !== terminator.falseTarget) {
    readCondition(terminator.condition, terminator.trueTarget === target, sink);
  } else if (
    terminator.kind === "switch" &&
    terminator.defaultTarget !== target &&
    terminator.cases.length <= MAX_CASES
  ) {
    const { cases, successors, condition } = terminator;
    if (condition.hasOneUse) return;
    let range = IntegerRange.empty(condition.type.bits);
    for (let i = successors.indexOf(target); i > 0; i = successors.indexOf(target, i + 1)) {
      range = range.union(IntegerRange.single(range.width, cases[i - 1].value));
    }
    sink(condition, undefined, undefined, range);
  }
}

/**
 * The one predecessor from which control comes to a block, back edges aside. What its branch tested holds in all that
 * the block dominates.
 */
export function enteringBlock(block: Block, tree: DominatorTree): Block | undefined {
  let entering: Block | undefined;
  for (const source of block.predecessors) {
    if (source === entering || tree.dominates(block, source)) continue;
    if (entering !== undefined) return undefined;
    entering = source;
  }
  return entering;
}

/** The conditions of one function. They stay true while instructions are replaced by equal values. */
export class DominatingConditions {
  private readonly filed: ValueMap<Condition[]>;

  constructor(
    fn: IrFunction,
    private readonly tree: DominatorTree,
  ) {
    this.filed = new ValueMap(fn);
    let block = fn.entry;
    let after: Instruction | null = null;
    const file: ConditionSink = (value, predicate, other, range) => {
      // Nothing else can ask about a value whose only use is the test.
      if (value.isConstant() || value.hasOneUse) return;
      const condition = { block, after, predicate, other, range, above: this.nearest(value, block) };
      const list = this.filed.get(value);
      if (list === undefined) this.filed.set(value, [condition]);
      else list.push(condition);
    };
    const { preorder } = tree;
    const hasAssumptions = fn.module.getFunction("llvm.assume")?.hasUses === true;
    for (let i = 0; i < preorder.length; i++) {
      block = preorder[i];
      after = null;
      const source = enteringBlock(block, tree);
      if (source !== undefined) readEdge(source, block, file);
      for (after = block.first; hasAssumptions && after !== null; after = after.next) {
        if (after.kind === "call" && after.intrinsic === "assume") readCondition(after.operand(0), true, file);
      }
    }
  }

  private nearest(value: Value, block: Block): Condition | undefined {
    const list = this.filed.get(value);
    if (list === undefined) return undefined;
    const { tree } = this;
    if (list.length === 1) return tree.dominates(list[0].block, block) ? list[0] : undefined;
    const position = tree.indexOf(block);
    let count = 0;
    for (let high = list.length; count < high; ) {
      const middle = (count + high) >> 1;
      if (tree.indexOf(list[middle].block) <= position) count = middle + 1;
      else high = middle;
    }
    let condition = count === 0 ? undefined : list[count - 1];
    for (let steps = 0; condition !== undefined && steps < MAX_STEPS_UP; steps++, condition = condition.above) {
      if (tree.dominates(condition.block, block)) return condition;
    }
    return undefined;
  }

  /** Whether any condition is about a value. */
  mentions(value: Value): boolean {
    return this.filed.has(value);
  }

  /** The nearest condition on a value that holds just before `position`. The others follow by `above`. */
  at(value: Value, position: Instruction): Condition | undefined {
    let condition = this.nearest(value, position.block);
    while (condition?.after && condition.block === position.block && !condition.after.comesBefore(position))
      condition = condition.above;
    return condition;
  }
}
