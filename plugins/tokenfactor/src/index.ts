/**
 * Rebuilds the memory order of a block. Its effects are taken in an order that the old chains allow, cut at barriers
 * into stretches, and each stretch is chained again by what may alias. Every old token factor goes, so none stays
 * nested, repeated or too wide, and none is ever searched or rehashed: the time is linear, but for sorting by address.
 */
import { type Dag, type DagNode, type DagPass, defineDagPass, type PassContext } from "@ordo/core";
import { Factors, type TokenFactorOptions } from "./factors.ts";
import { areNeighbours, storesPiece } from "./merge-stores.ts";
import { Stretch } from "./stretch.ts";

export type { Shape, TokenFactorOptions } from "./factors.ts";

/** So few accesses gain too little from freedom to pay for it, unless they can merge. */
const FEW_ACCESSES = 3;

/** The entry, two addresses, two stores of one value, and the terminator. */
const FEWEST_NODES = 7;

/** Larger accesses are barriers, which bounds the cells that one access covers. */
const LARGEST_ACCESS = 256;

function isMovable(node: DagNode): boolean {
  if (node.kind !== "load" && node.kind !== "store") return false;
  const { isVolatile, ordering, size } = node.memory;
  return !isVolatile && ordering === "none" && size <= LARGEST_ACCESS;
}

/** Whether some stretch has an order to relax. Most blocks end here, having allocated nothing. */
function hasWork(nodes: readonly DagNode[], cap: number): boolean {
  const few = cap < FEW_ACCESSES ? cap : FEW_ACCESSES;
  let accesses = 0;
  let piece: DagNode | null = null;
  let earlierPiece: DagNode | null = null;
  let hasOrder = false;
  for (let i = 1; i < nodes.length; i++) {
    const node = nodes[i];
    if (!node.isChained) continue;
    if (!isMovable(node)) {
      if (accesses > few && (hasOrder || node.operand0.kind === "tokenfactor")) return true;
      accesses = 0;
      piece = earlierPiece = null;
      hasOrder = false;
      continue;
    }
    accesses++;
    if (node.kind === "load") continue;
    hasOrder = true;
    if (!storesPiece(node)) continue;
    if (piece !== null && (areNeighbours(piece, node) || (earlierPiece !== null && areNeighbours(earlierPiece, node))))
      return true;
    earlierPiece = piece;
    piece = node;
  }
  return false;
}

function relax(dag: Dag, nodes: readonly DagNode[], context: PassContext<TokenFactorOptions>): void {
  const effects: DagNode[] = [];
  for (let i = 1; i < nodes.length; i++) if (nodes[i].isChained) effects.push(nodes[i]);
  // The anchor keeps every effect alive while the chains are apart, and follows loads that merge.
  const anchor = dag.tokenFactor(effects);
  const factors = new Factors(dag, context.options, context);
  const placed = new Set<DagNode>();
  let last = dag.entry;
  let stretch: Stretch | null = null;
  for (let i = 0; i < effects.length; i++) {
    const effect = anchor.operandUse(i);
    const isAccess = isMovable(effect.value);
    if (stretch !== null && !(isAccess && stretch.hasRoomFor(effect.value))) {
      stretch.isCut = isAccess;
      last = stretch.relax(dag, last, factors, placed, context);
      stretch = null;
    }
    if (isAccess) {
      stretch ??= new Stretch();
      stretch.add(effect);
    } else {
      dag.setOperand(effect.value, 0, last);
      last = effect.value;
    }
  }
  dag.removeIfUnused(anchor);
  context.count("blocks");
}

/** Whether there are stores from the node numbered `known` on, as there are when legalization has split one. */
function hasNewStores(nodes: readonly DagNode[], known: number): boolean {
  for (let id = known; id < nodes.length; id++) if (nodes[id].kind === "store" && !nodes[id].isDead) return true;
  return false;
}

/** The `tokenfactor` pass. */
export const tokenfactor: DagPass<TokenFactorOptions> = defineDagPass((dag, context) => {
  const { nodes } = dag;
  if (nodes.length < FEWEST_NODES || (dag.isLegalized && !hasNewStores(nodes, dag.firstLegalizedId))) return;
  const sorted = dag.sort();
  if (hasWork(sorted, context.options["max-operands"])) relax(dag, sorted, context);
});
