// Peeling copies the first iteration out of a loop that treats it specially, as with `if (i > 0)` or a flag `first`.
// What is left no longer needs to ask.
import { type Loop, loopProperty, type ScalarEvolution } from "@ordo/analysis";
import { constants, type Instruction, type IntPredicate, intPredicates, types, type Value } from "@ordo/core";
import { CloneMap, canCopyLoop, cloneBlocks, closeLoop, joinExits, setLoopProperty } from "@ordo/transform";
import type { Change } from "../rounds.ts";
import { loopSize } from "../size.ts";

/** The result of comparing a rising counter with its start, in every iteration but the first. */
const ONCE_RISEN: Partial<Record<IntPredicate, boolean>> = {
  eq: false,
  ne: true,
  sgt: true,
  ugt: true,
  sle: false,
  ule: false,
};

/** The instructions whose value is one constant from the second iteration on, and that decide a branch. */
function findSettling(loop: Loop, evolution: ScalarEvolution): Map<Instruction, Value> {
  const settling = new Map<Instruction, Value>();
  for (let phi = loop.header.first; phi?.kind === "phi"; phi = phi.next) {
    const initial = phi.incomingFor(loop.preheader!);
    const next = phi.incomingFor(loop.latch!);
    for (let use = phi.firstUse; use !== null; use = use.next) {
      const { user } = use;
      if (!loop.contains(user.block)) continue;
      if (next.kind === "int" && next !== initial && (user.kind === "condbr" || user.kind === "icmp"))
        settling.set(phi, next);
      if (user.kind !== "icmp" || use.index !== 0 || user.rhs !== initial) continue;
      const result = ONCE_RISEN[user.predicate];
      const counter = evolution.of(phi);
      if (result === undefined || counter.loop !== loop || !(counter.step.small > 0)) continue;
      const isEither = user.predicate.length === 2 && evolution.neverWraps(counter, true);
      if (isEither || evolution.neverWraps(counter, intPredicates[user.predicate].isSigned))
        settling.set(user, constants.bool(result));
    }
  }
  return settling;
}

function peel(loop: Loop, settling: ReadonlyMap<Instruction, Value>): void {
  closeLoop(loop);
  const { header, exitBlocks } = loop;
  const preheader = loop.preheader!;
  const latch = loop.latch!;
  const map = new CloneMap();
  for (const phi of header.phis) map.setValue(phi, phi.incomingFor(preheader));
  cloneBlocks(loop.blocks, map, header);
  joinExits(loop, exitBlocks, map);
  const { terminator } = map.block(latch);
  terminator.replaceSuccessor(map.block(header), header);
  terminator.setMetadata("llvm.loop", undefined);
  preheader.terminator.setSuccessor(0, map.block(header));
  for (const phi of header.phis) {
    const index = phi.incomingBlocks.indexOf(preheader);
    phi.setOperand(index, map.value(phi.incomingFor(latch)));
    phi.setIncomingBlock(index, terminator.block);
  }
  for (const [instruction, value] of settling) instruction.replaceWith(value);
  setLoopProperty(latch, "llvm.loop.peeled.count", constants.int(types.i32, 1));
}

/** Plans to peel an innermost loop, once, if that decides one of its conditions. */
export function planPeeling(loop: Loop, evolution: ScalarEvolution, maxSize: number): Change | undefined {
  if (loop.height > 0 || loopProperty(loop, "llvm.loop.peeled.count") !== undefined) return undefined;
  const settling = findSettling(loop, evolution);
  return settling.size > 0 && loopSize(loop, maxSize) <= maxSize && canCopyLoop(loop)
    ? () => peel(loop, settling)
    : undefined;
}
