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
  /** By slot: which operand of the value stands for the term's first. */
  readonly firsts: readonly number[];
}

function tagsOf(term: TermNode, first: number): Shape["tags"] {
  if (term.form === "value") return undefined;
  // A positive literal is all ones in a type that is narrow enough.
  if (term.form === "literal")
    return term.literal > 0n ? [tagOfInteger(term.small), Tag.MinusOne] : [tagOfInteger(term.small)];
  if (term.isConstant) return INTEGER_TAGS;
  if (term.predicate === undefined) return [TAGS.get(term.name)!];
  const fixed = PREDICATES.get(term.predicate.name);
  return fixed === undefined ? PREDICATE_TAGS : [TAGS.get(first === 0 ? fixed : intPredicates[fixed].swapped)!];
}

/** The arrangements of a pattern, the written order first, and later terms varying fastest. */
export function arrangementsOf(term: TermNode): Arrangement[] {
  let below: { shapes: Shape[]; firsts: number[] }[] = [{ shapes: [], firsts: [] }];
  // A constant expression is matched as one constant, in one slot.
  for (const operand of term.isConstant ? [] : term.operands) {
    const ways = arrangementsOf(operand);
    below = below.flatMap(({ shapes, firsts }) =>
      ways.map((way) => ({ shapes: shapes.concat(way.shape), firsts: firsts.concat(way.firsts) })),
    );
  }
  const arrangements: Arrangement[] = [];
  for (let first = 0; first < (term.operation?.commutes && !term.isConstant ? 2 : 1); first++) {
    const tags = tagsOf(term, first);
    for (const { shapes, firsts } of below) {
      const operands = first === 0 ? shapes : [shapes[1], shapes[0]].concat(shapes.slice(2));
      arrangements.push({ shape: { tags, operands }, firsts: [first].concat(firsts) });
    }
  }
  return arrangements;
}
