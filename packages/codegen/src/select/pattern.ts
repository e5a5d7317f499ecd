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
import { type DagKind, type DagNode, dagKindTraits } from "@ordo/core";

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

/** A node of a pattern. */
export interface Term {
  readonly variable: Variable | undefined;
  readonly integer: number | undefined;
  /** None if any will do. */
  readonly kinds: readonly DagKind[];
  /** It must pass one test of each list. */
  readonly tests: readonly (readonly string[])[];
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
    tests: tests.map((test) => test.split("|")),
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

/**
 * The ways in which `pattern` matches a node of one of its root kinds, in the order in which to try them. In each, a
 * term with operands has one kind, and they stand where the node has them.
 */
export function arrangementsOf(pattern: string, rootKind: DagKind): Term[] {
  const tokens = pattern.split(" if ")[0].match(/[(),]|[^(), ]+/g)!;
  const isRepeated = (name: string): boolean => tokens.filter((token) => token.split(/[@:]/)[0] === name).length > 1;
  const isFree = ({ variable, integer, kinds, tests }: Term): boolean =>
    kinds.length + tests.length === 0 && integer === undefined && !(variable && isRepeated(variable));

  const arrangeAll = ([first, ...rest]: readonly Term[]): Term[][] =>
    first === undefined ? [[]] : arrange(first).flatMap((head) => arrangeAll(rest).map((tail) => [head, ...tail]));

  function arrange(term: Term): Term[] {
    if (term.operands.length === 0) return [term];
    return term.kinds.flatMap((kind) => {
      const { isChained, isCommutative } = dagKindTraits(kind);
      const [first, second = ANYTHING, ...rest] = term.operands;
      const orders = [isChained ? [ANYTHING, ...term.operands] : term.operands];
      if (isCommutative && !(isFree(first) && isFree(second))) orders.push([second, first, ...rest]);
      return orders.flatMap(arrangeAll).map((operands) => ({ ...term, kinds: [kind], operands }));
    });
  }

  return arrange({ ...parseTerm(tokens.toReversed()), kinds: [rootKind] });
}
