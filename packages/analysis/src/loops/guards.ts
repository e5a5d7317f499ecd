// The comparisons that are known to hold in a block, because every path to it passes a branch on them.
import { type Block, type IntPredicate, intPredicates, type Value } from "@ordo/core";
import { logicalOperation } from "../values/index.ts";
import type { ScalarEvolution } from "./evolution.ts";
import type { Expression } from "./expression.ts";

const MAX_DOMINATORS = 32;
const MAX_GUARDS = 12;
const MAX_CONDITION_DEPTH = 3;

/** `lhs predicate rhs`, on integers. */
export interface Guard {
  readonly predicate: IntPredicate;
  readonly lhs: Expression;
  readonly rhs: Expression;
}

function collect(evolution: ScalarEvolution, condition: Value, isTrue: boolean, guards: Guard[], depth: number): void {
  if (condition.kind === "icmp") {
    const predicate = isTrue ? condition.predicate : intPredicates[condition.predicate].inverse;
    const lhs = evolution.toInteger(evolution.of(condition.lhs));
    const rhs = evolution.toInteger(evolution.of(condition.rhs));
    guards.push({ predicate, lhs, rhs }, { predicate: intPredicates[predicate].swapped, lhs: rhs, rhs: lhs });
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
    const branch = (loop?.header === block ? loop.onlyPredecessor(false) : block.singlePredecessor)?.terminator;
    if (branch?.kind === "condbr") collect(evolution, branch.condition, branch.trueTarget === block, guards, 0);
    block = evolution.tree.immediateDominator(block);
  }
  return guards;
}
