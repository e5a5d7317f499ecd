// Scans a schedule into loops. Each statement's constraints start over its own iterators; every loop determines one of
// them, which is substituted away. The bounds of a loop are the shadow of those constraints on its column, so they may
// be loose, and whatever the bounds do not imply by the time a statement is reached becomes its guard.
//
// Columns are the constant, the parameters, the levels of loops, and the iterators.
import { Polyhedron } from "@ordo/presburger";
import { constraintsOf, type Form, magnitude, minus, offset, plus, spread, substitute, times, unit } from "../form.ts";
import type { Panel, Scop, Statement } from "../model/scop.ts";
import { reject } from "../rejection.ts";
import { childrenOf, type Hyperplane, type Jam, type Schedule, type Strip, statementsOf } from "../schedule/tree.ts";
import { planInnermost, planStraight, withLaterIteration } from "./registers.ts";
import type { InnerLoop, Instance, Range, Syntax } from "./syntax.ts";

/** A statement on its way down the tree. */
interface Placement {
  readonly statement: Statement;
  readonly constraints: readonly Form[];
  /** Takes a form of the model to the columns here, with the iterators that are determined replaced. */
  readonly place: (form: Form) => Form;
}

/** Where in the tree the scan is. */
interface Position {
  /** The next free level. */
  readonly column: number;
  /** What the loops around ensure. */
  readonly context: Polyhedron;
  /** Within the rest of a jam: the hyperplane that is confined to a gap, whose ends are in `column` and the next. */
  readonly gap?: { readonly hyperplane: Hyperplane; readonly column: number };
}

const LEVELS_OF = { statement: 0, sequence: 0, panels: 0, loop: 1, tile: 1, jam: 2 };
const levelsIn = (schedule: Schedule): number =>
  LEVELS_OF[schedule.kind] + Math.max(0, ...childrenOf(schedule).map(levelsIn));

const constrained = (placement: Placement, ...more: Form[]): Placement => ({
  ...placement,
  constraints: [...placement.constraints, ...more],
});

class Scanner {
  private readonly scop: Scop;
  private readonly firstIterator: number;
  private readonly width: number;
  private readonly universe: Polyhedron;
  private readonly magnitudes: number[];
  private readonly limit: number;

  constructor(scop: Scop, schedule: Schedule) {
    const { space, region } = scop;
    this.scop = scop;
    // One level is spare, for questions about two iterations of the innermost loop.
    this.firstIterator = space.firstIterator + levelsIn(schedule) + 1;
    this.width = this.firstIterator + space.depth;
    this.universe = Polyhedron.universe(this.width);
    this.magnitudes = [...spread(space.magnitudes, space.firstIterator, this.width)];
    this.limit = 2 ** (region.header.function.module.dataLayout.pointerBits - 2);
  }

  run(schedule: Schedule): Syntax {
    const { statements, space } = this.scop;
    const placements = statements.map((statement) => this.placementOf(statement));
    return this.scan(schedule, placements, { column: space.firstIterator, context: this.universe });
  }

  private placementOf(statement: Statement): Placement {
    const place = (form: Form): Form => spread(form, this.scop.space.firstIterator, this.width);
    return { statement, place, constraints: constraintsOf(statement.domain).map(place) };
  }

  /** Forms that the generated code will evaluate, once it is clear that they cannot overflow. */
  private evaluable(forms: readonly Form[]): readonly Form[] {
    if (forms.some((form) => !(magnitude(form, this.magnitudes) < this.limit))) reject("a new loop bound may overflow");
    return forms;
  }

  /** Makes the statement's hyperplane equal to a form of the levels. */
  private pin(placement: Placement, hyperplane: Hyperplane, value: Form): Placement {
    const { statement, constraints, place } = placement;
    const equation = minus(place(hyperplane.get(statement)!), value);
    const column = equation.findIndex((entry, each) => each >= this.firstIterator && entry !== 0);
    if (column < 0) return constrained(placement, equation, times(equation, -1));
    if (Math.abs(equation[column]) !== 1) reject("the schedule is not unimodular");
    const solution = times(equation.with(column, 0), -equation[column]);
    const solve = (form: Form): Form => substitute(form, column, solution);
    return { statement, constraints: constraints.map(solve), place: (form) => solve(place(form)) };
  }

  private between(placement: Placement, hyperplane: Hyperplane, first: Form, last: Form): Placement {
    const form = placement.place(hyperplane.get(placement.statement)!);
    return constrained(placement, minus(form, first), minus(last, form));
  }

  private inStrip(placement: Placement, { hyperplane, size }: Strip, column: number): Placement {
    const first = unit(this.width, column, size);
    return this.between(placement, hyperplane, first, offset(first, size - 1));
  }

  private inGap(placement: Placement, { gap }: Position): Placement {
    if (gap === undefined) return placement;
    return this.between(placement, gap.hyperplane, unit(this.width, gap.column), unit(this.width, gap.column + 1));
  }

  /** The range of a level that covers all the statements, and the context within it. */
  private cover(placements: readonly Placement[], { column, context }: Position): [Range, Polyhedron] | undefined {
    const shadows = placements
      .map(({ constraints }) => this.universe.where(constraints).shadow(column + 1))
      .map((shadow) => ({
        bounds: constraintsOf(shadow).filter((form) => form[column] !== 0),
        points: shadow.intersect(context),
      }))
      .filter(({ points }) => !points.isEmpty());
    if (shadows.length === 0) return undefined;
    const common = shadows.flatMap((own) =>
      own.bounds.filter((form) => shadows.every((other) => other === own || other.points.implies(form))),
    );
    const hull = this.universe.where(common).withoutRedundancy(context);
    const [lower, upper] = [1, -1].map((sign) => {
      const side = (forms: readonly Form[]): readonly Form[] =>
        this.evaluable(forms.filter((form) => form[column] * sign > 0));
      const shared = side(constraintsOf(hull));
      return shared.length > 0 ? [shared] : shadows.map(({ bounds }) => side(bounds));
    });
    if ([...lower, ...upper].some((bounds) => bounds.length === 0)) reject("a new loop has no bound");
    return [{ column, lower, upper }, context.intersect(hull)];
  }

  /** Records how large a level gets, before its bounds are checked. */
  private measure(column: number, hyperplane: Hyperplane, size = 1): void {
    const greatest = Math.max(...[...hyperplane.values()].map((form) => magnitude(form, this.scop.space.magnitudes)));
    this.magnitudes[column] = greatest / size + 1;
  }

  private instanceOf({ statement, place, constraints }: Placement, context: Polyhedron): Instance | undefined {
    const domain = this.universe.where(constraints);
    if (domain.intersect(context).isEmpty()) return undefined;
    const unknown = this.universe.where(constraintsOf(domain).filter((form) => !context.implies(form)));
    return { statement, place, guards: this.evaluable(constraintsOf(unknown.withoutRedundancy(context))) };
  }

  /** An innermost loop. The guards that all its statements have, and that do not vary in it, are tested before it. */
  private innerLoop(placements: readonly Placement[], range: Range, context: Polyhedron, isCold: boolean): InnerLoop {
    const all = placements.flatMap((placement) => this.instanceOf(placement, context) ?? []);
    const isShared = (form: Form): boolean =>
      form[range.column] === 0 && all.every((each) => each.guards.some((other) => `${other}` === `${form}`));
    const guards = all[0]?.guards.filter(isShared) ?? [];
    const instances = all.map((each) => ({ ...each, guards: each.guards.filter((form) => !isShared(form)) }));
    return { kind: "inner", range, guards, isCold, ...planInnermost(instances, context.where(guards), range.column) };
  }

  private scan(schedule: Schedule, given: readonly Placement[], position: Position): Syntax {
    const { column, context, gap } = position;
    const placements = statementsOf(schedule).map((statement) => given.find((each) => each.statement === statement)!);
    switch (schedule.kind) {
      case "statement": {
        const instance = this.instanceOf(this.inGap(placements[0], position), context);
        return { kind: "straight", ...planStraight(instance === undefined ? [] : [instance]) };
      }
      case "sequence":
        return { kind: "sequence", children: schedule.children.map((child) => this.scan(child, placements, position)) };
      case "panels":
        return schedule.panels.reduce(
          (body, panel) => this.afterFilling(panel, body, position),
          this.scan(schedule.body, placements, position),
        );
      case "jam":
        return this.jam(schedule, placements, position);
    }
    const isTile = schedule.kind === "tile";
    const hyperplane = isTile ? schedule.strip.hyperplane : schedule.hyperplane;
    this.measure(column, hyperplane, isTile ? schedule.strip.size : 1);
    const { body } = schedule;
    const isInnermost = !isTile && levelsIn(body) === 0;
    const inside = placements
      .map((each) => (isInnermost ? this.inGap(each, position) : each))
      .map((each) =>
        isTile ? this.inStrip(each, schedule.strip, column) : this.pin(each, hyperplane, unit(this.width, column)),
      );
    const [range, within] = this.cover(inside, position) ?? [];
    if (range === undefined || within === undefined) return { kind: "sequence", children: [] };
    if (isInnermost) return this.innerLoop(inside, range, within, gap !== undefined);
    return { kind: "loop", range, body: this.scan(body, inside, { column: column + 1, context: within, gap }) };
  }

  /** The copy runs along the rows of its source, and so down the columns of the panel. */
  private afterFilling({ cell, tile, copy }: Panel, reader: Syntax, position: Position): Syntax {
    const { array, subscripts } = cell;
    const strips = tile.map((size, i) => ({ hyperplane: new Map([[copy, subscripts[i]]]), size }));
    const levels = [position.column - 2, position.column - 1];
    const placement = strips.reduce((each, strip, i) => this.inStrip(each, strip, levels[i]), this.placementOf(copy));
    const loops = strips.reduce((body: Schedule, { hyperplane }): Schedule => ({ kind: "loop", hyperplane, body }), {
      kind: "statement",
      statement: copy,
    });
    const first = plus(unit(this.width, levels[1], tile[1]), unit(this.width, levels[0], tile[0]), array.sizes[0][0]);
    const children = [this.scan(loops, [placement], position), reader];
    return { kind: "window", cell, first, body: { kind: "sequence", children } };
  }

  /** The copies of some statements that fill the strips of a jam, in the order in which they run. */
  private copies({ strips, inner }: Jam, placements: readonly Placement[], column: number): Placement[] {
    let copies = [placements];
    strips.forEach(({ hyperplane, size }, i) => {
      const first = unit(this.width, column - strips.length + i, size);
      const at = (group: readonly Placement[], step: number): Placement[] =>
        group.map((each) => this.pin(each, hyperplane, offset(first, step)));
      copies = copies.flatMap((group) => Array.from({ length: size }, (_, step) => at(group, step)));
    });
    return copies.flat().map((each) => this.pin(each, inner, unit(this.width, column)));
  }

  /** A loop over the values at which all copies of the members run, provided that no other statement runs there. */
  private kernel(
    jam: Jam,
    members: readonly Placement[],
    all: readonly Placement[],
    position: Position,
  ): [InnerLoop, Polyhedron][] {
    const { column, context } = position;
    const copies = this.copies(jam, members, column);
    const full = this.universe.where(copies.flatMap(({ constraints }) => constraints));
    const points = full.intersect(context);
    const intrudes = (other: Placement): boolean =>
      !members.includes(other) &&
      !points.where(this.pin(other, jam.inner, unit(this.width, column)).constraints).isEmpty();
    if (points.isEmpty() || all.some(intrudes)) return [];
    const needed = this.evaluable(constraintsOf(full.withoutRedundancy(context)));
    const [lower, upper, guards] = [1, -1, 0].map((sign) => needed.filter((form) => Math.sign(form[column]) === sign));
    const instances = copies.map(({ statement, place }) => ({ statement, place, guards: [] }));
    const range = { column, lower: [lower], upper: [upper] };
    return [[{ kind: "inner", range, guards, isCold: false, ...planInnermost(instances, points, column) }, points]];
  }

  private jam(jam: Jam, given: readonly Placement[], position: Position): Syntax {
    const { column, context } = position;
    const placements = jam.statements.map((statement) => given.find((each) => each.statement === statement)!);
    this.measure(column, jam.inner);
    this.measure(column + 1, jam.inner);
    const level = unit(this.width, column);
    const [range] =
      this.cover(
        placements.map((each) => this.between(each, jam.inner, level, level)),
        position,
      ) ?? [];
    if (range === undefined) return { kind: "sequence", children: [] };
    let kernels = this.kernel(jam, placements, placements, position);
    if (kernels.length === 0 && placements.length > 1) {
      const deepest = Math.max(...placements.map(({ statement }) => statement.loops.length));
      const candidates = placements.filter(({ statement }) => statement.loops.length === deepest);
      kernels = candidates.flatMap((each) => this.kernel(jam, [each], placements, position));
      kernels.sort((a, b) => (withLaterIteration(a[1], b[1], column).isEmpty() ? 1 : -1));
    }
    if (kernels.length === 0) return this.scan(jam.rest, placements, position);
    const rest = this.scan(jam.rest, placements, {
      column: column + 2,
      context,
      gap: { hyperplane: jam.inner, column },
    });
    return { kind: "phases", range, kernels: kernels.map(([kernel]) => kernel), rest };
  }
}

/** The loops that run a scop's statements in the order of a schedule. */
export function scanSchedule(scop: Scop, schedule: Schedule): Syntax {
  return new Scanner(scop, schedule).run(schedule);
}
