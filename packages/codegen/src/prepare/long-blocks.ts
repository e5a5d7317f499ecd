// A DAG takes several times the memory of its instructions, and all of it is alive at once. So a huge block that is one
// long computation, such as a carry chain, is cut where only that computation's running value or two would cross.
// Independent work is never cut, for there the place of a cut would depend on the order in which it was written.
import { transferRange } from "@ordo/analysis";
import {
  allOnes,
  type Block,
  Builder,
  bitLength,
  type Instruction,
  IntegerRange,
  type IrFunction,
  type Value,
} from "@ordo/core";
import { splitBlock } from "@ordo/transform";

/** Its DAG takes about 200 MB. */
const LONGEST_WHOLE_BLOCK = 250_000;
/** The DAG of a piece this short is garbage before the collector would have to keep it. */
const SHORTEST_PIECE = 2000;
const MOST_CROSSING = 2;

/** Where a piece starts, which is always after a store. */
interface Cut {
  readonly first: Instruction;
  /** The values that cross it, and the ranges of those that have one. */
  readonly crossing: ReadonlyMap<Value, IntegerRange | undefined>;
}

/** `usesLeft` is scratch storage, by value id. */
function findCuts(block: Block, usesLeft: Int32Array): Cut[] {
  const cuts: Cut[] = [];
  const crossing = new Map<Value, IntegerRange | undefined>();
  const rangeOf = (value: Value): IntegerRange =>
    value.kind === "int"
      ? IntegerRange.single(value.type.bits, value.value)
      : (crossing.get(value) ?? IntegerRange.full(value.type.scalar.bits));
  let length = 0;
  let lastCut = 0;
  for (let instruction = block.firstNonPhi; instruction.next !== null; instruction = instruction.next) {
    for (let use = instruction.kind === "alloca" ? null : instruction.firstUse; use !== null; use = use.next) {
      const { user } = use;
      const isCounted = user.block === block && user.kind !== "phi" && user.next !== null;
      if (isCounted && usesLeft[instruction.id]++ === 0)
        crossing.set(instruction, instruction.type.kind === "int" ? transferRange(instruction, rangeOf) : undefined);
    }
    for (let i = 0; i < instruction.operandCount; i++) {
      const operand = instruction.operand(i);
      if (operand.id >= 0 && usesLeft[operand.id] > 0 && --usesLeft[operand.id] === 0) crossing.delete(operand);
    }
    if (++length - lastCut < SHORTEST_PIECE || instruction.kind !== "store") continue;
    if (crossing.size === 0 || crossing.size > MOST_CROSSING) continue;
    cuts.push({ first: instruction.next, crossing: new Map(crossing) });
    lastCut = length;
  }
  return length > LONGEST_WHOLE_BLOCK ? cuts : [];
}

/** The next DAG is told by a mask which bits are zero, or it would take a carry for any word. */
function makeCut({ first, crossing }: Cut): void {
  const head = first.block;
  splitBlock(first);
  for (const [value, range] of crossing) {
    if (range === undefined || bitLength(range.unsignedMaximum) === range.width) continue;
    const later = value.uses.filter(({ user }) => user.block !== head);
    const masked = new Builder(first).binary("and", value, allOnes(bitLength(range.unsignedMaximum)));
    for (const use of later) use.set(masked);
  }
}

/** Cuts the blocks that are too long. */
export function cutLongBlocks(fn: IrFunction): void {
  if (fn.valueIdLimit <= LONGEST_WHOLE_BLOCK) return;
  const usesLeft = new Int32Array(fn.valueIdLimit);
  // Going backwards, no instruction moves twice.
  const cuts = [...fn.blocks].flatMap((block) => findCuts(block, usesLeft));
  for (const cut of cuts.reverse()) makeCut(cut);
}
