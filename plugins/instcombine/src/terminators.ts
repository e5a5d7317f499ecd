// Branches and switches on a disguised value. They are rewritten last, because that invalidates the cached analyses of
// the control flow.
import { complementedOperand } from "@ordo/analysis";
import {
  Builder,
  type ConditionalBranchInstruction,
  constants,
  type SwitchInstruction,
  type Terminator,
} from "@ordo/core";
import { eraseIfDead } from "@ordo/transform";

/** Branches on a condition itself rather than on its negation. */
function dropNegation(branch: ConditionalBranchInstruction): void {
  const { condition } = branch;
  const negated = complementedOperand(condition);
  if (negated === undefined) return;
  branch.swapTargets();
  branch.setOperand(0, negated);
  eraseIfDead(condition);
}

/** Switches on a value itself rather than on its extension, or on it plus a constant. */
function unwrapSwitch(instruction: SwitchInstruction): void {
  const { condition, cases, successors } = instruction;
  const offset = condition.kind === "add" && condition.rhs.kind === "int" ? condition.rhs.value : undefined;
  const isExtension =
    condition.kind === "zext" && cases.every(({ value }) => value >> BigInt(condition.source.type.bits) === 0n);
  if (!condition.isInstruction() || (offset === undefined && !isExtension)) return;
  const { type } = condition.operand(0);
  const shifted = cases.map(
    ({ value }, i) => [constants.int(type, value - (offset ?? 0n)), successors[i + 1]] as const,
  );
  new Builder(instruction).switch(condition.operand(0), successors[0], shifted).attachments = instruction.attachments;
  instruction.erase();
  eraseIfDead(condition);
}

/** Simplifies the condition of a terminator. */
export function unwrapCondition(terminator: Terminator): void {
  if (terminator.kind === "condbr") dropNegation(terminator);
  else if (terminator.kind === "switch") unwrapSwitch(terminator);
}
