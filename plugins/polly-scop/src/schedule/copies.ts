// Reading from a copy. Both kinds live on the stack, and are tried only if the nest has no temporary array yet.
//
// A panel is one tile of a matrix, transposed. In `c[i][j] += a[i][k] * b[j][k]`, the loop that can be vectorized walks
// down a column of `b`, and all rows of `c` use the same tile of it. A snapshot is a vector as one nest reads it. The
// next nest may then overwrite the vector before the first is done, which lets the two be fused.
import type { Polyhedron } from "@ordo/presburger";
import { exactShadow, type Form, isZeroFrom, offset, unit } from "../form.ts";
import { LEAST_USEFUL_TRIPS } from "../model/domains.ts";
import { MAX_TEMPORARIES, mayRecurse, TEMPORARY_BYTES } from "../model/scalars.ts";
import {
  type Cell,
  isSameCell,
  type Load,
  mapCell,
  type Operand,
  type Panel,
  type Scop,
  type Statement,
  type Step,
} from "../model/scop.ts";
import { accessesOf } from "../model/statements.ts";
import type { Machine } from "./blocking.ts";
import { extentOf, iteratorsOf, motion } from "./locality.ts";

const PANEL_ROW_BYTES = 2048;
/** Rows a power of two apart would compete for the same few lines of the cache. */
const PANEL_PADDING_BYTES = 64;

const cellsOf = ({ steps }: Statement, kind: "load" | "store"): Cell[] =>
  steps.flatMap((step) => (step.kind === kind ? [step.cell] : []));

function hasRoomOnStack({ statements, region }: Scop): boolean {
  const hasTemporary = statements.some(({ accesses }) => accesses.some(({ first }) => first.array.length > 1));
  return !hasTemporary && !mayRecurse(region.header.function);
}

/** The statement with its loads of one cell made from another. */
function readingFrom(statement: Statement, original: Cell, copy: Cell): Statement {
  const made = new Map<Operand, Operand>();
  const remake = (operand: Operand): Operand => {
    if (operand.kind === "load") return isSameCell(operand.cell, original) ? { kind: "load", cell: copy } : operand;
    return operand.kind === "computed" ? { ...operand, operands: operand.operands.map(redirect) } : operand;
  };
  const redirect = (operand: Operand): Operand => made.get(operand) ?? made.set(operand, remake(operand)).get(operand)!;
  const steps = statement.steps.map((step): Step => {
    if (step.kind === "load") return redirect(step) as Load;
    return step.kind === "store"
      ? { ...step, value: redirect(step.value) }
      : { ...step, condition: redirect(step.condition) };
  });
  return { ...statement, steps, accesses: accessesOf(steps) };
}

function copying(from: Cell, to: Cell, domain: Polyhedron, loops: Statement["loops"]): Statement {
  const load: Load = { kind: "load", cell: from };
  const steps: Step[] = [load, { kind: "store", cell: to, value: load }];
  return { index: -1, loops, domain, steps, accesses: accessesOf(steps), size: steps.length };
}

/** The domain with one column set free. It is exact, so a copy reads no cell that the original does not. */
function withoutColumn(domain: Polyhedron, column: number): Polyhedron | undefined {
  const { width } = domain;
  const exchanged = unit(width, -1).map((_, each) =>
    each === column ? width - 1 : each === width - 1 ? column : each,
  );
  return exactShadow(domain.remap(width, exchanged), width - 1)?.remap(width, exchanged);
}

const isAlwaysRun = ({ steps }: Statement): boolean => steps.every(({ kind }) => kind !== "test");

/** The statement as it reads from panels, if those let its innermost loop run along rows alone. */
function packed(
  statement: Statement,
  { space, statements }: Scop,
  { tileBytes, isEager }: Machine,
): Statement | undefined {
  const writes = statement.accesses.filter(({ kind }) => kind !== "read");
  const columns = iteratorsOf(space, statement);
  if (columns.length !== 3 || writes.length !== 1 || !isAlwaysRun(statement)) return undefined;
  const along = columns.find((column) => motion(writes[0], column) === "near");
  const [outer, down] = columns.filter((column) => column !== along);
  if (along === undefined || motion(writes[0], down) !== "fixed") return undefined;
  const strided = statement.accesses.filter((access) => motion(access, along) === "far");
  const isWritten = (cell: Cell): boolean =>
    statements.some((each) => cellsOf(each, "store").some(({ array }) => array === cell.array));
  const isPackable = strided.every(
    (each) => each.extent === 0 && motion(each, outer) === "fixed" && !isWritten(each.first),
  );
  if (strided.length === 0 || strided.length > MAX_TEMPORARIES || !isPackable) return undefined;
  if (!isEager && columns.some((column) => extentOf(space, statement, column) < 2 * LEAST_USEFUL_TRIPS))
    return undefined;
  const domain = withoutColumn(statement.domain, outer);
  const { elementSize } = strided[0].first.array;
  if (domain === undefined || strided.some(({ first }) => first.array.elementSize !== elementSize)) return undefined;
  if (PANEL_PADDING_BYTES % elementSize !== 0) return undefined;

  const bytes = 2 ** Math.floor(Math.log2(Math.min(MAX_TEMPORARIES * TEMPORARY_BYTES, tileBytes)));
  const rowBytes = Math.max(elementSize, Math.min(PANEL_ROW_BYTES, bytes / 4));
  const rows = Math.ceil(bytes / rowBytes / strided.length);
  const rowLength = (rowBytes + PANEL_PADDING_BYTES) / elementSize;
  const subscripts = [down, along].map((column) => unit(space.width, column));
  let reader = statement;
  const panels = strided.map(({ first: source }, i): Panel => {
    const sizes = [unit(space.width, 0, rowLength)];
    const array = { name: `Panel${i}`, base: undefined, elementSize, sizes, length: rows * rowLength };
    const cell = { ...source, array, subscripts };
    reader = readingFrom(reader, source, cell);
    return { cell, tile: [rows, rowBytes / elementSize], copy: copying(source, cell, domain, statement.loops) };
  });
  return { ...reader, panels };
}

/** The scop with its largest statement that gains from panels reading from them. */
export function withPanels(scop: Scop, machine: Machine): Scop | undefined {
  for (const statement of scop.statements.toSorted((a, b) => b.size - a.size)) {
    const reader = packed(statement, scop, machine);
    if (reader !== undefined && hasRoomOnStack(scop))
      return { ...scop, statements: scop.statements.with(statement.index, reader) };
  }
  return undefined;
}

/** The scop with a snapshot of a vector that the first nest reads once in each row, and that a later nest writes. */
export function withSnapshot(scop: Scop): Scop | undefined {
  const { space, statements, region } = scop;
  const [outer, inner] = [space.firstIterator, space.firstIterator + 1];
  const readers = statements.filter((each) => each.loops[0] === region.roots[0] && each.loops.length === 2);
  const isWrittenLaterOnly = (cell: Cell): boolean => {
    const writers = statements.filter((each) => cellsOf(each, "store").some(({ array }) => array === cell.array));
    return writers.length > 0 && writers.every(({ loops }) => loops[0] !== region.roots[0]);
  };
  for (const reader of readers.filter(isAlwaysRun)) {
    const source = cellsOf(reader, "load").find(
      (cell) =>
        cell.subscripts.length === 1 &&
        cell.subscripts[0][outer] === 0 &&
        !isZeroFrom(cell.subscripts[0], inner) &&
        isWrittenLaterOnly(cell),
    );
    const footprint = source && withoutColumn(reader.domain, outer);
    if (source === undefined || footprint === undefined || !hasRoomOnStack(scop)) continue;
    const { elementSize } = source.array;
    const length = Math.floor(TEMPORARY_BYTES / elementSize);
    const bounds = [unit(space.width, inner), offset(unit(space.width, inner, -1), length - 1)];
    for (const bound of bounds) space.assume([reader.domain], bound, "a vector is too long to be copied");
    const array = { name: "Snapshot", base: undefined, elementSize, sizes: [], length };
    const cell = { ...source, array, subscripts: [bounds[0]] };
    // The copy has one loop, whose iterator takes the first column.
    const moved = (form: Form): Form => form.with(outer, form[inner]).with(inner, form[outer]);
    const columns = moved(unit(space.width, -1).map((_, column) => column));
    const domain = footprint.remap(space.width, columns);
    const copy = copying(mapCell(source, moved), mapCell(cell, moved), domain, [reader.loops[1]]);
    const all = [copy, ...statements.with(reader.index, readingFrom(reader, source, cell))];
    return { ...scop, statements: all.map((each, index) => ({ ...each, index })) };
  }
  return undefined;
}
