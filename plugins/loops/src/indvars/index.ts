// Simplifying induction variables: comparisons that their ranges decide, counters that repeat another, values after
// the loop, and extensions. One scalar evolution serves the whole function, so nothing is erased until the end.
import { controlsLatch, type Loop, type ScalarEvolution, scalarEvolution } from "@ordo/analysis";
import {
  type BinaryInstruction,
  Builder,
  type CastInstruction,
  constants,
  defineFunctionPass,
  type FunctionPass,
  type IntCompareInstruction,
  intPredicates,
  type PassContext,
  type Value,
} from "@ordo/core";
import { Expander, removeDeadCode } from "@ordo/transform";
import { loopsOf, MAX_HEIGHT } from "../rounds.ts";
import { hasEffects, rewriteExitValues, rewriteOuterExitValues } from "./exit-values.ts";
import { mergeLatchTests } from "./merge-tests.ts";
import { predicateExits } from "./predicate-exits.ts";
import { Widener } from "./widen.ts";

const MAX_COUNTER_DEPTH = 3;

/** A quick test that spares most values the analysis: whether a short linear computation leads back to a phi. */
function mayFollowCounter(value: Value, depth: number): boolean {
  const { kind } = value;
  if (kind === "phi" || depth === 0) return kind === "phi";
  if (kind === "trunc" || kind === "zext" || kind === "sext") return mayFollowCounter(value.source, depth - 1);
  if (kind !== "add" && kind !== "sub" && kind !== "mul" && kind !== "shl" && kind !== "or") return false;
  return mayFollowCounter(value.lhs, depth - 1) || mayFollowCounter(value.rhs, depth - 1);
}

function decideCompare(compare: IntCompareInstruction, evolution: ScalarEvolution): boolean | undefined {
  const { predicate, block } = compare;
  if (compare.lhs.type.kind !== "int" || (predicate.length === 2 && compare.rhs.kind !== "int")) return undefined;
  // The test that ends a loop is seldom decided, and costly to try.
  if (compare.firstUse?.user === evolution.forest.loopOf(block)!.latch?.terminator) return undefined;
  if (!mayFollowCounter(compare.lhs, MAX_COUNTER_DEPTH) && !mayFollowCounter(compare.rhs, MAX_COUNTER_DEPTH))
    return undefined;
  const lhs = evolution.of(compare.lhs);
  const rhs = evolution.of(compare.rhs);
  if (lhs.loop === undefined && rhs.loop === undefined) return undefined;
  if (evolution.isKnown(predicate, lhs, rhs, block)) return true;
  return evolution.isKnown(intPredicates[predicate].inverse, lhs, rhs, block) ? false : undefined;
}

/** A signed division of a counter that is never negative is the cheaper unsigned one. */
function makeUnsigned(division: BinaryInstruction, evolution: ScalarEvolution): boolean {
  const { kind, lhs, rhs, flags, block } = division;
  if (rhs.kind !== "int" || !(rhs.small > 0) || evolution.of(lhs).loop === undefined) return false;
  if (evolution.range(evolution.of(lhs), block).signedMinimum < 0n) return false;
  division.replaceAllUsesWith(new Builder(division).binary(kind === "sdiv" ? "udiv" : "urem", lhs, rhs, flags));
  return true;
}

/** Replaces the counters that equal the one that the latch tests, or its low bits. That one is never poison. */
function mergeCongruentCounters(loop: Loop, evolution: ScalarEvolution, context: PassContext): void {
  if (loop.header.first!.next?.kind !== "phi") return;
  const phis = [...loop.header.phis];
  const leader = phis.find((phi) => controlsLatch(phi, loop));
  if (leader?.type.kind !== "int") return;
  const step = leader.incomingFor(loop.latch!);
  for (const phi of phis) {
    if (phi === leader || phi.type.kind !== "int" || phi.type.bits > leader.type.bits) continue;
    if (phi.incomingFor(loop.latch!).kind !== step.kind || evolution.of(leader).loop !== loop) continue;
    if (evolution.of(phi) !== evolution.resize(evolution.of(leader), phi.type, false)) continue;
    phi.replaceAllUsesWith(new Builder(loop.header.firstInsertionPoint).resize(leader, phi.type, "zext"));
    context.count("counters-merged");
  }
}

/** Simplifies the loop's own instructions, and adds its extensions to the list. */
function simplifyUsers(
  loop: Loop,
  evolution: ScalarEvolution,
  extensions: CastInstruction[],
  context: PassContext,
): void {
  const { indexType } = evolution.layout;
  for (const block of loop.blocks) {
    if (evolution.forest.loopOf(block) !== loop) continue;
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      const { kind } = instruction;
      if (kind === "sext" || kind === "zext") {
        if (instruction.type === indexType) extensions.push(instruction);
      } else if (kind === "sdiv" || kind === "srem") {
        if (makeUnsigned(instruction as BinaryInstruction, evolution)) context.count("divisions-made-unsigned");
      } else if (instruction.kind === "icmp") {
        const result = decideCompare(instruction, evolution);
        if (result === undefined) continue;
        instruction.replaceAllUsesWith(constants.bool(result));
        context.count("compares-folded");
      }
    }
  }
}

/** The `indvars` pass. */
export const indvars: FunctionPass = defineFunctionPass((fn, context) => {
  const forest = loopsOf(fn);
  if (forest === undefined) return;
  const { version } = fn;
  const evolution = fn.analysis(scalarEvolution);
  const expander = new Expander(evolution);
  const extensions: CastInstruction[] = [];
  let mayFreeOuterLoops = false;
  for (const loop of forest.innermostFirst) {
    if (loop.height > MAX_HEIGHT || loop.preheader === undefined || loop.latch === undefined) continue;
    simplifyUsers(loop, evolution, extensions, context);
    const rewritten = rewriteExitValues(loop, evolution, expander);
    if (rewritten > 0) context.count("exit-values", rewritten);
    mayFreeOuterLoops ||= rewritten > 0 && loop.parent !== undefined && !hasEffects(loop);
    mergeCongruentCounters(loop, evolution, context);
  }
  const widener = new Widener(evolution);
  // Outer counters go first, since inner ones often start from them.
  for (const extension of extensions.reverse()) if (extension.hasUses) widener.widenExtension(extension);
  const widened = widener.finish();
  if (widened > 0) context.count("widened", widened);
  for (const loop of forest.all) {
    if (loop.preheader === undefined || loop.latch === undefined) continue;
    if (predicateExits(loop, evolution, expander)) context.count("exits-predicated");
    else if (mergeLatchTests(loop, evolution, expander)) context.count("tests-merged");
  }
  if (fn.version !== version) removeDeadCode(fn);
  if (mayFreeOuterLoops) context.count("exit-values", rewriteOuterExitValues(fn));
});
