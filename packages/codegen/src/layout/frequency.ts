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
  const isCold = findColdBlocks(blocks);
  for (let position = 0; position < blocks.length; position++) {
    const block = blocks[position];
    let { loop } = block;
    let frequency = position === 0 ? 1 : forwardFrequency(block);
    if (loop !== null && loop.header === block) frequency *= ITERATIONS;
    if (frequency < LOWEST_FREQUENCY) frequency = LOWEST_FREQUENCY;
    block.frequency = frequency > HIGHEST_FREQUENCY ? HIGHEST_FREQUENCY : frequency;
    distribute(block, isCold);
    for (; loop !== null && loop.end === position + 1; loop = loop.parent ?? null) balanceExits(loop, blocks);
  }
}

function forwardFrequency({ predecessors, position }: MachineBlock): number {
  let frequency = 0;
  for (let i = 0; i < predecessors.length; i++) {
    if (predecessors[i].source.position < position) frequency += predecessors[i].frequency;
  }
  return frequency;
}

/** By position: whether the block is a landing pad, calls a cold function, or can only go on to such blocks. */
function findColdBlocks(blocks: readonly MachineBlock[]): (boolean | undefined)[] {
  const isCold: (boolean | undefined)[] = new Array(blocks.length);
  for (let position = blocks.length - 1; position > 0; position--) {
    const { successors, source } = blocks[position];
    let cold = 0;
    while (cold < successors.length && isCold[successors[cold].target.position]) cold++;
    isCold[position] = (cold > 0 && cold === successors.length) || (source !== null && isRarelyRun(source));
  }
  return isCold;
}

function isRarelyRun(block: Block): boolean {
  if (block.terminator.kind === "unreachable" || block.firstNonPhi.kind === "landingpad") return true;
  for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
    if ((instruction.kind === "call" || instruction.kind === "invoke") && instruction.hasAttribute("cold")) return true;
  }
  return false;
}

function distribute(block: MachineBlock, isCold: readonly (boolean | undefined)[]): void {
  const { successors, frequency } = block;
  if (successors.length < 2) {
    if (successors.length === 1) successors[0].frequency = frequency;
    return;
  }
  let total = 0;
  for (let i = 0; i < successors.length; i++) {
    successors[i].frequency = successors[i].weight;
    total += successors[i].weight;
  }
  if (total === 0) {
    const { loop, source } = block;
    const unlikely = source === null ? undefined : unlikelySuccessor(source);
    for (let i = 0; i < successors.length; i++) {
      const edge = successors[i];
      const { target } = edge;
      if (isCold[target.position]) edge.frequency = Weight.Cold;
      else if (loop !== null && !loop.contains(target)) edge.frequency = Weight.LeavesLoop;
      else edge.frequency = target.source === unlikely ? Weight.Unlikely : Weight.Usual;
      total += edge.frequency;
    }
  }
  for (let i = 0; i < successors.length; i++) successors[i].frequency *= frequency / total;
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

function balanceExits(loop: MachineLoop, blocks: readonly MachineBlock[]): void {
  const entries = loop.start === 0 ? 1 : forwardFrequency(loop.header);
  const exits: Edge[] = [];
  let total = 0;
  for (let position = loop.start; position < loop.end; position++) {
    const { successors } = blocks[position];
    for (let i = 0; i < successors.length; i++) {
      const edge = successors[i];
      if (loop.contains(edge.target)) continue;
      exits.push(edge);
      total += edge.frequency;
    }
  }
  if (total > 0) for (const edge of exits) edge.frequency *= entries / total;
}
