// The dependences among a group of statements that the loops around the group have not yet put in order.
import type { Polyhedron } from "@ordo/presburger";
import { type Dependence, distance } from "../dependences/conflicts.ts";
import type { Form } from "../form.ts";
import type { Statement } from "../model/scop.ts";
import type { Space } from "../model/space.ts";
import type { Hyperplane } from "./tree.ts";

const knownDistances = new WeakMap<Polyhedron, Map<string, number>>();

/** An immutable dependence graph. */
export class Graph {
  readonly space: Space;
  /** In their original order. */
  readonly statements: readonly Statement[];
  readonly dependences: readonly Dependence[];
  /** The hyperplanes of the loops around. */
  readonly enclosing: readonly Hyperplane[];

  constructor(
    space: Space,
    statements: readonly Statement[],
    dependences: readonly Dependence[],
    enclosing: readonly Hyperplane[] = [],
  ) {
    this.space = space;
    this.statements = statements;
    this.dependences = dependences;
    this.enclosing = enclosing;
  }

  /** A bound from below on how far the target of a dependence lies past its source. */
  leastDistance({ pairs }: Dependence, ofSource: Form, ofTarget: Form): number {
    const known = knownDistances.get(pairs) ?? new Map<string, number>();
    knownDistances.set(pairs, known);
    const key = `${ofSource} ${ofTarget}`;
    const least = known.get(key) ?? Number(pairs.lowerBound(distance(this.space, ofSource, ofTarget)));
    known.set(key, least);
    return least;
  }

  private step({ source, target }: Dependence, hyperplane: Hyperplane): Form {
    return distance(this.space, hyperplane.get(source)!, hyperplane.get(target)!);
  }

  /** Whether no dependence goes backwards along the hyperplane. */
  allows(hyperplane: Hyperplane): boolean {
    return this.dependences.every((each) => each.pairs.implies(this.step(each, hyperplane)));
  }

  /** Whether some dependence joins different values of a hyperplane that is allowed. */
  isCarriedBy(hyperplane: Hyperplane): boolean {
    return this.dependences.some((each) => !each.pairs.implies(this.step(each, hyperplane).map((entry) => 0 - entry)));
  }

  /** What remains within one iteration of a loop along the hyperplane. */
  within(hyperplane: Hyperplane): Graph {
    const remaining: Dependence[] = [];
    for (const dependence of this.dependences) {
      const pairs = dependence.pairs.where([], [this.step(dependence, hyperplane)]);
      if (!pairs.isEmpty()) remaining.push({ source: dependence.source, target: dependence.target, pairs });
    }
    return new Graph(this.space, this.statements, remaining, [...this.enclosing, hyperplane]);
  }

  among(statements: readonly Statement[]): Graph {
    const kept = this.dependences.filter(
      ({ source, target }) => statements.includes(source) && statements.includes(target),
    );
    return new Graph(
      this.space,
      statements.toSorted((a, b) => a.index - b.index),
      kept,
      this.enclosing,
    );
  }

  /** The strongly connected components, in an order that keeps dependences and otherwise the original order. */
  components(): Graph[] {
    const { statements, dependences } = this;
    if (statements.length === 1) return [this];
    const ancestors = new Map<Statement, Set<Statement>>();
    for (const statement of statements) {
      const reached = new Set([statement]);
      for (const next of reached)
        for (const { source, target } of dependences) if (target === next) reached.add(source);
      ancestors.set(statement, reached);
    }
    const components: Graph[] = [];
    for (let rest = statements; rest.length > 0; ) {
      const upstream = (of: Statement): Statement[] => rest.filter((each) => ancestors.get(of)!.has(each));
      const members = upstream(rest.find((each) => upstream(each).every((other) => ancestors.get(other)!.has(each)))!);
      components.push(this.among(members));
      rest = rest.filter((each) => !members.includes(each));
    }
    return components;
  }
}
