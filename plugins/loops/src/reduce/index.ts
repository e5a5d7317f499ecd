// Strength reduction of innermost loops: list what the loop demands of its counters, choose the cheapest set of
// counters that meets the demands on this target, and write them.
import { everyInstruction, type Loop, loopProperty, type ScalarEvolution, scalarEvolution } from "@ordo/analysis";
import { defineFunctionPass, type FunctionPass, type PassContext } from "@ordo/core";
import { Expander, foldSingleEntryPhis, splitEdge } from "@ordo/transform";
import { removeDeadCodeIn } from "../dead-code.ts";
import { loopsOf } from "../rounds.ts";
import { isRealCall, loopSize } from "../size.ts";
import { CounterSearch } from "./choose.ts";
import { latchTest, Surveyor } from "./demands.ts";
import { countedExit } from "./exit-test.ts";
import { Rewriter } from "./rewrite.ts";

const MAX_BLOCKS = 40;
const MIN_TRIPS = 9;
const MAX_SIZE_TO_COUNT = 64;
const MAX_SPLIT_EDGES = 4;

/** Whether a phi of the header comes round with something added, as every counter does. */
function hasCounter({ header, latch }: Loop): boolean {
  for (let phi = header.first; phi?.kind === "phi"; phi = phi.next) {
    const { kind } = phi.incomingFor(latch!);
    if (kind === "add" || kind === "getelementptr" || kind === "sub" || kind === "or") return true;
  }
  return false;
}

function isCandidate(loop: Loop): boolean {
  if (loop.height > 0 || loop.blockCount > MAX_BLOCKS || loop.header.first!.kind !== "phi" || !loop.isCanonical)
    return false;
  if ((loopProperty(loop, "llvm.loop.estimated_trip_count")?.number(1) ?? MIN_TRIPS) < MIN_TRIPS) return false;
  if (!hasCounter(loop)) return false;
  // Beside a call in every iteration, an instruction more or less is not worth the search.
  return everyInstruction(
    loop,
    (each) => !isRealCall(each) || (each.block !== loop.header && each.block !== loop.latch),
  );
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

/** Returns whether it rewrote the loop. */
function reduce(loop: Loop, evolution: ScalarEvolution, expander: Expander, context: PassContext): boolean {
  const of = evolution.within(loop);
  const survey = new Surveyor(loop, evolution, of).run();
  if (survey === undefined || survey.demands.length === 0) return false;
  const { demands } = survey;
  const test = latchTest(loop.latch!);
  const tests = demands.filter(({ kind }) => kind === "test");
  // In a long loop, the one or two instructions that another test would save are not worth counting its trips.
  const mayReplaceTest = tests.length === 1 && loopSize(loop, MAX_SIZE_TO_COUNT) <= MAX_SIZE_TO_COUNT;
  const exit = mayReplaceTest ? countedExit(loop, test!, demands, evolution, of) : undefined;
  const choices = new CounterSearch(loop, survey, exit, evolution, context.costs).run();
  if (choices === undefined) return false;
  context.count("loops");
  context.count("counters", new Rewriter(loop, evolution, expander, survey.stepPosition).run(demands, choices));
  if (choices.some(({ formula, held }) => formula === undefined && held?.small === 0)) context.count("counted-to-zero");
  return true;
}

/** The `loop-reduce` pass. */
export const loopReduce: FunctionPass = defineFunctionPass((fn, context) => {
  const candidates = loopsOf(fn)?.all.filter(isCandidate) ?? [];
  if (candidates.length === 0) return;
  for (const loop of candidates) prepare(loop);
  const evolution = fn.analysis(scalarEvolution);
  const expander = new Expander(evolution, true);
  const reduced = candidates
    .map(({ header }) => evolution.forest.loopOf(header)!)
    .filter((loop) => reduce(loop, evolution, expander, context));
  // A loop may have read the old counters of one before it.
  for (const loop of reduced.reverse()) removeDeadCodeIn(loop);
});
