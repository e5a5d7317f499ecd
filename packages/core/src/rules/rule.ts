/**
 * Rules and sets of them. Defining a rule only stores its text: it is parsed when a value of its outline is first
 * seen, and typed when its pattern first fits one, so a run pays only for the rules that come near its code.
 */
import { CompileError } from "../diagnostics.ts";
import { type IntPredicate, intPredicates } from "../ir/opcodes.ts";
import { type BoundRule, bindNames } from "./binding.ts";
import { RuleFamily } from "./family.ts";
import { type InferredType, inferTypes } from "./inference.ts";
import { type Outline, rootOf } from "./outline.ts";
import { parseRule } from "./parser.ts";
import { isPredicateTag, nameOfTag, TAG_LIMIT } from "./tags.ts";
import { type Equation, RuleMistake } from "./term.ts";

/** One rewrite. Make it with {@link defineRules}. */
export class Rule {
  /** What statistics, remarks and the prover call it. */
  readonly name: string;
  /** `PATTERN => REPLACEMENT if CONDITION`. */
  readonly text: string;
  /** @internal */
  outline: Outline | undefined = undefined;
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

  /** @internal */
  located(error: unknown): unknown {
    if (!(error instanceof RuleMistake)) return error;
    const location = { file: this.name, line: 1, column: error.column + 1, text: this.text.replace(/\s/g, " ") };
    return new CompileError(`in the rule ${this.name}: ${error.message}`, { location });
  }
}

/** Rules in order: of those that fit a value, the first applies. Make one with {@link defineRules}. */
export class RuleSet {
  readonly rules: readonly Rule[];
  /** @internal By the tag of the root: `null` if it has no rules, and `undefined` until it is first seen. */
  readonly families: (RuleFamily | null | undefined)[] = new Array(TAG_LIMIT).fill(undefined);
  private roots: readonly string[] | undefined = undefined;

  /** @internal */
  constructor(rules: readonly Rule[]) {
    this.rules = rules;
  }

  /** @internal */
  addFamily(tag: number): RuleFamily | null {
    this.roots ??= this.rules.map((rule) => rootOf(rule.text) ?? rule.bound.pattern.name);
    const { roots, rules } = this;
    const name = nameOfTag(tag);
    const swapped = isPredicateTag(tag) ? intPredicates[name as IntPredicate].swapped : undefined;
    const members: Rule[] = [];
    for (let i = 0; i < roots.length; i++) {
      const root = roots[i];
      if (root === name || (swapped !== undefined && (root === swapped || root === "icmp"))) members.push(rules[i]);
    }
    this.families[tag] = members.length === 0 ? null : new RuleFamily(name, members);
    return this.families[tag];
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
