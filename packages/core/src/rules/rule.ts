/**
 * Rules and sets of them. Defining a rule only stores its text. When a set is first run, its patterns are parsed, and
 * its decision tree grows from them. The rest of a rule is read when its shape first fits a value.
 */
import { CompileError } from "../diagnostics.ts";
import { arrangementsOf } from "./arrangements.ts";
import { type BoundRule, bindNames } from "./binding.ts";
import { DecisionTree, type ShapedItem } from "./decision-tree.ts";
import { type InferredType, inferTypes } from "./inference.ts";
import { parsePattern, parseRule } from "./parser.ts";
import { PREDICATE_TAGS, TAGS } from "./tags.ts";
import { type Equation, RuleMistake, type TermNode } from "./term.ts";

/** One rewrite. Make it with {@link defineRules}. */
export class Rule {
  /** What statistics, remarks and the prover call it. */
  readonly name: string;
  /** `PATTERN => REPLACEMENT if CONDITION`. */
  readonly text: string;
  private boundRule: BoundRule | undefined = undefined;
  private inferredTypes: readonly InferredType[] | undefined = undefined;

  /** @internal */
  constructor(name: string, text: string) {
    this.name = name;
    this.text = text;
  }

  /** The rule as a typed tree. Reading it throws a `CompileError` if the text has a mistake. */
  get equation(): Equation {
    const { pattern, conditions, replacement } = this.bound;
    return { pattern, conditions, replacement, types: this.types };
  }

  /** @internal */
  get pattern(): TermNode {
    try {
      const pattern = parsePattern(this.text);
      // Binding says what is wrong with any other.
      return pattern.form === "operation" && !pattern.isConstant ? pattern : this.bound.pattern;
    } catch (error) {
      throw this.located(error);
    }
  }

  /** @internal */
  get bound(): BoundRule {
    try {
      this.boundRule ??= bindNames(parseRule(this.text));
      return this.boundRule;
    } catch (error) {
      throw this.located(error);
    }
  }

  /** @internal */
  get types(): readonly InferredType[] {
    try {
      this.inferredTypes ??= inferTypes(this.bound);
      return this.inferredTypes;
    } catch (error) {
      this.boundRule = undefined;
      throw this.located(error);
    }
  }

  private located(error: unknown): unknown {
    if (!(error instanceof RuleMistake)) return error;
    const location = { file: this.name, line: 1, column: error.column + 1, text: this.text.replace(/\s/g, " ") };
    return new CompileError(`in the rule ${this.name}: ${error.message}`, { location });
  }
}

/** @internal A rule whose shape fits, with the operands in the order of an `Arrangement`. */
export interface Candidate {
  readonly rule: Rule;
  readonly swaps: number;
}

/** The rules that begin with one operation. They are arranged when that is first met. */
interface Family {
  readonly members: { readonly rule: Rule; readonly pattern: TermNode }[];
  candidates?: ShapedItem<Candidate>[];
}

function treeOf(rules: readonly Rule[]): DecisionTree<Candidate> {
  const families = new Map<number | undefined, Family>();
  for (const rule of rules) {
    const { pattern } = rule;
    const tag = TAGS.get(pattern.name);
    if (families.get(tag)?.members.push({ rule, pattern }) === undefined)
      families.set(tag, { members: [{ rule, pattern }] });
  }
  return new DecisionTree((tag) => {
    const family = families.get(PREDICATE_TAGS.includes(tag) ? TAGS.get("icmp") : tag);
    if (family === undefined) return [];
    family.candidates ??= family.members.flatMap(({ rule, pattern }) =>
      arrangementsOf(pattern).map(({ shape, swaps }) => ({ shape, item: { rule, swaps } })),
    );
    return family.candidates;
  });
}

/** Rules in order: of those that fit a value, the first applies. Make one with {@link defineRules}. */
export class RuleSet {
  readonly rules: readonly Rule[];
  private index: DecisionTree<Candidate> | undefined = undefined;

  /** @internal */
  constructor(rules: readonly Rule[]) {
    this.rules = rules;
  }

  /** @internal */
  get tree(): DecisionTree<Candidate> {
    this.index ??= treeOf(this.rules);
    return this.index;
  }
}

/**
 * Makes a set of rules from tables of names and equations, and from other sets.
 *
 * ```ts
 * export default defineRules({
 *   "sub-of-add": "sub(add(x, y), y) => x",
 *   "mul-by-power-of-two": "mul.nuw?(x, C) => shl.nuw?(x, log2(C)) if powerOfTwo(C)",
 * });
 * ```
 */
export function defineRules(...parts: readonly (RuleSet | Readonly<Record<string, string>>)[]): RuleSet {
  if (parts.length === 1 && parts[0] instanceof RuleSet) return parts[0];
  return new RuleSet(
    parts.flatMap((part) =>
      part instanceof RuleSet ? part.rules : Object.keys(part).map((name) => new Rule(name, part[name])),
    ),
  );
}
