// Finding an instruction that is spelled like an earlier one, on a walk down the dominator tree. Operands may be
// commuted, and a comparison mirrored.
import { type Block, type DominatorTree, type Instruction, type IrFunction, intPredicates } from "@ordo/core";

/** Bounds the work for an instruction whose hash many others share. */
const MAX_TRIES = 8;

/** A hash of the first two operands, which does not depend on their order, and of the last. */
function hashOf(instruction: Instruction): number {
  const count = instruction.operandCount;
  const first = instruction.operand(0).id;
  const second = count > 1 ? instruction.operand(1).id : 0;
  const last = count > 2 ? instruction.operand(count - 1).id : 0;
  return (Math.imul(first + second + 40503 * last, 0x9e3779b1) ^ Math.imul(first ^ second, 0x85ebca6b)) >>> 8;
}

/** Whether two instructions do the same to the same operands. */
export function areTwins(a: Instruction, b: Instruction): boolean {
  const count = a.operandCount;
  if (a.kind !== b.kind || count !== b.operandCount) return false;
  let i = 0;
  while (i < count && a.operand(i) === b.operand(i)) i++;
  if (i === count) return a.isSameOperationAs(b);
  if (count !== 2 || a.operand(0) !== b.operand(1) || a.operand(1) !== b.operand(0)) return false;
  return a.kind === "icmp" ? intPredicates[a.predicate].swapped === (b as typeof a).predicate : a.isCommutative;
}

/** The instructions met so far, as a hash table that is chained through their ids. */
export class TwinTable {
  private readonly tree: DominatorTree;
  private readonly buckets: (Instruction | undefined)[];
  private readonly successors: (Instruction | undefined)[];

  constructor(fn: IrFunction, tree: DominatorTree) {
    this.tree = tree;
    this.buckets = new Array(2 ** (32 - Math.clz32(fn.valueIdLimit))).fill(undefined);
    this.successors = new Array(fn.valueIdLimit).fill(undefined);
  }

  /** The twin that dominates an instruction of `block`. If there is none, the instruction is entered. */
  findOrAdd(instruction: Instruction, block: Block): Instruction | undefined {
    const { buckets, successors } = this;
    const bucket = hashOf(instruction) & (buckets.length - 1);
    let first = buckets[bucket];
    // An entry that does not dominate this block dominates no later one either, and the newest leave first.
    while (first !== undefined && first.block !== block && !this.tree.dominates(first.block, block)) {
      first = successors[first.id];
      buckets[bucket] = first;
    }
    for (
      let entry = first, tries = 0;
      entry !== undefined && tries < MAX_TRIES;
      entry = successors[entry.id], tries++
    ) {
      if (areTwins(entry, instruction)) return entry;
    }
    successors[instruction.id] = first;
    buckets[bucket] = instruction;
    return undefined;
  }
}
