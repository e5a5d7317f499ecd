// The optimistic fixed point of one cycle (Simpson's reverse postorder algorithm, made sparse).
//
// The first round guesses that no back edge is taken, so each phi of a head equals its first value. Each later round
// takes what the back edges bring from the round before, with a table that has forgotten that round. When a round
// changes nothing, the leaders satisfy all their equations at once, which by induction on the run makes them true. No
// step needs to be monotone for that. Only the instructions that a guess reaches are visited: the others keep the
// numbers that they got without one.
import { type DataFlowNode, type Loop, loopConnectedness, visitingOrder } from "@ordo/analysis";
import { type Block, BlockSet, type Instruction, type PassContext, type Value } from "@ordo/core";
import type { Congruence, Round } from "./congruence.ts";
import type { Elimination } from "./eliminate.ts";
import type { GvnOptions } from "./index.ts";
import { promisingPhis } from "./promising.ts";
import { Search } from "./search.ts";

/** Far above what a cycle needs in dependence order. */
const MAX_ROUNDS = { always: 64, promising: 12 };
/** How many users of a leader are visited, in case they repeat a user of what it leads. */
const MAX_LEADER_USES = 32;

/** Solves the cycles of one function. */
export class FixedPoint {
  private readonly congruence: Congruence;
  private readonly elimination: Elimination;
  private readonly context: PassContext<GvnOptions>;
  /** The phis and loads that are guessed at. */
  private readonly seeds = new Set<Instruction>();
  /** Those, and what their guesses have reached. */
  private readonly active = new Set<Instruction>();
  private readonly activeBlocks: BlockSet;

  constructor(congruence: Congruence, elimination: Elimination, context: PassContext<GvnOptions>) {
    this.congruence = congruence;
    this.elimination = elimination;
    this.context = context;
    this.activeBlocks = new BlockSet(congruence.fn);
  }

  /** Eliminates what is redundant in a cycle by induction. Returns whether anything was. */
  solve(cycle: Loop): boolean {
    const { congruence, active, context } = this;
    const { leaders, reachability, table } = congruence;
    this.chooseSeeds(cycle);
    if (this.seeds.size === 0) return false;
    const tableSize = table.size;
    const confirmed = this.iterate(cycle);
    table.truncate(tableSize);
    congruence.round = undefined;
    const redundant: [Instruction, Value][] = [];
    for (const instruction of confirmed === undefined ? [] : active) {
      if (leaders.has(instruction) && reachability.isReached(instruction.block))
        redundant.push([instruction, congruence.leaderOf(instruction)]);
    }
    context.count("fixed-points");
    context.count("unsettled-cycles", 0);
    if (context.wantsStatistics) context.recordMaximum("loop-connectedness", this.connectedness(cycle));
    for (const instruction of active) {
      leaders.delete(instruction);
      this.activeBlocks.delete(instruction.block);
    }
    active.clear();
    for (const block of cycle.blocks) {
      reachability.enter(block);
      reachability.leave(block, congruence.conditionOf(block));
    }
    for (const [kept, replaced] of confirmed?.twins ?? []) congruence.standFor(kept, replaced);
    for (const [instruction, leader] of redundant) this.elimination.replace(instruction, leader);
    return redundant.length > 0;
  }

  private chooseSeeds(cycle: Loop): void {
    const { seeds } = this;
    const { reachability, parked } = this.congruence;
    const guessesAll = this.context.options.guess === "always";
    seeds.clear();
    for (const block of cycle.blocks) {
      if (block.first!.kind !== "phi" || !reachability.isHead(block) || !reachability.isReached(block)) continue;
      const phis = [...block.phis];
      for (const phi of guessesAll ? phis : promisingPhis(phis, reachability)) seeds.add(phi);
    }
    for (const load of this.elimination.carriedLoads) if (!parked.has(load)) seeds.add(load);
    for (const seed of seeds) this.activate(seed, cycle);
  }

  /** The round that changed nothing, unless every guess fails or they do not settle. */
  private iterate(cycle: Loop): Round | undefined {
    const { congruence, context } = this;
    const { reachability, table, leaders } = congruence;
    const tableSize = table.size;
    // In the order that a block lists them, a line of phis may take a round for each.
    const limit = MAX_ROUNDS[context.options.guess] + (context.options.order === "ssa" ? 0 : this.seeds.size);
    for (let count = 1; count <= limit; count++) {
      context.recordMaximum("max-iterations", count);
      table.truncate(tableSize);
      congruence.round = { tableSize, twins: [] };
      reachability.ignoresBackEdges = count === 1;
      let hasChanged = count === 1;
      for (const block of cycle.blocks) if (this.update(block, cycle)) hasChanged = true;
      reachability.ignoresBackEdges = false;
      if (![...this.seeds].some((seed) => leaders.has(seed))) return undefined;
      if (!hasChanged) return congruence.round;
    }
    context.count("unsettled-cycles");
    return undefined;
  }

  private update(block: Block, cycle: Loop): boolean {
    const { congruence } = this;
    const { reachability } = congruence;
    let hasChanged = reachability.enter(block);
    const hasPhis = block.first!.kind === "phi";
    if (hasPhis && reachability.decided > 0 && !block.predecessors.every((from) => reachability.isLive(from, block)))
      this.activate(block.first!, cycle);
    if (this.activeBlocks.has(block) && this.numberActive(block, cycle)) hasChanged = true;
    return reachability.leave(block, congruence.conditionOf(block)) || hasChanged;
  }

  private numberActive(block: Block, cycle: Loop): boolean {
    const { congruence, active } = this;
    const { leaders } = congruence;
    let hasChanged = false;
    for (const instruction of this.inOrder(block)) {
      if (!active.has(instruction)) continue;
      const leader = this.number(instruction);
      if (leader !== undefined) congruence.share(leader);
      if (leader === leaders.get(instruction)) continue;
      hasChanged = true;
      if (leader === undefined) leaders.delete(instruction);
      else {
        leaders.set(instruction, leader);
        this.activateUsers(instruction, Number.POSITIVE_INFINITY, cycle);
        if (!leader.isConstant()) this.activateUsers(leader, MAX_LEADER_USES, cycle);
      }
    }
    return hasChanged;
  }

  private inOrder(block: Block): Iterable<Instruction> {
    return this.context.options.order === "ssa" && this.congruence.reachability.isHead(block)
      ? visitingOrder(block)
      : block;
  }

  private number(instruction: Instruction): Value | undefined {
    const { congruence } = this;
    const source =
      instruction.kind === "load" && this.seeds.has(instruction) && new Search(congruence, instruction).run();
    return (source && congruence.numberLoad(instruction, source)) || congruence.number(instruction);
  }

  private activateUsers(value: Value, limit: number, cycle: Loop): void {
    for (let use = value.firstUse, count = 0; use !== null && count < limit; use = use.next, count++)
      this.activate(use.user, cycle);
  }

  private activate(instruction: Instruction, cycle: Loop): void {
    const { block } = instruction;
    const { reachability, parked } = this.congruence;
    if (instruction.type.kind === "void" || this.active.has(instruction)) return;
    if (!cycle.contains(block) || parked.has(instruction)) return;
    if (instruction.kind !== "phi" || this.seeds.has(instruction)) this.active.add(instruction);
    // A phi finds its twin only among those of the same round.
    else if (!reachability.isHead(block)) for (const phi of block.phis) this.active.add(phi);
    else return;
    this.activeBlocks.add(block);
  }

  /** The loop connectedness of the graph that the rounds went over, with its edges of control. It bounds their number. */
  private connectedness({ blocks }: Loop): number {
    interface Node extends DataFlowNode<Node> {
      readonly inputs: Node[];
    }
    const nodes = new Map<Value | Block, Node>();
    for (const block of blocks) {
      const members = [...this.inOrder(block)].filter((each) => this.active.has(each) || each.isTerminator());
      for (const key of [block, ...members]) nodes.set(key, { index: nodes.size, inputs: [] });
    }
    for (const [key, { inputs }] of nodes) {
      const block = "kind" in key ? (key as Instruction).block : key;
      const branches =
        key === block || this.seeds.has(key as Instruction) ? block.predecessors.map((from) => from.terminator) : [];
      const sources =
        key === block
          ? branches.filter((branch) => !this.congruence.tree.dominates(block, branch.block))
          : [block, ...branches, ...(key as Instruction).operands];
      inputs.push(...sources.flatMap((source) => nodes.get(source) ?? []));
    }
    return loopConnectedness([...nodes.values()]);
  }
}
