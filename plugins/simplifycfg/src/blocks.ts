// Removing blocks that are not needed: those that nothing reaches, that only continue another, or that only jump.
import { simplifyPhi } from "@ordo/analysis";
import type { Block, Instruction, PhiInstruction, Value } from "@ordo/core";
import { eraseBlocks, eraseIfDead, mergeIntoPredecessor } from "@ordo/transform";
import type { Simplifier } from "./simplifier.ts";

/** The most phi entries that bypassing one block may add. */
const MAX_NEW_ENTRIES = 1000;
/** Redirecting one edge of a switch means searching them all. */
const MAX_SUCCESSORS = 1024;
const MAX_EDGES_LED_TWICE = 32;

/** Erases a block that has no way in. */
export function eraseOrphan(block: Block, simplifier: Simplifier): boolean {
  const { predecessors } = block;
  if (predecessors.length > 1 || (predecessors.length === 1 && predecessors[0] !== block) || block.previous === null)
    return false;
  simplifier.revisitAll(block.successors);
  eraseBlocks([block]);
  return true;
}

/** Removes the phis that are unused or have one value. */
export function removeTrivialPhis(block: Block, simplifier: Simplifier): void {
  for (let phi = block.first; phi?.kind === "phi"; phi = phi.next) {
    const value = phi.isAttached && (phi.hasUses || !eraseIfDead(phi)) ? simplifyPhi(phi) : undefined;
    if (value === undefined) continue;
    for (let use = phi.firstUse; use !== null; use = use.next) simplifier.revisit(use.user.block);
    phi.replaceWith(value);
  }
}

/** Appends to a block the one that only it leads to. */
export function absorbSuccessor(block: Block): boolean {
  const { terminator } = block;
  return (
    terminator.kind === "br" && terminator.target.predecessors.length === 1 && mergeIntoPredecessor(terminator.target)
  );
}

/** What `value`, as seen at the end of `block`, is when the block was entered from `source`. */
export function valueFrom(value: Value, block: Block, source: Block): Value {
  return value.kind === "phi" && value.block === block ? value.incomingFor(source) : value;
}

/** Whether the phis of `target` take the same values from two blocks. */
export function phisAgree(target: Block, a: Block, b: Block): boolean {
  for (let phi = target.first; phi?.kind === "phi"; phi = phi.next)
    if (phi.incomingFor(a) !== phi.incomingFor(b)) return false;
  return true;
}

function feedsOnly(phi: PhiInstruction, target: Block): boolean {
  for (let use = phi.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if (user.kind !== "phi" || user.block !== target || user.incomingBlocks[use.index] !== phi.block) return false;
  }
  return true;
}

/** Whether every predecessor of `block` could lead straight to `target`, with the phis there told apart. */
function canBypass(block: Block, target: Block): boolean {
  for (let i = 0; i < block.predecessors.length; i++) {
    if (block.predecessors[i].successors.length > MAX_SUCCESSORS) return false;
  }
  for (let phi = block.first; phi?.kind === "phi"; phi = phi.next) if (!feedsOnly(phi, target)) return false;
  let entries = 0;
  for (let phi = target.first; phi?.kind === "phi"; phi = phi.next) entries += block.predecessors.length - 1;
  if (entries > MAX_NEW_ENTRIES) return false;
  if (target.first!.kind !== "phi") return true;
  for (let i = 0; i < block.predecessors.length; i++) {
    const source = block.predecessors[i];
    if (!source.successors.includes(target)) continue;
    for (let phi: Instruction | null = target.first; phi?.kind === "phi"; phi = phi.next) {
      if (phi.incomingFor(source) !== valueFrom(phi.incomingFor(block), block, source)) return false;
    }
  }
  return true;
}

/** Leads the edges into a block that only jumps straight to where it jumps. */
export function bypassEmptyBlock(block: Block, simplifier: Simplifier): boolean {
  const branch = block.terminator;
  if (branch.kind !== "br" || (branch.previous !== null && branch.previous.kind !== "phi")) return false;
  const { target } = branch;
  if (target === block || block === block.function.entry || block.isAddressTaken) return false;
  // Many edges wait until the next such block has gone, or they would be led along a chain one block at a time.
  if (block.predecessors.length > MAX_EDGES_LED_TWICE && target.first!.kind === "br") return false;
  // Loops stay apart from each other, and keep one way in and one way round.
  const touchesLoop = simplifier.isLoopHeader(block) || simplifier.isLoopHeader(target);
  if ((touchesLoop && block.predecessors.length > 1) || !canBypass(block, target)) return false;
  const sources = block.predecessors.slice();
  for (let phi: Instruction | null = target.first; phi?.kind === "phi"; phi = phi.next) {
    const value = phi.incomingFor(block);
    for (let i = 0; i < sources.length; i++) phi.addIncoming(valueFrom(value, block, sources[i]), sources[i]);
  }
  target.removePhiEntries(block);
  const loop = branch.getMetadata("llvm.loop");
  for (let i = 0; i < sources.length; i++) {
    const { terminator } = sources[i];
    terminator.replaceSuccessor(block, target);
    if (loop !== undefined) terminator.setMetadata("llvm.loop", loop);
  }
  block.erase();
  simplifier.revisitAll(sources);
  simplifier.revisit(target);
  return true;
}
