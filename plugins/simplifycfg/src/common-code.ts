// Code that every arm has. What all successors of a branch start with is hoisted above it, and what all predecessors
// of a join end with is sunk below it. Both make the code smaller, and often leave arms that selects can replace.
import type { Block, Instruction, PhiInstruction, Value } from "@ordo/core";
import { addPhi, dropSourceLine, intersectPromises, isDuplicable, isLifetimeMarker } from "@ordo/transform";
import type { Simplifier } from "./simplifier.ts";

const MAX_ARMS = 64;

function isMovable(instruction: Instruction): boolean {
  const { kind } = instruction;
  if (
    kind === "phi" ||
    kind === "alloca" ||
    kind === "landingpad" ||
    instruction.isTerminator() ||
    !isDuplicable(instruction)
  )
    return false;
  if (kind === "call" && instruction.tail === "musttail") return false;
  return kind !== "call" || (instruction.callee.kind !== "asm" && !instruction.hasAttribute("returns_twice"));
}

function isSameOperation(a: Instruction, b: Instruction): boolean {
  return a.isSameOperationAs(b) && (a.kind !== "call" || b.kind !== "call" || a.tail === b.tail);
}

function isIdentical(a: Instruction, b: Instruction): boolean {
  if (a.kind !== b.kind || a.operandCount !== b.operandCount) return false;
  for (let i = 0; i < a.operandCount; i++) if (a.operand(i) !== b.operand(i)) return false;
  return isSameOperation(a, b);
}

function absorb(kept: Instruction, other: Instruction): void {
  intersectPromises(kept, other);
  dropSourceLine(kept, other);
  other.replaceWith(kept);
}

/** Moves the instructions that all successors of a block start with into it. */
export function hoistCommonCode(block: Block): boolean {
  const { successors, terminator } = block;
  if (successors.length < 2 || successors[0].first!.kind !== successors[1].first!.kind) return false;
  for (let i = 0; i < successors.length; i++) if (successors[i].predecessors.length !== 1) return false;
  if (!isIdentical(successors[0].first!, successors[1].first!)) return false;
  let changed = false;
  for (let kept = successors[0].first!; isMovable(kept); kept = successors[0].first!) {
    if (!successors.every((arm) => isIdentical(kept, arm.first!))) break;
    kept.moveBefore(terminator);
    for (let i = 1; i < successors.length; i++) absorb(kept, successors[i].first!);
    changed = true;
  }
  return changed;
}

/** Whether a phi in this operand's place costs little. A constant that an instruction can encode is better kept. */
function canVary(instruction: Instruction, index: number, operand: Value): boolean {
  switch (instruction.kind) {
    case "store":
      return index === 0;
    case "call":
      return instruction.intrinsic === "" && index < instruction.argumentCount && operand.kind !== "alloca";
    case "load":
    case "getelementptr":
      return false;
    default:
      return index === 0 || !operand.isConstant() || (operand.kind === "float" && instruction.kind === "fadd");
  }
}

/** The phi that all the instructions feed, each on its own edge; `null` if all are unused, `undefined` otherwise. */
function commonUser(join: Block, group: readonly Instruction[]): PhiInstruction | null | undefined {
  const user = group[0].firstUse?.user;
  if (user === undefined) return group.some((member) => member.hasUses) ? undefined : null;
  if (user.kind !== "phi" || user.block !== join) return undefined;
  return group.every((member) => member.hasOneUse && user.incomingFor(member.block) === member) ? user : undefined;
}

function sinkLast(join: Block): boolean {
  const kept = join.predecessors[0].terminator.previous;
  if (kept === null || !isMovable(kept)) return false;
  const group: Instruction[] = [];
  for (const arm of join.predecessors) {
    const last = arm.terminator.previous;
    if (last === null || last.kind !== kept.kind || !isSameOperation(kept, last)) return false;
    group.push(last);
  }
  const result = commonUser(join, group);
  const varying = kept.operands
    .map((_, index) => index)
    .filter((index) => group.some((member) => member.operand(index) !== kept.operand(index)));
  if (result === undefined || varying.length > 1) return false;
  for (const index of varying) {
    if (isLifetimeMarker(kept) || !group.every((member) => canVary(member, index, member.operand(index)))) return false;
    const phi = addPhi(join, kept.operand(index).type);
    for (const member of group) phi.addIncoming(member.operand(index), member.block);
    kept.setOperand(index, phi);
  }
  kept.moveBefore(join.firstNonPhi);
  result?.replaceWith(kept);
  for (const member of group.slice(1)) absorb(kept, member);
  return true;
}

/** Moves the instructions that all predecessors of a block end with into it. */
export function sinkCommonCode(join: Block, simplifier: Simplifier): boolean {
  const { predecessors } = join;
  if (predecessors.length < 2 || predecessors.length > MAX_ARMS) return false;
  const kind = predecessors[0].terminator.previous?.kind;
  for (let i = 0; i < predecessors.length; i++) {
    const { terminator } = predecessors[i];
    if (terminator.kind !== "br" || terminator.previous?.kind !== kind) return false;
  }
  if (simplifier.isLoopHeader(join) || !sinkLast(join)) return false;
  while (sinkLast(join));
  for (const arm of predecessors) {
    simplifier.revisit(arm);
    simplifier.revisitNeighbours(arm);
  }
  return true;
}
