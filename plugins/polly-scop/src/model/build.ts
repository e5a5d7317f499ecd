// From a detected nest to its model: domains, then cells, then places for scalars, then statements.
import type { Instruction, Value } from "@ordo/core";
import type { Polyhedron } from "@ordo/presburger";
import type { Nest } from "../detect/nest.ts";
import { isSquareRoot } from "../detect/shape.ts";
import { minus, negation, offset } from "../form.ts";
import { reject } from "../rejection.ts";
import { modelArrays } from "./arrays.ts";
import { Contents } from "./contents.ts";
import { Domains } from "./domains.ts";
import { modelPreloads } from "./preloads.ts";
import { Scalars } from "./scalars.ts";
import { type Access, type Cell, isSameCell, type Scop, type Statement, type Step } from "./scop.ts";
import { Space } from "./space.ts";
import { accessesOf, bodiesOf, type Surroundings } from "./statements.ts";

const MAX_STATEMENTS = 48;

/** Keeps each value that is used after the nest in a scalar. */
function keepResults({ nest, scalars }: Surroundings): Map<Instruction, Cell> {
  const { region } = nest.affine;
  const results = new Map<Instruction, Cell>();
  for (const { blocks, latch } of region.roots) {
    for (const block of blocks) {
      for (let value = block.first; value !== null; value = value.next)
        if (region.isUsedAfter(value)) results.set(value, scalars.create(value, [[latch!, value]]));
    }
  }
  return results;
}

/** Places the phis that stored values and predicates are computed from, in the order of their blocks. */
function placePhis({ nest, domains, contents, scalars }: Surroundings): void {
  const { region, invariants } = nest.affine;
  const needed = new Set<Value>();
  for (const [block, { predicates }] of domains.sites) {
    for (const { isStore, value } of contents.of(block)) if (isStore) needed.add(value);
    for (const { condition } of predicates) needed.add(condition);
  }
  const isGiven = (value: Value): boolean => invariants.availableFor(value) !== undefined || nest.counters.has(value);
  for (const value of needed) {
    if (!value.isInstruction() || value.kind === "load" || isGiven(value)) continue;
    for (let i = 0; i < value.operandCount; i++) needed.add(value.operand(i));
  }
  for (const block of region.blocks) {
    for (const phi of block.phis) if (needed.has(phi) && !isGiven(phi)) scalars.place(phi);
  }
}

/** Once an accumulator lives in its destination, the store after its loop copies a cell to itself. */
function changesNothing(steps: readonly Step[]): boolean {
  const [first, second] = steps;
  if (steps.length !== 2 || first.kind !== "load" || second.kind !== "store") return false;
  return second.value === first && isSameCell(first.cell, second.cell);
}

/**
 * A loop that updates a row from one element of that row, as in Floyd and Warshall's, changes the element in just one
 * iteration. Those before it are independent, and so are those after.
 */
function splitAtPivot(domain: Polyhedron, accesses: readonly Access[], column: number): Polyhedron[] {
  for (const { first: written } of accesses.filter(({ kind }) => kind === "write")) {
    for (const { first: read } of accesses.filter(({ first }) => first.array === written.array)) {
      const gaps = written.subscripts.map((form, d) => minus(form, read.subscripts[d]));
      const gap = gaps.pop();
      if (gap?.[column] !== 1 || gaps.flat().some(Boolean) || read.subscripts.some((form) => form[column] !== 0))
        continue;
      const pieces = [domain.where([negation(gap)]), domain.where([], [gap]), domain.where([offset(gap, -1)])];
      if (!pieces[1].isEmpty()) return pieces.filter((piece) => !piece.isEmpty());
    }
  }
  return [domain];
}

function formStatements(around: Surroundings): Statement[] {
  const statements: Statement[] = [];
  for (const [block, { loops, domain }] of around.domains.sites) {
    for (const { steps, size } of bodiesOf(around, block)) {
      if (changesNothing(steps)) continue;
      const accesses = accessesOf(steps);
      for (const piece of domain.flatMap((each) =>
        splitAtPivot(each, accesses, around.space.firstIterator + loops.length - 1),
      ))
        statements.push({ index: statements.length, loops, domain: piece, steps, accesses, size });
    }
    if (statements.length > MAX_STATEMENTS) reject("the nest has too many statements");
  }
  return statements;
}

/** Square roots set `errno` as before if some statement makes each of them, and if no access might be to `errno`. */
function checkSquareRoots({ affine: { region } }: Nest, statements: readonly Statement[]): void {
  const all = region.blocks.flatMap((block) => [...block]);
  const missing = new Set(all.filter(isSquareRoot));
  if (missing.size === 0) return;
  const mayBeErrno = (each: Instruction): boolean =>
    (each.kind === "load" || each.kind === "store") && each.accessType.kind === "int" && each.accessType.bits <= 32;
  const operands = new Set(
    statements.flatMap(({ steps }) => steps.flatMap((step) => (step.kind === "store" ? [step.value] : []))),
  );
  for (const operand of operands) {
    if (operand.kind !== "computed") continue;
    missing.delete(operand.instruction);
    for (const input of operand.operands) operands.add(input);
  }
  if (missing.size > 0 || all.some(mayBeErrno)) reject("a call has side effects");
}

/** The model of a nest. */
export function buildScop(nest: Nest): Scop {
  const space = new Space(nest.affine);
  const domains = new Domains(nest, space);
  const { region, invariants } = nest.affine;
  const { cells, flatIndices } = modelArrays(nest, space, domains);
  const preloads = modelPreloads(nest, space, domains, cells);
  const contents = new Contents(space, domains, cells);
  const scalars = new Scalars(space, domains, contents, cells);
  const around = { nest, space, domains, contents, scalars };
  const results = keepResults(around);
  placePhis(around);
  for (;;) {
    const { count } = scalars;
    const statements = formStatements(around);
    if (scalars.count !== count) continue;
    checkSquareRoots(nest, statements);
    return { region, invariants, preloads, flatIndices, space, statements, results, tooShort: domains.tooShort };
  }
}
