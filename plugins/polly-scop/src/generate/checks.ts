// Plans the run-time checks under which the model holds: parameters are moderate and not excluded, no flat index wraps,
// no array is so large that two of its cells share an address, and nothing that is written overlaps anything else.
//
// The checks alternate with the invariant loads. Each comes as soon as what it needs has been loaded, and a load that
// might fault is made only if all checks so far have passed.
import { aliases, type Expression, locationAround } from "@ordo/analysis";
import type { Value } from "@ordo/core";
import type { Polyhedron } from "@ordo/presburger";
import {
  agree,
  constraintsOf,
  exactShadow,
  type Form,
  magnitude,
  minus,
  negation,
  offset,
  spread,
  spreadPolyhedron,
  unit,
} from "../form.ts";
import type { Preload, Scop, ScopArray } from "../model/scop.ts";
import type { Space } from "../model/space.ts";
import { reject } from "../rejection.ts";
import { iteratorsOf } from "../schedule/locality.ts";
import type { Range } from "./syntax.ts";

const MAX_OVERLAP_CHECKS = 60;

/** The memory from the first to the last value of an outermost subscript. */
export interface Span {
  readonly range: Range;
  /** The sizes of the dimensions within. */
  readonly sizes: readonly Form[];
  readonly elementSize: number;
}

/** A span from a base. With `rows`, the base is that of an array with a table, and each of those rows has the span. */
export interface Area extends Span {
  readonly base: Value;
  readonly rows?: { readonly array: ScopArray; readonly range: Range };
}

/** One test. The constraints of an `excluded` must not all hold, and a span `fits` if it has at most `limit` bytes. */
export type Check =
  | { readonly kind: "excluded"; readonly constraints: readonly Form[] }
  | { readonly kind: "fits"; readonly span: Span; readonly limit: number }
  | { readonly kind: "apart"; readonly areas: readonly [Area, Area] };

/** The load that begins a stage, the indices of the parameters that are then known, and the checks that can be made. */
export interface Stage {
  readonly preload: Preload | undefined;
  readonly parameters: number[];
  readonly checks: Check[];
}

/** What must be tested before the new loops may run. */
export interface Checks {
  readonly stages: readonly Stage[];
  /** The pairs that are compared row by row, once all else has passed. One area twice stands for its own rows. */
  readonly rowPairs: readonly (readonly [Area, Area])[];
  /** If there are such pairs, the ranges of the deepest statement's iterators, which say how much work awaits. */
  readonly work: readonly Range[];
}

/** A form, and up to `extent` more, throughout a domain. */
interface Sweep {
  readonly domain: Polyhedron;
  readonly form: Form;
  readonly extent: number;
}

/** The values of a sweep, in the column after the parameters. */
function valuesOf({ firstIterator: column, width }: Space, { domain, form, extent }: Sweep): Polyhedron {
  const step = minus(unit(width + 1, column), spread(form, column, width + 1));
  return spreadPolyhedron(domain, column, width + 1).where([step, offset(minus([], step), extent)]);
}

/** A range that holds all values of some sweeps, and perhaps more. */
function rangeOf(space: Space, sweeps: readonly Sweep[]): Range {
  const column = space.firstIterator;
  const sides: Form[][] = [[], []];
  for (const sweep of sweeps) {
    const touched = valuesOf(space, sweep).shadow(column + 1);
    if (touched.isEmpty()) continue;
    const bounds = constraintsOf(touched.withoutRedundancy());
    sides.forEach((known, side) => {
      const bound = bounds.find((form) => Math.sign(form[column]) === 1 - 2 * side) ?? reject("an array has no bounds");
      const same = known.findIndex((form) => agree(form, bound, 1));
      if (same < 0) known.push(bound);
      else if (bound[0] > known[same][0]) known[same] = bound;
    });
  }
  if (sides[0].length === 0) reject("an array is never accessed");
  return { column, lower: sides[0].map((form) => [form]), upper: sides[1].map((form) => [form]) };
}

/** The range from a first value that is given. */
const rangeFrom = (first: number, { column, upper }: Range): Range => ({
  column,
  lower: [[offset(unit(column + 1, column), -first)]],
  upper,
});

const formsOf = ({ range, sizes }: Span): Form[] => [...range.lower.flat(), ...range.upper.flat(), ...sizes];

class Planner {
  readonly stages: Stage[];
  readonly rowPairs: [Area, Area][] = [];
  private readonly scop: Scop;
  private readonly space: Space;
  private readonly stageOfParameter: number[];
  private readonly areas = new Map<ScopArray, Area>();
  private readonly seen = new Set<string>();

  constructor(scop: Scop) {
    const { space, region } = scop;
    this.scop = scop;
    this.space = space;
    const preloads = scop.preloads.filter(({ load }) => region.defines(load));
    this.stages = [undefined, ...preloads].map((preload) => ({ preload, parameters: [], checks: [] }));
    this.stageOfParameter = space.parameters.map((parameter) => this.stageOf(parameter));
    for (const [index, stage] of this.stageOfParameter.entries()) this.stages[stage].parameters.push(index);
  }

  private stageOf(expression: Expression): number {
    const sources = this.scop.invariants.sourcesOf(expression);
    return Math.max(
      0,
      this.stages.findLastIndex(({ preload }) => preload !== undefined && sources.has(preload.load)),
    );
  }

  private stageOfValue(value: Value): number {
    return this.stageOf(this.scop.invariants.evolution.unknown(value));
  }

  private stageOfForms(forms: readonly Form[]): number {
    const { firstIterator, magnitudes } = this.space;
    if (forms.some((form) => magnitude(form.slice(0, firstIterator), magnitudes) >= 2 ** 61))
      reject("a run-time check may overflow");
    return Math.max(0, ...this.stageOfParameter.filter((_, index) => forms.some((form) => form[1 + index])));
  }

  /** Adds a check, unless it is there already, and returns its stage. */
  private add(check: Check, forms: readonly Form[], bases: readonly Value[] = []): number {
    const stage = Math.max(this.stageOfForms(forms), ...bases.map((base) => this.stageOfValue(base)));
    const key = check.kind === "apart" ? undefined : JSON.stringify(check);
    if (key === undefined || !this.seen.has(key)) this.stages[stage].checks.push(check);
    if (key !== undefined) this.seen.add(key);
    return stage;
  }

  exclude(constraints: readonly Form[]): number {
    return this.add({ kind: "excluded", constraints }, constraints);
  }

  /** Demands that a span has at most `limit` bytes, unless the magnitudes of the parameters ensure it. */
  private limit(forms: readonly Form[], elementSize: number, limit: number, span: () => Span): number {
    const reach = forms.reduce((all, form) => all * (1 + magnitude(form, this.space.magnitudes)), elementSize);
    if (2 * reach < limit) return 0;
    const made = span();
    return this.add({ kind: "fits", span: made, limit }, formsOf(made));
  }

  limitFlatIndices(): void {
    for (const { domain, outermost, sizes, limit } of this.scop.flatIndices) {
      const sweeps = domain.map((piece) => ({ domain: piece, form: outermost, extent: 0 }));
      const span = (): Span => ({ range: rangeFrom(0, rangeOf(this.space, sweeps)), sizes, elementSize: 1 });
      if (domain.length > 0) this.limit([outermost, ...sizes], 1, limit, span);
    }
  }

  limitArray(array: ScopArray): void {
    const dimension = array.table === undefined ? 0 : 1;
    const limit = 2 ** (this.scop.region.header.function.module.dataLayout.pointerBits - 1);
    const span = (): Span => {
      const { range, sizes, elementSize } = this.areaOf(array);
      return { range, sizes, elementSize };
    };
    for (const { form, extent } of this.sweepsOf(array, dimension)) {
      const furthest = form.with(0, Math.abs(form[0]) + extent);
      this.limit([furthest, ...array.sizes.slice(dimension)], array.elementSize, limit, span);
    }
  }

  private sweepsOf(array: ScopArray, dimension: number): Sweep[] {
    return this.scop.statements.flatMap(({ domain, accesses }) =>
      accesses
        .filter(({ first }) => first.array === array)
        .map(({ first: { subscripts }, extent }) => ({
          domain,
          form: subscripts[dimension],
          extent: dimension === subscripts.length - 1 ? extent : 0,
        })),
    );
  }

  /** The checks read a table from its first row to its last, so the original nest must be sure to read those two. */
  private exactRows(array: ScopArray): Range {
    const column = this.space.firstIterator;
    const sides = [new Map<string, Form[]>(), new Map<string, Form[]>()];
    for (const sweep of this.sweepsOf(array, 0)) {
      const rows = exactShadow(valuesOf(this.space, sweep), column + 1)?.withoutRedundancy();
      const values = rows && exactShadow(rows, column);
      if (rows === undefined || values === undefined) reject("it is unclear which rows of a table are used");
      for (const form of constraintsOf(values)) this.exclude([negation(form)]);
      sides.forEach((known, side) => {
        const bounds = constraintsOf(rows).filter((form) => Math.sign(form[column]) === 1 - 2 * side);
        this.stageOfForms(bounds);
        known.set(bounds.join(" "), bounds);
      });
    }
    return { column, lower: [...sides[0].values()], upper: [...sides[1].values()] };
  }

  areaOf(array: ScopArray): Area {
    const { base, table, sizes, elementSize } = array;
    const dimension = table === undefined ? 0 : 1;
    const area = this.areas.get(array) ?? {
      base: base!,
      range: rangeOf(this.space, this.sweepsOf(array, dimension)),
      sizes: sizes.slice(dimension),
      elementSize,
      rows: table && { array, range: this.exactRows(array) },
    };
    this.areas.set(array, area);
    return area;
  }

  keepApart(a: Area, b: Area): number {
    const forms = [a, b].flatMap(formsOf);
    if (a.rows === undefined && b.rows === undefined)
      return this.add({ kind: "apart", areas: [a, b] }, forms, [a.base, b.base]);
    this.rowPairs.push([a, b]);
    return this.stageOfForms(forms);
  }

  /** Keeps stores away from the invariant loads, and makes sure that what each load relies on is checked before it. */
  protectPreloads(written: ReadonlySet<ScopArray>): void {
    const { preloads, region } = this.scop;
    const column = this.space.firstIterator;
    const range = rangeFrom(0, { column, lower: [], upper: [[unit(column + 1, column, -1)]] });
    const clearedAt = new Map<ScopArray, number>();
    for (const preload of preloads) {
      const { load, guard, threats, writtenBefore } = preload;
      const needed = Math.max(
        this.stageOfValue(load.pointer),
        ...(guard ?? []).map((form) => this.exclude([negation(form)])),
        ...writtenBefore.map((array) => clearedAt.get(array) ?? 0),
      );
      if (region.defines(load) && needed >= this.stages.findIndex((stage) => stage.preload === preload))
        reject("a size or a base cannot be loaded before the nest", load);
      const elementSize = load.function.module.dataLayout.storeSizeOf(load.type);
      for (const array of threats.filter((each) => written.has(each))) {
        if (array.table !== undefined) reject("the nest may overwrite a size or a base", load);
        const stage = this.keepApart({ base: load.pointer, range, sizes: [], elementSize }, this.areaOf(array));
        clearedAt.set(array, Math.max(stage, clearedAt.get(array) ?? 0));
      }
    }
  }
}

/** Finds the checks that a scop needs. With `wantsLongLoops`, short loops fail them too. */
export function planChecks(scop: Scop, wantsLongLoops: boolean): Checks {
  const { space, statements, region } = scop;
  const planner = new Planner(scop);
  const accesses = statements.flatMap((each) => each.accesses).filter(({ first }) => first.array.base !== undefined);
  const arrays = [...new Set(accesses.map(({ first }) => first.array))];
  const written = new Set(accesses.filter(({ kind }) => kind !== "read").map(({ first }) => first.array));
  const analysis = region.header.function.analysis(aliases);
  const mayAlias = (a: ScopArray, b: ScopArray): boolean => {
    if (!written.has(a) && !written.has(b)) return false;
    if (a.table !== undefined || b.table !== undefined) return true;
    return a !== b && analysis.alias(locationAround(a.base!), locationAround(b.base!), "any-iterations") !== "no";
  };
  const pairs = arrays.flatMap((a, i) => arrays.slice(0, i + 1).flatMap((b) => (mayAlias(a, b) ? [[a, b]] : [])));
  if (pairs.length > MAX_OVERLAP_CHECKS) reject("too many arrays may overlap");
  for (const values of [...space.excluded, ...(wantsLongLoops ? scop.tooShort : [])])
    planner.exclude(constraintsOf(values));
  planner.limitFlatIndices();
  for (const array of arrays) planner.limitArray(array);
  for (const [a, b] of pairs) planner.keepApart(planner.areaOf(a), planner.areaOf(b));
  planner.protectPreloads(written);

  const { stages, rowPairs } = planner;
  if (!wantsLongLoops || !rowPairs.some((pair) => pair.every(({ rows }) => rows)))
    return { stages, rowPairs, work: [] };
  const deepest = statements.reduce((a, b) => (b.loops.length > a.loops.length ? b : a));
  if (deepest.loops.length < 3) reject("comparing its rows would take as long as the nest");
  const work = iteratorsOf(space, deepest).map((column) =>
    rangeOf(space, [{ domain: deepest.domain, form: unit(space.width, column), extent: 0 }]),
  );
  return { stages, rowPairs, work };
}
