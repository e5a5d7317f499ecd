// Writes a tree of loops as IR. Every loop is rotated and guarded, with one counter of the pointers' width.
import { constants, MetadataNode, types, type Value } from "@ordo/core";
import { setLoopProperty } from "@ordo/transform";
import { times } from "../form.ts";
import type { Arithmetic } from "./arithmetic.ts";
import { BodyWriter, type Sources } from "./body.ts";
import type { InnerLoop, Phases, Range, Syntax } from "./syntax.ts";

/** Writes loops at the position of its arithmetic's builder, and leaves that after them. */
export class LoopWriter {
  private readonly code: Arithmetic;
  private readonly sources: Sources;

  constructor(code: Arithmetic, sources: Sources) {
    this.code = code;
    this.sources = sources;
  }

  write(syntax: Syntax): void {
    const { code } = this;
    switch (syntax.kind) {
      case "sequence":
        for (const child of syntax.children) this.write(child);
        break;
      case "straight":
        new BodyWriter(code, this.sources).write(syntax);
        break;
      case "inner":
        this.innerLoop(syntax, code.tests(syntax.guards), ...code.ends(syntax.range));
        break;
      case "window": {
        const { cell, first, body } = syntax;
        const { baseOf, copyOf } = this.sources;
        const base = code.builder.offset(baseOf(cell), code.evaluate(times(first, -cell.array.elementSize)));
        new LoopWriter(code, { baseOf: (each) => (each.array === cell.array ? base : baseOf(each)), copyOf }).write(
          body,
        );
        break;
      }
      case "phases":
        this.phases(syntax);
        break;
      case "loop": {
        const [first, last] = code.ends(syntax.range);
        code.when([code.atMost(first, last)], () =>
          code.count(first, last, (counter) => {
            code.columns[syntax.range.column] = counter;
            this.write(syntax.body);
          }),
        );
      }
    }
  }

  private innerLoop(loop: InnerLoop, conditions: readonly Value[], first: Value, last: Value): void {
    const { code } = this;
    const { column } = loop.range;
    const group = loop.isParallel && !loop.isCold ? new MetadataNode([], true) : undefined;
    code.when([...conditions, code.atMost(first, last)], () => {
      let writer: BodyWriter | undefined;
      const latch = code.count(first, last, (counter, preheader) => {
        code.columns[column] = counter;
        writer = new BodyWriter(code, this.sources, { column, first, preheader, header: code.builder.block, group });
        writer.write(loop);
      });
      writer!.finish(latch);
      if (group !== undefined) setLoopProperty(latch, "llvm.loop.parallel_accesses", group);
      if (!loop.isCold) return;
      setLoopProperty(latch, "llvm.loop.unroll.disable");
      setLoopProperty(latch, "llvm.loop.vectorize.enable", constants.int(types.i1, 0));
    });
  }

  /** Gaps and kernels alternate. A loop over the phases lets all gaps share one copy of their code. */
  private phases({ range, kernels, rest }: Phases): void {
    const { code } = this;
    const { builder } = code;
    const [start, end] = code.ends(range);
    const [only] = kernels;
    const isSame = (a: Range, b: Range): boolean => `${a.lower} ${a.upper}` === `${b.lower} ${b.upper}`;
    if (kernels.length === 1 && isSame(only.range, range)) {
      const isFull = code.all(code.tests(only.guards));
      this.innerLoop(only, [isFull], start, end);
      [code.columns[range.column], code.columns[range.column + 1]] = [start, end];
      if (isFull.kind !== "int" || isFull.small === 0) code.when([builder.not(isFull)], () => this.write(rest));
      return;
    }
    const gapStarts = [start];
    const gapEnds: Value[] = [];
    const spans = kernels.map((kernel) => {
      const from = gapStarts.at(-1)!;
      const [least, greatest] = code.ends(kernel.range);
      const first = code.extremum("smax", [least, from]);
      const runs = code.all([...code.tests(kernel.guards), code.atMost(first, greatest)]);
      const [begin, after] = [first, code.add(greatest, code.constant(1))].map((each) =>
        builder.select(runs, each, from),
      );
      gapEnds.push(code.add(begin, code.constant(-1)));
      gapStarts.push(after);
      return [begin, code.add(after, code.constant(-1))];
    });
    gapEnds.push(end);
    const latch = code.count(code.constant(0), code.constant(kernels.length), (phase) => {
      const isPhase = kernels.map((_, i) => builder.icmp("eq", phase, i));
      const pick = (values: readonly Value[]): Value =>
        values.reduceRight((later, each, i) => builder.select(isPhase[i], each, later));
      const [from, to] = [pick(gapStarts), pick(gapEnds)];
      code.columns[range.column] = from;
      code.columns[range.column + 1] = to;
      code.when([code.atMost(from, to)], () => this.write(rest));
      for (const [i, kernel] of kernels.entries()) this.innerLoop(kernel, [isPhase[i]], spans[i][0], spans[i][1]);
    });
    setLoopProperty(latch, "llvm.loop.unroll.disable");
  }
}
