// Removing what cannot run, and what nothing needs.
import {
  type Block,
  BlockSet,
  constants,
  type Instruction,
  type IrFunction,
  reversePostorder,
  type Value,
  ValueSet,
} from "@ordo/core";

/** Whether an instruction may go once its result is unused. */
function isRemovable(instruction: Instruction): boolean {
  if (!instruction.hasSideEffects) return true;
  if (instruction.kind !== "call") return false;
  const name = instruction.intrinsic;
  if (name === "assume") return instruction.operand(0) === constants.true && instruction.bundles.length === 0;
  return name === "stacksave" || (isLifetimeMarker(instruction) && instruction.operand(0).isConstant());
}

/** Whether an instruction is `llvm.lifetime.start` or `llvm.lifetime.end`. */
export function isLifetimeMarker(instruction: Instruction): boolean {
  if (instruction.kind !== "call") return false;
  const name = instruction.intrinsic;
  return name === "lifetime.start" || name === "lifetime.end";
}

/** Whether an instruction is unused and has no effect. */
export function isDead(instruction: Instruction): boolean {
  return instruction.firstUse === null && isRemovable(instruction);
}

/** Erases an instruction that nothing uses, and then the operands that die with it. */
export function eraseWithOperands(instruction: Instruction): void {
  let pending: Instruction[] | undefined;
  for (let current: Instruction | undefined = instruction; current !== undefined; current = pending?.pop()) {
    if (!current.isAttached) continue;
    current.erase();
    for (let i = 0; i < current.operandCount; i++) {
      const operand = current.operand(i);
      if (!operand.isInstruction() || !isDead(operand)) continue;
      pending ??= [];
      pending.push(operand);
    }
  }
}

/** Erases a value if it is a dead instruction, with the operands that die with it. Returns whether it did. */
export function eraseIfDead(value: Value): boolean {
  if (!value.isInstruction() || !value.isAttached || !isDead(value)) return false;
  eraseWithOperands(value);
  return true;
}

/** Erases every instruction that no effect depends on, cycles of phis included. Returns how many. */
export function removeDeadCode(fn: IrFunction): number {
  const live = new ValueSet(fn);
  const pending: Instruction[] = [];
  const doubtful: Instruction[] = [];
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      if (isRemovable(instruction)) doubtful.push(instruction);
      else if (live.add(instruction)) pending.push(instruction);
    }
  }
  for (let user = pending.pop(); user !== undefined; user = pending.pop()) {
    for (let i = 0; i < user.operandCount; i++) {
      const operand = user.operand(i);
      if (operand.isInstruction() && live.add(operand)) pending.push(operand);
    }
  }
  let count = 0;
  for (let i = 0; i < doubtful.length; i++) {
    if (live.has(doubtful[i])) continue;
    doubtful[i].erase();
    count++;
  }
  return count;
}

/** Erases blocks that only each other lead to. Any use of their values elsewhere becomes poison. */
export function eraseBlocks(blocks: readonly Block[]): void {
  for (const block of blocks) {
    for (const successor of block.successors) successor.removePhiEntries(block);
    for (let last = block.last; last !== null; last = block.last) {
      if (last.hasUses) last.replaceAllUsesWith(constants.poison(last.type));
      last.erase();
    }
    block.erase();
  }
}

/** Erases the blocks that no path from the entry reaches. Returns how many. */
export function removeUnreachableBlocks(fn: IrFunction): number {
  const order = fn.analysis(reversePostorder);
  let count = 0;
  for (let block: Block | null = fn.entry; block !== null; block = block.next) count++;
  if (count === order.length) return 0;
  const reached = new BlockSet(fn);
  for (const block of order) reached.add(block);
  eraseBlocks([...fn.blocks].filter((block) => !reached.has(block)));
  return count - order.length;
}
