// The storage of a block's DAG. Nodes are hash-consed, when they are made and again whenever an operand changes, so
// two live shared nodes are never alike. A node that loses its last use is removed, and a plain load whose value is
// unused leaves the chain. One object serves block after block. Nothing here recurses.
import { type Block, type MetadataNode, type Type, types } from "../ir/index.ts";
import type { Mutable } from "../ir/value.ts";
import { isShared, NodeTable } from "./identity.ts";
import { type DagKind, DagTrait, dagKindIndex, KIND_TRAITS } from "./kinds.ts";
import { type DagDetail, DagNode, type DagUse } from "./node.ts";

/** Is told of each change to a DAG. It must not change the DAG while it is being told. */
export interface DagListener {
  created(node: DagNode): void;
  /** One of its operands is now another node. */
  changed(node: DagNode): void;
  /** It has been removed, so each of its operands has lost a use. */
  removed(node: DagNode): void;
}

/** The nodes of a block, and the edits that keep them consistent. {@link Dag} adds the makers of common nodes. */
export class DagGraph {
  readonly block: Block = null!;
  /** The chain that comes before everything. */
  readonly entry: DagNode = newEntry();
  /** The terminator: the last one that was made. */
  readonly root: DagNode = null!;
  /** The `export` nodes. With the root, they keep every other node alive. */
  readonly exports: DagNode[] = [];
  /** Every live node by its id. In the place of a removed one is a node that `isDead`. */
  readonly nodes: DagNode[] = [];
  /** The source location that new nodes get. */
  location: MetadataNode | undefined = undefined;
  /** @internal */
  listener: DagListener | null = null;
  /** If there is a map here, it is told what takes the place of each value. */
  replacements: Map<DagNode, DagNode> | null = null;
  private readonly table = new NodeTable();
  private sorted: DagNode[] | null = null;
  /** @internal */
  protected changes = 0;
  private hasDeadExports = false;
  private readonly changedNodes: DagNode[] = [];
  private readonly unusedNodes: DagNode[] = [];
  private readonly path: DagNode[] = [];

  /** Grows with every change, and from each block to the next. Reading it sorts the nodes. */
  get version(): number {
    this.sort();
    return this.changes;
  }

  /** Drops every node, and starts on `block`. */
  reset(block: Block): void {
    const self = this as Mutable<DagGraph>;
    const { entry } = this;
    this.table.clear(this.nodes.length);
    self.block = block;
    self.nodes = [entry];
    self.exports = [];
    this.sorted = null;
    this.location = undefined;
    self.root = entry;
    (entry as Mutable<DagNode>).firstDependent = null;
  }

  /** The node with up to three operands, as it is asked for. If one exists already, it keeps the flags that both have. */
  node(
    kind: DagKind,
    type: Type,
    a: DagNode | null = null,
    b: DagNode | null = null,
    c: DagNode | null = null,
    flags = 0,
    detail: DagDetail = null,
    immediate = 0,
  ): DagNode {
    const { table, nodes } = this;
    const kindIndex = dagKindIndex(kind);
    const traits = KIND_TRAITS[kindIndex];
    const isSharable = (traits & DagTrait.Unique) === 0 && (kind !== "load" || isPlain(detail));
    const known = isSharable ? table.find(nodes, kindIndex, type, a, b, c, detail, immediate) : undefined;
    if (known !== undefined) {
      known.flags &= flags;
      return known;
    }
    const id = nodes.length;
    const node = new DagNode(kind, kindIndex, type, a, b, c, flags, detail, immediate, id, this.location);
    nodes[id] = node;
    if (isSharable) table.addMissing(id, nodes);
    return this.admit(node, traits);
  }

  /** As {@link node}, with any number of operands. */
  nodeOf(
    kind: DagKind,
    type: Type,
    operands: readonly DagNode[],
    flags = 0,
    detail: DagDetail = null,
    immediate = 0,
  ): DagNode {
    const count = operands.length;
    const a = count > 0 ? operands[0] : null;
    const b = count > 1 ? operands[1] : null;
    const c = count > 2 ? operands[2] : null;
    if (count <= 3) return this.node(kind, type, a, b, c, flags, detail, immediate);
    const { nodes, location } = this;
    const kindIndex = dagKindIndex(kind);
    const node = new DagNode(kind, kindIndex, type, a, b, c, flags, detail, immediate, nodes.length, location);
    node.addFurtherOperands(operands);
    nodes.push(node);
    const known = isShared(node) ? this.table.findOrAdd(node, nodes) : undefined;
    if (known === undefined) return this.admit(node, KIND_TRAITS[kindIndex]);
    nodes.pop();
    for (let i = 0; i < operands.length; i++) node.operandUse(i).unlink();
    known.flags &= flags;
    return known;
  }

  /** A node like `node`, with other operands and perhaps another type. */
  copy(node: DagNode, operands: readonly DagNode[], type: Type = node.type): DagNode {
    return this.nodeOf(node.kind, type, operands, node.flags, node.detail, node.immediate);
  }

  /** The result of `node` numbered `index`, which has `type`. */
  result(node: DagNode, index: number, type: Type): DagNode {
    if (index === 0) return node;
    const result = node.result(index) ?? this.node("result", type, node, null, null, 0, null, index);
    node.results ??= [undefined, undefined];
    node.results[index] = result;
    return result;
  }

  private admit(node: DagNode, traits: number): DagNode {
    this.sorted = null;
    if ((traits & DagTrait.Pinned) !== 0) {
      if (node.isChained) (this as Mutable<DagGraph>).root = node;
      else this.exports.push(node);
    }
    this.listener?.created(node);
    return node;
  }

  /** Makes every use of the first result of `node` a use of `value`, which must not depend on that result. */
  replaceValue(node: DagNode, value: DagNode): void {
    this.moveValueUses(node, value);
    this.settle();
  }

  /** Makes whatever is chained after `node` come after `chain` instead. */
  replaceChain(node: DagNode, chain: DagNode): void {
    this.moveChainUses(node, chain);
    this.settle();
  }

  /** Replaces every result of `node`, and `node` as a chain, with those of `other`. */
  replaceNode(node: DagNode, other: DagNode): void {
    this.moveAllUses(node, other);
    this.settle();
  }

  /** Replaces the results of `node` one by one, and `node` as a chain if one is given, all in one step. */
  replaceResults(node: DagNode, values: readonly (DagNode | undefined)[], chain?: DagNode): void {
    for (let i = 0; i < values.length; i++) {
      const old = node.result(i);
      const value = values[i];
      if (old !== undefined && value !== undefined) this.moveValueUses(old, value);
    }
    if (chain !== undefined) this.moveChainUses(node, chain);
    this.settle();
  }

  /** Changes one operand. `node` dies if that makes it like another. */
  setOperand(node: DagNode, index: number, value: DagNode): void {
    const use = node.operandUse(index);
    if (use.value === value) return;
    this.unusedNodes.push(use.value);
    this.moveUse(use, value);
    this.settle();
  }

  /** Removes an `export`, and whatever only it needed. */
  removeExport(node: DagNode): void {
    this.hasDeadExports = true;
    this.remove(node);
    this.settle();
  }

  /** Removes `node` if nothing uses it, and then whatever only it needed. */
  removeIfUnused(node: DagNode): void {
    this.unusedNodes.push(node);
    this.settle();
  }

  private moveUse(use: DagUse, value: DagNode): void {
    use.moveTo(value);
    this.sorted = null;
    if (isShared(use.user)) this.changedNodes.push(use.user);
    this.listener?.changed(use.user);
  }

  private moveValueUses(node: DagNode, value: DagNode): void {
    if (node === value) return;
    if (node.useCount > 0 && node.type !== value.type) {
      throw new TypeError(
        `cannot replace a ${node.kind} of type ${node.type} with a ${value.kind} of type ${value.type}`,
      );
    }
    this.replacements?.set(node, value);
    while (node.firstUse !== null) this.moveUse(node.firstUse, value);
    this.unusedNodes.push(node);
  }

  private moveChainUses(node: DagNode, chain: DagNode): void {
    if (node === chain) return;
    for (let use = node.firstDependent; use !== null; ) {
      const { next } = use;
      if (use.user.kind !== "result") this.moveUse(use, chain);
      use = next;
    }
    this.unusedNodes.push(node);
  }

  private moveAllUses(node: DagNode, other: DagNode): void {
    if (node === other) return;
    this.moveValueUses(node, other);
    for (let i = 1; node.results !== null && i < node.results.length; i++) {
      const result = node.results[i];
      if (result !== undefined) this.moveValueUses(result, this.result(other, i, result.type));
    }
    this.moveChainUses(node, other);
  }

  /** Merges the nodes that have become alike, and then removes those that have become unused. */
  private settle(): void {
    const { changedNodes, unusedNodes } = this;
    for (;;) {
      const changed = changedNodes.pop();
      if (changed !== undefined) {
        if (!changed.isDead) this.share(changed);
        continue;
      }
      const node = unusedNodes.pop();
      if (node === undefined) return;
      if (node.isDead || node.useCount > 0 || this.isPinned(node)) continue;
      if (node.kind === "load" && node.isSimpleAccess) this.moveChainUses(node, node.operand0);
      if (node.firstDependent === null) this.remove(node);
    }
  }

  private share(node: DagNode): void {
    const known = this.table.findOrAdd(node, this.nodes);
    if (known === undefined) return;
    known.flags &= node.flags;
    this.moveAllUses(node, known);
    // It dies at once, so that no later lookup finds it in place of the node that stays.
    for (const result of node.results ?? []) if (result !== undefined) this.remove(result);
    this.remove(node);
  }

  private isPinned(node: DagNode): boolean {
    return (KIND_TRAITS[node.kindIndex] & DagTrait.Pinned) !== 0 && (node === this.root || !node.isChained);
  }

  private remove(node: DagNode): void {
    (node as Mutable<DagNode>).isDead = true;
    this.sorted = null;
    if (node.kind === "result") node.operand0.results![node.immediate] = undefined;
    for (let i = 0; i < node.operandCount; i++) {
      const use = node.operandUse(i);
      use.unlink();
      if (use.value.useCount === 0) this.unusedNodes.push(use.value);
    }
    // What is left of it must not keep memory, for a huge block loses more nodes than it ends with.
    node.use0 = node.use1 = node.use2 = null;
    this.nodes[node.id] = REMOVED;
    this.listener?.removed(node);
  }

  /**
   * Removes the unused nodes and lists the rest, operands before users: the entry, each export, and last the root.
   * Each node's `order` becomes its index, and its `hash` is refreshed. The list is kept until the DAG changes.
   */
  sort(): readonly DagNode[] {
    if (this.sorted !== null) return this.sorted;
    this.sweep();
    const { entry, exports, path } = this;
    const sorted = [entry];
    for (let i = 0; i < exports.length; i++) appendInPostorder(exports[i], sorted, path);
    if (this.root !== entry) appendInPostorder(this.root, sorted, path);
    this.sorted = sorted;
    this.changes++;
    return sorted;
  }

  /** Removes the unused nodes, and marks the others as unvisited. */
  private sweep(): void {
    const { nodes, root, unusedNodes } = this;
    const known = nodes.length;
    for (let id = 1; id < known; id++) {
      const node = nodes[id];
      node.order = UNVISITED;
      node.cachedHash = -1;
      if (node.useCount > 0 || node === root || node.kind === "export" || node === REMOVED) continue;
      if (node.firstDependent === null || node.kind === "load") unusedNodes.push(node);
    }
    if (this.hasDeadExports) (this as Mutable<DagGraph>).exports = this.exports.filter((node) => !node.isDead);
    this.hasDeadExports = false;
    if (unusedNodes.length === 0) return;
    this.settle();
    for (let id = known; id < nodes.length; id++) nodes[id].order = UNVISITED;
  }
}

const newEntry = (): DagNode =>
  new DagNode("entry", dagKindIndex("entry"), types.void, null, null, null, 0, null, 0, 0, undefined);

const REMOVED = newEntry();
(REMOVED as Mutable<DagNode>).isDead = true;

const isPlain = (detail: DagDetail): boolean => {
  const memory = detail as DagNode["memory"];
  return !memory.isVolatile && memory.ordering === "none";
};

const UNVISITED = -1;
/** The `order` of a node on the path. It falls by one for each visited operand past the third. */
const ON_PATH = -2;

function appendInPostorder(start: DagNode, sorted: DagNode[], path: DagNode[]): void {
  let count = sorted.length;
  let depth = 0;
  let node = start;
  start.order = ON_PATH;
  for (;;) {
    let next: DagNode | null = node.operand0;
    if (next.order >= 0) {
      next = node.operand1;
      if (next !== null && next.order >= 0) {
        next = node.operand2;
        if (next !== null && next.order >= 0) next = node.moreUses === null ? null : unplacedFurtherOperand(node);
      }
    }
    if (next === null) {
      node.order = count;
      sorted[count++] = node;
      if (depth === 0) break;
      node = path[--depth];
    } else if (next.operandCount === 0) {
      next.order = count;
      sorted[count++] = next;
    } else if (next.order === UNVISITED) {
      next.order = ON_PATH;
      path[depth++] = node;
      node = next;
    } else throw new TypeError(`the DAG has a cycle through a ${next.kind}`);
  }
}

function unplacedFurtherOperand(node: DagNode): DagNode | null {
  const uses = node.moreUses!;
  for (let i = ON_PATH - node.order; i < uses.length; i++) {
    if (uses[i].value.order >= 0) continue;
    node.order = ON_PATH - i;
    return uses[i].value;
  }
  return null;
}
