/**
 * The index of rules. For each combination of the tags of a root and its first two operands that occurs, the rules that
 * can fit are found once, with the orders of those operands in which they can. A rule is not even parsed until the
 * outline of its text fits such a combination.
 */
import { type IntPredicate, intPredicates } from "../ir/opcodes.ts";
import type { BoundRule } from "./binding.ts";
import { outlineOf } from "./outline.ts";
import { PREDICATE_TESTS, PREDICATES } from "./predicates.ts";
import type { Rule } from "./rule.ts";
import { isIntegerTag, isPredicateTag, nameOfTag, TAG_LIMIT, TAGS, Tag, tagOfInteger } from "./tags.ts";
import type { TermNode } from "./term.ts";

/** A rule that may fit, with the root's operand numbered `first` as the pattern's first. */
export interface Candidate {
  readonly rule: Rule;
  readonly bound: BoundRule;
  readonly first: 0 | 1;
  /** The constant of the pattern that the root's second operand stands for, if any. */
  readonly constant: TermNode | undefined;
}

/** Bits that say more of a root's first two operands than their tags do. */
export const Operands = { AreBooleans: 1, AreTheSame: 2 } as const;

const TRAIT_LIMIT = 4;
const ANY_COMPARE = TAGS.get("icmp")!;

const inOutline = (tag: number): number => (isPredicateTag(tag) ? ANY_COMPARE : isIntegerTag(tag) ? Tag.Integer : tag);

function admits(term: TermNode | undefined, tag: number): boolean {
  if (term === undefined) return true;
  if (term.form === "value") return !term.needsVariable || !isIntegerTag(tag);
  if (term.form === "constant") return isIntegerTag(tag);
  // A positive literal is all ones in a type that is narrow enough.
  if (term.form === "literal") return tag === tagOfInteger(term.small) || (tag === Tag.MinusOne && term.literal > 0n);
  if (term.predicate === undefined) return term.name === nameOfTag(tag);
  if (!isPredicateTag(tag)) return false;
  const fixed = PREDICATES.get(term.predicate.name);
  return fixed === undefined || nameOfTag(tag) === fixed || nameOfTag(tag) === intPredicates[fixed].swapped;
}

/** False if the condition demands a class of the root's predicate that `predicate` is not in. */
function allowsPredicate(condition: TermNode, predicate: IntPredicate): boolean {
  const isClassTest = condition.form === "fact" && condition.predicate?.binding === 0;
  return !isClassTest || PREDICATE_TESTS.get(condition.name)!(predicate);
}

function admitsRoot({ pattern, tests }: BoundRule, root: string, first: 0 | 1): boolean {
  if (pattern.predicate === undefined) return first === 0 || pattern.operation!.commutes;
  const predicate = first === 0 ? (root as IntPredicate) : intPredicates[root as IntPredicate].swapped;
  if (pattern.predicate.slot < 0) return pattern.predicate.name === predicate;
  return tests.every((condition) => allowsPredicate(condition, predicate));
}

function demandsOf({ operands, operation, width }: TermNode): number {
  const { 0: left, 1: right } = operands;
  const { signature } = operation!;
  const areBooleans =
    left.width === 1 || (signature !== "select" && right?.width === 1) || (signature === "same" && width === 1);
  return (areBooleans ? Operands.AreBooleans : 0) | (right?.binding === left.slot ? Operands.AreTheSame : 0);
}

function candidate(rule: Rule, bound: BoundRule, first: 0 | 1): Candidate {
  const second = bound.pattern.operands.length > 1 ? bound.pattern.operands[1 - first] : undefined;
  return { rule, bound, first, constant: second?.form === "constant" ? second : undefined };
}

const NO_CANDIDATES: readonly Candidate[] = [];

/** The rules for roots that have one tag. */
export class RuleFamily {
  private readonly rules: readonly Rule[];
  private readonly root: string;
  private readonly byOperands = new Map<number, readonly Candidate[]>();

  constructor(root: string, rules: readonly Rule[]) {
    this.root = root;
    this.rules = rules;
    for (let i = 0; i < rules.length; i++) rules[i].outline ??= outlineOf(rules[i].text);
  }

  /** `traits` is a set of {@link Operands} bits. */
  candidates(left: number, right: number, traits: number): readonly Candidate[] {
    const key = (left * TAG_LIMIT + right) * TRAIT_LIMIT + traits;
    let candidates = this.byOperands.get(key);
    if (candidates === undefined) {
      candidates = this.filter(left, right, traits);
      this.byOperands.set(key, candidates);
    }
    return candidates;
  }

  private filter(left: number, right: number, traits: number): readonly Candidate[] {
    const { rules, root } = this;
    const a = inOutline(left);
    const b = inOutline(right);
    const candidates: Candidate[] = [];
    for (let i = 0; i < rules.length; i++) {
      const rule = rules[i];
      const { first, second } = rule.outline!;
      const isDirect = (first === a || first === Tag.Other) && (second === b || second === Tag.Other);
      if (!isDirect && ((first !== b && first !== Tag.Other) || (second !== a && second !== Tag.Other))) continue;
      const { bound } = rule;
      const { operands } = bound.pattern;
      const fitsDirectly = admits(operands[0], left) && admits(operands[1], right) && admitsRoot(bound, root, 0);
      const fitsSwapped = admits(operands[0], right) && admits(operands[1], left) && admitsRoot(bound, root, 1);
      if ((!fitsDirectly && !fitsSwapped) || (demandsOf(bound.pattern) & ~traits) !== 0) continue;
      if (fitsDirectly) candidates.push(candidate(rule, bound, 0));
      if (fitsSwapped) candidates.push(candidate(rule, bound, 1));
    }
    return candidates.length === 0 ? NO_CANDIDATES : candidates;
  }
}
