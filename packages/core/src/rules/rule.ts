/**
 * Rules and sets of them. Defining a rule only stores its text. The rules of a set are parsed, and its decision tree
 * is derived, when it is first run, and a rule is typed when its pattern first fits a value.
 */
import { CompileError } from "../diagnostics.ts";
import { type Arrangement, arrangementsOf } from "./arrangements.ts";
import { type BoundRule, bindNames } from "./binding.ts";
import { DecisionTree } from "./decision-tree.ts";
import { type InferredType, inferTypes } from "./inference.ts";
import { parseRule } from "./parser.ts";
import { type Equation, RuleMistake } from "./term.ts";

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

/** Rules in order: of those that fit a value, the first applies. Make one with {@link defineRules}. */
export class RuleSet {
  readonly rules: readonly Rule[];
  private index: DecisionTree<Arrangement> | undefined = undefined;

  /** @internal */
  constructor(rules: readonly Rule[]) {
    this.rules = rules;
  }

  /** @internal */
  get tree(): DecisionTree<Arrangement> {
    this.index ??= new DecisionTree(this.rules.flatMap(arrangementsOf));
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
