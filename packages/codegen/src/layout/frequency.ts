// Estimates how often each block and edge runs.
//
// A branch without weights gets them from a few rules of thumb. Frequencies then flow forward in one pass: a header
// runs a fixed number of times for each entry, and once a loop is done, its exits are scaled to add up to its entries.
import type { Block } from "@ordo/core";
import type { Edge, MachineBlock } from "../machine/block.ts";
import type { LoopNest, MachineLoop } from "./loop-nest.ts";

const ITERATIONS = 12;
/** Deep nests must not overflow, nor long runs of branches vanish. */
const HIGHEST_FREQUENCY = 1e12;
const LOWEST_FREQUENCY = 1e-6;

const Weight = { Usual: 1, Unlikely: 0.6, LeavesLoop: 1 / 16, Cold: 1 / 2048 } as const;

/** Sets the `frequency` of every block of the nest, and of its edges. */
export function estimateFrequencies(nest: LoopNest): void {
  const { blocks } = nest;
  const isCold = findColdBlocks(nest);
  const entries = new Map<MachineLoop, number>();
  for (let position = 0; position < blocks.length; position++) {
    const block = blocks[position];
    let frequency = position === 0 ? 1 : 0;
    for (const edge of block.predecessors) if (nest.positionOf(edge.source) < position) frequency += edge.frequency;
    let loop = nest.loopOf(block);
    if (loop?.header === block) {
      entries.set(loop, frequency);
      frequency *= ITERATIONS;
    }
    block.frequency = Math.min(Math.max(frequency, LOWEST_FREQUENCY), HIGHEST_FREQUENCY);
    distribute(block, nest, isCold);
    for (; loop !== null && loop.end === position + 1; loop = loop.parent) balanceExits(loop, entries.get(loop)!, nest);
  }
}

/** By position: whether the block is a landing pad, calls a cold function, or can only go on to such blocks. */
function findColdBlocks(nest: LoopNest): boolean[] {
  const { blocks } = nest;
  const isCold: boolean[] = new Array(blocks.length).fill(false);
  for (let position = blocks.length - 1; position > 0; position--) {
    const { successors, source } = blocks[position];
    let leadsToCold = successors.length > 0;
    for (const edge of successors) leadsToCold &&= isCold[nest.positionOf(edge.target)];
    isCold[position] = leadsToCold || (source !== null && isRarelyRun(source));
  }
  return isCold;
}

function isRarelyRun(block: Block): boolean {
  if (block.terminator.kind === "unreachable") return true;
  for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
    if (instruction.kind === "landingpad") return true;
    if ((instruction.kind === "call" || instruction.kind === "invoke") && instruction.hasAttribute("cold")) return true;
  }
  return false;
}

function distribute(block: MachineBlock, nest: LoopNest, isCold: readonly boolean[]): void {
  const { successors } = block;
  if (successors.length === 1) {
    successors[0].frequency = block.frequency;
    return;
  }
  let total = 0;
  for (const edge of successors) total += edge.weight;
  const isKnown = total > 0;
  total = 0;
  for (const edge of successors) {
    edge.frequency = isKnown ? edge.weight : guessWeight(edge, nest, isCold);
    total += edge.frequency;
  }
  for (const edge of successors) edge.frequency *= block.frequency / total;
}

function guessWeight(edge: Edge, nest: LoopNest, isCold: readonly boolean[]): number {
  if (isCold[nest.positionOf(edge.target)]) return Weight.Cold;
  const loop = nest.loopOf(edge.source);
  if (loop !== null && !nest.contains(loop, edge.target)) return Weight.LeavesLoop;
  const { source } = edge.source;
  return source !== null && unlikelySuccessor(source) === edge.target.source ? Weight.Unlikely : Weight.Usual;
}

/** Pointers and floats are seldom equal, and integers seldom zero, minus one or negative. */
function unlikelySuccessor({ terminator }: Block): Block | undefined {
  if (terminator.kind !== "condbr") return undefined;
  const { condition, trueTarget, falseTarget } = terminator;
  if (condition.kind !== "icmp" && condition.kind !== "fcmp") return undefined;
  const { predicate, lhs, rhs } = condition;
  if (lhs.type.kind === "int") {
    const isSpecial = rhs.kind === "int" && (rhs.small === 0 || rhs.small === -1);
    if (!isSpecial || lhs.kind === "and") return undefined;
  }
  if (predicate === "eq" || predicate === "oeq" || predicate === "uno" || predicate === "slt") return trueTarget;
  if (predicate === "ne" || predicate === "une" || predicate === "ord" || predicate === "sgt") return falseTarget;
  return undefined;
}

function balanceExits(loop: MachineLoop, entries: number, nest: LoopNest): void {
  const exits: Edge[] = [];
  let total = 0;
  for (let position = loop.start; position < loop.end; position++) {
    for (const edge of nest.blocks[position].successors) {
      if (nest.contains(loop, edge.target)) continue;
      exits.push(edge);
      total += edge.frequency;
    }
  }
  if (total > 0) for (const edge of exits) edge.frequency *= entries / total;
}
