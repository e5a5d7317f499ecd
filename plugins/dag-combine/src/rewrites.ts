/** Every node is folded, then offered to the carry chains, then to the rules, and last to the combines on bits and memory. */
import {
  type Dag,
  DagFacts,
  type DagKind,
  type DagNode,
  type DagRewrites,
  dagKindIndex,
  type Statistics,
} from "@ordo/core";
import { combineBytes } from "./bytes.ts";
import { combineCarries } from "./carries/index.ts";
import { simplifyDemandedBits } from "./demanded-bits.ts";
import { combineDivision, combineMultipleTest } from "./division.ts";
import { fold } from "./folding.ts";
import { combineLanes } from "./lanes.ts";
import { combineLoad } from "./loads.ts";
import { splitPair } from "./pairs.ts";
import { rules } from "./rules/index.ts";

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
  { name: "pairs", run: (dag, _, node) => splitPair(dag, node), kinds: "add sub extractelement store" },
  { name: "divisions", run: (dag, _, node) => combineDivision(dag, node), kinds: "urem srem" },
  { name: "multiples", run: (dag, _, node) => combineMultipleTest(dag, node), kinds: "icmp" },
  { name: "bytes", run: (dag, _, node) => combineBytes(dag, node), kinds: "or add xor" },
  { name: "demanded-bits", run: simplifyDemandedBits, kinds: `store and trunc ${SHIFTS}` },
);

/** The rules and the combines together, which count their hits in `statistics`. */
export function rewritesFor(statistics: Statistics): DagRewrites {
  const facts = new DagFacts();
  const applyFrom =
    (table: typeof BEFORE_RULES) =>
    (node: DagNode, dag: Dag): DagNode | undefined => {
      const combines = table[node.kindIndex];
      for (let i = 0; combines !== undefined && i < combines.length; i++) {
        const result = combines[i].run(dag, facts, node, statistics);
        if (result === undefined) continue;
        statistics.count(combines[i].name);
        return result;
      }
      return undefined;
    };
  return {
    rules,
    facts,
    before: applyFrom(BEFORE_RULES),
    after: applyFrom(AFTER_RULES),
    onRule: (name) => statistics.count(name),
  };
}
