// Values at a join: phis and selects that repeat one another, and operations that every edge into the join but at most
// one has computed already. Such an operation is computed on that edge and becomes a phi, so no path gets longer.
import { isSafeToSpeculate, simplifyInstruction, simplifyPhi, type ValueFacts } from "@ordo/analysis";
import type { Block, DominatorTree, Instruction, PhiInstruction, Value } from "@ordo/core";
import { addPhi } from "@ordo/transform";
import { gateOf, isNegation, reconcile } from "../equivalence.ts";

const MAX_EDGES = 16;
/** How many users of an operand are searched for a twin. */
const MAX_USES = 16;
const MAX_INSTRUCTIONS_PASSED = 200;

/** Whether `instruction` runs whenever `join`, which dominates it, is entered. */
export function isAnticipated(instruction: Instruction, join: Block): boolean {
  let current = join.first;
  for (let steps = 0; current !== null && steps < MAX_INSTRUCTIONS_PASSED; steps++) {
    if (current === instruction) return true;
    if (!current.isPure && (current.mayThrow || !current.willReturn)) return false;
    current = current.kind === "br" ? current.target.first : current.next;
  }
  return false;
}

function haveSameEntries(a: PhiInstruction, b: PhiInstruction): boolean {
  const blocks = a.incomingBlocks;
  for (let i = 0; i < blocks.length; i++) {
    const theirs = b.incomingBlocks[i] === blocks[i] ? b.operand(i) : b.incomingFor(blocks[i]);
    if (a.operand(i) !== theirs) return false;
  }
  return true;
}

/** The condition, and the values for true and false, of a select or of a phi that a branch gates. */
function choiceOf(instruction: Instruction, tree: DominatorTree): readonly Value[] | undefined {
  if (instruction.kind === "select") return instruction.operands;
  const { block } = instruction;
  const gate = instruction.kind === "phi" ? gateOf(block, tree) : undefined;
  if (gate === undefined) return undefined;
  const entry = (edge: number): Value => (instruction as PhiInstruction).incomingFor(block.predecessors[edge]);
  return [gate.branch.condition, entry(gate.trueEdge), entry(1 - gate.trueEdge)];
}

function makeSameChoice(earlier: Instruction, later: Instruction, tree: DominatorTree): boolean {
  const isChoice = earlier.kind === "select" || (earlier.kind === "phi" && earlier.operandCount === 2);
  if (!isChoice || earlier.type !== later.type || !tree.isAvailableAt(earlier, later)) return false;
  const ours = choiceOf(later, tree);
  const theirs = ours && choiceOf(earlier, tree);
  if (ours === undefined || theirs === undefined) return false;
  if (ours[0] === theirs[0]) return ours[1] === theirs[1] && ours[2] === theirs[2];
  const isOpposite =
    ours[0].kind === "icmp" && isNegation(theirs[0], ours[0]) && (theirs[0] as Instruction).flags === 0;
  return isOpposite && ours[1] === theirs[2] && ours[2] === theirs[1];
}

/** An earlier phi that equals a select, or a select with the opposite condition and its arms exchanged. */
export function twinOfSelect(select: Instruction, tree: DominatorTree): Value | undefined {
  const arm = select.operand(select.operand(1).isConstant() ? 2 : 1);
  let use = arm.isConstant() ? null : arm.firstUse;
  for (let steps = 0; use !== null && steps < MAX_USES; use = use.next, steps++)
    if (use.user !== select && makeSameChoice(use.user, select, tree)) return kept(use.user, select);
  return undefined;
}

/** The value that a phi always has, or an earlier phi or select that equals it. */
export function twinOfPhi(phi: PhiInstruction, tree: DominatorTree): Value | undefined {
  const common = simplifyPhi(phi, tree);
  if (common !== undefined) return common;
  const count = phi.operandCount;
  let index = 0;
  while (index < count && (phi.operand(index).isConstant() || phi.operand(index) === phi)) index++;
  if (index === count) {
    let other = phi.previous;
    for (let steps = 0; other !== null && steps < MAX_USES; other = other.previous, steps++)
      if (other.type === phi.type && haveSameEntries(phi, other as PhiInstruction)) return kept(other, phi);
    return undefined;
  }
  // A twin has the same operands, and so is among the users of any one of them.
  let use = phi.operand(index).firstUse;
  for (let steps = 0; use !== null && steps < MAX_USES; use = use.next, steps++) {
    const { user } = use;
    if (user === phi || (user.kind !== "phi" && user.kind !== "select")) continue;
    const isTwin =
      user.kind === "phi" && user.block === phi.block
        ? user.comesBefore(phi) && haveSameEntries(phi, user)
        : count === 2 && makeSameChoice(user, phi, tree);
    if (isTwin) return kept(user, phi);
  }
  return undefined;
}

function kept(twin: Instruction, replaced: Instruction): Instruction {
  reconcile(twin, replaced);
  return twin;
}

/** What an operand of an instruction in `join` is at the end of a predecessor. */
const translate = (operand: Value, from: Block, join: Block): Value =>
  operand.kind === "phi" && operand.block === join ? operand.incomingFor(from) : operand;

/** A value that holds the result of a cast or a binary operation at the end of a predecessor of its block. */
function valueAtEnd(operation: Instruction, from: Block, tree: DominatorTree, facts: ValueFacts): Value | undefined {
  const isBinary = operation.operandCount === 2;
  const lhs = translate(operation.operand(0), from, operation.block);
  const rhs = isBinary ? translate(operation.operand(1), from, operation.block) : lhs;
  if (lhs.isConstant()) {
    const simpler = simplifyInstruction(operation, facts, isBinary ? [lhs, rhs] : [lhs]);
    if (simpler !== undefined) return tree.isAvailableAt(simpler, from.terminator) ? simpler : undefined;
  }
  let use = lhs.isConstant() ? (rhs.isConstant() ? null : rhs.firstUse) : lhs.firstUse;
  for (let steps = 0; use !== null && steps < MAX_USES; use = use.next, steps++) {
    const { user } = use;
    if (user.kind !== operation.kind || user === operation || user.type !== operation.type) continue;
    const a = user.operand(0);
    const b = isBinary ? user.operand(1) : a;
    const isTwin = (a === lhs && b === rhs) || (a === rhs && b === lhs && user.isCommutative);
    if (isTwin && user.hasUses && tree.dominates(user.block, from)) return user;
  }
  return undefined;
}

/** Whether an operand is a phi of the join, or comes from before it and has another user that may be a twin. */
function mayHaveTwins(operand: Value, join: Block): boolean {
  if (!operand.isInstruction()) return !operand.hasOneUse || operand.isConstant();
  return operand.block === join ? operand.kind === "phi" : !operand.hasOneUse;
}

/** A phi that can replace an operation, in a block that several edges enter and none from within. */
export function mergeOperation(
  operation: Instruction,
  tree: DominatorTree,
  facts: ValueFacts,
): PhiInstruction | undefined {
  // A comparison or an address costs nothing where it is used, but would hold a register as a phi.
  if (!operation.isBinary() && !operation.isCast()) return undefined;
  const { block, kind } = operation;
  const { predecessors } = block;
  if (!mayHaveTwins(operation.operand(0), block) || !operation.hasUses || predecessors.length > MAX_EDGES)
    return undefined;
  if (operation.isBinary() && !mayHaveTwins(operation.rhs, block)) return undefined;
  const values: (Value | undefined)[] = [];
  let gap = -1;
  for (let i = 0; i < predecessors.length; i++) {
    values.push(valueAtEnd(operation, predecessors[i], tree, facts));
    if (values[i] !== undefined) continue;
    if (gap >= 0 || predecessors[i].terminator.kind !== "br") return undefined;
    gap = i;
  }
  if (gap >= 0) {
    if (!values.some((value) => value?.kind === kind)) return undefined;
    if (!isSafeToSpeculate(operation) && !isAnticipated(operation, block)) return undefined;
    const copy = operation.clone((operand) => translate(operand, predecessors[gap], block));
    copy.moveBefore(predecessors[gap].terminator);
    values[gap] = copy;
  }
  const phi = addPhi(block, operation.type, operation.name);
  values.forEach((value, i) => {
    reconcile(value!, operation);
    phi.addIncoming(value!, predecessors[i]);
  });
  return phi;
}
