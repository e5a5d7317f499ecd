// The comparisons that are known to hold in a block, because every path to it passes a branch on them.
import { type Block, type IntPredicate, intPredicates, type Value } from "@ordo/core";
import { logicalOperation } from "../values/index.ts";
import type { ScalarEvolution } from "./evolution.ts";
import type { Expression } from "./expression.ts";

const MAX_DOMINATORS = 24;
const MAX_GUARDS = 6;
const MAX_CONDITION_DEPTH = 3;

/** `lhs predicate rhs`, on integers. */
export interface Guard {
  readonly predicate: IntPredicate;
  readonly lhs: Expression;
  readonly rhs: Expression;
}

function add(guards: Guard[], predicate: IntPredicate, lhs: Expression, rhs: Expression): void {
  guards.push({ predicate, lhs, rhs }, { predicate: intPredicates[predicate].swapped, lhs: rhs, rhs: lhs });
}

function collect(evolution: ScalarEvolution, condition: Value, isTrue: boolean, guards: Guard[], depth: number): void {
  if (condition.kind === "icmp") {
    const predicate = isTrue ? condition.predicate : intPredicates[condition.predicate].inverse;
    const { lhs, rhs } = condition;
    add(guards, predicate, evolution.toInteger(evolution.of(lhs)), evolution.toInteger(evolution.of(rhs)));
    // A widened counter is compared with extended bounds, while its guard stays narrow.
    const { indexType } = evolution.layout;
    if (lhs.type.kind === "int" && lhs.type.bits < indexType.bits && rhs.kind !== "int" && predicate.length === 3) {
      const { isSigned } = intPredicates[predicate];
      add(
        guards,
        predicate,
        evolution.ofResized(lhs, indexType, isSigned),
        evolution.ofResized(rhs, indexType, isSigned),
      );
    }
    return;
  }
  const logical = depth < MAX_CONDITION_DEPTH ? logicalOperation(condition) : undefined;
  if (logical === undefined || logical.isAnd !== isTrue) return;
  collect(evolution, logical.lhs, isTrue, guards, depth + 1);
  collect(evolution, logical.rhs, isTrue, guards, depth + 1);
}

/** The nearest guards of a block. Each is listed both ways round. */
export function guardsOf(evolution: ScalarEvolution, start: Block): Guard[] {
  const guards: Guard[] = [];
  let block: Block | undefined = start;
  for (let steps = 0; block !== undefined && steps < MAX_DOMINATORS && guards.length < 2 * MAX_GUARDS; steps++) {
    const loop = evolution.forest.loopOf(block);
    const branch = (loop?.header === block ? loop.entering : block.singlePredecessor)?.terminator;
    if (branch?.kind === "condbr") collect(evolution, branch.condition, branch.trueTarget === block, guards, 0);
    block = evolution.tree.immediateDominator(block);
  }
  return guards;
}
