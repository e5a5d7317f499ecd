// Selection sees one block at a time, so whatever an instruction could absorb is copied into the blocks that use it:
// comparisons to their branches and selects, and addresses to their loads and stores. Blocks are visited last to
// first, so that a copy's own operands get their turn after it.
import {
  type Block,
  decomposeGep,
  type GepInstruction,
  type Instruction,
  type IrFunction,
  reversePostorder,
  type Use,
  type Value,
} from "@ordo/core";
import type { LegalityTable } from "../description/table.ts";

type Absorbs = (use: Use) => boolean;

const MOST_SCALE = 8;

const isCondition: Absorbs = ({ user, index }) => index === 0 && (user.kind === "condbr" || user.kind === "select");
const isTestedForZero: Absorbs = ({ user }) => user.kind === "icmp" && user.rhs.kind === "int" && user.rhs.small === 0;
const isNotInPhi: Absorbs = ({ user }) => user.kind !== "phi";

function hasConstantIndices(gep: GepInstruction): boolean {
  for (let i = 1; i < gep.operandCount; i++) if (gep.operand(i).kind !== "int") return false;
  return true;
}

function isAccessedThrough({ user, index }: Use): boolean {
  return (user.kind === "load" && index === 0) || (user.kind === "store" && index === 1);
}

const isAddress: Absorbs = (use) =>
  isAccessedThrough(use) || (use.user.kind === "getelementptr" && use.index === 0 && hasConstantIndices(use.user));
const isBase: Absorbs = (use) => isAccessedThrough(use) || (use.user.kind === "getelementptr" && use.index === 0);

function allUses(value: Value, holds: Absorbs): boolean {
  for (let use = value.firstUse; use !== null; use = use.next) if (!holds(use)) return false;
  return true;
}

function isUsedElsewhere(instruction: Instruction): boolean {
  for (let use = instruction.firstUse; use !== null; use = use.next)
    if (use.user.block !== instruction.block) return true;
  return false;
}

class Sinker {
  private readonly table: LegalityTable;
  /** By block id, the position in reverse postorder of the latest loop header at or before it whose loop may hold it. */
  private readonly loopStart: Int32Array;
  private readonly position: Int32Array;

  constructor(fn: IrFunction, table: LegalityTable, blocks: readonly Block[]) {
    this.table = table;
    this.position = new Int32Array(fn.blockIdLimit);
    this.loopStart = new Int32Array(fn.blockIdLimit);
    for (let i = 0; i < blocks.length; i++) this.position[blocks[i].id] = i;
    // A loop lies within the span from its header to its last latch. That is enough to see a use in an inner loop.
    const open: number[] = [];
    const ends: number[] = [];
    for (let i = 0; i < blocks.length; i++) {
      while (ends.length > 0 && ends[ends.length - 1] < i) {
        ends.pop();
        open.pop();
      }
      const { predecessors, id } = blocks[i];
      let end = -1;
      for (let j = 0; j < predecessors.length; j++) end = Math.max(end, this.position[predecessors[j].id]);
      if (end >= i) {
        open.push(i);
        ends.push(end);
      }
      this.loopStart[id] = open.length > 0 ? open[open.length - 1] : -1;
    }
  }

  /** Whether some use stands in a loop that the instruction is outside of. */
  private isUsedInInnerLoop(instruction: Instruction): boolean {
    const defined = this.position[instruction.block.id];
    for (let use = instruction.firstUse; use !== null; use = use.next)
      if (this.loopStart[use.user.block.id] > defined) return true;
    return false;
  }

  /** Which uses can absorb the instruction, if copying it to them is likely to pay. */
  absorbers(instruction: Instruction): Absorbs | undefined {
    switch (instruction.kind) {
      case "icmp":
      case "fcmp": {
        const { type } = instruction.lhs;
        const isCheap = type.kind === "pointer" || (type.kind !== "vector" && type.bits <= this.table.word.bits);
        if (!isCheap || !isUsedElsewhere(instruction)) return undefined;
        return instruction.rhs.isConstant() || !this.isUsedInInnerLoop(instruction) ? isCondition : undefined;
      }
      case "and":
        return instruction.rhs.kind === "int" && allUses(instruction, isTestedForZero) ? isTestedForZero : undefined;
      case "getelementptr":
        return instruction.type.kind === "pointer" && isUsedElsewhere(instruction)
          ? this.absorbersOfAddress(instruction)
          : undefined;
      default:
        return undefined;
    }
  }

  private absorbersOfAddress(gep: GepInstruction): Absorbs | undefined {
    const base = gep.pointer;
    const isInFrame = base.kind === "alloca" && base.isStatic;
    if (hasConstantIndices(gep)) {
      if (isInFrame) return isNotInPhi;
      // A pointer that steps on stays live anyway, and its old value had better not.
      return allUses(gep, isNotInPhi) ? isBase : undefined;
    }
    if (!allUses(gep, isAddress) || base.isConstant() || (!isInFrame && this.isUsedInInnerLoop(gep))) return undefined;
    const { terms } = decomposeGep(gep, gep.function.module.dataLayout);
    if (terms.length !== 1) return undefined;
    const [{ index, scale }] = terms;
    return scale <= MOST_SCALE && (scale & (scale - 1)) === 0 && index.type.bits === this.table.word.bits
      ? isAddress
      : undefined;
  }
}

function sink(instruction: Instruction, absorbs: Absorbs): void {
  let copies: Map<Block, Instruction> | undefined;
  for (let use = instruction.firstUse; use !== null; ) {
    const { next, user } = use;
    if (user.block !== instruction.block && absorbs(use)) {
      copies ??= new Map();
      let copy = copies.get(user.block);
      if (copy === undefined) {
        copy = instruction.clone();
        copy.location = user.location;
        copy.moveBefore(user.block.firstInsertionPoint);
        copies.set(user.block, copy);
      }
      use.set(copy);
    }
    use = next;
  }
  if (copies !== undefined && !instruction.hasUses) instruction.erase();
}

/** Sinks what pays to be sunk. */
export function sinkToUses(fn: IrFunction, table: LegalityTable): void {
  const blocks = fn.analysis(reversePostorder);
  if (blocks.length === 1) return;
  const sinker = new Sinker(fn, table, blocks);
  for (let i = blocks.length - 1; i >= 0; i--) {
    for (let instruction = blocks[i].last; instruction !== null; ) {
      const { previous } = instruction;
      const absorbs = sinker.absorbers(instruction);
      if (absorbs !== undefined) sink(instruction, absorbs);
      instruction = previous;
    }
  }
}
