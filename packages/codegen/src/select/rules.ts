// Selection rules, and the decision tree that finds the first one that fits a node.
//
// There is a tree for each kind and type of node, from the rules that the subtarget's features allow. Each decision
// asks the first open question of the first rule that is still possible, and its answer strikes out every rule that
// wanted another. So no question is asked twice, and the order of the rules is kept. A branch is built when it is first
// taken, so a compilation pays only for the rules that it meets.
import { type DagKind, type DagNode, smallSplatOf, type Type } from "@ordo/core";
import { type CommonTest, commonTest, type TypeTest, typeTestsOf } from "./node-tests.ts";
import {
  type Arrangement,
  arrangementsOf,
  type Check,
  featuresOf,
  type Match,
  type Path,
  rootKindsOf,
  type UnknownWords,
  type Variable,
} from "./pattern.ts";

type Bindings = Record<Variable | "node", DagNode>;

/** A pattern, a guard, and what emits the instructions. That may still decline with `null`, before it emits any. */
export interface SelectionRule<Context, Result> {
  readonly pattern: string;
  readonly guard: ((context: Context, match: Bindings) => boolean) | undefined;
  readonly emit: (context: Context, match: Bindings) => Result | null;
}

/** {@link selectionRule}, for a target with these further tests and these features. */
export type SelectionRuleMaker<Context, Result, Test extends string, Feature extends string> = <Pattern extends string>(
  pattern: [UnknownWords<Pattern, Test | CommonTest, Feature>] extends [never]
    ? Pattern
    : `unknown word: ${UnknownWords<Pattern, Test | CommonTest, Feature> & string}`,
  ...actions:
    | [emit: (context: Context, match: Match<Pattern>) => Result | null]
    | [
        guard: (context: Context, match: Match<Pattern>) => boolean,
        emit: (context: Context, match: Match<Pattern>) => Result | null,
      ]
) => SelectionRule<Context, Result>;

/** Makes a rule from its pattern, an optional guard, and what emits its instructions. */
export function selectionRule<Context, Result>(pattern: string, ...actions: unknown[]): SelectionRule<Context, Result> {
  return { pattern, guard: actions.at(-2), emit: actions.at(-1) } as SelectionRule<Context, Result>;
}

/** Named rules, in the order in which they are tried, for the nodes whose type passes one of the tests in `on`. */
export interface RuleFamily<Context, Result> {
  readonly on: readonly TypeTest[];
  readonly rules: Readonly<Record<string, SelectionRule<Context, Result>>>;
}

/** What the words of a target's patterns mean. */
export interface RuleVocabulary<Context> {
  readonly tests?: Readonly<Record<string, (node: DagNode, context: Context) => boolean>>;
  hasFeature?(name: string): boolean;
}

interface Entry<Context, Result> {
  readonly name: string;
  readonly on: readonly TypeTest[];
  readonly rule: SelectionRule<Context, Result>;
}

/** An arrangement of a rule, with the checks that are still open. */
type Candidate<Context, Result> = Entry<Context, Result> & Arrangement;

/** A question to ask; or without one, a rule to try; or without candidates, the end. */
interface Decision<Context, Result> {
  readonly candidates: readonly Candidate<Context, Result>[];
  readonly path: Path;
  readonly ask: ((node: DagNode, context: Context, root: DagNode) => number) | null;
  /** By the answer. A rule that does not apply leads to the first. */
  readonly next: (Decision<Context, Result> | undefined)[];
}

function nodeAt(root: DagNode, path: Path): DagNode {
  let node = root;
  for (let i = 0; i < path.length; i++) node = node.operand(path[i]);
  return node;
}

/** The rules of one subtarget. */
export class SelectionRules<Context, Result> {
  private readonly vocabulary: RuleVocabulary<Context>;
  private readonly entries = new Map<DagKind, Entry<Context, Result>[]>();
  /** By the kind's index, and then the type's id. */
  private readonly trees: Decision<Context, Result>[][] = new Array(256).fill(undefined);

  constructor(families: readonly RuleFamily<Context, Result>[], vocabulary: RuleVocabulary<Context> = {}) {
    this.vocabulary = vocabulary;
    for (const { on, rules } of families) {
      for (const name in rules) {
        const entry = { name, on, rule: rules[name] };
        for (const kind of rootKindsOf(entry.rule.pattern))
          if (this.entries.get(kind)?.push(entry) === undefined) this.entries.set(kind, [entry]);
      }
    }
  }

  /** Gives what the first rule that fits `node` gives, or `null` if none does. `applied` is told the rule's name. */
  apply(context: Context, node: DagNode, applied?: (name: string) => void): Result | null {
    let decision = this.trees[node.kindIndex]?.[node.type.id] ?? this.plant(node);
    while (decision.candidates.length > 0) {
      let answer = 0;
      if (decision.ask !== null) answer = decision.ask(nodeAt(node, decision.path), context, node);
      else {
        const { name, rule, bindings } = decision.candidates[0];
        const match = { node, x: node, y: node, z: node, w: node, c: node, k: node, n: node, p: node };
        for (let i = 0; i < bindings.length; i++) bind(match, bindings[i].variable, nodeAt(node, bindings[i].path));
        const result = rule.guard === undefined || rule.guard(context, match) ? rule.emit(context, match) : null;
        if (result !== null) {
          applied?.(name);
          return result;
        }
      }
      decision = decision.next[answer] ?? this.grow(decision, answer);
    }
    return null;
  }

  private plant({ kind, kindIndex, type }: DagNode): Decision<Context, Result> {
    const passed = typeTestsOf(type);
    const holds = (word: string): boolean =>
      (this.vocabulary.hasFeature?.(word.replace("!", "")) ?? false) !== word.startsWith("!");
    const candidates: Candidate<Context, Result>[] = [];
    for (const entry of this.entries.get(kind) ?? []) {
      const { pattern } = entry.rule;
      if (!entry.on.some((test) => passed.includes(test)) || !featuresOf(pattern).every(holds)) continue;
      for (const { checks, bindings } of arrangementsOf(pattern, kind)) {
        // This tree is for one type, which answers the tests of the root's type.
        const settled = checks.filter((check) => check.path.length === 0 && this.typeTestsIn(check).length > 0);
        if (settled.every((check) => this.typeTestsIn(check).some((test) => passed.includes(test))))
          candidates.push({ ...entry, bindings, checks: checks.filter((check) => !settled.includes(check)) });
      }
    }
    this.trees[kindIndex] ??= [];
    this.trees[kindIndex][type.id] = this.decide(candidates);
    return this.trees[kindIndex][type.id];
  }

  private grow(decision: Decision<Context, Result>, answer: number): Decision<Context, Result> {
    const { candidates } = decision;
    const question = candidates[0].checks[0]?.question;
    const survivors =
      question === undefined
        ? candidates.slice(1)
        : candidates
            .filter(({ checks }) => checks.every((check) => check.question !== question || check.answer === answer))
            .map((each) => ({ ...each, checks: each.checks.filter((check) => check.question !== question) }));
    decision.next[answer] = this.decide(survivors);
    return decision.next[answer];
  }

  private decide(candidates: readonly Candidate<Context, Result>[]): Decision<Context, Result> {
    const check = candidates[0]?.checks[0];
    return { candidates, path: check?.path ?? [], ask: check === undefined ? null : this.askerOf(check), next: [] };
  }

  private testNamed(name: string): ((node: DagNode, context: Context) => boolean) | undefined {
    return this.vocabulary.tests?.[name] ?? commonTest(name);
  }

  /** The alternatives of a check, if they are all tests of types. */
  private typeTestsIn(check: Check): readonly string[] {
    return check.asks === "tests" && check.tests.every((name) => !this.testNamed(name)) ? check.tests : [];
  }

  private askerOf(check: Check): NonNullable<Decision<Context, Result>["ask"]> {
    if (check.asks === "kind") return (node) => node.kindIndex;
    if (check.asks === "integer") return (node) => (smallSplatOf(node) === check.integer ? 1 : 0);
    if (check.asks === "same") return (node, _, root) => (node === nodeAt(root, check.other) ? 1 : 0);
    const tests = check.tests.map((name) => this.testNamed(name) ?? typeTest(name));
    return (node, context) => {
      for (let i = 0; i < tests.length; i++) if (tests[i](node, context)) return 1;
      return 0;
    };
  }
}

function typeTest(name: string): (node: DagNode) => boolean {
  const answers = new Map<Type, boolean>();
  return ({ type }) => answers.get(type) ?? answers.set(type, typeTestsOf(type).includes(name)).get(type)!;
}

/** A store under a computed key would be slow at every site, so the commonest are spelled out. */
function bind(match: Bindings, variable: Variable, node: DagNode): void {
  if (variable === "x") match.x = node;
  else if (variable === "y") match.y = node;
  else match[variable] = node;
}
