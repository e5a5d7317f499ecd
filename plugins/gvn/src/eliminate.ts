// Replacing each instruction by its leader, on the visit that finds it. The operands of later instructions are then
// their own leaders, so alias analysis and simplification see all that has been found.
import { computesAddress, type LinearAddress } from "@ordo/analysis";
import type { Block, Instruction, LoadInstruction, PassContext, Value } from "@ordo/core";
import { foldTerminator, removeUnreachableBlocks } from "@ordo/transform";
import type { Congruence } from "./congruence.ts";
import { Equalities } from "./equalities.ts";
import type { GvnOptions } from "./index.ts";
import { PartialRedundancies } from "./partial.ts";
import { isChosenInCycle, mayBeKnown, Search, type Source } from "./search.ts";

/** Numbers and eliminates, region by region. */
export class Elimination {
  /** The loads of the latest region that a guess about a back edge may settle. */
  readonly carriedLoads: LoadInstruction[] = [];
  private readonly congruence: Congruence;
  private readonly context: PassContext<GvnOptions>;
  private readonly equalities: Equalities;
  private readonly partial: PartialRedundancies;
  /** Instructions that are replaced, and keep their place so that a later twin can find what replaced them. */
  private readonly retired: Instruction[] = [];
  private readonly counts = { "values-eliminated": 0, "loads-eliminated": 0, "values-merged": 0, "loads-merged": 0 };

  constructor(congruence: Congruence, context: PassContext<GvnOptions>) {
    this.congruence = congruence;
    this.context = context;
    this.equalities = new Equalities(congruence);
    this.partial = new PartialRedundancies(congruence, context.options);
  }

  /** Visits a region. When it does so again in a pipeline, it looks only at what has been rewritten. */
  visit(blocks: readonly Block[], isAgain: boolean): void {
    const { congruence } = this;
    const { reachability } = congruence;
    this.carriedLoads.length = 0;
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i];
      reachability.enter(block);
      if (reachability.isReached(block)) this.visitBlock(block, isAgain && congruence.trustsInput);
      reachability.leave(block, congruence.conditionOf(block));
    }
  }

  private visitBlock(block: Block, isSparse: boolean): void {
    const { congruence, equalities } = this;
    const { memory, parked } = congruence;
    equalities.enter(block);
    const isJoin = this.context.options.pre && block.predecessors.length > 1 && !congruence.reachability.isHead(block);
    for (let instruction = block.first, next: Instruction | null; instruction !== null; instruction = next) {
      next = instruction.next;
      if (parked.has(instruction) || instruction.kind === "br" || instruction.kind === "condbr") continue;
      if (isSparse && instruction.kind !== "phi" && !congruence.rewritten.has(instruction)) {
        if (instruction.kind === "getelementptr") memory.aliases.forget(instruction);
      } else if (instruction.kind === "load" && instruction.isSimple) this.visitLoad(instruction, false);
      else if (instruction.kind === "store") memory.addWriter(instruction);
      else if (instruction.isPure || !instruction.mayWriteMemory) this.visitOperation(instruction, isJoin);
      else if (instruction.kind === "call" && instruction.intrinsic === "assume")
        equalities.assume(instruction.operand(0), true, { block, after: instruction });
      else memory.addWriter(instruction);
    }
  }

  private visitOperation(instruction: Instruction, isJoin: boolean): void {
    const { kind } = instruction;
    const decided = kind === "icmp" || kind === "fcmp" ? this.equalities.decide(instruction) : undefined;
    const leader = decided ?? this.congruence.number(instruction);
    if (leader !== undefined) this.replace(instruction, leader);
    else if (kind === "getelementptr") this.congruence.memory.aliases.forget(instruction);
    else if (isJoin) {
      const phi = this.partial.mergeOperation(instruction);
      if (phi !== undefined) this.retire(instruction, phi, "values-merged");
    }
  }

  private visitLoad(load: LoadInstruction, isNew: boolean): void {
    const { congruence, partial } = this;
    const address = congruence.memory.addressOf(load.pointer);
    const isPromising =
      congruence.memory.addLoad(load, address) || this.mayBeCarried(load, address) || mayBeKnown(congruence, address);
    const search = isPromising ? new Search(congruence, load, partial.fill) : undefined;
    const source = search?.run();
    let leader = source && congruence.numberLoad(load, source);
    // The table knows a twin at any distance.
    if (source === undefined && search?.isExhausted) leader = congruence.number(load);
    if (leader !== undefined) this.retire(load, leader, "loads-eliminated");
    else if (source !== undefined) this.mergeLoad(load, source, isNew);
    else {
      congruence.enter(load);
      if (search?.hasMetBackEdge && (search.hasMetConstant || this.context.options.guess === "always"))
        this.carriedLoads.push(load);
    }
  }

  /** Whether the load is at the top of a cycle, whose last trip may have left the contents at hand. */
  private mayBeCarried({ block }: LoadInstruction, address: LinearAddress): boolean {
    const { pre, carry } = this.context.options;
    if (!pre || !this.congruence.reachability.isHead(block)) return false;
    return carry || !computesAddress(block, address) || isChosenInCycle(address, block);
  }

  private mergeLoad(load: LoadInstruction, source: Source, isNew: boolean): void {
    const { congruence, partial } = this;
    this.retire(load, partial.mergeLoad(load, source), "loads-merged");
    for (const phi of [...partial.phis.values()].reverse()) {
      const twin = congruence.number(phi);
      if (twin !== undefined) this.replace(phi, twin);
    }
    // The load that fills the gap may be partly redundant in its turn.
    if (partial.newLoad !== undefined && !isNew) this.visitLoad(partial.newLoad, true);
  }

  private redirect(instruction: Instruction, leader: Value): void {
    const { leaders, rewritten, memory } = this.congruence;
    const refined = this.equalities.refine(leader, instruction);
    for (let use = instruction.firstUse; use !== null; use = use.next) rewritten.add(use.user);
    if (leader.type.kind === "pointer") memory.aliases.forget(leader);
    leaders.set(instruction, refined);
    this.congruence.share(refined);
    instruction.replaceAllUsesWith(refined);
  }

  replace(instruction: Instruction, leader: Value): void {
    this.redirect(instruction, leader);
    instruction.erase();
    this.counts[instruction.kind === "load" ? "loads-eliminated" : "values-eliminated"]++;
  }

  private retire(instruction: Instruction, leader: Value, counter: keyof Elimination["counts"]): void {
    this.redirect(instruction, leader);
    this.congruence.parked.add(instruction);
    this.retired.push(instruction);
    this.counts[counter]++;
  }

  /** Makes the changes that have waited for the numbering to end. Returns whether an edge was removed. */
  finish(): boolean {
    const { fn, reachability, memory } = this.congruence;
    for (const instruction of this.retired) instruction.erase();
    this.partial.moveOntoEdges();
    memory.aliases.report(this.context);
    for (const [counter, amount] of Object.entries(this.counts)) if (amount > 0) this.context.count(counter, amount);
    if (reachability.decided === 0) return false;
    this.context.count("branches-decided", reachability.decided);
    for (const { blocks } of reachability.regions) for (const block of blocks) foldTerminator(block);
    removeUnreachableBlocks(fn);
    return true;
  }
}
