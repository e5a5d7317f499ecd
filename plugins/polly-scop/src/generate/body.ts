// Writes statements as IR. Within an innermost loop it keeps cells in registers as planned, computes what is invariant
// before the loop, and addresses each stream of cells from one pointer.
import {
  type Block,
  Builder,
  type Instruction,
  type MetadataNode,
  type PhiInstruction,
  types,
  type Value,
} from "@ordo/core";
import { addPhi } from "@ordo/transform";
import { type Form, isZeroFrom, plus } from "../form.ts";
import type { Cell, Operand, ScopArray } from "../model/scop.ts";
import { Arithmetic } from "./arithmetic.ts";
import type { Instance, Slot, Straight } from "./syntax.ts";

/** The innermost loop that is being written. */
export interface OpenLoop {
  readonly column: number;
  readonly first: Value;
  readonly preheader: Block;
  readonly header: Block;
  /** The access group of its loads and stores, if its iterations are independent. */
  readonly group: MetadataNode | undefined;
}

/** Where the new code finds the base of a cell's array, and an invariant value of the original. */
export interface Sources {
  baseOf(cell: Cell): Value;
  copyOf(value: Value): Value;
}

/** Loads the pointer to one row of an array that has a table. */
export function rowPointer(builder: Builder, { table }: ScopArray, base: Value, row: Value): Value {
  const entry = builder.gep(types.array(types.i8, table!.stride), builder.offset(base, table!.offset), [row]);
  return builder.load(types.ptr, entry, { align: 1 });
}

/** An offset in bytes from the base or the row pointer: each form times the product of some variable sizes. The last has none. */
function offsetTerms({ array, subscripts }: Cell): { form: Form; sizes: Form[] }[] {
  const terms = [{ form: [0] as Form, sizes: [] as Form[] }];
  let scale = array.elementSize;
  for (let d = subscripts.length - 1; d >= 0; d--) {
    terms[0].form = plus(terms[0].form, subscripts[d], scale);
    const size = array.sizes[d - 1];
    if (size === undefined || !Number.isFinite(size[0])) break;
    if (isZeroFrom(size, 1)) scale *= size[0];
    else terms.unshift({ form: [0], sizes: [size, ...terms[0].sizes] });
  }
  return terms;
}

/** Writes the instances of one straight-line body. */
export class BodyWriter {
  private readonly here: Arithmetic;
  /** Before the loop, where its column has its first value. */
  private readonly before: Arithmetic;
  private readonly loop: OpenLoop | undefined;
  private readonly sources: Sources;
  private readonly streams = new Map<string, Value>();
  private readonly held = new Map<Slot, Value>();
  private readonly phis = new Map<Slot, PhiInstruction>();
  private readonly writesSeen = new Map<Slot, number>();
  private readonly computed = new Map<Instruction, Instruction[]>();
  private readonly varying = new Set<Value>();
  private isConditional = false;

  constructor(here: Arithmetic, sources: Sources, loop?: OpenLoop) {
    this.here = here;
    this.sources = sources;
    this.loop = loop;
    this.before = loop
      ? new Arithmetic(new Builder(loop.preheader.terminator), here.type, here.columns.with(loop.column, loop.first))
      : here;
  }

  write({ instances, slots }: Straight): void {
    for (const [i, instance] of instances.entries()) {
      this.isConditional = instance.guards.length > 0;
      this.here.when(this.here.tests(instance.guards), () => this.steps(instance, slots[i], 0, new Map()));
    }
  }

  /** Completes the phis, once the latch is known, and stores what lived in registers, after the loop. */
  finish(latch: Block): void {
    for (const [slot, phi] of this.phis) phi.addIncoming(this.held.get(slot.predecessor ?? slot)!, latch);
    for (const [{ residence, writes, cell }, value] of this.held) {
      if (residence === "loop" && writes > 0) this.here.builder.store(value, this.addressIn(this.before, cell), cell);
    }
  }

  private steps(
    instance: Instance,
    slots: readonly (Slot | undefined)[],
    first: number,
    values: Map<Operand, Value>,
  ): void {
    const { steps } = instance.statement;
    for (let i = first; i < steps.length; i++) {
      const step = steps[i];
      if (step.kind === "load") values.set(step, this.load(slots[i]!));
      else if (step.kind === "store") this.store(slots[i]!, this.operand(step.value, instance, values));
      else {
        const condition = this.operand(step.condition, instance, values);
        this.isConditional = true;
        this.here.when([step.expected ? condition : this.here.builder.not(condition)], () =>
          this.steps(instance, slots, i + 1, values),
        );
        return;
      }
    }
  }

  private offsetIn(arithmetic: Arithmetic, terms: readonly { form: Form; sizes: Form[] }[]): Value {
    const products = terms.map(({ form, sizes }) =>
      form.some(Boolean)
        ? [form, ...sizes].map((each) => arithmetic.evaluate(each)).reduce((a, b) => arithmetic.multiply(a, b))
        : arithmetic.constant(0),
    );
    return products.reduce((a, b) => arithmetic.add(a, b));
  }

  private baseIn(arithmetic: Arithmetic, cell: Cell): Value {
    const { array, subscripts } = cell;
    const base = this.sources.baseOf(cell);
    return array.table ? rowPointer(arithmetic.builder, array, base, arithmetic.evaluate(subscripts[0])) : base;
  }

  private addressIn(arithmetic: Arithmetic, cell: Cell): Value {
    const bytes = this.offsetIn(arithmetic, offsetTerms(cell));
    return arithmetic.builder.offset(this.baseIn(arithmetic, cell), bytes.kind === "int" ? bytes.signed : bytes);
  }

  private address(cell: Cell): Value {
    const { here, before, loop } = this;
    const row = cell.array.table && cell.subscripts[0];
    if (loop === undefined || (row !== undefined && (this.isConditional || row[loop.column] !== 0)))
      return this.addressIn(here, cell);
    const terms = offsetTerms(cell);
    const last = terms.at(-1)!;
    const constant = last.form[0];
    last.form = last.form.with(0, 0);
    const key = `${cell.array.name} ${row} ${terms.map(({ form }) => form).join(" ")}`;
    let pointer = this.streams.get(key);
    if (pointer === undefined) {
      const origin = this.offsetIn(
        before,
        terms.map(({ form, sizes }) => ({ form: form.map((entry, i) => (i === loop.column ? 0 : entry)), sizes })),
      );
      const step = this.offsetIn(
        before,
        terms.map(({ form, sizes }) => ({ form: [form[loop.column] ?? 0], sizes })),
      );
      const start = before.builder.offset(this.baseIn(before, cell), origin.kind === "int" ? origin.signed : origin);
      const moved = here.multiply(here.columns[loop.column], step);
      pointer = moved.kind === "int" ? start : here.builder.offset(start, moved);
      if (!this.isConditional) this.streams.set(key, pointer);
    }
    return here.builder.offset(pointer, constant);
  }

  private inGroup<Access extends Instruction>(access: Access): Access {
    if (this.loop?.group !== undefined) access.setMetadata("llvm.access.group", this.loop.group);
    this.varying.add(access);
    return access;
  }

  private load(slot: Slot): Value {
    const { cell, residence, predecessor } = slot;
    let value = this.held.get(slot);
    if (value !== undefined) return value;
    if (residence !== "loop" && predecessor === undefined) {
      value = this.inGroup(this.here.builder.load(cell.type, this.address(cell), cell));
    } else {
      value = this.before.builder.load(cell.type, this.addressIn(this.before, cell), cell);
      if (slot.writes > 0 || predecessor !== undefined) {
        const phi = addPhi(this.loop!.header, cell.type);
        phi.addIncoming(value, this.loop!.preheader);
        this.phis.set(slot, phi);
        this.varying.add(phi);
        value = phi;
      }
    }
    if (residence !== "memory") this.held.set(slot, value);
    return value;
  }

  private store(slot: Slot, value: Value): void {
    const seen = (this.writesSeen.get(slot) ?? 0) + 1;
    this.writesSeen.set(slot, seen);
    if (slot.residence !== "memory") this.held.set(slot, value);
    if (slot.residence === "memory" || (slot.residence === "iteration" && seen === slot.writes)) {
      this.inGroup(this.here.builder.store(value, this.address(slot.cell), slot.cell));
    }
  }

  private operand(operand: Operand, instance: Instance, values: Map<Operand, Value>): Value {
    if (operand.kind === "invariant") return this.sources.copyOf(operand.value);
    let value = values.get(operand);
    if (value !== undefined) return value;
    if (operand.kind === "affine") {
      const form = instance.place(operand.form);
      const { builder, columns } = this.loop && form[this.loop.column] === 0 ? this.before : this.here;
      value = new Arithmetic(builder, operand.type, columns).evaluate(form);
      if (builder === this.here.builder) this.varying.add(value);
    } else if (operand.kind === "computed") {
      value = this.compute(
        operand.instruction,
        operand.operands.map((each) => this.operand(each, instance, values)),
      );
    }
    values.set(operand, value!);
    return value!;
  }

  private compute(original: Instruction, operands: readonly Value[]): Value {
    const copies = this.computed.get(original) ?? [];
    this.computed.set(original, copies);
    const known = copies.find((copy) => operands.every((each, i) => copy.operand(i) === each));
    if (known !== undefined) return known;
    let next = 0;
    const copy = original.clone(() => operands[next++]);
    const isInvariant = !this.isConditional && !operands.some((each) => this.varying.has(each));
    (isInvariant ? this.before : this.here).builder.insert(copy);
    if (!isInvariant) this.varying.add(copy);
    if (!this.isConditional) copies.push(copy);
    return copy;
  }
}
