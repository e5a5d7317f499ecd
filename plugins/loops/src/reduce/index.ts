// Strength reduction of innermost loops: list what the loop demands of its counters, choose the cheapest set of
// counters that meets the demands on this target, and write them.
import { type Loop, type ScalarEvolution, scalarEvolution } from "@ordo/analysis";
import { defineFunctionPass, type FunctionPass, type PassContext } from "@ordo/core";
import { Expander, foldSingleEntryPhis, removeDeadCode, splitEdge } from "@ordo/transform";
import { loopsOf } from "../rounds.ts";
import { CounterSearch } from "./choose.ts";
import { latchTest, Surveyor } from "./demands.ts";
import { countedExit } from "./exit-test.ts";
import { Rewriter } from "./rewrite.ts";

const MAX_BLOCKS = 40;
const MAX_DEMANDS = 32;
const MAX_COUNTERS = 12;
const MAX_SPLIT_EDGES = 4;

function isCandidate(loop: Loop): boolean {
  return loop.height === 0 && loop.blockCount <= MAX_BLOCKS && loop.header.first!.kind === "phi" && loop.isCanonical;
}

/** Lets the values after the loop be computed after it, and the counters be stepped last of all but the test. */
function prepare(loop: Loop): void {
  for (const exit of loop.exitBlocks) {
    const { predecessors } = exit;
    if (predecessors.length === 1) foldSingleEntryPhis(exit);
    else if (exit.first!.kind === "phi" && !exit.isLandingPad && predecessors.length <= MAX_SPLIT_EDGES) {
      for (const source of new Set(predecessors)) splitEdge(source, exit, "loop.exit");
    }
  }
  const { terminator } = loop.latch!;
  const test = terminator.kind === "condbr" ? terminator.condition : undefined;
  if (test?.kind === "icmp" && test.hasOneUse && loop.contains(test.block)) test.moveBefore(terminator);
}

function reduce(loop: Loop, evolution: ScalarEvolution, expander: Expander, context: PassContext): void {
  const of = evolution.within(loop);
  const survey = new Surveyor(loop, evolution, of).run();
  const { demands, counters } = survey;
  if (demands.length === 0 || demands.length > MAX_DEMANDS || counters.length > MAX_COUNTERS) return;
  const test = latchTest(loop.latch!);
  const tests = demands.filter(({ kind }) => kind === "test");
  const exit = tests.length === 1 ? countedExit(loop, test!, demands, evolution, of) : undefined;
  const choices = new CounterSearch(loop, survey, exit, evolution, context.costs).run();
  if (choices === undefined) return;
  context.count("loops");
  context.count("counters", new Rewriter(loop, evolution, expander, survey.stepPosition).run(demands, choices));
  if (choices.some(({ formula, held }) => formula === undefined && held?.small === 0)) context.count("counted-to-zero");
}

/** The `loop-reduce` pass. */
export const loopReduce: FunctionPass = defineFunctionPass((fn, context) => {
  const candidates = loopsOf(fn)?.all.filter(isCandidate) ?? [];
  if (candidates.length === 0) return;
  for (const loop of candidates) prepare(loop);
  const evolution = fn.analysis(scalarEvolution);
  const expander = new Expander(evolution, true);
  for (const { header } of candidates) reduce(evolution.forest.loopOf(header)!, evolution, expander, context);
  removeDeadCode(fn);
});
