/**
 * Spells out the ways in which a pattern can lie on a value: one for each choice of order for the operands of its
 * commutative terms. Each has a shape for the decision tree, and is then matched in one pass, without backtracking.
 */
import { type IntPredicate, intPredicates } from "../ir/opcodes.ts";
import type { Shape } from "./decision-tree.ts";
import { PREDICATE_TESTS, PREDICATES } from "./predicates.ts";
import type { Rule } from "./rule.ts";
import { INTEGER_TAGS, TAGS, Tag, tagOfInteger } from "./tags.ts";
import type { TermNode } from "./term.ts";

/** A rule, with an order for the first two operands of each term of its pattern. */
export interface Arrangement {
  readonly rule: Rule;
  /** The terms that find their first two operands exchanged. */
  readonly exchanged: readonly TermNode[];
}

/** The predicates that a compare of the pattern admits, as far as conditions such as `isSigned(P)` tell by themselves. */
function predicatesOf({ predicate, slot }: TermNode, tests: readonly TermNode[]): IntPredicate[] {
  const fixed = PREDICATES.get(predicate!.name);
  if (fixed !== undefined) return [fixed];
  const classes = tests.filter((test) => test.form === "fact" && test.predicate?.binding === slot);
  return [...PREDICATES.values()].filter((each) => classes.every(({ name }) => PREDICATE_TESTS.get(name)!(each)));
}

function tagsOf(term: TermNode, isExchanged: boolean, tests: readonly TermNode[]): Shape["tags"] {
  if (term.form === "value") return undefined;
  if (term.form === "constant") return INTEGER_TAGS;
  // A positive literal is all ones in a type that is narrow enough.
  if (term.form === "literal")
    return term.literal > 0n ? [tagOfInteger(term.small), Tag.MinusOne] : [tagOfInteger(term.small)];
  if (term.predicate === undefined) return [TAGS.get(term.name)!];
  return predicatesOf(term, tests).map((each) => TAGS.get(isExchanged ? intPredicates[each].swapped : each)!);
}

function shapeOf(term: TermNode, exchanged: readonly TermNode[], tests: readonly TermNode[]): Shape {
  const isExchanged = exchanged.includes(term);
  const operands = term.operands.map((operand) => shapeOf(operand, exchanged, tests));
  if (isExchanged) operands.unshift(...operands.splice(1, 1));
  return { tags: tagsOf(term, isExchanged, tests), operands };
}

/** The arrangements of a rule, the written order first, and inner terms varying fastest. */
export function arrangementsOf(rule: Rule): { shape: Shape; item: Arrangement }[] {
  const { pattern, slots, tests } = rule.bound;
  let choices: TermNode[][] = [[]];
  for (const term of slots) {
    if (term.operation?.commutes) choices = choices.flatMap((exchanged) => [exchanged, [...exchanged, term]]);
  }
  return choices.map((exchanged) => ({ shape: shapeOf(pattern, exchanged, tests), item: { rule, exchanged } }));
}
