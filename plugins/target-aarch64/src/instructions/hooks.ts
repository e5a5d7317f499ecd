// The instructions that the machine-independent passes make, and the last changes to laid-out code.
import {
  type InstructionHooks,
  type MachineBlock,
  type MachineFunction,
  MachineInstruction,
  OpcodeTrait,
} from "@ordo/codegen";
import { protectVectors } from "../abi/calls.ts";
import { popArguments } from "../abi/frame.ts";
import { Marking } from "../encode/writer.ts";
import { shareAnchors } from "../improve/anchors.ts";
import { dropExtensions } from "../improve/extensions.ts";
import { fuseInstructions, gatherLoads } from "../improve/fusion.ts";
import { placeSteps } from "../improve/steps.ts";
import { SP, V0 } from "../registers.ts";
import { protectBranches } from "./branch-protection.ts";
import { opcodeOf } from "./opcodes.ts";
import { SequenceOpcode } from "./sequences.ts";
import { loadOf, storeOf, TransferOpcode } from "./transfers.ts";

function mostWordsOf({ opcode, address, immediate }: MachineInstruction): number {
  if (opcode instanceof SequenceOpcode) return opcode.words || Number(immediate);
  if (opcode instanceof TransferOpcode) return address!.symbol === null && opcode.fits(address!.displacement) ? 1 : 6;
  return opcode.traits & OpcodeTrait.Branch ? 2 : 1;
}

/** Assemblers do not lengthen branches, so it is decided here, for text and objects alike, from bounds on the sizes. */
function markFarBranches({ blocks }: MachineFunction): void {
  const starts: number[] = [];
  const branches: [MachineInstruction, number][] = [];
  let position = 0;
  for (const block of blocks) {
    position += block.alignment >> 2;
    starts[block.id] = position;
    for (let at = block.first; at !== null; at = at.next) {
      if (at.has(OpcodeTrait.Branch)) branches.push([at, position]);
      position += mostWordsOf(at);
    }
  }
  for (const [branch, place] of branches) {
    const reach = branch.opcode.name.startsWith("tbz") ? 2 ** 13 : 2 ** 18;
    if (Math.abs(starts[(branch.target as MachineBlock).id] - place) >= reach) branch.relocation = Marking.Far;
  }
}

/** Moves, spills and branches. */
export const instructions: InstructionHooks = {
  move(target, source, size) {
    if (target >= V0) return new MachineInstruction(opcodeOf("v.or", 0), [target, source, source]);
    return new MachineInstruction(source === SP ? opcodeOf("set-stack", 0) : opcodeOf("mov", 8 * size), [
      target,
      source,
    ]);
  },
  load: (target, address, size) => new MachineInstruction(loadOf(target >= V0, size), [target], address),
  store: (address, source, size) => new MachineInstruction(storeOf(source >= V0, size), [source], address),
  jump: (target) => Object.assign(new MachineInstruction(opcodeOf("b", 0)), { target }),
  invertBranch(branch) {
    branch.condition ^= 1;
  },
  beforeAllocation(fn) {
    if (fn.options.level > 0) {
      dropExtensions(fn);
      for (const block of fn.blocks) {
        shareAnchors(fn, block);
        gatherLoads(block);
        if (block.frequency > 1) placeSteps(block);
      }
    }
    protectVectors(fn);
  },
  finish(fn) {
    if (fn.options.level > 0) fn.blocks.forEach(fuseInstructions);
    protectBranches(fn);
    popArguments(fn);
    markFarBranches(fn);
  },
  loopAlignment: 1,
};
