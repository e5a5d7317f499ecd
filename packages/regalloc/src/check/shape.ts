/** The checks that need no data flow: every location obeys its operand's constraint, and every edit is well formed. */
import { type Allocation, type Edit, isRegister, type Location, NOWHERE, slotOf } from "../allocation.ts";
import { DEF, OR_STACK, type Problem } from "../problem.ts";
import { SPILLED } from "../value.ts";
import type { Instruction, Operand } from "./statement.ts";

/** Throws the checker's error. */
export function reject(where: string, fault: string): never {
  throw new Error(`wrong register allocation: ${where}: ${fault}`);
}

/** A location, in words. */
export function describe(location: Location): string {
  if (location === NOWHERE) return "no location";
  return isRegister(location) ? `register ${location}` : `slot ${slotOf(location)}`;
}

const EDIT_SHAPES: Record<Edit["kind"], string> = {
  move: "register to register",
  swap: "register to register",
  spill: "register to slot",
  reload: "slot to register",
  rematerialize: "nowhere to register",
  copy: "slot to slot",
};

/** Checks the operands of all instructions, and all edits. */
export function checkShape(problem: Problem, allocation: Allocation, instructions: readonly Instruction[]): void {
  if (allocation.locations.length !== problem.operands.length) reject("the function", "operands lack locations");
  for (const { index, operands } of instructions) {
    const where = `instruction ${index}`;
    const inMemory = operands.filter((operand) => checkOperand(problem, allocation, operand, where));
    if (inMemory.length > 1) reject(where, "more than one operand is in memory");
  }
  checkEdits(problem, allocation, allocation.edits, "instruction", instructions.length);
  checkEdits(problem, allocation, allocation.edgeEdits, "edge", problem.edges.length);
  for (const { at } of allocation.edgeEdits) {
    if (problem.edges[at].exit >= 0) reject(`edge ${at}`, "an abnormal edge has an edit");
  }
}

/** Returns whether the operand counts as the instruction's one memory operand. */
function checkOperand(problem: Problem, allocation: Allocation, operand: Operand, where: string): boolean {
  const { value, flags, mask, tiedDef } = operand;
  const location = allocation.locations[operand.index];
  const isDef = (flags & DEF) !== 0;
  if (tiedDef !== null && location !== allocation.locations[tiedDef.index]) reject(where, "tied operands differ");
  if (isDef && value.home !== SPILLED && location === value.home) return false;
  const hasRegisters = problem.classes[value.registerClass].order.length > 0;
  const isAllowed = isRegister(location)
    ? (mask & (1 << location)) !== 0
    : location !== NOWHERE && ((flags & OR_STACK) !== 0 || !hasRegisters);
  if (!isAllowed) reject(where, `value ${value.id} may not be in ${describe(location)}`);
  checkAccess(problem, allocation, value.registerClass, location, isDef ? value.size : 0, isDef, where);
  return !isRegister(location) && hasRegisters && tiedDef === null;
}

function checkEdits(
  problem: Problem,
  allocation: Allocation,
  edits: readonly Edit[],
  noun: string,
  count: number,
): void {
  let previous = 0;
  for (const { kind, registerClass, from, to, size, value, at } of edits) {
    const where = `${kind} at ${noun} ${at}`;
    const { order, canSwap } = problem.classes[registerClass];
    if (at < previous || at >= count) reject(where, "it is out of order");
    previous = at;
    if (`${sortOf(from)} to ${sortOf(to)}` !== EDIT_SHAPES[kind]) reject(where, `it must go from ${EDIT_SHAPES[kind]}`);
    if ((kind === "swap" && !canSwap) || (kind === "copy" && order.length > 0)) reject(where, "the class lacks it");
    if (kind !== "rematerialize") checkAccess(problem, allocation, registerClass, from, size, kind === "swap", where);
    else if (problem.values[value].home !== NOWHERE) reject(where, `value ${value} cannot be recomputed`);
    checkAccess(problem, allocation, registerClass, to, size, true, where);
  }
}

function sortOf(location: Location): string {
  if (location === NOWHERE) return "nowhere";
  return isRegister(location) ? "register" : "slot";
}

function checkAccess(
  problem: Problem,
  allocation: Allocation,
  registerClass: number,
  location: Location,
  size: number,
  isWrite: boolean,
  where: string,
): void {
  if (isRegister(location)) {
    if (!problem.classes[registerClass].order.includes(location))
      reject(where, `${describe(location)} is not allocatable`);
    const isReported = (allocation.usedRegisters[registerClass] & (1 << location)) !== 0;
    if (isWrite && !isReported) reject(where, `${describe(location)} is not reported as used`);
  } else if (!(size <= allocation.slotSizes[slotOf(location)])) reject(where, `${describe(location)} is too small`);
  else if (isWrite && slotOf(location) < problem.homeSizes.length) reject(where, `${describe(location)} is read-only`);
}
