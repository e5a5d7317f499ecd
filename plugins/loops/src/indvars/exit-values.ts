// Computing what a counter ends as without running the loop. That frees the counter, and often the whole loop.
import { everyInstruction, type Loop, type ScalarEvolution } from "@ordo/analysis";
import type { Instruction } from "@ordo/core";
import { canExpand, type Expander, expansionCost } from "@ordo/transform";
import { isUsedAfter } from "../dead-code.ts";

const MAX_COST = 4;
const MAX_COST_TO_FREE_LOOP = 16;

/** Whether the loop needs a counter for nothing but stepping it. */
function onlyCounts(instruction: Instruction, loop: Loop): boolean {
  const isStep = (user: Instruction): boolean =>
    user.kind === "phi" || (user.hasOneUse && user.firstUse!.user === instruction);
  const staysUnused = (user: Instruction): boolean =>
    user.kind !== "phi" || user.users.every((next) => next === instruction || !loop.contains(next.block));
  return instruction.users.every((user) => !loop.contains(user.block) || (isStep(user) && staysUnused(user)));
}

/** Replaces the uses after the loop of values that have a closed form. Returns how many values. */
export function rewriteExitValues(loop: Loop, evolution: ScalarEvolution, expander: Expander): number {
  let count = 0;
  let hasEffects: boolean | undefined;
  for (const block of loop.blocks) {
    if (evolution.forest.loopOf(block) !== loop) continue;
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      if ((!instruction.isPure && instruction.kind !== "phi") || !isUsedAfter(instruction, loop)) continue;
      const expression = evolution.of(instruction);
      if (expression.value === instruction) continue;
      hasEffects ??= !everyInstruction(loop, (each) => each.isTerminator() || !each.hasSideEffects);
      // A counter that the loop needs anyway is as cheap after it as anything that could be computed.
      if (hasEffects && !onlyCounts(instruction, loop)) continue;
      const last = evolution.atExit(expression, loop);
      if (last === undefined || !canExpand(last)) continue;
      if (expansionCost(last) > (hasEffects ? MAX_COST : MAX_COST_TO_FREE_LOOP)) continue;
      const value = expander.expand(last, loop.preheader!.terminator);
      for (const each of instruction.uses) if (!loop.contains(each.user.block)) each.set(value);
      count++;
    }
  }
  return count;
}
