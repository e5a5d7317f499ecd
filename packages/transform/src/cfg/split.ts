// Splitting blocks and edges, and merging blocks again. Every function here leaves the phis right.
import { type Block, Builder, constants, type Instruction, type PhiInstruction, type Value } from "@ordo/core";

/** Adds an empty phi at the start of a block. */
export function addPhi(block: Block, type: Value["type"], name = ""): PhiInstruction {
  const builder = new Builder(block.first ?? block);
  builder.location = undefined;
  const phi = builder.phi(type);
  phi.name = name;
  return phi;
}

/** Gives each phi of `block` an entry for a new edge from `predecessor`, with the value that it has for `model`. */
export function copyPhiEntries(block: Block, model: Block, predecessor: Block): void {
  for (let phi = block.first; phi?.kind === "phi"; phi = phi.next) phi.addIncoming(phi.incomingFor(model), predecessor);
}

/** Moves `first` and what follows it in its block to the end of `target`, which takes over the outgoing edges. */
export function moveTail(first: Instruction, target: Block): void {
  const source = first.block;
  target.takeTail(first);
  const { successors } = target;
  for (let i = 0; i < successors.length; i++) successors[i].renamePhiEntries(source, target);
}

/** Moves `first` and what follows it into a new block, which the old one branches to. Returns the new block. */
export function splitBlock(first: Instruction, name = ""): Block {
  const head = first.block;
  const tail = head.function.addBlock(name, head.next);
  moveTail(first, tail);
  new Builder(head).br(tail).location = first.location;
  return tail;
}

/** The value that a phi's entries for `edges` give when they meet in `merge`. */
function mergeEntries(phi: PhiInstruction, edges: readonly Block[], merge: Block): Value {
  if (edges.length === 0) return constants.poison(phi.type);
  const first = phi.incomingFor(edges[0]);
  let agreeing = 1;
  while (agreeing < edges.length && phi.incomingFor(edges[agreeing]) === first) agreeing++;
  if (agreeing === edges.length) return first;
  const merged = addPhi(merge, phi.type, phi.name);
  for (let i = 0; i < edges.length; i++) merged.addIncoming(phi.incomingFor(edges[i]), edges[i]);
  return merged;
}

/** A source may be listed more than once. */
function interpose(block: Block, sources: readonly Block[], name: string): Block {
  const merge = block.function.addBlock(name, block);
  const distinct = sources.length === 1 ? [sources[0]] : [...new Set(sources)];
  for (let i = 0; i < distinct.length; i++) distinct[i].terminator.replaceSuccessor(block, merge);
  const edges = merge.predecessors;
  for (let phi = block.first; phi?.kind === "phi"; phi = phi.next)
    phi.addIncoming(mergeEntries(phi, edges, merge), merge);
  for (let i = 0; i < edges.length; i++) block.removePhiEntries(edges[i]);
  new Builder(merge).br(block).location = block.firstNonPhi.location;
  return merge;
}

/**
 * Leads every edge from `predecessors` to `block` through one new block, and returns it; `undefined` if one of them is
 * an `indirectbr`. Where `block` is a landing pad, the new block becomes one, and its other edges get a second.
 */
export function splitPredecessors(block: Block, predecessors: readonly Block[], name = ""): Block | undefined {
  for (let i = 0; i < predecessors.length; i++) if (predecessors[i].terminator.kind === "indirectbr") return undefined;
  const pad = block.firstNonPhi;
  if (pad.kind !== "landingpad") return interpose(block, predecessors, name);
  const sources = new Set(predecessors);
  const others = block.predecessors.filter((source) => !sources.has(source));
  const landings = (others.length === 0 ? [predecessors] : [predecessors, others]).map((group) =>
    interpose(block, group, name),
  );
  const exception = addPhi(block, pad.type, pad.name);
  for (const landing of landings) exception.addIncoming(new Builder(landing.terminator).insert(pad.clone()), landing);
  pad.replaceWith(exception);
  return landings[0];
}

/** Puts a new block on the edges from `from` to `to`, as {@link splitPredecessors} does. */
export function splitEdge(from: Block, to: Block, name = ""): Block | undefined {
  return splitPredecessors(to, [from], name);
}

/** Replaces the phis of a block that has one predecessor by their values. */
export function foldSingleEntryPhis(block: Block): void {
  for (let phi = block.first; phi?.kind === "phi"; phi = block.first) {
    phi.replaceWith(phi.operand(0) === phi ? constants.poison(phi.type) : phi.operand(0));
  }
}

/** Appends a block to its only predecessor, if that leads nowhere else. Returns whether it did. */
export function mergeIntoPredecessor(block: Block): boolean {
  const predecessor = block.singlePredecessor;
  if (
    predecessor === undefined ||
    predecessor === block ||
    predecessor.terminator.kind !== "br" ||
    block.isAddressTaken
  )
    return false;
  foldSingleEntryPhis(block);
  predecessor.terminator.erase();
  moveTail(block.first!, predecessor);
  block.erase();
  return true;
}
