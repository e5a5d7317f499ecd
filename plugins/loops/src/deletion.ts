// Deleting loops that end, have no effect, and compute nothing that is used after them.
import { everyInstruction, type Loop, mustTerminate, type ScalarEvolution, scalarEvolution } from "@ordo/analysis";
import { type Block, defineFunctionPass, type FunctionPass, type Instruction } from "@ordo/core";
import { copyPhiEntries } from "@ordo/transform";
import { isUsedAfter } from "./dead-code.ts";
import { changeLoops } from "./rounds.ts";

function isUnobservable(instruction: Instruction, loop: Loop): boolean {
  const { kind } = instruction;
  if (kind === "br" || kind === "condbr" || kind === "switch") return true;
  return !instruction.hasSideEffects && !isUsedAfter(instruction, loop);
}

/** Whether the loop's only cycles are those through its header. */
export function isAcyclicWithin({ blocks, header }: Loop): boolean {
  const passed = new Set<Block>();
  return blocks.every(
    (block) => passed.add(block) && block.successors.every((next) => next === header || !passed.has(next)),
  );
}

function alwaysEnds(loop: Loop, evolution: ScalarEvolution): boolean {
  return mustTerminate(loop) || (isAcyclicWithin(loop) && evolution.maximumBackedgeCount(loop) !== undefined);
}

/** The block that follows the loop, if it is the same, with the same values in its phis, however the loop is left. */
function onlyExit(loop: Loop): Block | undefined {
  const exits = loop.exitBlocks;
  if (exits.length !== 1) return undefined;
  for (const phi of exits[0].phis) if (phi.operands.some((value) => value !== phi.operand(0))) return undefined;
  return exits[0];
}

/** The `loop-deletion` pass. */
export const loopDeletion: FunctionPass = defineFunctionPass((fn, context) => {
  changeLoops(fn, 4, () => (loop) => {
    const exit = everyInstruction(loop, (instruction) => isUnobservable(instruction, loop))
      ? onlyExit(loop)
      : undefined;
    if (exit === undefined || !alwaysEnds(loop, fn.analysis(scalarEvolution))) return undefined;
    const preheader = loop.preheader!;
    const [exiting] = loop.exitingBlocks;
    return () => {
      copyPhiEntries(exit, exiting, preheader);
      loop.header.removePhiEntries(preheader);
      preheader.terminator.setSuccessor(0, exit);
      context.count("deleted");
    };
  });
});
