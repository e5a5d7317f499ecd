// Puts the new loops beside the original ones, behind the run-time checks. Without any check, the originals go.
import { type AllocaInstruction, Builder, types, type Value } from "@ordo/core";
import {
  forgetVariables,
  promoteSlots,
  removeUnreachableBlocks,
  repairUses,
  splitBlock,
  splitEdge,
} from "@ordo/transform";
import type { Cell, Scop, ScopArray } from "../model/scop.ts";
import { Arithmetic } from "./arithmetic.ts";
import type { Checks } from "./checks.ts";
import { LoopWriter } from "./loops.ts";
import { Preamble } from "./preamble.ts";
import type { Syntax } from "./syntax.ts";

const TEMPORARY_ALIGN = 16;

/** Replaces a scop by new loops. */
export function replaceNest(scop: Scop, syntax: Syntax, checks: Checks): void {
  const { region, results } = scop;
  const { entry } = region;
  const fn = entry.function;
  const last = region.roots.at(-1)!;
  const linking = [...region.links.keys()].flatMap((link) => [...link]);
  const linkResults = linking.filter((value) => region.isUsedAfter(value));
  const preamble = new Preamble(scop);
  const passes = preamble.writeStages(checks);

  const join = splitEdge(last.latch!, last.exitBlocks[0], "polly.join")!;
  const fallback = splitBlock(entry.terminator, "polly.original");
  const start = fn.addBlock("polly.start", fallback);
  forgetVariables([...region.roots.flatMap((root) => root.blocks), ...region.links.keys()], start);
  entry.terminator.erase();
  const builder = new Builder(entry);
  if (passes.kind === "int" && passes.small !== 0) builder.br(start);
  else builder.condBr(passes, start, fallback);
  builder.moveTo(preamble.writeRowChecks(checks, start, fallback));

  const scalars = new Map<ScopArray, AllocaInstruction>();
  const baseOf = ({ array, type }: Cell): Value => {
    if (array.base !== undefined) return preamble.copyOf(array.base);
    const held = array.length > 1 ? types.array(type, array.length) : type;
    if (!scalars.has(array))
      scalars.set(array, new Builder(fn.entry.first!).alloca(held, 1, array.length > 1 ? TEMPORARY_ALIGN : 0));
    return scalars.get(array)!;
  };
  const { indexType } = fn.module.dataLayout;
  const columns = preamble.parameters.map((value, i) => (i === 0 ? value : builder.resize(value, indexType, "sext")));
  const sources = { baseOf, copyOf: (value: Value): Value => preamble.copyOf(value) };
  new LoopWriter(new Arithmetic(builder, indexType, columns), sources).write(syntax);
  const copies = [
    ...[...results].map(([value, cell]) => [value, builder.load(cell.type, baseOf(cell))] as const),
    ...linkResults.map((value) => [value, preamble.copyOf(value)] as const),
  ];
  // Lifetimes let the temporary arrays of a function's nests share their stack.
  for (const [{ length }, slot] of scalars) {
    if (length === 1) continue;
    new Builder(start.firstInsertionPoint).intrinsic("lifetime.start", [slot], types.void);
    builder.intrinsic("lifetime.end", [slot], types.void);
  }
  const end = builder.block;
  builder.br(join);
  for (const [value, copy] of copies) repairUses(value, [[end, copy]]);
  removeUnreachableBlocks(fn);
  promoteSlots(
    fn,
    [...scalars].flatMap(([{ length }, slot]) => (length === 1 ? [slot] : [])),
  );
}
