// The run-time checks under which the model holds: parameters are moderate and not excluded, no array is so large that
// two of its cells share an address, and no array that is written overlaps another. They compute in 64 bits.
import { aliases, locationAround } from "@ordo/analysis";
import { constants, types, type Value } from "@ordo/core";
import { agree, constraintsOf, type Form, magnitude, minus, offset, spread, spreadPolyhedron, unit } from "../form.ts";
import type { Scop, ScopArray } from "../model/scop.ts";
import { reject } from "../rejection.ts";
import type { Arithmetic } from "./arithmetic.ts";
import type { Range } from "./syntax.ts";

const MAX_OVERLAP_CHECKS = 40;

/** What must be tested before the new loops may run. */
export interface Checks {
  /** Conjunctions of constraints on the parameters, none of which may hold. */
  readonly excluded: readonly (readonly Form[])[];
  /** The range of the outermost subscript of each array that is checked. */
  readonly rows: ReadonlyMap<ScopArray, Range>;
  readonly mayWrap: readonly ScopArray[];
  readonly mayOverlap: readonly (readonly [ScopArray, ScopArray])[];
}

function rowsOf({ space, statements }: Scop, array: ScopArray): Range {
  const column = space.firstIterator;
  const width = space.width + 1;
  const sides: Form[][] = [[], []];
  for (const { domain, accesses } of statements) {
    for (const { first, extent } of accesses) {
      if (first.array !== array) continue;
      const step = minus(unit(width, column), spread(first.subscripts[0], column, width));
      const span = [step, offset(minus([], step), first.subscripts.length === 1 ? extent : 0)];
      const touched = spreadPolyhedron(domain, column, width)
        .where(span)
        .shadow(column + 1);
      if (touched.isEmpty()) continue;
      const bounds = constraintsOf(touched.withoutRedundancy());
      sides.forEach((known, side) => {
        const bound =
          bounds.find((form) => Math.sign(form[column]) === 1 - 2 * side) ?? reject("an array has no bounds");
        const same = known.findIndex((form) => agree(form, bound, 1));
        if (same < 0) known.push(bound);
        else if (bound[0] > known[same][0]) known[same] = bound;
      });
    }
  }
  if (sides[0].length === 0) reject("an array is never accessed");
  return { column, lower: sides[0].map((form) => [form]), upper: sides[1].map((form) => [form]) };
}

/** Finds the checks that a scop needs. With `wantsLongLoops`, short loops fail them too. */
export function planChecks(scop: Scop, wantsLongLoops: boolean): Checks {
  const { space, statements, root } = scop;
  const fn = root.header.function;
  const accesses = statements.flatMap((each) => each.accesses).filter(({ first }) => first.array.base !== undefined);
  const arrays = [...new Set(accesses.map(({ first }) => first.array))];
  const written = new Set(accesses.filter(({ kind }) => kind !== "read").map(({ first }) => first.array));
  const analysis = fn.analysis(aliases);
  const mayAlias = (a: ScopArray, b: ScopArray): boolean =>
    (written.has(a) || written.has(b)) && analysis.alias(locationAround(a.base!), locationAround(b.base!)) !== "no";
  const mayOverlap = arrays.flatMap((a, i) =>
    arrays
      .slice(0, i)
      .filter((b) => mayAlias(a, b))
      .map((b) => [a, b] as const),
  );
  if (mayOverlap.length > MAX_OVERLAP_CHECKS) reject("too many arrays may overlap");
  const reach = (forms: readonly Form[]): number =>
    forms.reduce((all, form) => all * (1 + magnitude(form, space.magnitudes)), 1);
  const isHuge = ({ first: { array, subscripts }, extent }: (typeof accesses)[number]): boolean =>
    array.elementSize * (reach([subscripts[0], ...array.sizes]) + extent) >=
    2 ** (fn.module.dataLayout.pointerBits - 2);
  const mayWrap = [...new Set(accesses.filter(isHuge).map(({ first }) => first.array))];
  const rows = new Map([...new Set([...mayWrap, ...mayOverlap.flat()])].map((array) => [array, rowsOf(scop, array)]));
  const sets = [...space.excluded, ...(wantsLongLoops ? scop.tooShort : [])].map(constraintsOf);
  const excluded = [...new Map(sets.map((forms) => [forms.join(" "), forms])).values()];
  const evaluated = [...excluded, ...[...rows.values()].flatMap(({ lower, upper }) => [...lower, ...upper])].flat();
  if (evaluated.some((form) => magnitude(form.slice(0, space.firstIterator), space.magnitudes) >= 2 ** 61)) {
    reject("a run-time check may overflow");
  }
  return { excluded, rows, mayWrap, mayOverlap };
}

/** Writes the checks with 64-bit arithmetic, and returns whether all pass. */
export function writeChecks({ space }: Scop, checks: Checks, code: Arithmetic): Value {
  const { builder } = code;
  const { indexType, pointerBits } = builder.module.dataLayout;
  const conditions = space.unbounded.map((index): Value => {
    const limit = space.magnitudes[1 + index];
    return builder.icmp("ule", code.evaluate(offset(unit(2 + index, 1 + index), limit)), 2 * limit);
  });
  for (const constraints of checks.excluded) conditions.push(builder.not(code.all(code.tests(constraints))));
  const spans = new Map<ScopArray, { start: Value; length: Value }>();
  for (const [array, range] of checks.rows) {
    const [first, last] = code.ends(range);
    const count = code.add(builder.sub(last, first), code.constant(1));
    const sizes = array.sizes.map((size) => code.evaluate(size));
    if (checks.mayWrap.includes(array)) {
      // The product may overflow any integer, but a double only rounds it.
      const factors = [count, ...sizes].map((each): Value => builder.cast("sitofp", each, types.double));
      const limit = constants.float(types.double, 2 ** (pointerBits - 1) / array.elementSize);
      conditions.push(
        builder.fcmp(
          "olt",
          factors.reduce((a, b) => builder.binary("fmul", a, b)),
          limit,
        ),
      );
    }
    if (!checks.mayOverlap.some((pair) => pair.includes(array))) continue;
    const stride = sizes.reduce((a, b) => code.multiply(a, b), code.constant(array.elementSize));
    const [skipped, length] = [first, count].map((rows) =>
      builder.resize(code.multiply(rows, stride), indexType, "sext"),
    );
    spans.set(array, { start: builder.add(builder.cast("ptrtoint", array.base!, indexType), skipped), length });
  }
  for (const pair of checks.mayOverlap) {
    // Neither starts within the other. Unsigned differences keep that right when an address wraps.
    const [a, b] = pair.map((array) => spans.get(array)!);
    conditions.push(builder.icmp("uge", builder.sub(b.start, a.start), a.length));
    conditions.push(builder.icmp("uge", builder.sub(a.start, b.start), b.length));
  }
  const passes = code.all(conditions);
  return spans.size > 0 ? builder.freeze(passes) : passes;
}
