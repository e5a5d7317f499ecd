/**
 * The index of rules. Values are told apart by a tag: their operation, but for a compare its predicate, and for the
 * commonest constants their value. For each combination of the tags of a root and its first two operands that occurs,
 * the rules that can fit are found once, with the orders of those operands in which they can.
 */
import { type IntPredicate, intPredicates } from "../ir/opcodes.ts";
import type { BoundRule } from "./binding.ts";
import { PREDICATE_TESTS, PREDICATES } from "./predicates.ts";
import type { Rule } from "./rule.ts";
import type { TermNode } from "./term.ts";

/** A rule that may fit, with the root's operand numbered `first` as the pattern's first. */
export interface Candidate {
  readonly rule: Rule;
  readonly bound: BoundRule;
  readonly first: 0 | 1;
}

/** The tag of an integer constant that reads as `small`. */
export function tagOfInteger(small: number): string {
  return small === 0 ? "0" : small === -1 ? "-1" : small === 1 ? "1" : "int";
}

const isIntegerTag = (tag: string): boolean => tag === "int" || tag === "0" || tag === "1" || tag === "-1";

function admits(term: TermNode | undefined, tag: string): boolean {
  if (term === undefined || term.form === "value") return true;
  if (term.form === "constant") return isIntegerTag(tag);
  // A positive literal is all ones in a type that is narrow enough.
  if (term.form === "literal") return tag === tagOfInteger(term.small) || (tag === "-1" && term.literal > 0n);
  if (term.predicate === undefined) return term.name === tag;
  const fixed = PREDICATES.get(term.predicate.name);
  return fixed === undefined ? PREDICATES.has(tag) : tag === fixed || tag === intPredicates[fixed].swapped;
}

/** False if the condition demands a class of the root's predicate that `predicate` is not in. */
function allowsPredicate(condition: TermNode, predicate: IntPredicate): boolean {
  const { form, name, operands } = condition;
  if (form === "operation") return name !== "and" || operands.every((operand) => allowsPredicate(operand, predicate));
  return condition.predicate?.binding !== 0 || PREDICATE_TESTS.get(name)!(predicate);
}

function admitsRoot({ pattern, conditions }: BoundRule, tag: string, first: 0 | 1): boolean {
  if (pattern.predicate === undefined) return first === 0 || pattern.operation!.commutes;
  const predicate = first === 0 ? (tag as IntPredicate) : intPredicates[tag as IntPredicate].swapped;
  if (pattern.predicate.slot < 0) return pattern.predicate.name === predicate;
  return conditions.every((condition) => allowsPredicate(condition, predicate));
}

/** Bits that say more of a root's first two operands than their tags do. */
export const Operands = { AreBooleans: 1, AreTheSame: 2 } as const;

function demandsOf({ operands, operation, width }: TermNode): number {
  const { 0: left, 1: right } = operands;
  const { signature } = operation!;
  const areBooleans =
    left.width === 1 || (signature !== "select" && right?.width === 1) || (signature === "same" && width === 1);
  return (areBooleans ? Operands.AreBooleans : 0) | (right?.binding === left.slot ? Operands.AreTheSame : 0);
}

/** The rules for roots that have one tag. */
export class RuleFamily {
  readonly rules: Rule[] = [];
  private readonly tag: string;
  private readonly byOperands = new Map<string, Map<string, (readonly Candidate[] | null)[]>>();

  constructor(tag: string) {
    this.tag = tag;
  }

  /** `traits` is a set of {@link Operands} bits. */
  candidates(left: string, right: string, traits: number): readonly Candidate[] {
    const byTraits = this.byOperands.get(left)?.get(right) ?? this.addEntry(left, right);
    byTraits[traits] ??= this.filter(left, right, traits);
    return byTraits[traits];
  }

  private addEntry(left: string, right: string): (readonly Candidate[] | null)[] {
    const entry = [null, null, null, null];
    if (!this.byOperands.has(left)) this.byOperands.set(left, new Map());
    this.byOperands.get(left)!.set(right, entry);
    return entry;
  }

  private filter(left: string, right: string, traits: number): readonly Candidate[] {
    const candidates: Candidate[] = [];
    for (let i = 0; i < this.rules.length; i++) {
      const rule = this.rules[i];
      const { bound } = rule;
      const { operands } = bound.pattern;
      if ((demandsOf(bound.pattern) & ~traits) !== 0) continue;
      if (admits(operands[0], left) && admits(operands[1], right) && admitsRoot(bound, this.tag, 0)) {
        candidates.push({ rule, bound, first: 0 });
      }
      if (admits(operands[0], right) && admits(operands[1], left) && admitsRoot(bound, this.tag, 1)) {
        candidates.push({ rule, bound, first: 1 });
      }
    }
    return candidates;
  }
}
