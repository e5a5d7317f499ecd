// Redundant loads. The search goes back from a load through blocks with one predecessor, and at the first join it
// follows every edge. If all find the contents, or all but one, where the load is then repeated, phis replace it.
//
// Most loads name a place that nothing before them has named. A footprint shows that, and they cost no search.
import {
  type AliasAnalysis,
  aliases,
  argumentLocation,
  blockOperationOf,
  computesAddress,
  Footprint,
  isSafeToSpeculate,
  type LinearAddress,
  type LoopForest,
  loops,
} from "@ordo/analysis";
import {
  type Block,
  constants,
  type DataLayout,
  type DominatorTree,
  type Instruction,
  type IrFunction,
  type LoadInstruction,
  type Statistics,
  type Value,
} from "@ordo/core";
import { prepareToSpeculate, SsaUpdater, splitEdge } from "@ordo/transform";
import { type Access, Accesses, Search, type Source } from "./accesses.ts";
import { isAnticipated } from "./joins.ts";

const MAX_ADDRESS_DEPTH = 4;

/** What the search from a join has found at the end of a block. */
interface Found {
  readonly block: Block;
  readonly source: Source;
}

/** Follows the walk through the accesses of a function, and replaces the loads that it can. */
export class Loads {
  /** Whether a search gave up. No more are made then, and the loads are left to the fixed point. */
  hasGivenUp = false;
  /** The latest access of the block that the walk is in. */
  private last: Access | undefined = undefined;
  private readonly tree: DominatorTree;
  private readonly forest: LoopForest;
  private readonly layout: DataLayout;
  private readonly aliases: AliasAnalysis;
  private readonly accesses: Accesses;
  private readonly insertsLoads: boolean;
  private readonly statistics: Statistics;
  private readonly named = new Footprint();
  /** By block id, the latest exploration that reached it; negated once that has failed. */
  private readonly marks: number[];
  private explorations = 0;
  /** Loads that belong on a critical edge. Splitting waits, so that the dominator tree stays valid. */
  private readonly onEdges: { readonly to: Block; readonly load: Instruction }[] = [];

  constructor(fn: IrFunction, tree: DominatorTree, insertsLoads: boolean, statistics: Statistics) {
    this.tree = tree;
    this.forest = fn.analysis(loops);
    this.layout = fn.module.dataLayout;
    this.aliases = fn.analysis(aliases);
    this.accesses = new Accesses(fn);
    this.insertsLoads = insertsLoads;
    this.statistics = statistics;
    this.marks = new Array(fn.blockIdLimit).fill(0);
  }

  /** Says that what a pointer is computed from may have changed since it was last asked about. */
  refresh(pointer: Value): void {
    this.aliases.forget(pointer);
  }

  leave(block: Block): void {
    this.accesses.set(block, this.last);
    this.last = undefined;
  }

  passWriter(writer: Instruction): void {
    this.last = { instruction: writer, earlier: this.last, result: undefined, address: undefined };
    if (writer.kind === "store") {
      this.named.add(this.aliases.addressOf(writer.pointer), this.layout.storeSizeOf(writer.value.type));
    } else if (writer.kind === "call" && blockOperationOf(writer) !== undefined) {
      const { pointer, size } = argumentLocation(writer, 0);
      if (size < Number.POSITIVE_INFINITY) this.named.add(this.aliases.addressOf(pointer), size);
    }
  }

  /** Passes a plain load, and returns what can replace it. */
  passLoad(load: LoadInstruction): Value | undefined {
    const address = this.aliases.addressOf(load.pointer);
    // A load can stand only for one at the same address, so its first byte is enough.
    const isNamedBefore = this.named.add(address, 1);
    let value: Value | undefined;
    if (!this.hasGivenUp && (isNamedBefore || this.mayBeCarriedRound(load, address))) {
      const search = new Search(load, address, this.aliases, this.layout);
      value = this.findContents(search);
      this.hasGivenUp = search.isExhausted;
    }
    this.last = { instruction: load, earlier: this.last, result: value ?? load, address };
    return value;
  }

  /** Whether the load is at the top of a loop, whose last iteration may have left the contents at hand. */
  private mayBeCarriedRound({ block }: LoadInstruction, address: LinearAddress): boolean {
    return this.insertsLoads && this.forest.loopOf(block)?.header === block && !computesAddress(block, address);
  }

  private findContents(search: Search): Value | undefined {
    let { block } = search.load;
    let finding = search.scan(this.last);
    while (finding === "nothing") {
      const { predecessors } = block;
      if (computesAddress(block, search.address)) return undefined;
      if (predecessors.length === 0) return undefined;
      search.timing = "any-scopes";
      if (predecessors.length > 1) return this.mergeContents(search, block);
      block = predecessors[0];
      finding = search.scan(this.accesses.lastIn(block));
    }
    return finding === "changed" ? undefined : search.take(finding, search.load);
  }

  private mergeContents(search: Search, join: Block): Value | undefined {
    const { load } = search;
    const { predecessors } = join;
    const firstExploration = this.explorations + 1;
    const found: Found[] = [];
    let gap: Block | undefined;
    for (let i = 0; i < predecessors.length; i++) {
      const from = predecessors[i];
      if (this.explore(search, from, join, firstExploration, found)) continue;
      if (gap !== undefined || !this.hasRoom(from, join)) return undefined;
      gap = from;
    }
    // A load that waits to move onto a critical edge may be used only by a phi, since it is not yet where it belongs.
    if (found.length === 0 && gap!.successors.length > 1) return undefined;
    if (gap !== undefined && !(this.canCompute(load.pointer, join, 0) && isAnticipated(load, join))) return undefined;
    if (gap === undefined && found.every(({ source }) => source.value === found[0].source.value && !source.part)) {
      for (let i = 1; i < found.length; i++) search.take(found[i].source);
      return search.take(found[0].source);
    }
    const updater = new SsaUpdater(load.type, load.name);
    for (const { block, source } of found) updater.define(block, search.take(source));
    if (gap !== undefined) updater.define(gap, this.repeat(load, gap, join));
    this.statistics.count("loads-merged");
    return updater.valueAtStart(join);
  }

  /**
   * Whether every path back from the end of `start` meets the contents, which it adds to `found`, or the top of the
   * join again. It shares the blocks that the other explorations since `firstExploration` have reached.
   */
  private explore(search: Search, start: Block, join: Block, firstExploration: number, found: Found[]): boolean {
    const { marks } = this;
    const exploration = ++this.explorations;
    const foundBefore = found.length;
    const reached: Block[] = [];
    const pending = [start];
    let isAvailable = true;
    while (isAvailable && pending.length > 0) {
      const block = pending.pop()!;
      const mark = marks[block.id];
      if (mark >= firstExploration) continue;
      marks[block.id] = exploration;
      reached.push(block);
      const finding = -mark >= firstExploration ? "changed" : search.scan(this.accesses.lastIn(block));
      const { predecessors } = block;
      if (finding === "changed") isAvailable = false;
      else if (finding !== "nothing") found.push({ block, source: finding });
      else if (computesAddress(block, search.address)) isAvailable = false;
      else if (predecessors.length === 0) {
        isAvailable = search.address.base.kind === "alloca";
        found.push({ block, source: { value: constants.undef(search.load.type), isLoad: false, part: undefined } });
      } else if (block !== join) for (let i = 0; i < predecessors.length; i++) pending.push(predecessors[i]);
    }
    if (isAvailable) return true;
    for (let i = 0; i < reached.length; i++) marks[reached[i].id] = -exploration;
    found.length = foundBefore;
    return false;
  }

  /** Whether a load can be put on the edge. */
  private hasRoom(from: Block, join: Block): boolean {
    const { kind, successors } = from.terminator;
    if (!this.insertsLoads || kind !== "condbr") return this.insertsLoads && kind === "br";
    // Splitting the edge of a loop's latch would cost a jump in every iteration.
    return successors[0] !== successors[1] && this.tree.indexOf(from) < this.tree.indexOf(join);
  }

  /** Whether an address is available before the join, or is a few pure steps from values that are. */
  private canCompute(value: Value, join: Block, depth: number): boolean {
    if (!value.isInstruction() || this.tree.isAvailableAt(value, join.first!)) return true;
    if (depth >= MAX_ADDRESS_DEPTH || !value.isPure || !isSafeToSpeculate(value)) return false;
    return value.operands.every((operand) => this.canCompute(operand, join, depth + 1));
  }

  private compute(value: Value, block: Block, join: Block): Value {
    if (!value.isInstruction() || this.tree.isAvailableAt(value, join.first!)) return value;
    const copy = value.clone((operand) => this.compute(operand, block, join));
    prepareToSpeculate(copy);
    copy.moveBefore(block.terminator);
    return copy;
  }

  private repeat(load: LoadInstruction, from: Block, join: Block): Instruction {
    const earlier = this.accesses.lastIn(from);
    const copy = load.clone((pointer) => this.compute(pointer, from, join));
    copy.moveBefore(from.terminator);
    if (from.successors.length > 1) this.onEdges.push({ to: join, load: copy });
    else this.accesses.set(from, { instruction: copy, earlier, result: copy, address: undefined });
    return copy;
  }

  /** Moves the repeated loads onto their edges, once the walk is over. */
  finish(): void {
    const made = new Set<Block>();
    for (const { to, load } of this.onEdges) {
      const from = load.block;
      const block = from.successors.includes(to)
        ? splitEdge(from, to)!
        : from.successors.find((each) => made.has(each) && each.successors[0] === to)!;
      made.add(block);
      load.moveBefore(block.terminator);
    }
    this.aliases.report(this.statistics);
  }
}
