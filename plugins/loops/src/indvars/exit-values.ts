// Computing what a counter ends as without running the loop. That frees the counter, and often the whole loop.
import { type Expression, everyInstruction, type Loop, type ScalarEvolution, scalarEvolution } from "@ordo/analysis";
import type { Instruction, IrFunction } from "@ordo/core";
import {
  branchOnlyTo,
  canExpand,
  canonicalizeLoops,
  Expander,
  expansionCost,
  foldSingleEntryPhis,
  removeDeadCode,
  removeUnreachableBlocks,
} from "@ordo/transform";
import { isUsedAfter } from "../dead-code.ts";
import { MAX_HEIGHT } from "../rounds.ts";

const MAX_COST = 4;
const MAX_COST_TO_FREE_LOOP = 24;

/** Whether a loop does more than compute values. */
export const hasEffects = (loop: Loop): boolean =>
  !everyInstruction(loop, (each) => each.isTerminator() || !each.hasSideEffects);

/** Whether the loop needs a counter for nothing but stepping it. */
function onlyCounts(instruction: Instruction, loop: Loop): boolean {
  const isStep = (user: Instruction): boolean =>
    user.kind === "phi" || (user.hasOneUse && user.firstUse!.user === instruction);
  const staysUnused = (user: Instruction): boolean =>
    user.kind !== "phi" || user.users.every((next) => next === instruction || !loop.contains(next.block));
  return instruction.users.every((user) => !loop.contains(user.block) || (isStep(user) && staysUnused(user)));
}

/** The last value of `sum + term`, where the sum is a phi that it feeds and the term is a counter: Gauss's formula. */
function seriesAtExit(next: Instruction, loop: Loop, evolution: ScalarEvolution): Expression | undefined {
  if (next.kind !== "add" || next.type.kind !== "int") return undefined;
  const [sum, term] = next.lhs.kind === "phi" && evolution.of(next.lhs).value ? next.operands : next.operands.reverse();
  if (sum.kind !== "phi" || sum.block !== loop.header || sum.incomingFor(loop.latch!) !== next) return undefined;
  const counter = evolution.of(term);
  const count = counter.loop === loop ? evolution.backedgeCount(loop) : undefined;
  if (count === undefined || count.type.bits < 2) return undefined;
  // `n * (n + 1) / 2` is `(n - h) * (2 * h + 1)` for `h = n / 2`, which holds however it wraps.
  const [n, half] = [count, evolution.divide(count, evolution.constant(count.type, 2))].map((each) =>
    evolution.resize(each, next.type, false),
  );
  const triangle = [evolution.subtract(n, half), evolution.offset(evolution.scale(half, 2), 1)];
  return evolution.sum([
    evolution.unknown(sum.incomingFor(loop.preheader!)),
    evolution.multiply(counter.start, evolution.offset(n, 1)),
    evolution.product([counter.step, ...triangle]),
  ]);
}

/** Replaces the uses after the loop of values that have a closed form. Returns how many values. */
export function rewriteExitValues(loop: Loop, evolution: ScalarEvolution, expander: Expander): number {
  let count = 0;
  let mustStay: boolean | undefined;
  for (const block of loop.blocks) {
    if (evolution.forest.loopOf(block) !== loop) continue;
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      if ((!instruction.isPure && instruction.kind !== "phi") || !isUsedAfter(instruction, loop)) continue;
      const expression = evolution.of(instruction);
      if (expression.value === instruction) continue;
      mustStay ??= hasEffects(loop);
      // A counter that the loop needs anyway is as cheap after it as anything that could be computed.
      if (mustStay && !onlyCounts(instruction, loop)) continue;
      const last = evolution.atExit(expression, loop) ?? seriesAtExit(instruction, loop, evolution);
      if (last === undefined || !canExpand(last)) continue;
      if (expansionCost(last) > (mustStay ? MAX_COST : MAX_COST_TO_FREE_LOOP)) continue;
      const value = expander.expand(last, loop.preheader!.terminator);
      for (const each of instruction.uses) if (!loop.contains(each.user.block)) each.set(value);
      count++;
    }
  }
  return count;
}

/** Drops the guards of inner loops that those of the loops around imply, since their phis hide the exit values. */
function foldImpliedGuards(fn: IrFunction): void {
  const evolution = fn.analysis(scalarEvolution);
  const implied = evolution.forest.all.flatMap(({ parent, preheader }) => {
    const guard = parent && preheader?.singlePredecessor?.terminator;
    if (guard?.kind !== "condbr" || guard.condition.kind !== "icmp" || guard.trueTarget !== preheader) return [];
    const { predicate, lhs, rhs } = guard.condition;
    const isLocal = evolution.forest.loopOf(guard.falseTarget) === parent && guard.falseTarget.predecessors.length > 1;
    return isLocal && evolution.isKnown(predicate, evolution.of(lhs), evolution.of(rhs), guard.block) ? [guard] : [];
  });
  for (const guard of implied) {
    const { falseTarget, trueTarget } = guard;
    branchOnlyTo(guard, trueTarget);
    if (falseTarget.predecessors.length === 1) foldSingleEntryPhis(falseTarget);
  }
  if (implied.length === 0) return;
  removeUnreachableBlocks(fn);
  canonicalizeLoops(fn);
}

/** A closed form may make a counter of a phi of the loop around, which only a fresh analysis sees. */
export function rewriteOuterExitValues(fn: IrFunction): number {
  foldImpliedGuards(fn);
  let count = 0;
  for (let height = 1; height <= MAX_HEIGHT; height++) {
    const evolution = fn.analysis(scalarEvolution);
    const expander = new Expander(evolution);
    const before = count;
    for (const loop of evolution.forest.all) {
      if (loop.height === height && loop.isCanonical) count += rewriteExitValues(loop, evolution, expander);
    }
    if (count === before) break;
    removeDeadCode(fn);
  }
  return count;
}
