// A DAG takes several times the memory of its instructions, and all of it is alive at once. So a huge block that is one
// long computation, such as a carry chain, is cut where only that computation's running value or two would cross.
// Independent work is never cut, for there the place of a cut would depend on the order in which it was written.
import type { Block, Instruction, IrFunction } from "@ordo/core";
import { splitBlock } from "@ordo/transform";

/** Its DAG takes about 200 MB. */
const LONGEST_WHOLE_BLOCK = 250_000;
/** The DAG of a piece this short is garbage before the collector would have to keep it. */
const SHORTEST_PIECE = 2000;
const MOST_CROSSING = 2;

/** Where the pieces would start, which is always after a store. `usesLeft` is scratch storage, by value id. */
function findCuts(block: Block, usesLeft: Int32Array): Instruction[] {
  const cuts: Instruction[] = [];
  let length = 0;
  let lastCut = 0;
  let crossing = 0;
  for (let instruction = block.firstNonPhi; instruction.next !== null; instruction = instruction.next) {
    for (let i = 0; i < instruction.operandCount; i++) {
      const { id } = instruction.operand(i);
      if (id >= 0 && usesLeft[id] > 0 && --usesLeft[id] === 0) crossing--;
    }
    for (let use = instruction.kind === "alloca" ? null : instruction.firstUse; use !== null; use = use.next) {
      const { user } = use;
      const isCounted = user.block === block && user.kind !== "phi" && user.next !== null;
      if (isCounted && usesLeft[instruction.id]++ === 0) crossing++;
    }
    if (++length - lastCut < SHORTEST_PIECE || instruction.kind !== "store") continue;
    if (crossing === 0 || crossing > MOST_CROSSING) continue;
    cuts.push(instruction.next);
    lastCut = length;
  }
  return length > LONGEST_WHOLE_BLOCK ? cuts : [];
}

/** Cuts the blocks that are too long. */
export function cutLongBlocks(fn: IrFunction): void {
  if (fn.valueIdLimit <= LONGEST_WHOLE_BLOCK) return;
  const usesLeft = new Int32Array(fn.valueIdLimit);
  // Going backwards, no instruction moves twice.
  const cuts = [...fn.blocks].flatMap((block) => findCuts(block, usesLeft));
  for (const cut of cuts.reverse()) splitBlock(cut);
}
