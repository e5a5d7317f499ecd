// Gives every load and store its cell. Two cells are the same memory exactly if their subscripts are equal, provided
// that each inner subscript stays within its size; that is proved here, or assumed. Dimensions of constant size are
// recovered too, since they leave coefficients of 1 where the flat offset has large ones.
import type { Instruction } from "@ordo/core";
import type { Polyhedron } from "@ordo/presburger";
import type { DetectedArray } from "../detect/accesses.ts";
import type { Nest } from "../detect/nest.ts";
import type { Shape } from "../detect/subscripts.ts";
import { type Form, isZeroFrom, minus, offset, plus, unit } from "../form.ts";
import { reject } from "../rejection.ts";
import type { Domains } from "./domains.ts";
import type { Cell, IndexLimit } from "./scop.ts";
import type { Space } from "./space.ts";

/** A smaller factor is more likely a step than the length of a row, so nothing is assumed for its sake. */
const LEAST_ASSUMED_SIZE = 8;

/** Two neighbouring subscripts, and the parameter values for which the inner one leaves its dimension. */
interface Split {
  readonly outer: Form;
  readonly inner: Form;
  readonly violations: readonly Polyhedron[];
}

interface Fitted {
  readonly sizes: Form[];
  readonly subscripts: Form[][];
}

class Splitter {
  readonly space: Space;
  private readonly known = new Map<readonly Polyhedron[], Map<string, Polyhedron[] | undefined>>();

  constructor(space: Space) {
    this.space = space;
  }

  /** `undefined` if the subscript is out of range whenever the domain has a point. */
  private violations(domain: readonly Polyhedron[], inner: Form, size: Form): Polyhedron[] | undefined {
    const { space } = this;
    if (isZeroFrom(inner, 1) && isZeroFrom(size, 1)) return inner[0] >= 0 && inner[0] < size[0] ? [] : undefined;
    const known = this.known.get(domain) ?? new Map<string, Polyhedron[] | undefined>();
    this.known.set(domain, known);
    const key = `${inner} ${size}`;
    if (!known.has(key)) {
      const found = [inner, offset(minus(size, inner), -1)].flatMap((bound) => space.violations(domain, bound));
      known.set(key, found.some((values) => space.excludesAll(domain, values)) ? undefined : found);
    }
    return known.get(key);
  }

  /** Brings the inner subscript into range, borrowing one row from the outer if need be. */
  fit(domain: readonly Polyhedron[], outer: Form, inner: Form, size: Form): Split | undefined {
    const violations = this.violations(domain, inner, size);
    if (violations !== undefined) return { outer, inner, violations };
    const borrowed = this.violations(domain, plus(inner, size), size);
    return borrowed && { outer: offset(outer, -1), inner: plus(inner, size), violations: borrowed };
  }

  /** Assumes what a split needs, and returns its subscripts. */
  adopt({ outer, inner, violations }: Split): Form[] {
    for (const values of violations) this.space.exclude(values);
    return [outer, inner];
  }

  /** Divides every flat subscript by a constant row length, if the remainders fit. */
  divide(flat: readonly Form[], domains: readonly (readonly Polyhedron[])[], size: number): Split[] | undefined {
    const { width, firstIterator } = this.space;
    const splits: Split[] = [];
    for (const [i, form] of flat.entries()) {
      const outer = form.map((entry) => Math.round(entry / size) + 0);
      const split = this.fit(domains[i], outer, plus(form, outer, -size), unit(width, 0, size));
      if (split === undefined) return undefined;
      splits.push(split);
    }
    const isPlausible = size >= LEAST_ASSUMED_SIZE && splits.some(({ inner }) => !isZeroFrom(inner, firstIterator));
    return isPlausible || splits.every(({ violations }) => violations.length === 0) ? splits : undefined;
  }
}

/** A shape in the columns of the model, with each inner subscript brought within its size. */
function fitShape(shape: Shape, splitter: Splitter, domains: readonly (readonly Polyhedron[])[]): Fitted {
  const { space } = splitter;
  const sizes = shape.sizes.map((form) => space.form(form));
  const subscripts = shape.subscripts.map((forms) => forms.map((form) => space.form(form)));
  for (let d = sizes.length - 1; d >= 0; d--) {
    subscripts.forEach((forms, i) => {
      const split = splitter.fit(domains[i], forms[d], forms[d + 1], sizes[d]);
      forms.splice(d, 2, ...splitter.adopt(split ?? reject("a subscript leaves its dimension")));
    });
  }
  return { sizes, subscripts };
}

function cellsOfArray(detected: DetectedArray, name: string, splitter: Splitter, { sites }: Domains): Cell[] {
  const { accesses, base, elementSize, table, rows } = detected;
  const { space } = splitter;
  const domains = accesses.map(({ block }) => sites.get(block)!.domain);
  const { sizes, subscripts } = fitShape(detected, splitter, domains);
  for (let isSplit = true; isSplit; ) {
    const flat = subscripts.map((forms) => forms[0]);
    const factors = new Set(flat.flatMap((form) => form.slice(1).map(Math.abs)));
    isSplit = [...factors]
      .sort((a, b) => a - b)
      .some((size) => {
        const splits = size > 1 ? splitter.divide(flat, domains, size) : undefined;
        if (splits === undefined) return false;
        for (const [i, split] of splits.entries()) subscripts[i].splice(0, 1, ...splitter.adopt(split));
        sizes.unshift(unit(space.width, 0, size));
        return true;
      });
  }
  // The run-time checks read the pointer of every row in the domains.
  const unsure = detected.rowPointers.find(({ block }) => sites.get(block)!.predicates.length > 0);
  if (unsure !== undefined) reject("a row pointer is loaded under a condition on data", unsure);
  if (table !== undefined) {
    sizes.unshift(unit(space.width, 0, Number.POSITIVE_INFINITY));
    for (const [i, row] of rows.entries()) subscripts[i].unshift(space.form(row));
  }
  const array = { name, base, table, length: 0, elementSize, sizes };
  // A value may be read again from a neighbouring cell, so only what all accesses promise is kept.
  const align = accesses.reduce((least, access) => Math.min(least, access.align), elementSize & -elementSize);
  return accesses.map(({ accessType }, i) => ({ array, subscripts: subscripts[i], type: accessType, align }));
}

/** The cell of each load and store, and what keeps each flat index from wrapping. */
export function modelArrays(
  nest: Nest,
  space: Space,
  domains: Domains,
): { cells: Map<Instruction, Cell>; flatIndices: IndexLimit[] } {
  const splitter = new Splitter(space);
  const cells = new Map<Instruction, Cell>();
  const names = new Set<string>();
  nest.arrays.forEach((array, index) => {
    let name = `MemRef_${("name" in array.base && array.base.name.replace(/\W/g, "_")) || index}`;
    while (names.has(name)) name += "_";
    names.add(name);
    for (const [i, cell] of cellsOfArray(array, name, splitter, domains).entries()) cells.set(array.accesses[i], cell);
  });
  const flatIndices = nest.flatIndices.map((index) => {
    const { domain } = domains.siteOf(index.block);
    const { sizes, subscripts } = fitShape(index, splitter, [domain]);
    const [outermost] = subscripts[0];
    space.assume(domain, outermost, "an unsigned index wraps");
    return { domain, outermost, sizes, limit: index.limit };
  });
  return { cells, flatIndices };
}
