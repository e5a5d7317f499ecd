// Prologues and epilogues, with unwind information that is right at every instruction. The stack pointer moves twice:
// past the saved registers, as the lowest of them are stored, and then past the locals.
import {
  Address,
  cfi,
  type Frame,
  type FrameHooks,
  type MachineFunction,
  MachineInstruction,
  OpcodeTrait,
  type Register,
  type SavedRegister,
} from "@ordo/codegen";
import { opcodeOf, RealOpcode } from "../instructions/opcodes.ts";
import { STACK_ADDRESS } from "../instructions/sequences.ts";
import { Indexing, loadOf, storeOf } from "../instructions/transfers.ts";
import { FP, LR, SCRATCH, SP, V0, ZERO } from "../registers.ts";
import { PROBE, PROBE_DOWN_TO, probeIntervalOf, UNPROBED_BYTES } from "./probes.ts";

const MOST_UNROLLED_PROBES = 4;

/** What the stack pointer is always a multiple of. */
export const STACK_ALIGNMENT = 16;

/** One register or two that one instruction saves, from `CFA + offset` up. */
interface Group {
  readonly offset: number;
  readonly saved: readonly SavedRegister[];
}

const sum = (target: Register, base: Register, offset: number): MachineInstruction =>
  new MachineInstruction(STACK_ADDRESS, [target], new Address(base, offset));
const frameIsAt = (register: Register, offset: number): MachineInstruction => cfi({ kind: "cfa", register, offset });

/** The groups from the lowest up, the aligned bytes that they take, and whether the lowest moves the stack pointer. */
function planSaves({ savedRegisters, tailCallRoom }: Frame): { groups: Group[]; depth: number; movesStack: boolean } {
  const left = savedRegisters.toSorted((a, b) => a.offset - b.offset);
  const groups: Group[] = [];
  for (let upper = left.pop(); upper !== undefined; upper = left.pop()) {
    const isPair = left.length > 0 && left.at(-1)!.register >= V0 === upper.register >= V0;
    const saved = isPair ? [left.pop()!, upper] : [upper];
    groups.unshift({ offset: saved[0].offset, saved });
  }
  const [lowest] = groups;
  const depth = tailCallRoom + STACK_ALIGNMENT * Math.ceil((8 * savedRegisters.length) / STACK_ALIGNMENT);
  const isWhole = lowest?.saved.length === 2 && lowest.offset === -depth;
  const canPad = lowest?.saved.length === 1 && lowest.saved[0].register < V0;
  return { groups, depth, movesStack: tailCallRoom === 0 && (isWhole || canPad) };
}

function transfer(isLoad: boolean, { saved }: Group, offset: number, mode: number): MachineInstruction {
  const registers = saved.map(({ register }) => register);
  const opcode = (isLoad ? loadOf : storeOf)(registers[0] >= V0, 8);
  // Only a pair can move the stack pointer, so a lone register is paired with zero.
  if (mode !== Indexing.Offset && registers.length === 1) registers.unshift(ZERO);
  if (registers.length === 1) return new MachineInstruction(opcode, registers, new Address(SP, offset));
  return Object.assign(new MachineInstruction(opcode.pair!, registers, new Address(SP, offset)), { condition: mode });
}

/** Takes the stack pointer from `depth` to the bottom of the frame. */
function allocateLocals(fn: MachineFunction, depth: number): MachineInstruction[] {
  const { size, realignment, usesFramePointer } = fn.frame;
  const interval = probeIntervalOf(fn);
  const loops =
    usesFramePointer && interval !== Infinity && (realignment > 0 || size > MOST_UNROLLED_PROBES * interval);
  const code: MachineInstruction[] = [];
  if (loops || realignment > 0) {
    const mask = BigInt.asUintN(64, BigInt(-Math.max(realignment, STACK_ALIGNMENT)));
    code.push(
      sum(SCRATCH, SP, depth - size),
      new MachineInstruction(opcodeOf("and#", 64), [loops ? SCRATCH : SP, SCRATCH], null, mask),
    );
    return loops ? [...code, new MachineInstruction(PROBE_DOWN_TO, [SCRATCH], null, interval)] : code;
  }
  for (let reached = depth; reached < size; ) {
    const step = Math.min(size - reached, interval);
    reached += step;
    code.push(sum(SP, SP, -step));
    if (!usesFramePointer) code.push(frameIsAt(SP, reached));
    if (interval !== Infinity && (step === interval || step > UNPROBED_BYTES))
      code.push(new MachineInstruction(PROBE, [ZERO], new Address(SP)));
  }
  return code;
}

/** On laid-out code: takes arguments off the stack before each exit that must, and restores their room after each such call. */
export function popArguments({ blocks, frame: { size, usesFramePointer } }: MachineFunction): void {
  for (const block of blocks) {
    for (let at = block.first; at !== null; at = at.next) {
      if (!at.has(OpcodeTrait.Call | OpcodeTrait.Exit) || !(at.opcode instanceof RealOpcode) || at.immediate <= 0)
        continue;
      const popped = Number(at.immediate);
      const { next } = at;
      if (at.has(OpcodeTrait.Exit)) block.insert(sum(SP, SP, popped), at);
      else if (usesFramePointer) block.insert(sum(SP, SP, -popped), next);
      else
        for (const each of [frameIsAt(SP, size - popped), sum(SP, SP, -popped), frameIsAt(SP, size)])
          block.insert(each, next);
    }
  }
}

/** How the stack is kept. */
export const frame: FrameHooks = {
  stackPointer: SP,
  framePointer: FP,
  linkRegister: LR,
  returnAddressSize: 0,
  stackAlignment: STACK_ALIGNMENT,
  isAlwaysAligned: true,
  redZone: 0,

  needsFramePointer: (fn, size) => size > MOST_UNROLLED_PROBES * probeIntervalOf(fn),

  prologue(fn) {
    const { frame } = fn;
    const { usesFramePointer, savedRegisters } = frame;
    const { groups, depth, movesStack } = planSaves(frame);
    const code: MachineInstruction[] = [];
    if (depth > 0)
      code.push(
        movesStack ? transfer(false, groups[0], -depth, Indexing.Before) : sum(SP, SP, -depth),
        frameIsAt(SP, depth),
      );
    for (const group of groups.slice(movesStack ? 1 : 0))
      code.push(transfer(false, group, depth + group.offset, Indexing.Offset));
    if (usesFramePointer)
      code.push(sum(FP, SP, depth + savedRegisters[0].offset), frameIsAt(FP, -savedRegisters[0].offset));
    for (const saved of savedRegisters) code.push(cfi({ kind: "saved", ...saved }));
    return [...code, ...allocateLocals(fn, depth)];
  },

  epilogue({ frame }, exit) {
    const { size, usesFramePointer, savedRegisters } = frame;
    const { groups, depth, movesStack } = planSaves(frame);
    const code: MachineInstruction[] = [];
    if (frame.hasDynamicSize || frame.realignment > 0) code.push(sum(SP, FP, -depth - savedRegisters[0].offset));
    else if (size > depth) code.push(sum(SP, SP, size - depth));
    if (usesFramePointer || size > depth) code.push(frameIsAt(SP, depth));
    for (const group of groups.slice(movesStack ? 1 : 0).reverse())
      code.push(transfer(true, group, depth + group.offset, Indexing.Offset));
    const kept = Math.max(-Number(exit.immediate), 0);
    if (depth > kept)
      code.push(
        movesStack ? transfer(true, groups[0], depth, Indexing.After) : sum(SP, SP, depth - kept),
        frameIsAt(SP, kept),
      );
    return [...code, ...savedRegisters.map(({ register }) => cfi({ kind: "restored", register }))];
  },
};
