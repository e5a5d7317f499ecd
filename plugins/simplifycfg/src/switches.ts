// Simplifying a switch: cases that say nothing go, and one with a single range of cases becomes a compare.
import { type Block, Builder, type IntConstant, type SwitchInstruction, type Value } from "@ordo/core";
import { branchWeights, chosenSuccessor, eraseIfDead, setBranchWeights } from "@ordo/transform";
import type { Simplifier } from "./simplifier.ts";

/** Whether a block is nothing but `unreachable`. */
export function isDeadEnd(block: Block): boolean {
  return block.first!.kind === "unreachable";
}

/** Removes the cases that `isNeedless` picks, with their phi entries. Returns whether there were any. */
export function removeCases(
  instruction: SwitchInstruction,
  isNeedless: (value: IntConstant, target: Block) => boolean,
): boolean {
  const weights = branchWeights(instruction);
  const { cases, successors } = instruction;
  const count = cases.length;
  for (let i = count - 1; i >= 0; i--) {
    const target = successors[i + 1];
    if (!isNeedless(cases[i], target)) continue;
    target.removePhiEntries(instruction.block);
    instruction.removeCase(i);
    if (weights === undefined) continue;
    if (target === instruction.defaultTarget) weights[0] += weights[i + 1];
    weights[i + 1] = weights[weights.length - 1];
    weights.pop();
  }
  if (instruction.cases.length === count) return false;
  setBranchWeights(instruction, weights);
  return true;
}

/** Replaces a switch by a branch to two different targets of it. */
function branchOn(condition: Value, instruction: SwitchInstruction, ifTrue: Block, ifFalse: Block): void {
  const { block, successors, location } = instruction;
  const weights = branchWeights(instruction);
  const kept = [successors.indexOf(ifTrue), successors.indexOf(ifFalse)];
  for (let i = 0; i < successors.length; i++) if (!kept.includes(i)) successors[i].removePhiEntries(block);
  instruction.erase();
  const branch = new Builder(block).condBr(condition, ifTrue, ifFalse);
  branch.location = location;
  const weightOf = (target: Block): number =>
    weights!.reduce((sum, weight, i) => (successors[i] === target ? sum + weight : sum), 0);
  if (weights !== undefined) setBranchWeights(branch, [weightOf(ifTrue), weightOf(ifFalse)]);
  eraseIfDead(instruction.condition);
}

/** Turns a switch with two live targets into a compare, if the cases of one are consecutive. */
function switchToRangeCheck(instruction: SwitchInstruction): boolean {
  const { cases, successors, defaultTarget, condition } = instruction;
  if (cases.length > 1 && successors[1] !== successors[2] && !isDeadEnd(defaultTarget)) return false;
  const targets = new Set(isDeadEnd(defaultTarget) ? [] : [defaultTarget]);
  for (let i = 1; i < successors.length; i++) if (targets.add(successors[i]).size > 2) return false;
  if (targets.size < 2) return false;
  for (const target of targets) {
    if (target === defaultTarget) continue;
    const values = cases.filter((_, i) => successors[i + 1] === target).map((value) => value.signed);
    const least = values.reduce((a, b) => (b < a ? b : a));
    if (values.some((value) => value - least >= values.length) || values.length >= 2 ** condition.type.bits) continue;
    const builder = new Builder(instruction);
    const test =
      values.length === 1
        ? builder.icmp("eq", condition, least)
        : builder.icmp("ult", least === 0n ? condition : builder.add(condition, -least), values.length);
    branchOn(test, instruction, target, [...targets].find((other) => other !== target)!);
    return true;
  }
  return false;
}

function switchOnSelect(instruction: SwitchInstruction): boolean {
  const { condition } = instruction;
  if (condition.kind !== "select") return false;
  const ifTrue = chosenSuccessor(instruction, condition.ifTrue);
  const ifFalse = chosenSuccessor(instruction, condition.ifFalse);
  if (ifTrue === undefined || ifFalse === undefined) return false;
  if (ifTrue === ifFalse) instruction.setOperand(0, condition.ifTrue);
  else branchOn(condition.condition, instruction, ifTrue, ifFalse);
  return true;
}

/** A switch whose default is impossible and whose cases all agree takes that target as its default. */
function adoptOnlyTarget(instruction: SwitchInstruction): boolean {
  const { successors, cases } = instruction;
  if (
    cases.length === 0 ||
    !isDeadEnd(successors[0]) ||
    successors.some((target, i) => i > 0 && target !== successors[1])
  )
    return false;
  instruction.setOperand(0, cases[0]);
  return true;
}

/** Simplifies the switch that ends a block. */
export function simplifySwitch(block: Block, simplifier: Simplifier): boolean {
  const instruction = block.terminator as SwitchInstruction;
  const { defaultTarget } = instruction;
  const successors = instruction.successors.slice();
  const changed =
    removeCases(instruction, (_, target) => target === defaultTarget || isDeadEnd(target)) ||
    switchOnSelect(instruction) ||
    adoptOnlyTarget(instruction) ||
    switchToRangeCheck(instruction);
  if (changed) simplifier.revisitAll(successors);
  return changed;
}
