// The comparisons that are known to hold in a block, because every path to it passes a branch on them.
import { type Block, type IntPredicate, intPredicates, type Value } from "@ordo/core";
import { enteringBlock, forEachTruth } from "../values/conditions.ts";
import type { ScalarEvolution } from "./evolution.ts";
import type { Expression } from "./expression.ts";

const MAX_DOMINATORS = 24;
const MAX_GUARDS = 6;

/** `lhs predicate rhs`, on integers. */
export interface Guard {
  readonly predicate: IntPredicate;
  readonly lhs: Expression;
  readonly rhs: Expression;
}

function add(guards: Guard[], predicate: IntPredicate, lhs: Expression, rhs: Expression): void {
  guards.push({ predicate, lhs, rhs }, { predicate: intPredicates[predicate].swapped, lhs: rhs, rhs: lhs });
}

function collect(evolution: ScalarEvolution, condition: Value, isTrue: boolean, guards: Guard[]): void {
  if (condition.kind !== "icmp") return;
  const predicate = isTrue ? condition.predicate : intPredicates[condition.predicate].inverse;
  const { lhs, rhs } = condition;
  add(guards, predicate, evolution.toInteger(evolution.of(lhs)), evolution.toInteger(evolution.of(rhs)));
  // A widened counter is compared with extended bounds, while its guard stays narrow.
  const { indexType } = evolution.layout;
  if (lhs.type.kind === "int" && lhs.type.bits < indexType.bits && rhs.kind !== "int" && predicate.length === 3) {
    const widen = (value: Value): Expression =>
      evolution.ofResized(value, indexType, intPredicates[predicate].isSigned);
    add(guards, predicate, widen(lhs), widen(rhs));
  }
}

/** The nearest guards of a block. Each is listed both ways round. */
export function guardsOf(evolution: ScalarEvolution, start: Block): Guard[] {
  const guards: Guard[] = [];
  let block: Block | undefined = start;
  for (let steps = 0; block !== undefined && steps < MAX_DOMINATORS && guards.length < 2 * MAX_GUARDS; steps++) {
    const branch = enteringBlock(block, evolution.tree)?.terminator;
    if (branch?.kind === "condbr" && branch.trueTarget !== branch.falseTarget) {
      forEachTruth(branch.condition, branch.trueTarget === block, (test, isTrue) =>
        collect(evolution, test, isTrue, guards),
      );
    }
    block = evolution.tree.immediateDominator(block);
  }
  return guards;
}
