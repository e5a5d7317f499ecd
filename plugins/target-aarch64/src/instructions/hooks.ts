// The instructions that the machine-independent passes make, and the last changes to laid-out code.
import {
  type InstructionHooks,
  type MachineBlock,
  type MachineFunction,
  MachineInstruction,
  NO_REGISTER,
  OpcodeTrait,
} from "@ordo/codegen";
import { protectVectors } from "../abi/calls.ts";
import { popArguments } from "../abi/frame.ts";
import { FAR_BRANCH } from "../encode/writer.ts";
import { SP, V0 } from "../registers.ts";
import { protectBranches } from "./branch-protection.ts";
import { opcodeOf } from "./opcodes.ts";
import { SequenceOpcode } from "./sequences.ts";
import { loadOf, PairMode, storeOf, TransferOpcode } from "./transfers.ts";

/** Joins an access with the next instruction, if that is the same access to the memory beside it. */
function pairWithNext(block: MachineBlock, first: MachineInstruction, { pair, bytes, isLoad }: TransferOpcode): void {
  const second = first.next;
  if (pair === undefined || second?.opcode !== first.opcode) return;
  const [a, b] = [first.address!, second.address!];
  if (a.base !== b.base || a.base === NO_REGISTER || a.index !== NO_REGISTER || b.index !== NO_REGISTER) return;
  const offset = Math.min(a.displacement, b.displacement);
  if (Math.abs(a.displacement - b.displacement) !== bytes || offset % bytes !== 0) return;
  if (offset < -64 * bytes || offset >= 64 * bytes) return;
  const registers = [first.registers[0], second.registers[0]];
  if (isLoad && (registers[0] === a.base || registers[0] === registers[1])) return;
  first.become(pair, a.displacement === offset ? registers : registers.reverse());
  first.address = a.displacement === offset ? a : b;
  first.condition = PairMode.Offset;
  block.remove(second);
}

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
    if (Math.abs(starts[(branch.target as MachineBlock).id] - place) >= reach) branch.relocation = FAR_BRANCH;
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
  beforeAllocation: protectVectors,
  finish(fn) {
    for (const block of fn.options.level > 0 ? fn.blocks : []) {
      for (let at = block.first; at !== null; at = at.next)
        if (at.opcode instanceof TransferOpcode) pairWithNext(block, at, at.opcode);
    }
    protectBranches(fn);
    popArguments(fn);
    markFarBranches(fn);
  },
  loopAlignment: 1,
};
