// The loop vectorizer. For each innermost loop it examines the shape (`candidate`), describes the vector body (`plan`,
// `channels`), asks whether iterations may run side by side (`dependences`), and chooses how many pay (`cost`). Only when
// every loop has been decided does the control flow change (`skeleton`), so the analyses are computed once.
import { aliases, type Loop, loopProperty, loops, scalarEvolution, ValueFacts } from "@ordo/analysis";
import { defineFunctionPass, type FunctionPass, type Instruction, type IrFunction, type PassContext } from "@ordo/core";
import { Expander, eraseWithOperands, removeDeadCode, removeUnreachableBlocks } from "@ordo/transform";
import { avoidsVectors } from "../lanes.ts";
import { Assumptions } from "./assumptions.ts";
import { examineLoop } from "./candidate.ts";
import { joinChannels } from "./channels.ts";
import { chooseLanes } from "./cost.ts";
import { findDependences } from "./dependences.ts";
import { planBody } from "./plan.ts";
import { VectorLoop } from "./skeleton.ts";

/** The options of `loop-vectorize`. */
export interface LoopVectorizeOptions {
  /** How many iterations run at once, whatever it costs; 0 leaves that to the target's costs. */
  readonly lanes: number;
}

type Context = PassContext<LoopVectorizeOptions>;

function isForbidden(loop: Loop): boolean {
  if (loopProperty(loop, "llvm.loop.isvectorized") !== undefined) return true;
  return loopProperty(loop, "llvm.loop.vectorize.enable")?.number(1) === 0;
}

/** Decides every loop, and computes in its preheader what its vector form needs. */
function prepareLoops(fn: IrFunction, context: Context): VectorLoop[] {
  const evolution = fn.analysis(scalarEvolution);
  const aliasing = fn.analysis(aliases);
  const facts = new ValueFacts(fn);
  const expander = new Expander(evolution);
  const earlyLoads: Instruction[] = [];
  const prepare = (loop: Loop): VectorLoop | string => {
    const requested = loopProperty(loop, "llvm.loop.vectorize.width")?.number(1) || context.options.lanes;
    if (requested === 1 || isForbidden(loop)) return "it is marked to stay as it is";
    const assumptions = new Assumptions(loop, evolution);
    const candidate = examineLoop(loop, evolution, assumptions);
    earlyLoads.push(...assumptions.earlyLoads.values());
    if (typeof candidate === "string") return candidate;
    const separate = planBody(candidate, facts);
    if (typeof separate === "string") return separate;
    const plan = joinChannels(separate);
    const dependences = findDependences(candidate, plan.sinksStores, evolution, aliasing);
    if (typeof dependences === "string") return dependences;
    const choice = chooseLanes(candidate, plan, dependences, context.costs, requested);
    if (choice === undefined) return "it would be no faster";
    context.count("vectorized");
    if (plan.sinksStores) context.count("with-joined-channels");
    if (candidate.assumptions.length > 0) context.count("with-assumptions");
    if (candidate.accesses.some(({ masking }) => masking !== "none")) context.count("with-masks");
    if (dependences.checks.length > 0) context.count("overlap-checks", dependences.checks.length);
    context.remark(loop.header.terminator, `vectorized a loop with ${choice.lanes} lanes`);
    return new VectorLoop(candidate, plan, dependences.checks, choice, evolution, expander);
  };
  const prepared: VectorLoop[] = [];
  for (const loop of evolution.forest.all) {
    if (loop.height > 0) continue;
    const outcome = prepare(loop);
    if (typeof outcome === "string") context.remarkMissed(loop.header.terminator, `loop not vectorized: ${outcome}`);
    else prepared.push(outcome);
  }
  aliasing.report(context);
  if (prepared.length === 0) for (const load of earlyLoads) eraseWithOperands(load);
  return prepared;
}

/** The `loop-vectorize` pass. */
export const loopVectorize: FunctionPass<LoopVectorizeOptions> = defineFunctionPass((fn, context) => {
  const { vectorBits } = context.costs;
  if ((vectorBits === 0 && context.options.lanes === 0) || fn.analysis(loops).all.length === 0) return;
  if (avoidsVectors(fn)) return;
  const prepared = prepareLoops(fn, context);
  if (prepared.length === 0) return;
  // A loop may read what an earlier one computed. Those uses must exist before the earlier loop is closed.
  for (const loop of prepared.reverse()) loop.build(vectorBits);
  removeUnreachableBlocks(fn);
  removeDeadCode(fn);
});
