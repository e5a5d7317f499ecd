// Partial unrolling makes each trip round a small loop do several iterations, with one test. If their number may not
// divide evenly, a copy of the original loop runs what is left over.
import { everyInstruction, type Loop, loopProperty, type ScalarEvolution, type ValueFacts } from "@ordo/analysis";
import { type Block, Builder, type ConditionalBranchInstruction, constants, type Instruction, types } from "@ordo/core";
import {
  addCounter,
  addPhi,
  canCopyLoop,
  canExpand,
  closeLoop,
  type Expander,
  expansionCost,
  setLoopProperty,
  splitEdge,
  versionLoop,
} from "@ordo/transform";
import type { Change } from "../rounds.ts";
import { isRealCall, loopSize } from "../size.ts";
import { decideBranch, exitIndex, replicate, tidy } from "./replicate.ts";

const MAX_FACTOR = 4;
const MAX_REQUESTED_FACTOR = 32;
const MAX_REQUESTED_SIZE = 4096;
/** The increment, compare and branch, which are not repeated. */
const OVERHEAD = 3;
const MAX_COUNT_COST = 6;
const MIN_BACKEDGES = 15n;

/** How many more remainder loops a function may get. One with many small loops spends little time in each. */
export interface Allowance {
  remainders: number;
}

function unrollBy(loop: Loop, factor: number, facts: ValueFacts): void {
  const latch = loop.latch!;
  const exit = exitIndex(loop, latch);
  setLoopProperty(latch, "llvm.loop.unroll.disable");
  const iterations = replicate(loop, factor);
  for (const map of iterations.slice(0, -1)) decideBranch(map.block(latch), 1 - exit);
  tidy(loop, iterations, facts);
}

/**
 * Limits the loop to a multiple of `factor` iterations, and leaves the rest to a copy. The trip count may wrap to zero,
 * which is still right modulo the factor, a power of two.
 */
function splitOffRemainder(loop: Loop, backedges: Instruction, factor: number): void {
  const latch = loop.latch!;
  const builder = new Builder(backedges.block.terminator);
  const trips = builder.add(backedges, 1);
  const copy = versionLoop(loop, builder.icmp("uge", backedges, factor - 1));
  setLoopProperty(copy.block(latch), "llvm.loop.unroll.disable");
  setLoopProperty(copy.block(latch), "llvm.loop.estimated_trip_count", constants.int(types.i32, factor / 2));
  const preheader = loop.preheader!;
  const branch = latch.terminator as ConditionalBranchInstruction;
  const leaves = exitIndex(loop, latch);
  const exit = branch.successors[leaves];
  const between = splitEdge(latch, exit, "unrolled.exit")!;
  resumeIn(copy.block(preheader), copy.block(loop.header), loop, between);
  const jump = between.terminator;
  builder
    .moveTo(jump)
    .condBr(builder.icmp("eq", builder.binary("and", trips, factor - 1), 0), exit, copy.block(preheader));
  jump.erase();

  const start = builder.moveTo(preheader.terminator).binary("and", trips, -factor);
  const counter = addCounter(loop, start, constants.int(start.type, -1));
  branch.setOperand(0, builder.moveTo(branch).icmp(leaves === 0 ? "eq" : "ne", counter.incomingFor(latch), 0));
  closeLoop(loop);
}

/** Lets the copy of a loop start where the loop stopped, when its preheader is entered from `source`. */
function resumeIn(preheader: Block, header: Block, loop: Loop, source: Block): void {
  const originals = [...loop.header.phis];
  for (const [i, phi] of [...header.phis].entries()) {
    const index = phi.incomingBlocks.indexOf(preheader);
    const start = addPhi(preheader, phi.type, phi.name);
    start.addIncoming(phi.operand(index), preheader.predecessors[0]);
    start.addIncoming(originals[i].incomingFor(loop.latch!), source);
    phi.setOperand(index, start);
  }
}

/** The greatest power of two by which the loop may be unrolled. */
function chooseFactor(loop: Loop, threshold: number): number {
  const requested = loopProperty(loop, "llvm.loop.unroll.count")?.number(1);
  if (requested === undefined && !everyInstruction(loop, (instruction) => !isRealCall(instruction))) return 1;
  const limit = requested === undefined ? threshold : MAX_REQUESTED_SIZE;
  const body = Math.max(1, loopSize(loop, limit) - OVERHEAD);
  const most = requested === undefined ? MAX_FACTOR : Math.min(requested, MAX_REQUESTED_FACTOR);
  let factor = 1;
  while (2 * factor <= most && 2 * factor * body + OVERHEAD <= limit) factor *= 2;
  return factor;
}

/** Plans to unroll an innermost counted loop as far as the threshold allows. It may add code to the preheader. */
export function planPartialUnrolling(
  loop: Loop,
  evolution: ScalarEvolution,
  expander: Expander,
  facts: ValueFacts,
  threshold: number,
  allowance: Allowance,
): Change | undefined {
  if (loop.height > 0 || loop.exitingBlocks.length !== 1 || loop.exitingBlocks[0] !== loop.latch) return undefined;
  const factor = chooseFactor(loop, threshold);
  const count = factor > 1 ? evolution.backedgeCount(loop) : undefined;
  if (
    count === undefined ||
    count.type.bits < 8 ||
    count.type.bits > evolution.layout.pointerBits ||
    !canCopyLoop(loop)
  )
    return undefined;
  if (2 ** evolution.trailingZeros(evolution.offset(count, 1)) >= factor) {
    return () => {
      closeLoop(loop);
      unrollBy(loop, factor, facts);
    };
  }
  if (
    loopProperty(loop, "llvm.loop.unroll.runtime.disable") !== undefined ||
    evolution.maximumBackedgeCount(loop)! < MIN_BACKEDGES
  )
    return undefined;
  // A remainder loop costs code and a hard branch, which only the smallest loops earn back.
  const isSmallest =
    factor === MAX_FACTOR && loop.blocks.every((block) => block === loop.latch || block.successors.length === 1);
  if (!(isSmallest && allowance.remainders > 0) && loopProperty(loop, "llvm.loop.unroll.count") === undefined)
    return undefined;
  if (!canExpand(count) || expansionCost(count) > MAX_COUNT_COST) return undefined;
  allowance.remainders--;
  const position = loop.preheader!.terminator;
  const backedges = new Builder(position).freeze(expander.expand(count, position));
  return () => {
    splitOffRemainder(loop, backedges, factor);
    unrollBy(loop, factor, facts);
  };
}
