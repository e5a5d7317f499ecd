/**
 * Rebuilds the memory order of a block. Its effects are taken in an order that the old chains allow, cut at barriers
 * into stretches, and each stretch is chained again by what may alias. Every old token factor goes, so none stays
 * nested, repeated or too wide, and none is ever searched or rehashed: the time is linear, but for sorting by address.
 */
import { type Dag, type DagNode, type DagPass, defineDagPass, type PassContext } from "@ordo/core";
import { Factors, type TokenFactorOptions } from "./factors.ts";
import { storesPiece } from "./merge-stores.ts";
import { Stretch } from "./stretch.ts";

export type { Shape, TokenFactorOptions } from "./factors.ts";

/** So few accesses gain too little from freedom to pay for it, unless they can merge. */
const FEW_ACCESSES = 3;

/** Larger accesses are barriers, which bounds the cells that one access covers. */
const LARGEST_ACCESS = 256;

const isMovable = (node: DagNode): boolean => node.isSimpleAccess && node.memory.size <= LARGEST_ACCESS;

/** Whether some stretch has an order to relax. Most blocks end here, having allocated nothing. */
function hasWork(nodes: readonly DagNode[], cap: number): boolean {
  let accesses = 0;
  let pieces = 0;
  for (let i = 0; i < nodes.length; i++) {
    const node = nodes[i];
    if (!node.isChained) continue;
    const isAccess = isMovable(node);
    accesses = isAccess ? accesses + 1 : 0;
    pieces = !isAccess ? 0 : node.kind === "store" && storesPiece(node) ? pieces + 1 : pieces;
    if (accesses > Math.min(FEW_ACCESSES, cap) || pieces > 1) return true;
  }
  return false;
}

function relax(dag: Dag, context: PassContext<TokenFactorOptions>): void {
  const effects = dag.sort().filter((node) => node.isChained);
  // The anchor keeps every effect alive while the chains are apart, and follows loads that merge.
  const anchor = dag.tokenFactor(effects);
  const factors = new Factors(dag, context.options, context);
  const placed = new Set<DagNode>();
  let last = dag.entry;
  let stretch: Stretch | null = null;
  for (let i = 0; i < effects.length; i++) {
    if (stretch !== null && !(isMovable(anchor.operand(i)) && stretch.hasRoomFor(anchor.operand(i)))) {
      stretch.isCut = isMovable(anchor.operand(i));
      last = stretch.relax(dag, last, factors, placed, context);
      stretch = null;
    }
    const node = anchor.operand(i);
    if (isMovable(node)) {
      stretch ??= new Stretch();
      stretch.add(anchor, i);
    } else {
      dag.setOperand(node, 0, last);
      last = anchor.operand(i);
    }
  }
  dag.removeIfUnused(anchor);
  context.count("blocks");
}

/** Whether there are stores from the node numbered `known` on, as there are when legalization has split one. */
function hasNewStores({ nodes }: Dag, known: number): boolean {
  for (let id = known; id < nodes.length; id++) if (nodes[id].kind === "store" && !nodes[id].isDead) return true;
  return false;
}

/** The nodes of the block that was last seen, and how many there were. */
let seenNodes: readonly DagNode[] | null = null;
let seenCount = 0;

/** The `tokenfactor` pass. */
export const tokenfactor: DagPass<TokenFactorOptions> = defineDagPass((dag, context) => {
  const isRelaxed = dag.nodes === seenNodes && !hasNewStores(dag, seenCount);
  if (!isRelaxed && hasWork(dag.sort(), context.options["max-operands"])) relax(dag, context);
  seenNodes = dag.nodes;
  seenCount = dag.nodes.length;
});
