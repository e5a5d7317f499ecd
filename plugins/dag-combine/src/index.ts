/**
 * Combines each block's DAG to a fixed point, before and after legalization. Every node is folded, then offered to the
 * carry chains, then to the rules, and last to the combines that look at bits and at memory.
 */
import {
  type Dag,
  DagFacts,
  type DagKind,
  type DagNode,
  type DagPass,
  DagRewriter,
  dagKindIndex,
  defineDagPass,
  type PassContext,
  type Statistics,
} from "@ordo/core";
import { combineBytes } from "./bytes.ts";
import { combineCarries } from "./carries/index.ts";
import { simplifyDemandedBits } from "./demanded-bits.ts";
import { combineDivision } from "./division.ts";
import { fold } from "./folding.ts";
import { combineLanes } from "./lanes.ts";
import { combineLoad } from "./loads.ts";
import { rules } from "./rules/index.ts";

export { rules };

/** A rewrite that is code. It returns what replaces the node, or the node itself if it has dealt with it. */
interface Combine {
  readonly name: string;
  readonly kinds: string;
  readonly run: (dag: Dag, facts: DagFacts, node: DagNode, statistics: Statistics) => DagNode | undefined;
}

function byKind(...combines: Combine[]): (Combine[] | undefined)[] {
  const table = new Array<Combine[] | undefined>(256).fill(undefined);
  for (const combine of combines) {
    for (const kind of combine.kinds.split(" ")) {
      const index = dagKindIndex(kind as DagKind);
      table[index] = [...(table[index] ?? []), combine];
    }
  }
  return table;
}

const LOGIC = "and or xor";
const SHIFTS = "shl lshr ashr";
const RESIZES = "trunc zext sext anyext";
const INTRINSICS = "umin umax smin smax abs ctpop ctlz cttz bswap bitreverse fshl fshr";

// biome-ignore format: a table
const BEFORE_RULES = byKind(
  { name: "folded", run: fold, kinds: `add sub mul udiv sdiv urem srem umulhi result icmp select bitcast ${LOGIC} ${SHIFTS} ${RESIZES} ${INTRINSICS}` },
  { name: "carries", run: combineCarries, kinds: `add sub addcarry subborrow sborrow icmp select lshr ashr ${LOGIC}` },
);

// biome-ignore format: a table
const AFTER_RULES = byKind(
  { name: "loads", run: (dag, _, node) => combineLoad(dag, node), kinds: `load and lshr ashr bitcast ${RESIZES}` },
  { name: "lanes", run: (dag, _, node) => combineLanes(dag, node), kinds: "extractelement insertelement shufflevector bitcast" },
  { name: "divisions", run: (dag, _, node) => combineDivision(dag, node), kinds: "urem srem" },
  { name: "bytes", run: (dag, _, node) => combineBytes(dag, node), kinds: "or add xor" },
  { name: "demanded-bits", run: simplifyDemandedBits, kinds: `store and trunc ${SHIFTS}` },
);

class Combiner {
  private context: PassContext = null!;
  private readonly facts = new DagFacts();
  private readonly rewriter = new DagRewriter({
    rules,
    facts: this.facts,
    before: (node, dag) => this.apply(BEFORE_RULES[node.kindIndex], dag, node),
    after: (node, dag) => this.apply(AFTER_RULES[node.kindIndex], dag, node),
    onRule: (name) => this.context.count(name),
  });
  /** The sorted nodes that the last run left. The DAG keeps that very list for as long as nothing changes. */
  private settled: readonly DagNode[] | null = null;
  /** The nodes of the block that was last seen, and how many there were. */
  private seenNodes: readonly DagNode[] | null = null;
  private seenCount = 0;

  run(dag: Dag, context: PassContext): void {
    if (dag.sort() === this.settled) return;
    this.context = context;
    const { size, visits, converged } = this.rewriter.run(dag, dag.nodes === this.seenNodes ? this.seenCount : 0);
    this.settled = dag.sort();
    this.seenNodes = dag.nodes;
    this.seenCount = dag.nodes.length;
    if (!context.wantsStatistics) return;
    context.count("nodes", size);
    context.count("visits", visits);
    if (!converged) context.count("unfinished");
  }

  private apply(combines: readonly Combine[] | undefined, dag: Dag, node: DagNode): DagNode | undefined {
    for (let i = 0; combines !== undefined && i < combines.length; i++) {
      const result = combines[i].run(dag, this.facts, node, this.context);
      if (result === undefined) continue;
      this.context.count(combines[i].name);
      return result;
    }
    return undefined;
  }
}

const combiner = new Combiner();

/** The `dag-combine` pass. */
export const dagCombine: DagPass = defineDagPass((dag, context) => combiner.run(dag, context));
