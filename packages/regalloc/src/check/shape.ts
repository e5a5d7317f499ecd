/** The checks that need no data flow: every location obeys its operand's constraint, and every edit is well formed. */
import { type Allocation, type Edit, isRegister, type Location, NOWHERE, slotLocation, slotOf } from "../allocation.ts";
import { DEF, NO_HOME, OR_STACK, type Problem, REMATERIALIZED, TIED_USE } from "../problem.ts";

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

/** For each operand, the one whose constraint it must meet: itself, unless the instruction was commuted. */
export function findRoles(problem: Problem, { locations }: Allocation): Int32Array {
  const roles = Int32Array.from(locations, (_, operand) => operand);
  for (let pair = 0; pair < problem.commutable.length; pair += 2) {
    const use = problem.commutable.data[pair];
    const other = problem.commutable.data[pair + 1];
    if (locations[use] === locations[problem.operandTie.data[use]]) continue;
    roles[use] = other;
    roles[other] = use;
  }
  return roles;
}

/** Checks the operands of all instructions, and all edits. */
export function checkShape(problem: Problem, allocation: Allocation, roles: Int32Array): void {
  if (allocation.locations.length !== problem.operandValue.length) reject("the function", "operands lack locations");
  for (let instruction = 0; instruction < problem.instructionBlock.length; instruction++) {
    const where = `instruction ${instruction}`;
    let inMemory = 0;
    for (
      let operand = problem.firstOperand.data[instruction];
      operand < problem.firstOperand.data[instruction + 1];
      operand++
    ) {
      if (checkOperand(problem, allocation, operand, roles[operand], where)) inMemory++;
    }
    if (inMemory > 1) reject(where, "more than one operand is in memory");
  }
  checkEdits(problem, allocation, allocation.edits, "instruction", problem.instructionBlock.length);
  checkEdits(problem, allocation, allocation.edgeEdits, "edge", problem.edgeTarget.length);
  for (const { at } of allocation.edgeEdits) {
    if (problem.edgeExit.data[at] >= 0) reject(`edge ${at}`, "an abnormal edge has an edit");
  }
}

/** Returns whether the operand counts as the instruction's one memory operand. */
function checkOperand(problem: Problem, allocation: Allocation, operand: number, role: number, where: string): boolean {
  const value = problem.operandValue.data[operand];
  const registerClass = problem.valueClass.data[value];
  const location = allocation.locations[operand];
  const flags = problem.operandFlags.data[role];
  const isDef = (flags & DEF) !== 0;
  const isTied = (flags & TIED_USE) !== 0;
  if (isTied && location !== allocation.locations[problem.operandTie.data[role]]) reject(where, "tied operands differ");
  const home = problem.valueHome.data[value];
  if (isDef && home !== NO_HOME && location === (home === REMATERIALIZED ? NOWHERE : slotLocation(home))) return false;
  const hasRegisters = problem.classes[registerClass].order.length > 0;
  const isAllowed = isRegister(location)
    ? (problem.operandMask.data[role] & (1 << location)) !== 0
    : location !== NOWHERE && ((flags & OR_STACK) !== 0 || !hasRegisters);
  if (!isAllowed) reject(where, `value ${value} may not be in ${describe(location)}`);
  checkAccess(problem, allocation, registerClass, location, isDef ? problem.valueSize.data[value] : 0, isDef, where);
  return !isRegister(location) && hasRegisters && !isTied;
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
    else if (problem.valueHome.data[value] !== REMATERIALIZED) reject(where, `value ${value} cannot be recomputed`);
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
  else if (isWrite && slotOf(location) < problem.homeSize.length) reject(where, `${describe(location)} is read-only`);
}
