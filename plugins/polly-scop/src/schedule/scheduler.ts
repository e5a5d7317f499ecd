// Chooses a schedule, from the outside in. A group of statements is distributed into the components of its dependence
// graph, and neighbours that run alike are fused again. Each part looks for a permutable band. One that reaches the
// innermost loop is tiled, unrolled and jammed; of any other, only the first loop is kept, and the search goes on
// inside it.
import type { Dependence } from "../dependences/conflicts.ts";
import { agree, offset, unit } from "../form.ts";
import type { Scop, Statement } from "../model/scop.ts";
import { reject } from "../rejection.ts";
import { type FreeIterators, findBand, freeWithin, type Member, rankOf } from "./band.ts";
import { asWavefront, jamFactors, type Machine, tileStrips, within } from "./blocking.ts";
import { Graph } from "./graph.ts";
import { costAsInnermost, inPreferredOrder, iteratorsOf, motion } from "./locality.ts";
import { type Hyperplane, type Schedule, sequence, statementsOf, tiled } from "./tree.ts";

/** The rows of a matrix that fused nests work through together. */
const SHARED_STRIP = 4;
const MAX_LAG = 2 * SHARED_STRIP;

type Gain = "interchanged" | "tiled" | "skewed" | "jammed" | "fused" | "packed";

/** A schedule, and the transformations in it that are expected to pay. */
export interface Plan {
  readonly schedule: Schedule;
  readonly gains: Set<Gain>;
}

/** The schedule of one component, and its outermost hyperplane if that can be cut into strips. */
interface Part {
  readonly schedule: Schedule;
  readonly outermost?: Member;
}

class Scheduler {
  readonly gains = new Set<Gain>();
  private readonly machine: Machine;

  constructor(machine: Machine) {
    this.machine = machine;
  }

  group(graph: Graph, free: FreeIterators): Schedule {
    const clusters = fuse(graph, (joined) => runsAlike(joined, free));
    return this.shareStrips(
      graph,
      clusters.map((cluster) => this.cluster(cluster, free)),
    );
  }

  private cluster(graph: Graph, free: FreeIterators): Part {
    const rank = rankOf(graph, free);
    if (rank === 0 && graph.statements.length === 1)
      return { schedule: { kind: "statement", statement: graph.statements[0] } };
    const found = findBand(graph, free);
    if (found.length === 0) reject("no better order of its loops is legal");
    if (found.length === rank) {
      const packed = this.packed(graph, found);
      if (packed !== undefined) return { schedule: packed };
      const band = asWavefront(graph, found, this.machine);
      const strips = tileStrips(graph, band, this.machine);
      const isSkewed = band.some((member) => member.isSkewed);
      const isBlocked = strips.length > 0 || jamFactors(graph, band, this.machine).some((factor) => factor > 1);
      if (!isSkewed || (isBlocked && !turnsRowsToColumns(graph, band.at(-1)!))) {
        if (strips.length > 0) this.gains.add("tiled");
        if (isSkewed) this.gains.add("skewed");
        const schedule = tiled(strips, this.component(graph, band, true));
        return { schedule, outermost: rank === 2 && strips.length === 0 ? band[0] : undefined };
      }
    }
    const { hyperplane } = found[0];
    return {
      schedule: { kind: "loop", hyperplane, body: this.group(graph.within(hyperplane), freeWithin(free, found[0])) },
    };
  }

  /** The tiles of a band whose inner members are the subscripts of a statement's panels. */
  private packed(graph: Graph, band: readonly Member[]): Schedule | undefined {
    const reader = graph.statements.find(({ panels }) => panels !== undefined);
    if (reader?.panels === undefined || band.length !== 3) return undefined;
    const { panels } = reader;
    const [{ cell, tile }] = panels;
    const strips = tile.map((size, i) => ({ hyperplane: band[i + 1].hyperplane, size }));
    if (!strips.every(({ hyperplane }, i) => agree(hyperplane.get(reader)!, cell.subscripts[i]))) return undefined;
    this.gains.add("tiled").add("packed");
    return tiled(strips, { kind: "panels", panels, body: this.component(graph, band, true) });
  }

  /** The loops of a complete band within one tile, distributed wherever the dependences allow. */
  private points(graph: Graph, band: readonly Member[], mayJam: boolean): Schedule {
    const areAlike = (joined: Graph): boolean =>
      band.length > 0 && haveOneDomain(joined) && band.every(({ hyperplane }) => isUniform(joined, hyperplane));
    // The sweeps of a stencil take turns row by row, so that each finds the other's rows in the nearest cache.
    const takeTurns = (joined: Graph): boolean =>
      band.length > 1 &&
      band.some(({ isSkewed }) => isSkewed) &&
      jamFactors(joined, band, this.machine).every((factor) => factor === 1);
    return sequence(
      fuse(graph, (joined) => takeTurns(joined) || areAlike(joined)).map((component) =>
        this.component(component, band, mayJam),
      ),
    );
  }

  private component(graph: Graph, band: readonly Member[], mayJam: boolean): Schedule {
    const { statements } = graph;
    if (band.length === 0) {
      return statements.length === 1
        ? { kind: "statement", statement: statements[0] }
        : reject("statements cannot be ordered");
    }
    const [{ hyperplane, iterators }, ...others] = band;
    if (statements.length === 1 && !iterators.has(statements[0])) return this.component(graph, others, mayJam);
    if (others.length === 0)
      for (const statement of statements) this.noteInnermost(graph, statement, iterators.get(statement));
    const factors = mayJam && band.length <= 3 ? jamFactors(graph, band, this.machine) : [];
    if (factors[0] > 1) return this.jam(graph, band, factors);
    return { kind: "loop", hyperplane, body: this.points(graph.within(hyperplane), others, mayJam) };
  }

  private jam(graph: Graph, band: readonly Member[], factors: readonly number[]): Schedule {
    this.gains.add("jammed");
    const strips = factors.map((size, i) => ({ hyperplane: band[i].hyperplane, size }));
    const rest = this.component(graph, band, false);
    const statements = within(graph, band)
      .components()
      .flatMap((each) => each.statements);
    return tiled(strips, { kind: "jam", strips, inner: band.at(-1)!.hyperplane, statements, rest });
  }

  private noteInnermost({ space }: Graph, statement: Statement, column: number | undefined): void {
    const original = iteratorsOf(space, statement).at(-1)!;
    if (column !== undefined && costAsInnermost(statement, column) < costAsInnermost(statement, original)) {
      this.gains.add("interchanged");
    }
  }

  /** Fuses neighbouring nests that sweep the same matrix, strip by strip, so that it is fetched once. */
  private shareStrips(graph: Graph, parts: readonly Part[]): Schedule {
    const swept = ({ schedule, outermost }: Part): unknown[] =>
      statementsOf(schedule).flatMap((statement) => {
        const column = outermost?.iterators.get(statement);
        const rows = statement.accesses.filter((access) => column !== undefined && motion(access, column) === "far");
        return rows.map(({ first }) => first.array);
      });
    const children: Schedule[] = [];
    for (let first = 0, end = 1; first < parts.length; first = end++) {
      const matrices = swept(parts[first]);
      let hyperplane: Hyperplane | undefined;
      for (; end < parts.length && swept(parts[end]).some((array) => matrices.includes(array)); end++) {
        const joined = trailing(
          graph,
          hyperplane ?? parts[first].outermost!.hyperplane,
          parts[end].outermost!.hyperplane,
        );
        if (joined === undefined) break;
        hyperplane = joined;
        this.gains.add("fused");
      }
      const body = sequence(parts.slice(first, end).map(({ schedule }) => schedule));
      children.push(hyperplane === undefined ? body : tiled([{ hyperplane, size: SHARED_STRIP }], body));
    }
    return sequence(children);
  }
}

/** Whether an innermost member makes a statement that ran along rows jump between them. No tiling repays that. */
function turnsRowsToColumns({ space, statements }: Graph, { iterators }: Member): boolean {
  const jumps = ({ accesses }: Statement, column: number): boolean =>
    accesses.some((each) => motion(each, column) === "far");
  return statements.some(
    (each) =>
      iterators.has(each) && jumps(each, iterators.get(each)!) && !jumps(each, iteratorsOf(space, each).at(-1)!),
  );
}

/** Two hyperplanes as one, with the later held back by whole strips until it finds ready what it needs. */
function trailing(graph: Graph, earlier: Hyperplane, later: Hyperplane): Hyperplane | undefined {
  for (let lag = 0; lag <= MAX_LAG; lag += SHARED_STRIP) {
    const joined = new Map([...earlier, ...[...later].map(([each, form]) => [each, offset(form, lag)] as const)]);
    if (graph.among([...joined.keys()]).allows(joined)) return joined;
  }
  return undefined;
}

/** The components of a graph, with neighbours joined where `belongTogether` says so of their union. */
function fuse(graph: Graph, belongTogether: (joined: Graph) => boolean): Graph[] {
  const clusters: Graph[] = [];
  for (const component of graph.components()) {
    const joined =
      clusters.length > 0 ? graph.among([...clusters.at(-1)!.statements, ...component.statements]) : undefined;
    if (joined !== undefined && belongTogether(joined)) clusters[clusters.length - 1] = joined;
    else clusters.push(component);
  }
  return clusters;
}

/** Whether the statements have the same instances, in each iteration of the loops around. */
function haveOneDomain({ statements: [first, ...others], enclosing }: Graph): boolean {
  const describe = (statement: Statement): string =>
    [statement.loops.length, ...statement.domain.halfSpaces, ...enclosing.map((each) => each.get(statement))].join(" ");
  return others.every((other) => describe(other) === describe(first));
}

/** Whether all statements have the same form in a hyperplane, and a shared loop along it is legal. */
function isUniform(graph: Graph, hyperplane: Hyperplane): boolean {
  const forms = graph.statements.map((statement) => hyperplane.get(statement)!);
  return forms.every((form) => agree(form, forms[0])) && graph.allows(hyperplane);
}

/** Whether statements have the same loops, want them in the same order, and gain nothing from being apart. */
function runsAlike(graph: Graph, free: FreeIterators): boolean {
  const { statements, space } = graph;
  const orders = statements.map((statement) => inPreferredOrder(statement, free.get(statement)!));
  if (orders[0].length === 0 || orders.some((order) => `${order}` !== `${orders[0]}`) || !haveOneDomain(graph))
    return false;
  const along = (column: number): Hyperplane => new Map(statements.map((each) => [each, unit(space.width, column)]));
  const hyperplanes = orders[0].map(along);
  if (!hyperplanes.every((hyperplane) => graph.allows(hyperplane))) return false;
  // A loop that can be vectorized is kept from one that cannot.
  const innermost = hyperplanes.slice(0, -1).reduce((outer, hyperplane) => outer.within(hyperplane), graph);
  const isSequential = (part: Graph): boolean => part.isCarriedBy(hyperplanes.at(-1)!);
  return !isSequential(innermost) || innermost.components().every(isSequential);
}

/** A schedule for the statements that keeps the dependences. */
export function planSchedule({ space, statements }: Scop, dependences: readonly Dependence[], machine: Machine): Plan {
  const scheduler = new Scheduler(machine);
  const free = new Map(statements.map((statement) => [statement, iteratorsOf(space, statement)]));
  return { schedule: scheduler.group(new Graph(space, statements, dependences), free), gains: scheduler.gains };
}
