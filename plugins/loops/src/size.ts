// Estimates of code size, in machine instructions.
import { isFreeConversion, type Loop } from "@ordo/analysis";
import type { Block, Instruction, IrFunction } from "@ordo/core";

const FREE_INTRINSICS = new Set([
  "lifetime.start",
  "lifetime.end",
  "assume",
  "expect",
  "experimental.noalias.scope.decl",
]);
const CALL_SIZE = 3;

function hasOnlyConstantIndices(gep: Instruction): boolean {
  for (let i = 1; i < gep.operandCount; i++) if (!gep.operand(i).isConstant()) return false;
  return true;
}

/** The size of one instruction. */
export function instructionSize(instruction: Instruction): number {
  switch (instruction.kind) {
    case "phi":
    case "br":
      return 0;
    case "getelementptr":
      return hasOnlyConstantIndices(instruction) ? 0 : 1;
    case "switch":
      return 1 + instruction.cases.length;
    case "call":
    case "invoke":
      if (FREE_INTRINSICS.has(instruction.intrinsic)) return 0;
      return isRealCall(instruction) ? CALL_SIZE + instruction.argumentCount : 1;
    default:
      return isFreeConversion(instruction) ? 0 : 1;
  }
}

/** Whether an instruction is likely to become a call on the machine. */
export function isRealCall(instruction: Instruction): boolean {
  return instruction.isCall() && (instruction.intrinsic === "" || instruction.intrinsic.startsWith("mem"));
}

/** The size of a block. */
export function blockSize(block: Block): number {
  let size = 0;
  for (let instruction = block.first; instruction !== null; instruction = instruction.next)
    size += instructionSize(instruction);
  return size;
}

/** The size of a loop, or some number above `limit` if it is greater than that. */
export function loopSize(loop: Loop, limit: number): number {
  if (loop.blockCount > limit) return loop.blockCount;
  let size = 0;
  for (const block of loop.blocks) size += blockSize(block);
  return size;
}

/** Whether the function asks for small code rather than fast code. */
export function prefersSmallCode(fn: IrFunction): boolean {
  return fn.hasAttribute("optsize") || fn.hasAttribute("minsize") || fn.hasAttribute("cold");
}
