// Writes what comes before the new loops: the invariant loads, the parameters and the run-time checks. The checks
// compute in 64 bits, and all but those on the rows of tables are straight-line code in the block before the region.
import type { Expression } from "@ordo/analysis";
import { type Block, Builder, constants, types, type Value } from "@ordo/core";
import { Expander, prepareToSpeculate } from "@ordo/transform";
import { offset, unit } from "../form.ts";
import type { Preload, Scop } from "../model/scop.ts";
import { Arithmetic } from "./arithmetic.ts";
import { rowPointer } from "./body.ts";
import type { Area, Check, Checks, Span } from "./checks.ts";
import type { Range } from "./syntax.ts";

/** Comparing two rows costs about what a quarter of this many instances gain. */
const INSTANCES_PER_ROW_PAIR = 4;

/** Bytes that begin `skipped` past some base. */
interface Extent {
  readonly skipped: Value;
  readonly length: Value;
}

/** The code before the new loops of one scop. */
export class Preamble {
  /** The values of the parameters, by column. They are frozen, since the original may never have branched on one. */
  readonly parameters: Value[] = [constants.int(types.i64, 1)];
  private readonly scop: Scop;
  private readonly builder: Builder;
  private readonly code: Arithmetic;
  private readonly copies = new Map<Value, Value>();
  private readonly extents = new Map<Area, Extent>();
  private readonly starts = new Map<Area, Value>();
  private conditions: Value[] = [];

  constructor(scop: Scop) {
    this.scop = scop;
    this.builder = new Builder(scop.region.entry.terminator);
    this.code = new Arithmetic(this.builder, types.i64, this.parameters);
  }

  /** An invariant value, as the new code has it. */
  copyOf(value: Value): Value {
    const { region, invariants } = this.scop;
    if (!region.defines(value)) return value;
    const leader = invariants.leaderOf(value)!;
    if (!region.defines(leader)) return leader;
    if (!this.copies.has(leader)) {
      const copy = leader.clone((operand) => this.copyOf(operand));
      prepareToSpeculate(copy);
      this.copies.set(leader, this.builder.insert(copy));
    }
    return this.copies.get(leader)!;
  }

  /** Writes the stages, and returns whether all their checks pass. */
  writeStages({ stages }: Checks): Value {
    const { space, region, invariants } = this.scop;
    const { builder, code } = this;
    const { evolution } = invariants;
    const expander = new Expander(evolution);
    const isInside = ({ value }: Expression): boolean => value !== undefined && region.defines(value);
    for (const { preload, parameters, checks } of stages) {
      if (preload !== undefined) this.preload(preload);
      for (const index of parameters) {
        const parameter = evolution.substitute(space.parameters[index], (part) =>
          part.some(isInside) ? part.value && evolution.unknown(this.copyOf(part.value)) : part,
        );
        this.parameters[1 + index] = builder.freeze(expander.expand(parameter, region.entry.terminator));
        if (!space.unbounded.includes(index)) continue;
        const limit = space.magnitudes[1 + index];
        this.conditions.push(builder.icmp("ule", code.evaluate(offset(unit(2 + index, 1 + index), limit)), 2 * limit));
      }
      for (const check of checks) this.conditions.push(...this.conditionsOf(check));
    }
    for (const value of invariants.required) this.copyOf(value);
    return this.passesSoFar();
  }

  private passesSoFar(): Value {
    const all = this.code.all(this.conditions);
    const passes = all.kind === "int" || all.kind === "freeze" ? all : this.builder.freeze(all);
    this.conditions = [passes];
    return passes;
  }

  /** Once a check has failed, a load that might fault reads a stack slot instead. */
  private preload({ load, guard }: Preload): void {
    const { builder } = this;
    let pointer = this.copyOf(load.pointer);
    if (guard !== undefined) {
      const slot = new Builder(builder.function.entry.first!).alloca(load.type, 1, load.align);
      const spare = slot.type === pointer.type ? slot : builder.cast("addrspacecast", slot, pointer.type);
      pointer = builder.select(this.passesSoFar(), pointer, spare);
    }
    this.copies.set(load, builder.freeze(builder.load(load.type, pointer, { align: guard ? 1 : load.align })));
  }

  private countOf(range: Range): Value {
    const [first, last] = this.code.ends(range);
    return this.code.add(this.builder.sub(last, first), this.code.constant(1));
  }

  /** A product of sizes may overflow any integer, but a double only rounds it. */
  private roughProduct(factors: readonly Value[]): Value {
    const { builder } = this;
    const doubles = factors.map((each): Value => builder.cast("sitofp", each, types.double));
    return doubles.reduce((a, b) => builder.binary("fmul", a, b));
  }

  private fits({ range, sizes, elementSize }: Span, limit: number): Value {
    const elements = this.roughProduct([this.countOf(range), ...sizes.map((size) => this.code.evaluate(size))]);
    return this.builder.fcmp("olt", elements, constants.float(types.double, limit / elementSize));
  }

  private extentOf(area: Area): Extent {
    const { builder, code } = this;
    if (!this.extents.has(area)) {
      const stride = area.sizes.reduce(
        (a, size) => code.multiply(a, code.evaluate(size)),
        code.constant(area.elementSize),
      );
      const [first, last] = code.ends(area.range);
      const [skipped, length] = [first, code.add(builder.sub(last, first), code.constant(1))].map((rows) =>
        builder.resize(code.multiply(rows, stride), builder.module.dataLayout.indexType, "sext"),
      );
      this.extents.set(area, { skipped, length });
    }
    return this.extents.get(area)!;
  }

  private startFrom(base: Value, area: Area): Value {
    const { skipped } = this.extentOf(area);
    return this.builder.add(this.builder.cast("ptrtoint", base, skipped.type), skipped);
  }

  private startOf(area: Area): Value {
    if (!this.starts.has(area)) this.starts.set(area, this.startFrom(this.copyOf(area.base), area));
    return this.starts.get(area)!;
  }

  /** Neither starts within the other. Unsigned differences keep that right when an address wraps. */
  private areApart(areas: readonly Area[], starts: readonly Value[]): Value[] {
    const { builder } = this;
    return areas.map((area, i) =>
      builder.icmp("uge", builder.sub(starts[1 - i], starts[i]), this.extentOf(area).length),
    );
  }

  private conditionsOf(check: Check): Value[] {
    switch (check.kind) {
      case "excluded":
        return [this.builder.not(this.code.all(this.code.tests(check.constraints)))];
      case "fits":
        return [this.fits(check.span, check.limit)];
      case "apart":
        return this.areApart(
          check.areas,
          check.areas.map((area) => this.startOf(area)),
        );
    }
  }

  /** Compares the rows of tables from the end of `block` on. Returns the block that is reached if none overlap. */
  writeRowChecks({ rowPairs, work }: Checks, block: Block, fallback: Block): Block {
    const { builder, code } = this;
    builder.moveTo(block);
    const demand = (condition: Value): void => {
      const next = code.block("apart");
      builder.condBr(builder.freeze(condition), next, fallback);
      builder.moveTo(next);
    };
    for (const area of rowPairs.flat()) area.rows === undefined ? this.startOf(area) : this.extentOf(area);
    for (const [a, b] of rowPairs) {
      if (work.length === 0 || a.rows === undefined || b.rows === undefined) continue;
      const [pairs, instances] = [[a.rows.range, b.rows.range], work].map((ranges) =>
        ranges.map((range) => this.countOf(range)),
      );
      const cost = this.roughProduct([...pairs, code.constant(INSTANCES_PER_ROW_PAIR * rowPairs.length)]);
      demand(builder.fcmp("ole", cost, this.roughProduct(instances)));
    }
    for (const [a, b] of rowPairs) {
      this.forEachRow(a, undefined, (first, row) =>
        this.forEachRow(b, a === b ? row : undefined, (second) =>
          demand(code.all(this.areApart([a, b], [first, second]))),
        ),
      );
    }
    return builder.block;
  }

  /** Writes code for the start of each row of an area, or of those after a given one. */
  private forEachRow(area: Area, after: Value | undefined, write: (start: Value, row?: Value) => void): void {
    const { builder, code } = this;
    const { rows } = area;
    if (rows === undefined) {
      write(this.startOf(area));
      return;
    }
    const [least, last] = code.ends(rows.range);
    const first = after === undefined ? least : code.add(after, code.constant(1));
    code.when([code.atMost(first, last)], () =>
      code.count(first, last, (row) => {
        const index = builder.resize(row, builder.module.dataLayout.indexType, "sext");
        write(this.startFrom(rowPointer(builder, rows.array, this.copyOf(area.base), index), area), row);
      }),
    );
  }
}
