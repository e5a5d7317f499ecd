// What counting instructions does not tell about a rewrite: whether an instruction is work at all, whether the work
// would run more often, and whether each iteration would wait longer for the one before. These are about profit, never
// about correctness, so their walks are bounded and give up with "no".
import type { Instruction, Value } from "@ordo/core";
import { type Loop, loops } from "../loops/forest.ts";

const MAX_INVARIANCE_DEPTH = 4;
const MAX_VISITED = 32;

/** Whether an instruction only renames a register or a part of one, so that the machine seldom does anything for it. */
export function isFreeConversion({ kind }: Instruction): boolean {
  switch (kind) {
    case "trunc":
    case "bitcast":
    case "ptrtoint":
    case "inttoptr":
    case "freeze":
    case "extractvalue":
      return true;
    default:
      return false;
  }
}

function isComputableBefore(loop: Loop, value: Value, depth: number): boolean {
  if (!value.isInstruction() || !loop.contains(value.block)) return true;
  if (!value.isPure || depth === MAX_INVARIANCE_DEPTH) return false;
  for (let i = 0; i < value.operandCount; i++) if (!isComputableBefore(loop, value.operand(i), depth + 1)) return false;
  return true;
}

/**
 * Whether doing the job of `work` as a part of `position` would move it into a deeper loop: `position` is in a loop
 * that `work` is outside of, or could be hoisted from.
 */
export function movesWorkIntoLoop(work: Instruction, position: Instruction): boolean {
  const loop = position.function.analysis(loops).loopOf(position.block);
  return loop !== undefined && isComputableBefore(loop, work, 0);
}

/** The instructions of the loop that `value` depends on within one iteration, itself included. */
function sourcesWithin(loop: Loop, value: Value): Instruction[] {
  const sources = value.isInstruction() && loop.contains(value.block) ? [value] : [];
  for (let next = 0; next < sources.length && sources.length < MAX_VISITED; next++) {
    const source = sources[next];
    if (source.kind === "phi" && source.block === loop.header) continue;
    for (let i = 0; i < source.operandCount && sources.length < MAX_VISITED; i++) {
      const operand = source.operand(i);
      if (operand.isInstruction() && loop.contains(operand.block) && !sources.includes(operand)) sources.push(operand);
    }
  }
  return sources;
}

/**
 * Whether work that reads `operand` and feeds `user` would carry a dependence round the loop that holds `user`, which
 * is so when `operand` comes from what `user` computed in the iteration before. Turning `(a + b) + sum` into
 * `(a + sum) + b` puts a second addition on such a cycle.
 */
export function createsLoopCarriedDependence(operand: Value, user: Instruction): boolean {
  const loop = user.function.analysis(loops).loopOf(user.block);
  if (loop === undefined) return false;
  for (const phi of sourcesWithin(loop, operand)) {
    if (phi.kind !== "phi" || phi.block !== loop.header) continue;
    for (let i = 0; i < phi.operandCount && i < MAX_VISITED; i++) {
      if (sourcesWithin(loop, phi.operand(i)).includes(user)) return true;
    }
  }
  return false;
}
