// Counters as the IR spells them: a phi of a loop's header that comes back with invariant amounts added to it.
import { Flag, type Instruction, type PhiInstruction, type Value } from "@ordo/core";
import type { Loop } from "./forest.ts";

const MAX_INCREMENTS = 64;
const MAX_INVARIANT_DEPTH = 4;
const NO_WRAP = Flag.NoSignedWrap | Flag.NoUnsignedWrap;

/** One instruction on the way from a counter to its next value. */
export interface Increment {
  readonly instruction: Instruction;
  /** Which operand carries the counter. */
  readonly carrier: number;
}

/** Whether a value is defined outside the loop, or is plain arithmetic on such values. */
function isComputedFromInvariants(value: Value, loop: Loop, depth = 0): boolean {
  if (!value.isInstruction() || !loop.contains(value.block)) return true;
  if (depth >= MAX_INVARIANT_DEPTH || !(value.isBinary() || value.isCast())) return false;
  for (let i = 0; i < value.operandCount; i++) {
    if (!isComputedFromInvariants(value.operand(i), loop, depth + 1)) return false;
  }
  return true;
}

/** Whether an instruction is an `add`, or an `or` that does the same. */
export function isAddition({ kind, flags }: Instruction): boolean {
  return kind === "add" || (kind === "or" && (flags & Flag.Disjoint) !== 0);
}

/** The `Flag` bits by which an instruction promises not to wrap. */
export function wrapFlags({ kind, flags }: Instruction): number {
  if (kind === "or") return (flags & Flag.Disjoint) !== 0 ? NO_WRAP : 0;
  return flags & NO_WRAP;
}

/** The operand to which the instruction adds something invariant, or -1. */
function carrierOf(instruction: Instruction, loop: Loop): number {
  const adds = isAddition(instruction);
  if (adds && isComputedFromInvariants(instruction.operand(0), loop)) return 1;
  if (!adds && instruction.kind !== "sub" && instruction.kind !== "getelementptr") return -1;
  for (let i = 1; i < instruction.operandCount; i++) {
    if (!isComputedFromInvariants(instruction.operand(i), loop)) return -1;
  }
  return 0;
}

/** Follows a value back through increments, which it appends to the list, to a phi of the loop's header. */
function traceCounter(value: Value, loop: Loop, increments: Increment[]): PhiInstruction | undefined {
  let current = value;
  for (let steps = 0; steps < MAX_INCREMENTS && current.isInstruction() && loop.contains(current.block); steps++) {
    if (current.kind === "phi") return current.block === loop.header ? current : undefined;
    const carrier = carrierOf(current, loop);
    if (carrier < 0) break;
    increments.push({ instruction: current, carrier });
    current = current.operand(carrier);
  }
  return undefined;
}

/** The one value that a phi of the loop's header takes from inside the loop, or from outside it. */
export function incomingValue(phi: PhiInstruction, loop: Loop, isFromInside: boolean): Value | undefined {
  let found: Value | undefined;
  for (let i = 0; i < phi.operandCount; i++) {
    if (loop.contains(phi.incomingBlocks[i]) !== isFromInside) continue;
    if (found !== undefined && found !== phi.operand(i)) return undefined;
    found = phi.operand(i);
  }
  return found;
}

/** The increments that lead from a phi of the loop's header to its next value, if it is a counter. */
export function incrementsOf(phi: PhiInstruction, loop: Loop): Increment[] | undefined {
  const next = incomingValue(phi, loop, true);
  const increments: Increment[] = [];
  return next !== undefined && traceCounter(next, loop, increments) === phi ? increments : undefined;
}

function keepsInRange({ instruction }: Increment, isSigned: boolean): boolean {
  const flags = wrapFlags(instruction);
  // `nusw` on an address says that adding the signed offset does not wrap the unsigned address.
  if (instruction.kind === "getelementptr") return !isSigned && (flags & Flag.NoSignedWrap) !== 0;
  if (isSigned) return (flags & Flag.NoSignedWrap) !== 0;
  const amount = instruction.operand(1);
  return (flags & Flag.NoUnsignedWrap) !== 0 && amount.kind === "int" && amount.small >= 0;
}

/** Whether a value follows a counter, and is poison from the first time that either leaves the range of its type. */
export function isPoisonOnceWrapped(value: Value, loop: Loop, isSigned: boolean): boolean {
  const path: Increment[] = [];
  const phi = traceCounter(value, loop, path);
  const cycle = phi && incrementsOf(phi, loop);
  // Several increments could together go more than half way round, and so pass for a step the other way.
  const isShort = ({ instruction }: Increment): boolean =>
    instruction.operandCount === 2 &&
    Math.abs((instruction.operand(1) as { small?: number }).small ?? Number.NaN) < 2 ** 20;
  if (cycle === undefined || (cycle.length > 1 && !(cycle.every(isShort) && (value.type.bits || 32) >= 32)))
    return false;
  return path.every((step) => keepsInRange(step, isSigned)) && cycle.every((step) => keepsInRange(step, isSigned));
}

/** Whether the branch that ends the loop's only latch tests the counter, which therefore is never poison. */
export function controlsLatch(phi: PhiInstruction, loop: Loop): boolean {
  const { latch } = loop;
  if (latch?.terminator.kind !== "condbr") return false;
  const { condition } = latch.terminator;
  const next = phi.incomingFor(latch);
  return condition.kind === "icmp" && (condition.lhs === next || condition.rhs === next);
}
