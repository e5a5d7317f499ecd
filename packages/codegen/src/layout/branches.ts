// Simplifies the control flow of allocated code: edges skip empty blocks, and short blocks that end in an indirect
// jump or an exit are copied over the jumps that lead to them.
import { type Edge, type MachineBlock, withEdge } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { InstructionHooks } from "../machine/model.ts";
import { OpcodeTrait, Pseudo } from "../machine/opcode.ts";

/** Each copy of an indirect jump has its own history in the branch predictor, which is worth some size. */
const LONGEST_COPIED_DISPATCH = 20;
const LONGEST_COPIED_EXIT = 2;
const LEAST_SHARE_OF_HANDLER = 0.4;

/** Leads every edge past the blocks that only jump, and removes those. */
export function bypassEmptyBlocks(fn: MachineFunction, hooks: InstructionHooks): void {
  const { blocks } = fn;
  const destinations = findDestinations(fn);
  const kept: MachineBlock[] = [];
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    const destination = destinations[block.id]!;
    if (destination === block) kept.push(block);
    else if (block.addresses.length > 0) destination.addresses = destination.addresses.concat(block.addresses);
    block.predecessors = [];
  }
  for (let index = 0; index < kept.length; index++) redirect(kept[index], destinations, hooks);
  fn.blocks = kept;
}

function onlyJumps(block: MachineBlock): boolean {
  return block.first!.has(OpcodeTrait.Jump) && block.predecessors.length > 0 && block.predecessors[0].kind !== "unwind";
}

/** By block id: where control ends up. In a cycle of empty blocks, one stays. */
function findDestinations(fn: MachineFunction): (MachineBlock | undefined)[] {
  const destinations: (MachineBlock | undefined)[] = new Array(fn.labelLimit);
  const path: MachineBlock[] = [];
  for (let index = 0; index < fn.blocks.length; index++) {
    let block = fn.blocks[index];
    while (destinations[block.id] === undefined) {
      destinations[block.id] = block;
      if (!onlyJumps(block)) break;
      path.push(block);
      block = block.successors[0].target;
    }
    const destination = destinations[block.id];
    while (path.length > 0) destinations[path.pop()!.id] = destination;
  }
  return destinations;
}

function redirect(
  block: MachineBlock,
  destinations: readonly (MachineBlock | undefined)[],
  hooks: InstructionHooks,
): void {
  const edges = block.successors;
  const edgeCount = edges.length;
  let kept = 0;
  let isChanged = false;
  for (let index = 0; index < edgeCount; index++) {
    const edge = edges[index];
    const target = destinations[edge.target.id]!;
    const { predecessors } = target;
    const count = predecessors.length;
    isChanged ||= target !== edge.target;
    if (count > 0 && predecessors[count - 1].source === block) {
      predecessors[count - 1].frequency += edge.frequency;
      continue;
    }
    edge.target = target;
    edges[kept++] = edge;
    target.predecessors = withEdge(predecessors, edge);
  }
  if (!isChanged) return;
  if (kept < edgeCount) edges.length = kept;
  block.retarget((target) => destinations[target.id]!);
  if (edgeCount > 1 && kept === 1) {
    for (let at = block.firstTerminator; at !== null; at = at.next) block.remove(at);
    block.insert(hooks.jump(block.successors[0].target));
  }
}

/** Replaces the jumps to a short block that leaves the function by copies of it. It keeps its edges even if unreachable. */
export function duplicateExits(fn: MachineFunction): void {
  for (const tail of fn.blocks) {
    if (tail.successors.length > 0 || tail.predecessors.length < 2 || lengthOf(tail) > LONGEST_COPIED_EXIT) continue;
    tail.predecessors = tail.predecessors.filter(({ source }) => {
      if (!endsInJump(source)) return true;
      appendCopy(source, tail);
      source.successors = [];
      return false;
    });
  }
}

/**
 * Gives each handler of an interpreter its own copy of the dispatch: of the block with the computed jump, and of the
 * short blocks that lead only there. That is an edge for each pair of handlers, so those are left out. The original
 * stays reachable, and stands for its copies in the graph.
 */
export function duplicateDispatches(fn: MachineFunction): void {
  for (const dispatch of fn.blocks.filter(
    ({ successors }) => successors.length > 1 && successors[0].kind === "computed",
  )) {
    const pending = [dispatch];
    for (let tail = pending.pop(); tail !== undefined; tail = pending.pop()) {
      if (tail.predecessors.length < 2 || lengthOf(tail) > LONGEST_COPIED_DISPATCH) continue;
      const edges = tail.predecessors;
      tail.predecessors = [];
      for (const edge of edges) {
        const { source } = edge;
        const mayCopy = edge.kind === "branch" && source !== tail && (tail !== dispatch || edge !== edges[0]);
        if (mayCopy && endsInJump(source)) {
          appendCopy(source, tail);
          pending.push(source);
          edge.target = dispatch;
        } else if (mayCopy && isWorthItsOwnCopy(edge, dispatch)) {
          edge.target = copyOf(fn, tail, edge.frequency);
          edge.target.addEdge(dispatch).frequency = edge.frequency;
          source.retarget((target) => (target === tail ? edge.target : target));
        }
        edge.target.predecessors.push(edge);
      }
    }
  }
}

/** The likely way of a branch gets a copy, if it is taken about as often as an average handler runs. */
function isWorthItsOwnCopy({ source, frequency }: Edge, dispatch: MachineBlock): boolean {
  const handler = dispatch.frequency / dispatch.successors.length;
  return (
    source.jumpTable === null && frequency >= source.frequency / 2 && frequency >= handler * LEAST_SHARE_OF_HANDLER
  );
}

function copyOf(fn: MachineFunction, block: MachineBlock, frequency: number): MachineBlock {
  const copy = fn.addBlock();
  copy.frequency = frequency;
  copy.frameState = block.frameState;
  for (let at = block.first; at !== null; at = at.next) copy.insert(at.clone());
  return copy;
}

const endsInJump = (block: MachineBlock): boolean => block.successors.length === 1 && block.last!.has(OpcodeTrait.Jump);

function appendCopy(block: MachineBlock, tail: MachineBlock): void {
  block.remove(block.last!);
  for (let at = tail.first; at !== null; at = at.next) block.insert(at.clone());
}

/** The instructions that a copy would have. A block that cannot be copied has infinitely many. */
function lengthOf(block: MachineBlock): number {
  let length = block.frameState === "builds" ? Infinity : 0;
  for (let at = block.first; at !== null && length <= LONGEST_COPIED_DISPATCH; at = at.next) {
    if (at.opcode !== Pseudo.cfi) length += at.has(OpcodeTrait.Call) || at.payload !== null ? Infinity : 1;
  }
  return length;
}
