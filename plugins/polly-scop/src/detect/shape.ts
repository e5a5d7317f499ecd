// What can be said against a nest without any arithmetic. Most loops of a program end here.
import type { Loop } from "@ordo/analysis";
import type { CallInstruction, Instruction } from "@ordo/core";
import { Rejection } from "../rejection.ts";

const MAX_DEPTH = 6;
const MAX_BLOCKS = 200;
const MAX_INSTRUCTIONS = 6000;
const HINTS = new Set(["assume", "experimental.noalias.scope.decl"]);

/** Whether a nest is not worth a look. Asking this first keeps the work on deep nests linear. */
export const isTooLarge = ({ height, blockCount }: Loop): boolean => height >= MAX_DEPTH || blockCount > MAX_BLOCKS;

/** Whether an instruction only computes a value from its operands. */
export function isComputation(instruction: Instruction): boolean {
  if (instruction.kind !== "call") return instruction.isPure;
  return !instruction.mayReadMemory && !instruction.hasSideEffects && !instruction.hasAttribute("convergent");
}

/** Whether an instruction calls the library's square root. All that it can do to `errno` is the same in any order. */
export function isSquareRoot(instruction: Instruction): boolean {
  const callee = instruction.kind === "call" ? instruction.calledFunction : undefined;
  if (instruction.kind !== "call" || !callee?.isDeclaration || !/^sqrtf?$/.test(callee.name)) return false;
  const isPlain = !["nobuiltin", "strictfp"].some((name) => instruction.hasAttribute(name));
  return isPlain && instruction.type.kind === "float" && instruction.argumentCount === 1;
}

/** Whether an instruction is a `memcpy`, or a `memset` to zero, that is not volatile. */
export function isPlainBlockOperation(instruction: Instruction): instruction is CallInstruction {
  if (instruction.kind !== "call") return false;
  const isZero = (index: number): boolean => {
    const operand = instruction.operand(index);
    return operand.kind === "int" && operand.small === 0;
  };
  return (instruction.intrinsic === "memcpy" || (instruction.intrinsic === "memset" && isZero(1))) && isZero(3);
}

function objectionTo(instruction: Instruction): string | undefined {
  switch (instruction.kind) {
    case "phi":
    case "br":
    case "condbr":
      return undefined;
    case "load":
    case "store":
      return instruction.isSimple ? undefined : "an access is volatile or atomic";
    case "call":
      return isComputation(instruction) || isSquareRoot(instruction) || HINTS.has(instruction.intrinsic)
        ? undefined
        : "a call has side effects";
    default:
      return isComputation(instruction) ? undefined : `it holds a '${instruction.kind}' instruction`;
  }
}

function objectionToLoop(loop: Loop): string | undefined {
  const { latch, exitingBlocks } = loop;
  if (loop.preheader === undefined || latch === undefined) return "a loop has several entries or back edges";
  if (exitingBlocks.length !== 1 || exitingBlocks[0] !== latch) return "a loop is not left at its latch alone";
  return loop.children.map(objectionToLoop).find(Boolean);
}

/** Why the instructions of a nest cannot be modelled. With `allowsRows`, fills and copies may yet become loops. */
export function objectionToContents(root: Loop, allowsRows = true): Rejection | undefined {
  if (isTooLarge(root)) return new Rejection("the nest is too large");
  let count = 0;
  for (const block of root.blocks) {
    if (block.isAddressTaken) return new Rejection("the address of a block is taken");
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      if (allowsRows && isPlainBlockOperation(instruction)) continue;
      const objection = ++count > MAX_INSTRUCTIONS ? "the nest is too large" : objectionTo(instruction);
      if (objection !== undefined) return new Rejection(objection, instruction);
    }
  }
  return undefined;
}

/** Why the nest is no static control part, whatever its bounds and subscripts are. */
export function objectionToShape(root: Loop, allowsRows = false): Rejection | undefined {
  const objection = objectionToContents(root, allowsRows) ?? objectionToLoop(root);
  return typeof objection === "string" ? new Rejection(objection) : objection;
}
