// Sorts the loads and stores of a region into arrays, by their base pointers. A base is invariant, or it is a row
// pointer: one that is loaded from a table, as `a[i]` is for a `double **a` or a vector of vectors.
import type { Expression } from "@ordo/analysis";
import type { LoadInstruction, StoreInstruction, Value } from "@ordo/core";
import { type Form, gcd } from "../form.ts";
import { reject } from "../rejection.ts";
import type { AffineTranslator, Term } from "./affine.ts";
import { delinearize, type Shape } from "./subscripts.ts";

type MemoryAccess = LoadInstruction | StoreInstruction;

/** The pointer to row `r` lies `offset + stride * r` bytes past the base of the array. */
export interface RowTable {
  readonly stride: number;
  readonly offset: number;
}

/** The accesses through one base pointer. `subscripts` and `rows` are parallel to `accesses`. */
export interface DetectedArray extends Shape {
  readonly base: Value;
  readonly elementSize: number;
  readonly accesses: readonly MemoryAccess[];
  readonly table: RowTable | undefined;
  /** With a table, the row of each access. The shape is then that of one row. */
  readonly rows: readonly Form[];
  readonly rowPointers: readonly LoadInstruction[];
}

interface Group {
  readonly base: Value;
  readonly accesses: MemoryAccess[];
  readonly offsets: Term[][];
  /** For each access through a row pointer, where that lies in its table, in bytes. */
  readonly entries: Form[];
  readonly rowPointers: LoadInstruction[];
}

function tableOf(entries: readonly Form[]): Pick<DetectedArray, "table" | "rows"> {
  if (entries.length === 0) return { table: undefined, rows: [] };
  const stride = entries.flatMap((form) => form.slice(1)).reduce(gcd, 0);
  const offset = entries[0][0] % stride;
  const rows = entries.map((form) => form.with(0, form[0] - offset).map((entry) => entry / stride));
  if (!rows.flat().every(Number.isInteger)) reject("rows come from several fields of one table");
  return { table: { stride, offset }, rows };
}

class Sorter {
  readonly groups = new Map<string, Group>();
  readonly rowPointers = new Set<Value>();
  private readonly affine: AffineTranslator;

  constructor(affine: AffineTranslator) {
    this.affine = affine;
  }

  add(access: MemoryAccess): void {
    const { affine } = this;
    const { invariants } = affine;
    const [direct, offset] = this.split(access.pointer, access);
    const rowPointer = invariants.holds(direct) ? undefined : direct.value;
    const [base, entry] = rowPointer?.kind === "load" ? this.split(rowPointer.pointer, access) : [direct, undefined];
    if (!invariants.holds(base)) reject("the base of an access changes in the nest", access);
    invariants.require(base);
    const key = `${base.id} ${entry === undefined}`;
    const group = this.groups.get(key) ?? {
      base: base.value!,
      accesses: [],
      offsets: [],
      entries: [],
      rowPointers: [],
    };
    this.groups.set(key, group);
    group.accesses.push(access);
    group.offsets.push(offset);
    if (rowPointer?.kind !== "load") return;
    if (!this.rowPointers.has(rowPointer) && invariants.threatsTo(rowPointer).length > 0)
      reject("the nest may overwrite a row pointer", rowPointer);
    this.rowPointers.add(rowPointer);
    group.rowPointers.push(rowPointer);
    group.entries.push(affine.linear(entry!, affine.evolution.layout.indexType));
  }

  private split(pointer: Value, access: MemoryAccess): [base: Expression, offset: Term[]] {
    const { evolution, invariants } = this.affine;
    if (evolution.integerType(pointer.type) !== evolution.layout.indexType)
      reject("a pointer has an unusual width", access);
    const address = invariants.expressionOf(pointer);
    const terms = this.affine.terms(evolution.offsetOf(address), access.block);
    for (const { parameters } of terms) for (const parameter of parameters) invariants.require(parameter);
    return [evolution.baseOf(address), terms];
  }
}

/** The arrays of a region. The loads of row pointers, and those that are made before the region, belong to none. */
export function detectArrays(affine: AffineTranslator): DetectedArray[] {
  const { region, invariants } = affine;
  const { layout } = affine.evolution;
  const all = region.blocks.flatMap((block) =>
    [...block].filter((each): each is MemoryAccess => each.kind === "load" || each.kind === "store"),
  );
  for (const parameter of affine.parameters) invariants.require(parameter);
  // Whether a load gives a base, a size or a row is known once the accesses that use it have been seen.
  const sorter = new Sorter(affine);
  const mayServeOthers = (access: MemoryAccess): boolean =>
    access.kind === "load" && (access.type.kind === "pointer" || invariants.leaderOf(access) !== undefined);
  for (const access of all) if (!mayServeOthers(access)) sorter.add(access);
  for (const load of all.filter(mayServeOthers).reverse()) {
    if (invariants.availableFor(load) === undefined && !sorter.rowPointers.has(load)) sorter.add(load);
  }
  return [...sorter.groups.values()].map(({ base, accesses, offsets, entries, rowPointers }) => {
    const elementSize = layout.sizeOf(accesses[0].accessType);
    const misfit = accesses.find(({ accessType }) => elementSize === 0 || layout.sizeOf(accessType) !== elementSize);
    if (misfit !== undefined) reject("an array is accessed with several sizes", misfit);
    const shape = delinearize(affine, offsets, elementSize, layout.indexType);
    return { base, elementSize, accesses, rowPointers, ...shape, ...tableOf(entries) };
  });
}
