// Operations on a select or a phi, moved into its arms where they fold away there.
import { simplifyInstruction } from "@ordo/analysis";
import type { Instruction, PhiInstruction, SelectInstruction, Value } from "@ordo/core";
import { Builder } from "@ordo/core";
import { addPhi, branchWeights, setBranchWeights } from "@ordo/transform";
import type { Combiner } from "./combiner.ts";

const MAX_PHI_ENTRIES = 32;

/** What a unary operation, or one whose second operand is a constant, gives for another first operand. */
function simplifyOn(instruction: Instruction, operand: Value, { facts }: Combiner): Value | undefined {
  return simplifyInstruction(
    instruction,
    facts,
    instruction.operandCount === 1 ? [operand] : [operand, instruction.operand(1)],
  );
}

function repeatOn(instruction: Instruction, operand: Value, position: Instruction): Instruction {
  const copy = instruction.clone();
  copy.setOperand(0, operand);
  copy.moveBefore(position);
  return copy;
}

/** Whether an operation is worth repeating for an arm where it does not fold. It must also be safe to run needlessly. */
function isWorthRepeating(instruction: Instruction): boolean {
  return instruction.kind === "icmp" || instruction.kind === "extractvalue" || instruction.type.bits === 1;
}

function foldIntoSelect(instruction: Instruction, select: SelectInstruction, combiner: Combiner): Value | undefined {
  const { condition, ifTrue, ifFalse } = select;
  if (
    condition.type.kind !== "int" ||
    (!ifTrue.isConstant() && !ifFalse.isConstant() && instruction.kind !== "extractvalue")
  )
    return undefined;
  const a = simplifyOn(instruction, ifTrue, combiner);
  const b = simplifyOn(instruction, ifFalse, combiner);
  const isFree = a !== undefined && b !== undefined && (select.hasOneUse || isWorthRepeating(instruction));
  if (
    !isFree &&
    (!isWorthRepeating(instruction) || (a ?? b) === undefined || !select.hasOneUse || instruction.isBinary())
  )
    return undefined;
  const folded = combiner.builder.select(
    condition,
    a ?? repeatOn(instruction, ifTrue, instruction),
    b ?? repeatOn(instruction, ifFalse, instruction),
  );
  setBranchWeights(folded, branchWeights(select));
  return folded;
}

/** Whether code for one entry of a phi can stand at the end of its block, without running more often than before. */
function canComputeOnEdge(phi: PhiInstruction, index: number, combiner: Combiner): boolean {
  const source = phi.incomingBlocks[index];
  return source.terminator.kind === "br" && !combiner.tree.dominates(phi.block, source);
}

function foldIntoPhi(instruction: Instruction, phi: PhiInstruction, combiner: Combiner): Value | undefined {
  if (!phi.hasOneUse || phi.operandCount > MAX_PHI_ENTRIES) return undefined;
  const results: (Value | undefined)[] = [];
  let spare =
    isWorthRepeating(instruction) && !instruction.isBinary() && phi.operandCount > 1 && instruction.block === phi.block
      ? 1
      : 0;
  for (let i = 0; i < phi.operandCount; i++) {
    const incoming = phi.operand(i);
    const result =
      incoming === instruction || incoming === phi ? undefined : simplifyOn(instruction, incoming, combiner);
    if (result === undefined && (spare-- === 0 || !canComputeOnEdge(phi, i, combiner))) return undefined;
    results.push(result);
  }
  const folded = addPhi(phi.block, instruction.type, phi.name);
  phi.incomingBlocks.forEach((source, i) => {
    folded.addIncoming(results[i] ?? repeatOn(instruction, phi.operand(i), source.terminator), source);
  });
  return folded;
}

/** Moves a cast, or arithmetic or a compare with a constant, into the select or phi that is its operand. */
export function foldIntoChoice(instruction: Instruction, combiner: Combiner): Value | undefined {
  const choice = instruction.operand(0);
  if (choice.kind !== "select" && choice.kind !== "phi") return undefined;
  if (instruction.operandCount > 1 && !instruction.operand(1).isConstant()) return undefined;
  return choice.kind === "select"
    ? foldIntoSelect(instruction, choice, combiner)
    : foldIntoPhi(instruction, choice, combiner);
}

/** Makes a phi of extended booleans and constants a phi of booleans, which jump threading can decide. */
export function narrowBooleanPhi(phi: PhiInstruction, combiner: Combiner): Value | undefined {
  if (phi.type.bits <= 1 || phi.type.kind !== "int") return undefined;
  let extension: Instruction | undefined;
  for (let i = 0; i < phi.operandCount; i++) {
    const incoming = phi.operand(i);
    if (incoming.kind === "zext" && incoming.source.type.bits === 1 && incoming.hasOneUse) extension = incoming;
    else if (incoming !== phi && (incoming.kind !== "int" || (incoming.small !== 0 && incoming.small !== 1)))
      return undefined;
  }
  const isTested = (user: Instruction): boolean => user.kind === "icmp" || user.kind === "trunc" || user === phi;
  if (extension === undefined || phi.hasOneUse || !phi.users.every(isTested)) return undefined;
  const narrow = addPhi(phi.block, extension.operand(0).type, phi.name);
  phi.incomingBlocks.forEach((source, i) => {
    narrow.addIncoming(phi.operand(i) === phi ? narrow : combiner.cast("trunc", phi.operand(i), narrow.type), source);
  });
  return new Builder(phi.block.firstInsertionPoint).cast("zext", narrow, phi.type);
}
