/**
 * Comparisons that run from the top limb down: `less = less | (allEqualSoFar & next)`. The `less` so far is a chain of
 * borrows that starts at its lowest limb, and `next` is the borrow that enters it.
 */
import type { Dag, DagNode } from "@ordo/core";
import { hasLinks, isFlag } from "./flags.ts";

const MOST_LIMBS = 16;

type Limb = readonly [left: DagNode, right: DagNode];

/** The limbs that `less` compares, from the top, if it is a whole comparison with no borrow coming in. */
function limbsOf(dag: Dag, less: DagNode): Limb[] | undefined {
  const limbs: Limb[] = [];
  let node = less;
  for (
    ;
    isFlag(node) && node.operand0.kind === "subborrow" && limbs.length < MOST_LIMBS;
    node = node.operand0.operand2
  ) {
    limbs.push([node.operand0.operand0, node.operand0.operand1]);
  }
  if (node.small === 0) return limbs;
  if (node.kind !== "icmp" || !hasLinks(dag, node.operand0.type)) return undefined;
  const [x, y] = node.operands;
  return node.predicate === "ult" ? [...limbs, [x, y]] : node.predicate === "ugt" ? [...limbs, [y, x]] : undefined;
}

function collectFactors(node: DagNode, factors: DagNode[], depth: number): DagNode[] {
  if (node.kind !== "and" || depth > MOST_LIMBS || factors.length > MOST_LIMBS) factors.push(node);
  else for (const operand of node.operands) collectFactors(operand, factors, depth + 1);
  return factors;
}

function isEqualityOf(node: DagNode, [x, y]: Limb): boolean {
  return (
    node.kind === "icmp" && node.predicate === "eq" && node.operands.includes(x) && node.operands.includes(y) && x !== y
  );
}

/** Returns what replaces an `or` of two `i1`s. */
export function extendComparison(dag: Dag, node: DagNode): DagNode | undefined {
  for (let side = 0; side < 2; side++) {
    const limbs = node.operand(1 - side).kind === "and" ? limbsOf(dag, node.operand(side)) : undefined;
    if (limbs === undefined || limbs.length < 2) continue;
    const factors = collectFactors(node.operand(1 - side), [], 0);
    const rest = factors.filter((factor) => !limbs.some((limb) => isEqualityOf(factor, limb)));
    if (rest.length !== 1 || !limbs.every((limb) => factors.some((factor) => isEqualityOf(factor, limb)))) continue;
    return limbs.reduceRight((borrow, [x, y]) => dag.carryOf(dag.withCarry("subborrow", x, y, borrow)), rest[0]);
  }
  return undefined;
}
