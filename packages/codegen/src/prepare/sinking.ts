// Selection sees one block at a time, so whatever an instruction could absorb is copied into the blocks that use it:
// comparisons to their branches and selects, addresses to their loads and stores, and free casts to anything. What
// only one later block needs is moved there, off the other paths. Blocks are visited last to first, so that an
// instruction's operands get their turn after it.

import { cycles, type LoopForest } from "@ordo/analysis";
import {
  type Block,
  decomposeGep,
  type GepInstruction,
  type Instruction,
  type IrFunction,
  type LoadInstruction,
  type PhiInstruction,
  reversePostorder,
  types,
  type Use,
  type Value,
} from "@ordo/core";
import { blockOfUse } from "@ordo/transform";
import type { LegalityTable } from "../description/table.ts";
import { extendAtSource } from "./extensions.ts";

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

const isByteIndex: Absorbs = ({ user }) =>
  user.kind === "getelementptr" && user.sourceType === types.i8 && user.operandCount === 2 && allUses(user, isAddress);

function allUses(value: Value, holds: Absorbs): boolean {
  for (let use = value.firstUse; use !== null; use = use.next) if (!holds(use)) return false;
  return true;
}

function isUsedElsewhere(instruction: Instruction): boolean {
  const { block } = instruction;
  for (let use = instruction.firstUse; use !== null; use = use.next) if (use.user.block !== block) return true;
  return false;
}

function copyToUses(instruction: Instruction, absorbs: Absorbs): void {
  let copies: Map<Block, Instruction> | undefined;
  for (let use = instruction.firstUse; use !== null; ) {
    const { next, user } = use;
    if (user.block !== instruction.block && absorbs(use)) {
      if (next === null && use === instruction.firstUse && copies === undefined) {
        instruction.moveBefore(user.block.firstInsertionPoint);
        instruction.location = user.location;
        return;
      }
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
  if (!instruction.hasUses) instruction.erase();
}

class Sinker {
  private readonly table: LegalityTable;
  private readonly loops: LoopForest;

  constructor(table: LegalityTable, loops: LoopForest) {
    this.table = table;
    this.loops = loops;
  }

  sinkFrom(block: Block): void {
    let precedesWrite = block.terminator.kind === "invoke";
    for (let instruction = block.terminator.previous; instruction !== null; ) {
      const { previous } = instruction;
      if (instruction.isPure) {
        if (isUsedElsewhere(instruction)) {
          const absorbs = this.absorbers(instruction);
          if (absorbs !== undefined) copyToUses(instruction, absorbs);
          if (instruction.block === block) this.moveToOnlyUser(instruction);
        }
      } else if (instruction.kind === "load" && instruction.isSimple) {
        if (isUsedElsewhere(instruction) && !this.extend(instruction) && !precedesWrite)
          this.moveToOnlyUser(instruction);
      } else if (instruction.kind === "phi") this.extend(instruction);
      else precedesWrite = true;
      instruction = previous;
    }
  }

  private extend(value: LoadInstruction | PhiInstruction): boolean {
    const narrow = extendAtSource(value, this.table);
    if (narrow !== undefined) copyToUses(narrow, isNotInPhi);
    return narrow !== undefined;
  }

  private isUsedDeeper(instruction: Instruction): boolean {
    for (let use = instruction.firstUse; use !== null; use = use.next) {
      if (this.loops.loopOf(use.user.block)?.contains(instruction.block) === false) return true;
    }
    return false;
  }

  /** Which uses can absorb the instruction, if copying it to them is likely to pay. */
  private absorbers(instruction: Instruction): Absorbs | undefined {
    const { table } = this;
    switch (instruction.kind) {
      case "icmp":
      case "fcmp": {
        const { type } = instruction.lhs;
        const isCheap = type.kind === "pointer" || (type.kind !== "vector" && type.bits <= table.word.bits);
        return isCheap && (instruction.rhs.isConstant() || !this.isUsedDeeper(instruction)) ? isCondition : undefined;
      }
      case "and":
        return instruction.rhs.kind === "int" && allUses(instruction, isTestedForZero) ? isTestedForZero : undefined;
      case "shl": {
        const isScale =
          instruction.rhs.kind === "int" && 2 ** instruction.rhs.small <= MOST_SCALE && instruction.type === table.word;
        return isScale && allUses(instruction, isByteIndex) ? isByteIndex : undefined;
      }
      case "trunc":
        if (instruction.type.kind !== "int" || !table.isLegalType(instruction.source.type)) return undefined;
        return instruction.type.bits === 1 ? isCondition : isNotInPhi;
      case "ptrtoint":
      case "inttoptr":
        return instruction.type.bits + instruction.source.type.bits === table.word.bits ? isNotInPhi : undefined;
      case "getelementptr":
        return instruction.type.kind === "pointer" ? this.absorbersOfAddress(instruction) : undefined;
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
      if (base.kind === "phi" && !allUses(gep, isNotInPhi)) return undefined;
      return this.table.description.lacksIndexedOffset ? isAddress : isBase;
    }
    if (!allUses(gep, isAddress) || base.isConstant() || (!isInFrame && this.isUsedDeeper(gep))) return undefined;
    const { terms } = decomposeGep(gep, gep.function.module.dataLayout);
    if (terms.length !== 1) return undefined;
    const [{ index, scale }] = terms;
    const fits = scale <= MOST_SCALE && (scale & (scale - 1)) === 0 && index.type.bits === this.table.word.bits;
    return fits ? isAddress : undefined;
  }

  private moveToOnlyUser(instruction: Instruction): void {
    const { block, firstUse } = instruction;
    const target = blockOfUse(firstUse!);
    for (let use = firstUse!.next; use !== null; use = use.next) if (blockOfUse(use) !== target) return;
    if (target === block || this.loops.loopOf(target)?.contains(block) === false) return;
    // A block that only jumps will vanish if it is left alone, which is worth less than a shorter loop.
    if (target.first!.kind === "br" && this.loops.loopOf(target) === this.loops.loopOf(block)) return;
    const isNext = target.singlePredecessor === block;
    if (!isNext && !instruction.isCast() && instruction.kind !== "getelementptr") return;
    let liveOperands = 0;
    for (let i = 0; i < instruction.operandCount; i++) {
      const operand = instruction.operand(i);
      if (operand.isConstant()) continue;
      // A load is absorbed only here, and the loop's next turn would rather overwrite its phi.
      if (operand.kind === "load" && operand.block === block && operand.hasOneUse) return;
      if (operand.kind === "phi" && this.loops.loopOf(target) !== this.loops.loopOf(block)) return;
      liveOperands++;
    }
    if (liveOperands <= (isNext ? 2 : 1) && instruction.kind !== "extractvalue")
      instruction.moveBefore(target.firstInsertionPoint);
  }
}

/** Sinks what pays to be sunk. */
export function sinkToUses(fn: IrFunction, table: LegalityTable): void {
  const blocks = fn.analysis(reversePostorder);
  if (blocks.length === 1) return;
  const sinker = new Sinker(table, fn.analysis(cycles));
  for (let i = blocks.length - 1; i >= 0; i--) sinker.sinkFrom(blocks[i]);
}
