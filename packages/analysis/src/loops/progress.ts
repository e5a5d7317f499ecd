// What a loop's metadata says, and whether the loop may be assumed to end.
import { type Instruction, MetadataNode } from "@ordo/core";
import type { Loop } from "./forest.ts";

/** The entry `!{!"NAME", ...}` of the loop's `llvm.loop` metadata. The name is whole: `llvm.loop.unroll.disable`. */
export function loopProperty(loop: Loop, name: string): MetadataNode | undefined {
  for (const entry of loop.latch?.terminator.getMetadata("llvm.loop")?.operands ?? []) {
    if (entry instanceof MetadataNode && entry.operands[0] === name) return entry;
  }
  return undefined;
}

/** Whether every instruction of the loop, and of those within it, passes a test. */
export function everyInstruction({ blocks }: Loop, test: (instruction: Instruction) => boolean): boolean {
  for (let i = 0; i < blocks.length; i++) {
    for (let instruction = blocks[i].first; instruction !== null; instruction = instruction.next) {
      if (!test(instruction)) return false;
    }
  }
  return true;
}

/** Whether the loop is left only along its edges: nothing in it unwinds to the caller, or fails to return. */
export function alwaysReachesItsBranches(loop: Loop): boolean {
  return everyInstruction(loop, (instruction) => instruction.willReturn && !instruction.mayThrow);
}

/** Plain loads and stores are no progress, but volatile and atomic ones are, and a call may make them. */
function makesNoProgress(instruction: Instruction): boolean {
  return instruction.kind === "store" ? instruction.isSimple : !instruction.mayWriteMemory;
}

/** Whether it would be undefined for the loop to run for ever. */
export function mustTerminate(loop: Loop): boolean {
  const fn = loop.header.function;
  if (fn.hasAttribute("willreturn")) return true;
  const mustProgress = fn.hasAttribute("mustprogress") || loopProperty(loop, "llvm.loop.mustprogress") !== undefined;
  return mustProgress && everyInstruction(loop, makesNoProgress);
}
