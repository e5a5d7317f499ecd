/**
 * Spells out the ways in which a pattern can lie on a value: one for each choice of order for the operands of its
 * commutative terms. Each has a shape for the decision tree, and is then matched in one pass, without backtracking.
 */
import { intPredicates } from "../ir/opcodes.ts";
import type { Shape } from "./decision-tree.ts";
import { PREDICATES } from "./predicates.ts";
import { INTEGER_TAGS, PREDICATE_TAGS, TAGS, Tag, tagOfInteger } from "./tags.ts";
import type { TermNode } from "./term.ts";

/** A pattern, with an order for the first two operands of each term. */
export interface Arrangement {
  readonly shape: Shape;
  /** One bit for each commutative term, in preorder from the lowest: whether its operands are exchanged. */
  readonly swaps: number;
}

const NO_SHAPES: readonly Shape[] = [];

const leaf = (tags: Shape["tags"]): Arrangement[] => [{ shape: { tags, operands: NO_SHAPES }, swaps: 0 }];

const ANY_VALUE = leaf(undefined);
const ANY_INTEGER = leaf(INTEGER_TAGS);

function tagsOf(term: TermNode, isSwapped: boolean): Shape["tags"] {
  if (term.predicate === undefined) return [TAGS.get(term.name)!];
  const fixed = PREDICATES.get(term.predicate.name);
  return fixed === undefined ? PREDICATE_TAGS : [TAGS.get(isSwapped ? intPredicates[fixed].swapped : fixed)!];
}

/** Each way to arrange all of these terms. */
function combinationsOf(terms: readonly TermNode[]): { shapes: readonly Shape[]; swaps: number }[] {
  let combinations = [{ shapes: NO_SHAPES, swaps: 0 }];
  for (let i = 0; i < terms.length; i++) {
    const ways = arrangementsOf(terms[i]);
    const shorter = combinations;
    combinations = [];
    for (let j = 0; j < shorter.length; j++) {
      const { shapes, swaps } = shorter[j];
      for (let k = 0; k < ways.length; k++)
        combinations.push({
          shapes: shapes.toSpliced(i, 0, ways[k].shape),
          swaps: swaps + shorter.length * ways[k].swaps,
        });
    }
  }
  return combinations;
}

/** The arrangements of a pattern, the written order first, and later terms varying fastest. */
export function arrangementsOf(term: TermNode): readonly Arrangement[] {
  if (term.form === "value") return ANY_VALUE;
  // A positive literal is all ones in a type that is narrow enough.
  if (term.form === "literal")
    return leaf(term.literal > 0n ? [tagOfInteger(term.small), Tag.MinusOne] : [tagOfInteger(term.small)]);
  // A constant expression is matched as one constant, in one slot.
  if (term.isConstant) return ANY_INTEGER;
  const below = combinationsOf(term.operands);
  const orders = term.operation!.commutes ? 2 : 1;
  const arrangements: Arrangement[] = [];
  for (let order = 0; order < orders; order++) {
    const tags = tagsOf(term, order === 1);
    for (let i = 0; i < below.length; i++) {
      const { shapes, swaps } = below[i];
      const operands = order === 0 ? shapes : shapes.toSpliced(0, 2, shapes[1], shapes[0]);
      arrangements.push({ shape: { tags, operands }, swaps: order + orders * swaps });
    }
  }
  return arrangements;
}
