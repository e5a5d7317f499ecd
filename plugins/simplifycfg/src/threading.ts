// Jump threading. Where the edge into a small block decides the block's branch, that edge gets a copy of the block
// that jumps straight on.
import { simplifyInstruction } from "@ordo/analysis";
import { type Block, Builder, type Instruction, type Value } from "@ordo/core";
import {
  branchOnlyTo,
  copyDebugRecords,
  eraseIfDead,
  isDuplicable,
  isLifetimeMarker,
  repairUses,
  splitPredecessors,
} from "@ordo/transform";
import { dependsOnEdge, successorFrom } from "./edges.ts";
import type { Simplifier } from "./simplifier.ts";

const MAX_PHIS = 64;
const MAX_PREDECESSORS = 1024;
/** Lifetime markers cost nothing to run, but each is still copied. */
const MARKER_SIZE = 0.125;

function sizeOf(instruction: Instruction): number {
  if (instruction.kind === "phi") return 0;
  if (instruction.kind === "alloca" || instruction.kind === "landingpad" || !isDuplicable(instruction)) return Infinity;
  if (instruction.kind !== "call") return 1;
  if (isLifetimeMarker(instruction)) return MARKER_SIZE;
  return instruction.intrinsic === "experimental.noalias.scope.decl" ? Infinity : instruction.intrinsic === "" ? 4 : 1;
}

function isSmall(block: Block, limit: number): boolean {
  let size = 0;
  let phis = 0;
  for (let instruction = block.first!; instruction.next !== null; instruction = instruction.next) {
    size += sizeOf(instruction);
    if (size > limit || (instruction.kind === "phi" && ++phis > MAX_PHIS)) return false;
  }
  return true;
}

/** Gives the one edge from `source` a copy of `block` that jumps to `target`. */
function threadEdge(source: Block, block: Block, target: Block, simplifier: Simplifier): void {
  const copy = block.function.addBlock(block.name, source.next);
  const values = new Map<Value, Value>();
  const copyOf = (value: Value): Value => values.get(value) ?? value;
  const originals = [...block].slice(0, -1);
  const jump = new Builder(copy).br(target);
  jump.location = block.terminator.location;
  for (const original of originals) {
    if (original.kind === "phi") {
      values.set(original, original.incomingFor(source));
      continue;
    }
    copyDebugRecords(original, jump, copyOf);
    const made = original.clone(copyOf);
    made.moveBefore(jump);
    const simpler = simplifyInstruction(made, simplifier.facts);
    if (simpler !== undefined) made.erase();
    values.set(original, simpler ?? made);
  }
  copyDebugRecords(block.terminator, jump, copyOf);
  for (let phi = target.first; phi?.kind === "phi"; phi = phi.next)
    phi.addIncoming(copyOf(phi.incomingFor(block)), copy);
  block.removePhiEntries(source);
  source.terminator.replaceSuccessor(block, copy);
  for (const original of originals) if (original.hasUses) repairUses(original, [[copy, copyOf(original)]]);
  for (const made of [...copy].reverse()) eraseIfDead(made);
  simplifier.revisitAll([source, copy, target]);
}

/** The predecessors that decide a block's branch, by where they make it go. */
function decidingSources(block: Block, simplifier: Simplifier): Map<Block, Block[]> | undefined {
  let groups: Map<Block, Block[]> | undefined;
  const { predecessors } = block;
  for (let i = 0; i < predecessors.length; i++) {
    const source = predecessors[i];
    const target = source.terminator.kind === "indirectbr" ? undefined : successorFrom(source, block, simplifier.facts);
    if (target === undefined || simplifier.mayLeadBack(source, block)) continue;
    groups ??= new Map();
    if (groups.has(target)) groups.get(target)!.push(source);
    else groups.set(target, [source]);
  }
  return groups;
}

/** Decides a block's branch for all the edges into it, or threads those for which it can. */
export function threadJumps(block: Block, simplifier: Simplifier): boolean {
  const { predecessors } = block;
  if (predecessors.length === 0 || predecessors.length > MAX_PREDECESSORS || simplifier.isLoopHeader(block))
    return false;
  if (!dependsOnEdge(block.terminator.operand(0), block)) return false;
  const canCopy =
    predecessors.length > 1 && simplifier.threadingBudget > 0 && isSmall(block, simplifier.options["thread-size"]);
  const groups = canCopy || predecessors.length === 1 ? decidingSources(block, simplifier) : undefined;
  if (groups === undefined) return false;
  let changed = false;
  for (const [target, sources] of groups) {
    if (sources.length === predecessors.length) {
      simplifier.revisitAll(block.successors);
      branchOnlyTo(block.terminator, target);
      return true;
    }
    // A loop keeps one way round, unless that way would test a flag that has just been set.
    if (simplifier.isLoopHeader(target) && block.terminator.operand(0).kind !== "phi") continue;
    simplifier.threadingBudget--;
    threadEdge(sources.length === 1 ? sources[0] : splitPredecessors(block, sources)!, block, target, simplifier);
    changed = true;
  }
  return changed;
}
