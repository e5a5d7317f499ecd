// Gives a block of its own to each edge that may need code and cannot be given one later: an edge that feeds phis, that
// unwinds, or that is computed. All the edges into a block are split at once, which keeps that linear.
import {
  type Block,
  BlockMap,
  BlockSet,
  Builder,
  constants,
  type IndirectBranchInstruction,
  type IrFunction,
} from "@ordo/core";
import { addPhi, branchOnlyTo, foldSingleEntryPhis, splitBlock } from "@ordo/transform";

/** Afterwards only a `br` leads to a block with phis, and a landing pad or computed target has one predecessor. */
export function splitEdges(fn: IrFunction): void {
  const computed: IndirectBranchInstruction[] = [];
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    const { terminator } = block;
    if (terminator.kind === "indirectbr") computed.push(terminator);
    if (terminator.kind === "condbr" && terminator.trueTarget === terminator.falseTarget)
      branchOnlyTo(terminator, terminator.trueTarget);
  }
  if (computed.length > 0) isolateComputedTargets(fn, computed);
  const edgeBlocks = new BlockMap<Block>(fn);
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    const { kind } = block.first!;
    if (kind !== "phi" && kind !== "landingpad") continue;
    if (hasSeveralPredecessors(block)) splitEdgesInto(block, edgeBlocks);
    else if (block.predecessors.length > 0) foldSingleEntryPhis(block);
  }
}

function hasSeveralPredecessors({ predecessors }: Block): boolean {
  for (let i = 1; i < predecessors.length; i++) if (predecessors[i] !== predecessors[0]) return true;
  return false;
}

function splitEdgesInto(block: Block, edgeBlocks: BlockMap<Block>): void {
  const sources: Block[] = [];
  const { predecessors } = block;
  for (let i = predecessors.length - 1; i >= 0; i--) {
    const source = predecessors[i];
    if (source.terminator.kind === "br" || edgeBlocks.has(source)) continue;
    edgeBlocks.set(source, block.function.addBlock("", block));
    sources.push(source);
  }
  if (sources.length === 0) return;
  const edgeCount = predecessors.length;
  for (const source of sources) source.terminator.replaceSuccessor(block, edgeBlocks.get(source)!);
  const hasRepeatedEdges = edgeCount - predecessors.length > sources.length;
  for (let phi = block.first; phi?.kind === "phi"; phi = phi.next) {
    const seen = hasRepeatedEdges ? new Set<Block>() : undefined;
    for (let i = phi.operandCount - 1; i >= 0; i--) {
      const edge = edgeBlocks.get(phi.incomingBlocks[i]);
      if (edge === undefined) continue;
      if (seen?.has(edge)) phi.removeIncoming(i);
      else phi.setIncomingBlock(i, edge);
      seen?.add(edge);
    }
  }
  // The unwinder lands on the new blocks, so each gets a copy of the landing pad.
  const pad = block.firstNonPhi;
  const exception = pad.kind === "landingpad" && pad.hasUses ? addPhi(block, pad.type) : undefined;
  for (const source of sources) {
    const edge = edgeBlocks.get(source)!;
    const builder = new Builder(edge);
    const landed = pad.kind === "landingpad" ? builder.insert(pad.clone()) : undefined;
    if (landed !== undefined) exception?.addIncoming(landed, edge);
    builder.br(block);
    edgeBlocks.delete(source);
  }
  if (exception !== undefined) pad.replaceWith(exception);
  else if (pad.kind === "landingpad") pad.erase();
}

/**
 * A computed jump cannot be redirected, so its target keeps the address and hands its body to a new block. Only one
 * `indirectbr` can have a target to itself like that; any other compares the address and branches.
 */
function isolateComputedTargets(fn: IrFunction, branches: readonly IndirectBranchInstruction[]): void {
  const claimed = new BlockSet(fn);
  for (const branch of branches) {
    const shared = [...new Set(branch.successors)].filter((target) => !claimed.add(target));
    if (shared.length > 0) branchDirectly(branch, new Set(shared));
  }
  for (const branch of [...fn.blocks].map(({ terminator }) => terminator)) {
    if (branch.kind !== "indirectbr") continue;
    for (const target of new Set(branch.successors)) if (hasSeveralPredecessors(target)) handOverBody(target, branch);
  }
}

function branchDirectly(branch: IndirectBranchInstruction, targets: ReadonlySet<Block>): void {
  const builder = new Builder(branch);
  for (const target of targets) {
    const test = branch.block;
    const isTarget = builder.icmp("eq", branch.address, constants.blockAddress(target));
    const rest = splitBlock(branch);
    test.terminator.erase();
    new Builder(test).condBr(isTarget, target, rest);
    for (const phi of target.phis) phi.addIncoming(phi.incomingFor(rest), test);
  }
  for (const target of branch.successors) if (targets.has(target)) target.removePhiEntries(branch.block);
  const others = branch.successors.filter((target) => !targets.has(target));
  if (others.length > 0) builder.indirectBr(branch.address, others);
  else builder.unreachable();
  branch.erase();
}

function handOverBody(target: Block, branch: IndirectBranchInstruction): void {
  const body = splitBlock(target.firstNonPhi);
  while (target.terminator.previous !== null) target.terminator.previous.moveBefore(body.first!);
  // The split has moved the branch, if the target ended in it.
  const source = branch.block;
  for (const other of new Set(target.predecessors))
    if (other !== source) other.terminator.replaceSuccessor(target, body);
  for (let i = 1; i < target.predecessors.length; i++) body.removePhiEntries(source);
  body.renamePhiEntries(source, target);
}
