// Simplifies the control flow of allocated code: edges skip empty blocks, and short blocks that end in an indirect
// jump or an exit are copied over the jumps that lead to them.
import { type MachineBlock, withEdge } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { InstructionHooks } from "../machine/model.ts";
import { OpcodeTrait, Pseudo } from "../machine/opcode.ts";

/** Each copy of an indirect jump has its own history in the branch predictor, which is worth some size. */
const LONGEST_COPIED_DISPATCH = 20;
const LONGEST_COPIED_EXIT = 2;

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

/** Replaces jumps to short final blocks by copies of them. A block that is left unreachable keeps its edges. */
export function duplicateTails(fn: MachineFunction): void {
  // Copying a dispatch makes an edge for each pair of its predecessors and successors, so those are left out: the
  // original stays reachable, and stands for its copies in the graph.
  for (let next = 0; next < fn.blocks.length; next++) {
    const tail = fn.blocks[next];
    if (tail.predecessors.length < 2 || !isWorthCopying(tail)) continue;
    const isDispatch = tail.successors.length > 0;
    tail.predecessors = tail.predecessors.filter((edge, index) => {
      const { source } = edge;
      if (source.successors.length !== 1 || source === tail || !source.last!.has(OpcodeTrait.Jump)) return true;
      if (isDispatch && index === 0) return true;
      source.remove(source.last!);
      for (let at = tail.first; at !== null; at = at.next) source.insert(at.clone());
      if (!isDispatch) source.successors = [];
      return isDispatch;
    });
  }
}

function isWorthCopying(block: MachineBlock): boolean {
  const isDispatch = block.successors.length > 1 && block.successors[0].kind === "computed";
  if (block.frameState === "builds" || (!isDispatch && block.successors.length > 0)) return false;
  let budget = isDispatch ? LONGEST_COPIED_DISPATCH : LONGEST_COPIED_EXIT;
  for (let at = block.first; at !== null; at = at.next) {
    if (at.opcode === Pseudo.cfi) continue;
    if (--budget < 0 || at.has(OpcodeTrait.Call) || at.payload !== null) return false;
  }
  return true;
}
