/**
 * Spells out the ways in which a pattern can lie on a value: one for each choice of order for the operands of its
 * commutative terms. Each has a shape for the decision tree, and is then matched in one pass, without backtracking.
 */
import { type IntPredicate, intPredicates } from "../ir/opcodes.ts";
import type { BoundRule } from "./binding.ts";
import type { Shape } from "./decision-tree.ts";
import { PREDICATE_TESTS, PREDICATES } from "./predicates.ts";
import type { Rule } from "./rule.ts";
import { INTEGER_TAGS, TAGS, Tag, tagOfInteger, VARIABLE_TAGS } from "./tags.ts";
import type { TermNode } from "./term.ts";

/** A rule, with an order for the first two operands of each term of its pattern. */
export interface Arrangement {
  readonly rule: Rule;
  readonly bound: BoundRule;
  /** By slot: which operand of the value stands for the term's first. */
  readonly firsts: readonly number[];
}

/** The predicates that a compare of the pattern admits, as far as conditions such as `isSigned(P)` tell by themselves. */
function predicatesOf({ predicate, slot }: TermNode, tests: readonly TermNode[]): IntPredicate[] {
  const fixed = PREDICATES.get(predicate!.name);
  if (fixed !== undefined) return [fixed];
  const classes = tests.filter((test) => test.form === "fact" && test.predicate?.binding === slot);
  return [...PREDICATES.values()].filter((each) => classes.every(({ name }) => PREDICATE_TESTS.get(name)!(each)));
}

/** Whether a condition is `!constant(x)`, of this term. */
function deniesConstant({ name, operands: [asked, mask] }: TermNode, { slot }: TermNode): boolean {
  const isNegation = name === "xor" && mask?.form === "literal" && mask.small === -1;
  return isNegation && asked.form === "fact" && asked.name === "constant" && asked.operands[0].binding === slot;
}

function tagsOf(term: TermNode, isExchanged: boolean, tests: readonly TermNode[]): Shape["tags"] {
  if (term.form === "value") return tests.some((test) => deniesConstant(test, term)) ? VARIABLE_TAGS : undefined;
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
  const { bound } = rule;
  const { pattern, slots, tests } = bound;
  let choices: TermNode[][] = [[]];
  for (const term of slots) {
    if (term.operation?.commutes) choices = choices.flatMap((exchanged) => [exchanged, [...exchanged, term]]);
  }
  return choices.map((exchanged) => ({
    shape: shapeOf(pattern, exchanged, tests),
    item: { rule, bound, firsts: slots.map((term) => Number(exchanged.includes(term))) },
  }));
}
