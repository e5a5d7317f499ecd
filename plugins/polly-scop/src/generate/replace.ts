// Puts the new loops beside the original nest, behind the run-time checks. Without any check, the original goes.
import { scalarEvolution } from "@ordo/analysis";
import { type AllocaInstruction, Builder, constants, types, type Value } from "@ordo/core";
import { addPhi, Expander, promoteSlots, removeUnreachableBlocks, splitEdge } from "@ordo/transform";
import type { Cell, Scop, ScopArray } from "../model/scop.ts";
import { Arithmetic } from "./arithmetic.ts";
import { type Checks, writeChecks } from "./checks.ts";
import { LoopWriter } from "./loops.ts";
import type { Syntax } from "./syntax.ts";

/** The values of the parameters, by column. They are frozen, since the original may never have branched on one. */
function expandParameters({ root, space }: Scop): Value[] {
  const entry = root.preheader!.terminator;
  const expander = new Expander(entry.function.analysis(scalarEvolution));
  const values = space.parameters.map((parameter) => expander.expand(parameter, entry));
  const builder = new Builder(entry);
  return [constants.int(types.i64, 1), ...values.map((value) => builder.freeze(value))];
}

/** Replaces a scop by new loops. */
export function replaceNest(scop: Scop, syntax: Syntax, checks: Checks): void {
  const { root, results } = scop;
  const { header } = root;
  const fn = header.function;
  const [preheader, latch] = [root.preheader!, root.latch!];
  const parameters = expandParameters(scop);
  const entry = preheader.terminator;
  const builder = new Builder(entry);
  const passes = writeChecks(scop, checks, new Arithmetic(builder, types.i64, parameters));
  const { indexType } = fn.module.dataLayout;
  const columns = parameters.map((value, column) => (column === 0 ? value : builder.resize(value, indexType, "sext")));

  const join = splitEdge(latch, root.exitBlocks[0], "polly.join")!;
  const start = fn.addBlock("polly.start", header);
  if (passes.kind === "int" && passes.small !== 0) builder.br(start);
  else builder.condBr(passes, start, header);
  entry.erase();

  const scalars = new Map<ScopArray, AllocaInstruction>();
  const baseOf = ({ array, type }: Cell): Value => {
    if (array.base === undefined && !scalars.has(array))
      scalars.set(
        array,
        new Builder(fn.entry.first!).alloca(array.length > 1 ? types.array(type, array.length) : type),
      );
    return array.base ?? scalars.get(array)!;
  };
  new LoopWriter(new Arithmetic(builder.moveTo(start), indexType, columns), baseOf).write(syntax);
  for (const [value, cell] of results) {
    const outside = value.uses.filter(({ user }) => !root.contains(user.block));
    const phi = addPhi(join, value.type, value.name);
    phi.addIncoming(value, latch);
    phi.addIncoming(builder.load(cell.type, baseOf(cell)), builder.block);
    for (const use of outside) use.set(phi);
  }
  builder.br(join);
  removeUnreachableBlocks(fn);
  promoteSlots(
    fn,
    [...scalars].flatMap(([{ length }, slot]) => (length === 1 ? [slot] : [])),
  );
}
