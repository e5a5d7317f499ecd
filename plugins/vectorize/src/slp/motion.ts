// Whether accesses of one block can all happen where the last of them does. The search goes a bounded way in each
// direction, so it needs no order numbers, which every insertion would invalidate.
import { type AliasAnalysis, Effect, locationOf } from "@ordo/analysis";
import type { Instruction, LoadInstruction, StoreInstruction } from "@ordo/core";

const MAX_DISTANCE = 160;

type Access = LoadInstruction | StoreInstruction;

function firstOf(accesses: readonly Instruction[]): Instruction {
  let [first] = accesses;
  let current = first.previous;
  for (let distance = 0; current !== null && distance < MAX_DISTANCE; current = current.previous, distance++) {
    if (accesses.includes(current)) first = current;
  }
  return first;
}

function holdsBack(instruction: Instruction, access: Access, aliasing: AliasAnalysis): boolean {
  // Whoever catches the exception, or runs at exit, may look at the memory.
  if (access.kind === "store" && (instruction.mayThrow || !instruction.willReturn)) return true;
  const harmful = access.kind === "store" ? Effect.Both : Effect.Write;
  return (aliasing.effectOn(instruction, locationOf(access)) & harmful) !== 0;
}

/**
 * The last of some loads, or of some stores to disjoint places, if the others can move down to it. The `sinking`
 * instructions are no obstacle, since they move further down themselves.
 */
export function lastOfMovable(
  accesses: readonly Access[],
  aliasing: AliasAnalysis,
  sinking: readonly Instruction[] = [],
): Instruction | undefined {
  const moving: Access[] = [];
  let current: Instruction | null = firstOf(accesses);
  for (let distance = 0; current !== null && distance < MAX_DISTANCE; current = current.next, distance++) {
    const passed: Instruction = current;
    if (accesses.includes(passed as Access)) {
      if (moving.push(passed as Access) === accesses.length) return passed;
    } else if (
      !passed.isPure &&
      !sinking.includes(passed) &&
      moving.some((access) => holdsBack(passed, access, aliasing))
    )
      return undefined;
  }
  return undefined;
}
