// Finds a permutable band: hyperplanes along none of which any dependence goes backwards, so that they can be tiled,
// interchanged and jammed at will.
//
// Pluto solves an integer program for each hyperplane. The useful answers are few, so this tries them in order of
// preference instead: each statement takes one of its iterators, perhaps reversed, plus a small multiple of the
// hyperplanes before, plus a constant. The constants are the solution of a system of difference constraints. Every
// such schedule is unimodular, so the loops that it gives have no holes.
import { type Form, isZeroFrom, offset, plus, unit } from "../form.ts";
import type { Statement } from "../model/scop.ts";
import type { Graph } from "./graph.ts";
import { inPreferredOrder } from "./locality.ts";
import type { Hyperplane } from "./tree.ts";

/** For each statement, the columns of the iterators that the loops so far do not determine. */
export type FreeIterators = ReadonlyMap<Statement, readonly number[]>;

/** One hyperplane of a band. */
export interface Member {
  readonly hyperplane: Hyperplane;
  /** The iterator that it determines, for each statement for which it determines one. */
  readonly iterators: ReadonlyMap<Statement, number>;
  readonly isSkewed: boolean;
}

/** Multiples of the band's first and latest hyperplanes. */
const SKEWS = [
  [1, 0],
  [2, 0],
  [0, 1],
  [1, 1],
  [3, 0],
  [4, 0],
] as const;
/** A dependence that reaches further back than this is not cured by shifting a statement. */
const MAX_SHIFT = 4;
const MAX_TRIALS = 400;

interface Choice {
  readonly form: Form;
  /** 0 if it determines no new iterator. */
  readonly iterator: number;
}

/** `shift[to] >= shift[from] + amount`. */
interface Lag {
  readonly from: number;
  readonly to: number;
  readonly amount: number;
}

/** The least shifts that satisfy the lags, by Bellman and Ford. */
function solveShifts(count: number, lags: readonly Lag[]): number[] | undefined {
  const shifts = new Array<number>(count).fill(0);
  for (let round = 0; round <= count; round++) {
    let isStable = true;
    for (const { from, to, amount } of lags) {
      if (shifts[to] >= shifts[from] + amount) continue;
      shifts[to] = shifts[from] + amount;
      isStable = false;
    }
    if (isStable) return shifts;
  }
  return undefined;
}

/** How many loops the group still needs. */
export function rankOf({ statements }: Graph, free: FreeIterators): number {
  return Math.max(...statements.map((statement) => free.get(statement)!.length));
}

/** What is left free within a loop along a member. */
export function freeWithin(free: FreeIterators, { iterators }: Member): FreeIterators {
  return new Map(
    [...free].map(([statement, columns]) => [statement, columns.filter((c) => c !== iterators.get(statement))]),
  );
}

/** The best innermost iterator comes last. A statement with fewer loops than the group may also stand still. */
function choicesFor({ space }: Graph, statement: Statement, free: readonly number[], rank: number): Choice[] {
  const along = (columns: readonly number[], sign: number): Choice[] =>
    columns.map((iterator) => ({ form: unit(space.width, iterator, sign), iterator }));
  const order = inPreferredOrder(statement, free);
  const choices = [order.slice(0, -1), order.slice(-1)].flatMap((columns) => [
    ...along(columns, 1),
    ...along(columns, -1),
  ]);
  if (free.length === rank) return choices;
  const fixed = statement.loops
    .map((_, depth) => space.firstIterator + depth)
    .filter((column) => !free.includes(column));
  // One that sets the boundary of a grid stands where it writes.
  const places = statement.accesses
    .flatMap(({ kind, first }) => (kind === "read" ? [] : first.subscripts))
    .filter((form) => isZeroFrom(form, space.firstIterator) && form.some(Boolean));
  const still = [...[...fixed.reverse(), -1].map((column) => unit(space.width, column)), ...places];
  return [...choices, ...still.map((form) => ({ form, iterator: 0 }))];
}

/** Backtracks over the statements' choices, each with its own skew added. */
function search(
  graph: Graph,
  order: readonly Statement[],
  choices: readonly Choice[][],
  isSkewed: boolean,
): Member | undefined {
  const edges = graph.dependences.map((dependence) => ({
    dependence,
    from: order.indexOf(dependence.source),
    to: order.indexOf(dependence.target),
  }));
  const chosen: Choice[] = [];
  let trials = 0;
  const lagsWith = (latest: number, known: readonly Lag[]): Lag[] | undefined => {
    const lags = [...known];
    for (const { dependence, from, to } of edges) {
      if (Math.max(from, to) !== latest) continue;
      const amount = -graph.leastDistance(dependence, chosen[from].form, chosen[to].form);
      if (amount > (from === to ? 0 : MAX_SHIFT)) return undefined;
      lags.push({ from, to, amount });
    }
    return lags;
  };
  const extend = (next: number, known: readonly Lag[]): number[] | undefined => {
    const shifts = solveShifts(next, known);
    if (shifts === undefined || next === order.length) return shifts;
    for (const choice of choices[next]) {
      if (++trials > MAX_TRIALS) break;
      chosen[next] = choice;
      const lags = lagsWith(next, known);
      const found = lags && extend(next + 1, lags);
      if (found !== undefined) return found;
    }
    return undefined;
  };
  const shifts = extend(0, []);
  if (shifts === undefined) return undefined;
  return {
    hyperplane: new Map(order.map((statement, i) => [statement, offset(chosen[i].form, shifts[i])])),
    iterators: new Map(order.flatMap((statement, i) => (chosen[i].iterator ? [[statement, chosen[i].iterator]] : []))),
    isSkewed,
  };
}

function nextMember(graph: Graph, free: FreeIterators, band: readonly Member[]): Member | undefined {
  const rank = rankOf(graph, free);
  const order = graph.statements.toSorted((a, b) => free.get(b)!.length - free.get(a)!.length);
  const plain = order.map((statement) => choicesFor(graph, statement, free.get(statement)!, rank));
  const straight = search(graph, order, plain, false);
  if (straight !== undefined || band.length === 0) return straight;
  // A larger skew costs less than taking the deepest statement's best iterator from its innermost loop.
  const best = rank > 1 ? inPreferredOrder(order[0], free.get(order[0])!).at(-1) : undefined;
  for (const takesBest of best === undefined ? [false] : [false, true]) {
    for (const [first, latest] of SKEWS.filter(([, latest]) => latest === 0 || band.length > 1)) {
      const choices = order.map((statement, i) => {
        const [outermost, previous] = [band[0], band.at(-1)!].map(({ hyperplane }) =>
          hyperplane.get(statement)!.with(0, 0),
        );
        return plain[i]
          .filter(({ iterator }) => i > 0 || (iterator === best) === takesBest)
          .map(({ form, iterator }) => ({ form: plus(plus(form, outermost, first), previous, latest), iterator }));
      });
      const member = search(graph, order, choices, true);
      if (member !== undefined) return member;
    }
  }
  return undefined;
}

/** The deepest band that the search finds. It is complete if it has {@link rankOf} members. */
export function findBand(graph: Graph, initial: FreeIterators): Member[] {
  const band: Member[] = [];
  for (let free = initial; rankOf(graph, free) > 0; ) {
    const member = nextMember(graph, free, band);
    if (member === undefined) break;
    band.push(member);
    free = freeWithin(free, member);
  }
  return band;
}
