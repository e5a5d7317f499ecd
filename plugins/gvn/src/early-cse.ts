// The cheap sibling of `gvn`: one pessimistic walk down the dominator tree. It merges instructions that are spelled
// alike, and loads with nothing between them that writes, so that the inliner and the loop passes see less.
import {
  type Block,
  BlockMap,
  defineFunctionPass,
  dominators,
  type FunctionPass,
  type Instruction,
  type Value,
} from "@ordo/core";
import { intersectPromises } from "@ordo/transform";

/** An instruction that later ones may repeat, and for an access, the generation of memory that it saw or made. */
interface Entry {
  readonly instruction: Instruction;
  readonly generation: number;
  readonly next: Entry | undefined;
}

function hashOf(instruction: Instruction): number {
  if (instruction.kind === "load" || instruction.kind === "store")
    return Math.imul(instruction.pointer.id, 0x9e3779b1) >>> 8;
  let hash = instruction.kind.charCodeAt(1);
  // A sum does not depend on the order of the operands.
  for (let i = 0; i < instruction.operandCount; i++) {
    const mixed = Math.imul(instruction.operand(i).id, 0x9e3779b1);
    hash = (hash + Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b)) | 0;
  }
  return hash >>> 8;
}

function isSameComputation(a: Instruction, b: Instruction): boolean {
  if (a.kind !== b.kind || a.operandCount !== b.operandCount) return false;
  let i = 0;
  while (i < a.operandCount && a.operand(i) === b.operand(i)) i++;
  const isCommuted = i === 0 && a.isCommutative && a.operand(0) === b.operand(1) && a.operand(1) === b.operand(0);
  return (i === a.operandCount || isCommuted) && a.isSameOperationAs(b);
}

/** What `instruction` gives, if the earlier entry gives it too. */
function repeatedValue(
  { instruction: earlier, generation }: Entry,
  instruction: Instruction,
  now: number,
): Value | undefined {
  if (instruction.kind !== "load") return isSameComputation(earlier, instruction) ? earlier : undefined;
  if (generation !== now || (earlier.kind !== "load" && earlier.kind !== "store")) return undefined;
  if (earlier.pointer !== instruction.pointer || earlier.accessType !== instruction.type) return undefined;
  return earlier.kind === "load" ? earlier : earlier.value;
}

/** The pass. */
export const earlyCse: FunctionPass = defineFunctionPass((fn, context) => {
  const tree = fn.analysis(dominators);
  const buckets: (Entry | undefined)[] = new Array(2 ** (32 - Math.clz32(fn.valueIdLimit))).fill(undefined);
  const generationAtEnd = new BlockMap<number>(fn);
  let generations = 0;
  let eliminated = 0;

  const visit = (block: Block): void => {
    const from = block.singlePredecessor;
    let generation = from === undefined ? ++generations : generationAtEnd.get(from)!;
    for (const instruction of block) {
      const isAccess = (instruction.kind === "load" || instruction.kind === "store") && instruction.isSimple;
      if (instruction.mayWriteMemory) generation = ++generations;
      if (!isAccess && !instruction.isPure) continue;
      const bucket = hashOf(instruction) & (buckets.length - 1);
      // An entry that does not dominate this block dominates no later one either, and the newest leave first.
      let first = buckets[bucket];
      while (first !== undefined && !tree.dominates(first.instruction.block, block)) first = first.next;
      let entry = instruction.kind === "store" ? undefined : first;
      let value: Value | undefined;
      for (let tries = 0; entry !== undefined && value === undefined && tries < MAX_TRIES; tries++) {
        value = repeatedValue(entry, instruction, generation);
        if (value === entry.instruction) intersectPromises(entry.instruction, instruction);
        entry = entry.next;
      }
      buckets[bucket] = value === undefined ? { instruction, generation, next: first } : first;
      if (value === undefined) continue;
      instruction.replaceWith(value);
      eliminated++;
    }
    generationAtEnd.set(block, generation);
  };
  tree.preorder.forEach(visit);
  if (eliminated > 0) context.count("eliminated", eliminated);
});

/** Every access of one address shares a bucket, and all but the newest are stale. */
const MAX_TRIES = 8;
