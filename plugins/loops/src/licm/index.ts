// Loop-invariant code motion. Inner loops go first, so that what leaves one is a candidate in the next. No edge changes.
import { aliases, isSafeToSpeculate, type Loop, type LoopForest, locationOf } from "@ordo/analysis";
import {
  type Block,
  type DominatorTree,
  defineFunctionPass,
  dominators,
  type FunctionPass,
  type Instruction,
  type PassContext,
  type Use,
} from "@ordo/core";
import { blockOfUse, foldSingleEntryPhis, prepareToSpeculate } from "@ordo/transform";
import { loopsOf, MAX_HEIGHT } from "../rounds.ts";
import { certainInstructions } from "./execution.ts";
import { LoopMemory } from "./memory.ts";
import { promoteMemory } from "./promote.ts";

/** In a loop with more blocks, a conditional one runs too seldom to be worth a register throughout. */
const MAX_BLOCKS_TO_SPECULATE = 48;

/** Moves code out of one loop. */
class LoopMotion {
  private readonly loop: Loop;
  private readonly forest: LoopForest;
  private readonly tree: DominatorTree;
  private readonly context: PassContext;
  private readonly speculatedLoads: Instruction[];
  private knownMemory: LoopMemory | undefined = undefined;
  private certain: Set<Instruction> | undefined = undefined;

  constructor(loop: Loop, forest: LoopForest, context: PassContext, speculatedLoads: Instruction[]) {
    this.loop = loop;
    this.forest = forest;
    this.tree = loop.header.function.analysis(dominators);
    this.context = context;
    this.speculatedLoads = speculatedLoads;
  }

  private get memory(): LoopMemory {
    this.knownMemory ??= new LoopMemory(this.loop, this.loop.header.function.analysis(aliases));
    return this.knownMemory;
  }

  private isCertain(instruction: Instruction): boolean {
    this.certain ??= certainInstructions(this.loop, this.forest, this.tree);
    return this.certain.has(instruction);
  }

  /** Returns whether the loop stores to an invariant address. `hasInnerStore` says that of the loops within it. */
  run(hasInnerStore: boolean): boolean {
    const { loop, forest, context } = this;
    const blocks = loop.height === 0 ? loop.blocks : loop.blocks.filter((block) => forest.loopOf(block) === loop);
    const leaving: Instruction[] = [];
    const hasInvariantStore = this.hoist(blocks, leaving) || hasInnerStore;
    if (hasInvariantStore) {
      const promoted = promoteMemory(loop, this.memory, (access) => this.isCertain(access), this.tree);
      if (promoted > 0) context.count("promoted", promoted);
    }
    this.knownMemory?.aliases.report(context);
    if (leaving.length > 0) this.sink(leaving);
    return hasInvariantStore;
  }

  /**
   * Hoists what it can, and adds to `leaving` the arithmetic that may matter only after the loop. Returns whether it met
   * a store to an invariant address that no call may write.
   */
  private hoist(blocks: readonly Block[], leaving: Instruction[]): boolean {
    const { loop } = this;
    const destination = loop.preheader!.terminator;
    const latch = loop.latch!;
    let hasInvariantStore = false;
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i];
      const mayHoist = loop.blockCount <= MAX_BLOCKS_TO_SPECULATE || this.tree.dominates(block, latch);
      for (
        let instruction = block.first!, next = instruction.next;
        next !== null;
        instruction = next, next = next.next
      ) {
        if (instruction.kind === "store")
          hasInvariantStore ||= loop.isInvariant(instruction.pointer) && !this.memory.isExposed(instruction.pointer);
        else if (mayHoist && this.isCandidate(instruction) && this.prepareToHoist(instruction)) {
          instruction.moveBefore(destination);
          this.context.count("hoisted");
        } else {
          const home = instruction.firstUse?.user.block ?? block;
          if (home !== block && instruction.isPure && !loop.contains(home)) leaving.push(instruction);
        }
      }
    }
    return hasInvariantStore;
  }

  /** Whether an instruction with invariant operands can be hoisted. If so, it must lose the promises that would not hold. */
  private prepareToHoist(instruction: Instruction): boolean {
    if (!this.readsInvariantMemory(instruction)) return false;
    const isCertain = !instruction.isPure && this.isCertain(instruction);
    if (!isCertain && !isSafeToSpeculate(instruction) && !(instruction.isPure && this.isCertain(instruction)))
      return false;
    if (isCertain) return true;
    if (instruction.kind === "load") this.speculatedLoads.push(instruction);
    else prepareToSpeculate(instruction);
    return true;
  }

  private isCandidate(instruction: Instruction): boolean {
    const { kind } = instruction;
    if (!instruction.isPure && kind !== "load" && kind !== "call") return false;
    for (let i = 0; i < instruction.operandCount; i++) if (!this.loop.isInvariant(instruction.operand(i))) return false;
    if (kind === "load") return instruction.isSimple;
    return (
      kind !== "call" || (!instruction.hasSideEffects && !instruction.hasAttribute("convergent") && instruction.hasUses)
    );
  }

  private readsInvariantMemory(instruction: Instruction): boolean {
    if (instruction.kind === "load") return !this.memory.mayWrite(locationOf(instruction));
    return instruction.kind !== "call" || !this.memory.mayChangeInputOf(instruction);
  }

  /** Moves arithmetic whose result matters only after the loop to its exit, where it runs once. */
  private sink(leaving: Instruction[]): void {
    const { loop, tree } = this;
    const exits = loop.exitBlocks.filter((exit) => exit.predecessors.length === 1);
    if (exits.length === 0 || exits.length > MAX_BLOCKS_TO_SPECULATE) return;
    for (const exit of exits) foldSingleEntryPhis(exit);
    const pending = new Set(leaving.reverse());
    for (const current of pending) {
      pending.delete(current);
      const { firstUse } = current;
      if (firstUse === null || this.forest.loopOf(current.block) !== loop || loop.contains(blockOfUse(firstUse)))
        continue;
      const exit = exits.find((each) => tree.dominates(each, blockOfUse(firstUse)));
      let use: Use | null = firstUse;
      while (exit !== undefined && use !== null && tree.dominates(exit, blockOfUse(use))) use = use.next;
      if (use !== null) continue;
      current.moveBefore(exit!.firstInsertionPoint);
      this.context.count("sunk");
      for (const operand of current.operands) if (operand.isInstruction() && operand.isPure) pending.add(operand);
    }
  }
}

/** The `licm` pass. */
export const licm: FunctionPass = defineFunctionPass((fn, context) => {
  const forest = loopsOf(fn);
  if (forest === undefined) return;
  // Wherever the value of such a load is used its alias metadata holds, so that may take it out of further loops.
  const speculatedLoads: Instruction[] = [];
  const aroundStores = new Set<Loop | undefined>();
  for (const loop of forest.innermostFirst) {
    if (loop.height > MAX_HEIGHT) break;
    if (loop.preheader === undefined || loop.latch === undefined) continue;
    if (new LoopMotion(loop, forest, context, speculatedLoads).run(aroundStores.has(loop)))
      aroundStores.add(loop.parent);
  }
  for (const load of speculatedLoads) if (load.isAttached) prepareToSpeculate(load);
});
