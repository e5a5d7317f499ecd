// The patterns of selection rules. One is written as the tree that it matches, and the type checker reads the same
// text, so an unknown kind, test, feature or variable fails the build.
//
//   add|sub(x, y)     a node of either kind. Operands may be left out at the end, and a chain is never written
//   x, _, -1          a variable, which is the same node each time it occurs; anything; that integer, in every lane
//   k@int             a variable for a node that must also match what follows
//   shl:once:i32|i64  a node that passes tests, each with its alternatives
//   … if bmi !avx     only on a subtarget that has the one feature and lacks the other
//
// A commutative node matches with its first two operands in either order.
import { type DagKind, type DagNode, dagKindIndex, dagKindTraits } from "@ordo/core";

/** The names that a pattern may give to nodes. They are fixed, so that every match has one shape. */
export type Variable = "x" | "y" | "z" | "w" | "c" | "k" | "n" | "p";

type Split<Text, At extends string> = Text extends `${infer Head}${At}${infer Rest}` ? Head | Split<Rest, At> : Text;
type Before<Text, At extends string> = Text extends `${infer Head}${At}${string}` ? Head : Text;
type After<Text, At extends string> = Text extends `${string}${At}${infer Rest}` ? Rest : never;
type Terms<Pattern> = Split<Split<Split<Before<Pattern, " if ">, "(">, ")">, ", ">;
type Names<Term> = Split<Split<Before<Term, ":">, "@">, "|">;
type NodeOf<Term> = [Extract<Names<Term>, DagKind>] extends [never]
  ? DagNode
  : DagNode & { readonly kind: Extract<Names<Term>, DagKind> };

/** The words of a pattern that mean nothing. */
export type UnknownWords<Pattern, Test, Feature extends string> =
  | Exclude<Names<Terms<Pattern>>, DagKind | Variable | `${number}` | "_" | "">
  | Exclude<Split<Split<After<Terms<Pattern>, ":">, ":">, "|">, Test>
  | Exclude<Split<After<Pattern, " if ">, " ">, Feature | `!${Feature}`>;

/** What a rule is given: the `node` that matched, and one for each variable of its pattern. */
export type Match<Pattern> = { readonly node: NodeOf<Before<Before<Pattern, " if ">, "(">> } & {
  readonly [Term in Terms<Pattern> as Extract<Names<Term>, Variable>]: NodeOf<Term>;
};

/** The operand numbers that lead from the root to a node. */
export type Path = readonly number[];

/** One demand on the node at `path`. Two checks with one `question` differ only in the `answer` that they want. */
export type Check = { readonly path: Path; readonly question: string; readonly answer: number } & (
  | { readonly asks: "kind" }
  | { readonly asks: "tests"; readonly tests: readonly string[] }
  | { readonly asks: "integer"; readonly integer: number }
  | { readonly asks: "same"; readonly other: Path }
);

/** One way for a pattern to match. A node's checks come before those of its operands. */
export interface Arrangement {
  readonly checks: readonly Check[];
  readonly bindings: readonly { readonly variable: Variable; readonly path: Path }[];
}

interface Term {
  readonly variable: Variable | undefined;
  readonly integer: number | undefined;
  readonly kinds: readonly DagKind[];
  readonly tests: readonly string[];
  readonly operands: readonly Term[];
}

const ANYTHING: Term = { variable: undefined, integer: undefined, kinds: [], tests: [], operands: [] };

/** Takes one term off the end of `tokens`. */
function parseTerm(tokens: string[]): Term {
  const [head, ...tests] = tokens.pop()!.split(":");
  const { 1: variable, 2: integer, 3: kinds } = /^(?:([a-z])(?:@|$))?(?:(-?\d\w*)|([a-z].*)|_)?$/.exec(head)!;
  const operands: Term[] = [];
  if (tokens.at(-1) === "(") while (tokens.pop() !== ")") operands.push(parseTerm(tokens));
  return {
    variable: variable as Variable | undefined,
    integer: integer === undefined ? undefined : Number(integer),
    kinds: (kinds?.split("|") ?? []) as DagKind[],
    tests,
    operands,
  };
}

/** The kinds of node that a pattern matches, found without parsing it. */
export function rootKindsOf(pattern: string): DagKind[] {
  return pattern.slice(0, pattern.search(/[(: ]|$/)).split("|") as DagKind[];
}

/** The features that a pattern asks for, and with `!` those that it excludes. */
export function featuresOf(pattern: string): string[] {
  return pattern.split(" if ")[1]?.split(" ") ?? [];
}

/** The ways in which `pattern` matches a node of one of its root kinds, in the order in which to try them. */
export function arrangementsOf(pattern: string, rootKind: DagKind): Arrangement[] {
  const tokens = pattern.split(" if ")[0].match(/[(),]|[^(), ]+/g)!;
  const isRepeated = (name: string): boolean => tokens.filter((token) => token.split(/[@:]/)[0] === name).length > 1;
  const isFree = ({ variable, integer, kinds, tests }: Term): boolean =>
    kinds.length + tests.length === 0 && integer === undefined && !(variable && isRepeated(variable));

  /** Checks the node itself. */
  function visit({ variable, integer, tests }: Term, path: Path, kind: DagKind | null, from: Arrangement): Arrangement {
    const checks = [...from.checks];
    const demand = (question: string) => ({ path, question: `${path} ${question}`, answer: 1 });
    const other = from.bindings.find((binding) => binding.variable === variable)?.path;
    if (other !== undefined) checks.push({ ...demand(`= ${other}`), asks: "same", other });
    if (integer !== undefined) checks.push({ ...demand(`${integer}`), asks: "integer", integer });
    if (kind !== null && path.length > 0) checks.push({ ...demand("?"), asks: "kind", answer: dagKindIndex(kind) });
    for (const test of tests) checks.push({ ...demand(test), asks: "tests", tests: test.split("|") });
    return { checks, bindings: variable && !other ? [...from.bindings, { variable, path }] : from.bindings };
  }

  function arrange(term: Term, path: Path, from: Arrangement): Arrangement[] {
    if (term.kinds.length === 0) return [visit(term, path, null, from)];
    return term.kinds.flatMap((kind) => {
      const { isChained, isCommutative } = dagKindTraits(kind);
      const [first = ANYTHING, second = ANYTHING, ...rest] = term.operands;
      const isExchanged = isCommutative && !(isFree(first) && isFree(second));
      return (isExchanged ? [term.operands, [second, first, ...rest]] : [term.operands]).flatMap((operands) =>
        operands.reduce(
          (ways, operand, i) => ways.flatMap((way) => arrange(operand, [...path, isChained ? i + 1 : i], way)),
          [visit(term, path, kind, from)],
        ),
      );
    });
  }

  return arrange({ ...parseTerm(tokens.toReversed()), kinds: [rootKind] }, [], { checks: [], bindings: [] });
}
