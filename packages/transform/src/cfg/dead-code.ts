// Removing what cannot run, and what nothing needs.
import {
  type Block,
  BlockSet,
  constants,
  defineAnalysis,
  type Instruction,
  type IrFunction,
  reversePostorder,
  type Value,
  ValueSet,
} from "@ordo/core";

/** Whether an instruction may go once its result is unused. */
function isRemovable(instruction: Instruction): boolean {
  const { kind } = instruction;
  if (instruction.isPure || kind === "phi") return true;
  if (kind === "store") return false;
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
function isDead(instruction: Instruction): boolean {
  return instruction.firstUse === null && isRemovable(instruction);
}

/** Erases an instruction that nothing uses, and then the operands that die with it. Returns how many went. */
export function eraseWithOperands(instruction: Instruction): number {
  let pending: Instruction[] | undefined;
  let count = 0;
  for (let current: Instruction | undefined = instruction; current !== undefined; current = pending?.pop()) {
    if (!current.isAttached) continue;
    current.erase();
    count++;
    for (let i = 0; i < current.operandCount; i++) {
      const operand = current.operand(i);
      if (!operand.isInstruction() || !isDead(operand)) continue;
      pending ??= [];
      pending.push(operand);
    }
  }
  return count;
}

/** Erases a value if it is a dead instruction, with the operands that die with it. Returns whether it did. */
export function eraseIfDead(value: Value): boolean {
  if (!value.isInstruction() || !value.isAttached || !isDead(value)) return false;
  eraseWithOperands(value);
  return true;
}

/** How many uses {@link plainlyMatters} looks at, and how far it follows them. */
const MAX_USES_TRIED = 3;
const MAX_STEPS_TRIED = 4;

/** Whether a short search finds an effect that depends on an instruction. */
function plainlyMatters(instruction: Instruction, steps: number): boolean {
  let tried = 0;
  for (let use = instruction.firstUse; use !== null && tried++ < MAX_USES_TRIED; use = use.next) {
    const { user } = use;
    if (user.isPure ? steps > 0 && plainlyMatters(user, steps - 1) : !isRemovable(user)) return true;
    if (user.kind === "load" && steps > 0 && plainlyMatters(user, steps - 1)) return true;
  }
  return false;
}

/**
 * Erases what is used only in cycles, which all pass through `phis`. The search goes forward from those as far as the
 * effects, and what it finds is dead unless the way back from one of the effects meets it. Returns how many went.
 */
function eraseDeadCycles(fn: IrFunction, phis: readonly Instruction[]): number {
  const doubtful = new ValueSet(fn);
  const found = phis.filter((phi) => phi.isAttached && doubtful.add(phi));
  const live: Instruction[] = [];
  for (let i = 0; i < found.length; i++) {
    if (!isRemovable(found[i]) || plainlyMatters(found[i], 1)) live.push(found[i]);
    else
      for (let use = found[i].firstUse; use !== null; use = use.next) if (doubtful.add(use.user)) found.push(use.user);
  }
  for (let user = live.pop(); user !== undefined; user = live.pop()) {
    if (!doubtful.has(user)) continue;
    doubtful.delete(user);
    for (let i = 0; i < user.operandCount; i++) {
      const operand = user.operand(i);
      if (doubtful.has(operand)) live.push(operand as Instruction);
    }
  }
  let count = 0;
  for (let i = 0; i < found.length; i++) if (doubtful.has(found[i])) count += eraseWithOperands(found[i]);
  return count;
}

/** Erases every instruction that no effect depends on, cycles of phis included. Returns how many. */
export function removeDeadCode(fn: IrFunction): number {
  const phis: Instruction[] = [];
  let count = 0;
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    for (let instruction = block.first!; instruction.next !== null; instruction = instruction.next) {
      if (instruction.firstUse === null) {
        if (isRemovable(instruction)) count += eraseWithOperands(instruction);
      } else if (instruction.kind === "phi" && !plainlyMatters(instruction, MAX_STEPS_TRIED)) phis.push(instruction);
    }
  }
  return phis.length === 0 ? count : count + eraseDeadCycles(fn, phis);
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

const unreachableBlocks = defineAnalysis<readonly Block[]>({
  name: "unreachable-blocks",
  dependsOn: "control-flow",
  compute(fn) {
    const order = fn.analysis(reversePostorder);
    let count = 0;
    for (let block: Block | null = fn.entry; block !== null; block = block.next) count++;
    if (count === order.length) return [];
    const reached = new BlockSet(fn);
    for (let i = 0; i < order.length; i++) reached.add(order[i]);
    return [...fn.blocks].filter((block) => !reached.has(block));
  },
});

/** Erases the blocks that no path from the entry reaches. Returns how many. */
export function removeUnreachableBlocks(fn: IrFunction): number {
  if (fn.entry.next === null) return 0;
  const blocks = fn.analysis(unreachableBlocks);
  if (blocks.length > 0) eraseBlocks(blocks);
  return blocks.length;
}
