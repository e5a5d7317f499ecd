// In a loop without effects, it does not matter in which iteration an early exit is taken, only whether it is. If all
// exits are counted, that is known beforehand, so a bounds check becomes an invariant branch for unswitching to move.
import { everyInstruction, type Loop, type ScalarEvolution } from "@ordo/analysis";
import { Builder, type Instruction } from "@ordo/core";
import { blockOfUse, canExpand, type Expander, expansionCost } from "@ordo/transform";

import { isAcyclicWithin } from "../deletion.ts";

const MAX_COST = 10;

/** Whether an instruction has no effect, and its result is seen outside the loop only if the latch leaves it. */
function isHiddenFromEarlyExits(instruction: Instruction, loop: Loop, evolution: ScalarEvolution): boolean {
  if (instruction.hasSideEffects) return instruction.kind === "br" || instruction.kind === "condbr";
  const latch = loop.latch!;
  return instruction.uses.every(
    (use) => loop.contains(use.user.block) || evolution.tree.dominates(latch, blockOfUse(use)),
  );
}

/** Makes the tests of the early exits invariant, if it can. Returns whether it did. */
export function predicateExits(loop: Loop, evolution: ScalarEvolution, expander: Expander): boolean {
  const { exitingBlocks } = loop;
  if (loop.height > 0 || exitingBlocks.length < 2 || exitingBlocks.at(-1) !== loop.latch) return false;
  if (!everyInstruction(loop, (instruction) => isHiddenFromEarlyExits(instruction, loop, evolution))) return false;
  if (!isAcyclicWithin(loop)) return false;
  const total = evolution.backedgeCount(loop);
  const counts = evolution.exitCounts(loop);
  if (
    total === undefined ||
    counts.length !== exitingBlocks.length ||
    !canExpand(total) ||
    expansionCost(total) > MAX_COST
  )
    return false;
  const entry = loop.preheader!.terminator;
  for (const { block, exact } of counts.slice(0, -1)) {
    const own = expander.expand(evolution.resize(exact!, total.type, false), entry);
    const predicate = loop.contains(block.successors[0]) ? "ne" : "eq";
    block.terminator.setOperand(0, new Builder(entry).icmp(predicate, own, expander.expand(total, entry)));
  }
  return true;
}
