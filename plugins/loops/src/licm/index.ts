// Loop-invariant code motion. Inner loops go first, so that what leaves one is a candidate in the next. No edge changes.
import { aliases, everyInstruction, isSafeToSpeculate, type Loop, type LoopForest, locationOf } from "@ordo/analysis";
import {
  type Block,
  type DominatorTree,
  defineFunctionPass,
  dominators,
  type FunctionPass,
  type Instruction,
  type PassContext,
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
  private knownMemory: LoopMemory | undefined = undefined;
  private certain: Set<Instruction> | undefined = undefined;

  constructor(loop: Loop, forest: LoopForest, context: PassContext) {
    this.loop = loop;
    this.forest = forest;
    this.tree = loop.header.function.analysis(dominators);
    this.context = context;
  }

  private get memory(): LoopMemory {
    this.knownMemory ??= new LoopMemory(this.loop, this.loop.header.function.analysis(aliases));
    return this.knownMemory;
  }

  private isCertain(instruction: Instruction): boolean {
    this.certain ??= certainInstructions(this.loop, this.forest, this.tree);
    return this.certain.has(instruction);
  }

  run(): void {
    const { loop, forest, context } = this;
    const blocks = loop.blocks.filter((block) => forest.loopOf(block) === loop);
    this.hoist(blocks);
    if (!everyInstruction(loop, (each) => each.kind !== "store" || !loop.isInvariant(each.pointer))) {
      const promoted = promoteMemory(loop, this.memory, (access) => this.isCertain(access), this.tree);
      if (promoted > 0) context.count("promoted", promoted);
    }
    this.knownMemory?.aliases.report(context);
    this.sink(blocks);
  }

  private hoist(blocks: readonly Block[]): void {
    const { loop } = this;
    const destination = loop.preheader!.terminator;
    const latch = loop.latch!;
    for (const block of blocks) {
      if (loop.blockCount > MAX_BLOCKS_TO_SPECULATE && !this.tree.dominates(block, latch)) continue;
      for (
        let instruction = block.first!, next = instruction.next;
        next !== null;
        instruction = next, next = next.next
      ) {
        if (!this.isCandidate(instruction)) continue;
        const isCertain = !instruction.isPure && this.isCertain(instruction);
        if (!isCertain && !isSafeToSpeculate(instruction) && !(instruction.isPure && this.isCertain(instruction)))
          continue;
        if (!this.readsInvariantMemory(instruction)) continue;
        if (!isCertain) prepareToSpeculate(instruction);
        instruction.moveBefore(destination);
        this.context.count("hoisted");
      }
    }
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
  private sink(blocks: readonly Block[]): void {
    const { loop, tree } = this;
    const exits = loop.exitBlocks.filter((exit) => exit.predecessors.length === 1);
    if (exits.length === 0 || exits.length > MAX_BLOCKS_TO_SPECULATE) return;
    for (const exit of exits) foldSingleEntryPhis(exit);
    for (const block of blocks.toReversed()) {
      for (let instruction = block.last!.previous; instruction !== null; ) {
        const current: Instruction = instruction;
        instruction = current.previous;
        if (!current.isPure || current.firstUse === null || loop.contains(blockOfUse(current.firstUse))) continue;
        const { uses } = current;
        const exit = exits.find((each) => uses.every((use) => tree.dominates(each, blockOfUse(use))));
        if (exit === undefined) continue;
        current.moveBefore(exit.firstInsertionPoint);
        this.context.count("sunk");
      }
    }
  }
}

/** The `licm` pass. */
export const licm: FunctionPass = defineFunctionPass((fn, context) => {
  const forest = loopsOf(fn);
  for (const loop of forest?.innermostFirst ?? []) {
    if (loop.height > MAX_HEIGHT) break;
    if (loop.preheader !== undefined && loop.latch !== undefined) new LoopMotion(loop, forest!, context).run();
  }
});
