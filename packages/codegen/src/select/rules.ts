// Selection rules, and how the first that fits a node is found.
//
// For each kind and type of node there is a decision tree over the kinds of the operands, derived from the rules that
// the subtarget's features allow. It gives the few rules whose shape fits, in their order, and only those have their
// tests run. A tree is built when its first node is met, so a compilation pays only for the rules that it needs.
import {
  type DagKind,
  type DagNode,
  DecisionTree,
  dagKindIndex,
  type Shape,
  smallSplatOf,
  type Type,
} from "@ordo/core";
import { type CommonTest, commonTest, type TypeTest, typeTestsOf } from "./node-tests.ts";
import {
  arrangementsOf,
  featuresOf,
  type Match,
  rootKindsOf,
  type Term,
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

/** Tests or names one node of a match, given its root. The nodes that are named before it are in `match`. */
type Step<Context> = (root: DagNode, context: Context, match: Bindings) => boolean;

/** One arrangement of a rule, with what is left to do once its shape fits. */
interface Candidate<Context, Result> extends SelectionRule<Context, Result> {
  readonly name: string;
  /** The operands of the root that are `x` and `y`, or -1. Most rules name no more, and so have no steps. */
  readonly x: number;
  readonly y: number;
  readonly steps: readonly Step<Context>[];
}

const READER = { tag: (node: DagNode) => node.kindIndex, operand: (node: DagNode, i: number) => node.operand(i) };

function shapeOf({ kinds, integer, operands }: Term): Shape {
  const possible: readonly DagKind[] = integer === undefined ? kinds : ["int", "aggregate"];
  return { tags: possible.length === 0 ? undefined : possible.map(dagKindIndex), operands: operands.map(shapeOf) };
}

function nodeAt(root: DagNode, path: readonly number[]): DagNode {
  let node = root;
  for (let i = 0; i < path.length; i++) node = node.operand(path[i]);
  return node;
}

function typeTest(name: string): (node: DagNode) => boolean {
  const answers = new Map<Type, boolean>();
  return ({ type }) => answers.get(type) ?? answers.set(type, typeTestsOf(type).includes(name)).get(type)!;
}

/** The rules of one subtarget. */
export class SelectionRules<Context, Result> {
  private readonly vocabulary: RuleVocabulary<Context>;
  private readonly entries = new Map<DagKind, Entry<Context, Result>[]>();
  /** By the kind's index, and then the type's id. */
  private readonly trees: DecisionTree<Candidate<Context, Result>>[][] = new Array(256).fill(undefined);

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
    const candidates = (this.trees[node.kindIndex]?.[node.type.id] ?? this.plant(node)).find(node, READER);
    const match = { node, x: node, y: node, z: node, w: node, c: node, k: node, n: node, p: node };
    for (let i = 0; i < candidates.length; i++) {
      const { name, x, y, steps, guard, emit } = candidates[i];
      if (x >= 0) match.x = node.operand(x);
      if (y >= 0) match.y = node.operand(y);
      let done = 0;
      while (done < steps.length && steps[done](node, context, match)) done++;
      if (done < steps.length || (guard !== undefined && !guard(context, match))) continue;
      const result = emit(context, match);
      if (result === null) continue;
      applied?.(name);
      return result;
    }
    return null;
  }

  private plant({ kind, kindIndex, type }: DagNode): DecisionTree<Candidate<Context, Result>> {
    const passed = typeTestsOf(type);
    const isPassed = (names: readonly string[]): boolean => names.some((name) => passed.includes(name));
    const isOfType = (names: readonly string[]): boolean => names.every((name) => !this.testNamed(name));
    const holds = (word: string): boolean =>
      (this.vocabulary.hasFeature?.(word.replace("!", "")) ?? false) !== word.startsWith("!");
    const patterns = (this.entries.get(kind) ?? [])
      .filter(({ on, rule }) => isPassed(on) && featuresOf(rule.pattern).every(holds))
      .flatMap((entry) =>
        // The tree is for one type, which settles the tests of the root's.
        arrangementsOf(entry.rule.pattern, kind)
          .filter(({ tests }) => tests.filter(isOfType).every(isPassed))
          .map((root) => ({ ...root, kinds: [], tests: root.tests.filter((names) => !isOfType(names)) }))
          .map((root) => ({ shape: shapeOf(root), item: this.candidateOf(entry, root) })),
      );
    this.trees[kindIndex] ??= [];
    this.trees[kindIndex][type.id] = new DecisionTree(patterns);
    return this.trees[kindIndex][type.id];
  }

  private candidateOf({ name, rule }: Entry<Context, Result>, root: Term): Candidate<Context, Result> {
    const [x, y] = ["x", "y"].map((wanted) => root.operands.findIndex(({ variable }) => variable === wanted));
    const named = new Set(root.operands.filter((_, i) => i === x || i === y).map(({ variable }) => variable));
    const operands = root.operands.map((term, i) => (i === x || i === y ? { ...term, variable: undefined } : term));
    const { pattern, guard, emit } = rule;
    return { name, pattern, guard, emit, x, y, steps: this.stepsOf({ ...root, operands }, [], named) };
  }

  private testNamed(name: string): ((node: DagNode, context: Context) => boolean) | undefined {
    return this.vocabulary.tests?.[name] ?? commonTest(name);
  }

  private stepsOf(term: Term, path: readonly number[], named: Set<Variable | undefined>): Step<Context>[] {
    const { variable, integer } = term;
    const steps = term.tests.map((names): Step<Context> => {
      const tests = names.map((name) => this.testNamed(name) ?? typeTest(name));
      return (root, context) => {
        const node = nodeAt(root, path);
        for (let i = 0; i < tests.length; i++) if (tests[i](node, context)) return true;
        return false;
      };
    });
    if (integer !== undefined) steps.push((root) => smallSplatOf(nodeAt(root, path)) === integer);
    if (variable !== undefined) {
      steps.push(
        named.has(variable) ? (root, _, match) => match[variable] === nodeAt(root, path) : binder(variable, path),
      );
      named.add(variable);
    }
    return [...steps, ...term.operands.flatMap((operand, i) => this.stepsOf(operand, [...path, i], named))];
  }
}

function binder(variable: Variable, path: readonly number[]): Step<unknown> {
  return (root, _, match) => {
    match[variable] = nodeAt(root, path);
    return true;
  };
}
