// The storage of a block's DAG. Nodes are hash-consed, when they are made and again whenever an operand changes, so
// two live shared nodes are never alike. A node that loses its last use is removed, and a plain load whose value is
// unused leaves the chain. One object serves block after block. Nothing here recurses.
import { type Block, type MetadataNode, type Type, types } from "../ir/index.ts";
import { hasDetail, isShared, leafKey, mix, NodeTable } from "./identity.ts";
import { type DagKind, DagTrait, dagKindCode } from "./kinds.ts";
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
  block: Block = null!;
  /** The chain that comes before everything. */
  entry: DagNode = null!;
  /** The terminator: the last one that was made. */
  root: DagNode = null!;
  /** The `export` nodes. With the root, they keep every other node alive. */
  exports: DagNode[] = [];
  /** Every node by its id, the dead ones too. */
  nodes: DagNode[] = [];
  /** The source location that new nodes get. */
  location: MetadataNode | undefined = undefined;
  listener: DagListener | null = null;
  private readonly table = new NodeTable();
  private sorted: DagNode[] | null = null;
  private readonly changedNodes: DagNode[] = [];
  private readonly unusedNodes: DagNode[] = [];

  /** Drops every node, and starts on `block`. */
  reset(block: Block): void {
    this.block = block;
    this.nodes = [];
    this.exports = [];
    this.table.clear();
    this.location = undefined;
    this.entry = this.node("entry", types.void);
    this.root = this.entry;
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
    const code = dagKindCode(kind);
    const isSharable = (code & DagTrait.Unique) === 0 && (kind !== "load" || isPlain(detail));
    let key = 0;
    if (isSharable) {
      key = leafKey(code, type, immediate, detail);
      if (a !== null) key = mix(key, a.id);
      if (b !== null) key = mix(key, b.id);
      if (c !== null) key = mix(key, c.id);
      const { table, nodes } = this;
      const count = a === null ? 0 : b === null ? 1 : c === null ? 2 : 3;
      for (let step = 0, id = table.probe(key, 0); id >= 0; id = table.probe(key, ++step)) {
        const known = nodes[id];
        if (known.code !== code || known.type !== type || known.immediate !== immediate || known.isDead) continue;
        if (known.operandCount !== count || (a !== null && known.use0!.value !== a)) continue;
        if ((b !== null && known.use1!.value !== b) || (c !== null && known.use2!.value !== c)) continue;
        if (!hasDetail(known, detail)) continue;
        known.flags &= flags;
        return known;
      }
    }
    const node = new DagNode(kind, code, type, this.nodes.length, flags, immediate, detail, this.location);
    if (a !== null) node.pushOperand(a);
    if (b !== null) node.pushOperand(b);
    if (c !== null) node.pushOperand(c);
    this.nodes.push(node);
    if (isSharable) this.table.add(key, node, this.nodes);
    return this.admit(node);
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
    if (operands.length <= 3)
      return this.node(kind, type, operands[0], operands[1], operands[2], flags, detail, immediate);
    const node = new DagNode(kind, dagKindCode(kind), type, this.nodes.length, flags, immediate, detail, this.location);
    for (let i = 0; i < operands.length; i++) node.pushOperand(operands[i]);
    this.nodes.push(node);
    const known = isShared(node) ? this.table.findOrAdd(node, this.nodes) : undefined;
    if (known === undefined) return this.admit(node);
    this.nodes.pop();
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
    node.results ??= [];
    node.results[index] ??= this.node("result", type, node, null, null, 0, null, index);
    return node.results[index];
  }

  private admit(node: DagNode): DagNode {
    this.sorted = null;
    if (node.kind === "export") this.exports.push(node);
    else if ((node.code & DagTrait.Pinned) !== 0) this.root = node;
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
    this.remove(node);
    this.settle();
  }

  /** Removes `node` if nothing uses it, and then whatever only it needed. */
  removeIfUnused(node: DagNode): void {
    this.unusedNodes.push(node);
    this.settle();
  }

  private moveUse(use: DagUse, value: DagNode): void {
    use.unlink();
    use.link(value);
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
      if (node.kind === "load" && node.isSimpleAccess) this.moveChainUses(node, node.operand(0));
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
    return (node.code & DagTrait.Pinned) !== 0 && (node === this.root || !node.isChained);
  }

  private remove(node: DagNode): void {
    node.isDead = true;
    this.sorted = null;
    if (node.kind === "result") node.operand(0).results![node.immediate] = undefined;
    for (let i = 0; i < node.operandCount; i++) {
      const use = node.operandUse(i);
      use.unlink();
      if (use.value.useCount === 0) this.unusedNodes.push(use.value);
    }
    this.listener?.removed(node);
  }

  /**
   * Removes the unused nodes and lists the rest, operands before users: the entry, each export, and last the root.
   * Each node's `order` becomes its index, and its `hash` is refreshed. The list is kept until the DAG changes.
   */
  sort(): readonly DagNode[] {
    if (this.sorted === null) {
      this.sweep();
      const sorted = [this.entry];
      this.entry.order = 0;
      for (let i = 0; i < this.exports.length; i++) appendInPostorder(this.exports[i], sorted);
      appendInPostorder(this.root, sorted);
      this.sorted = sorted;
    } else {
      for (let i = 0; i < this.sorted.length; i++) this.sorted[i].order = i;
    }
    return this.sorted;
  }

  private sweep(): void {
    const { nodes, exports } = this;
    for (let i = 0; i < nodes.length; i++) {
      const node = nodes[i];
      node.order = UNVISITED;
      if (node.useCount > 0 || node.isDead) continue;
      if (node.firstDependent === null || node.kind === "load") this.unusedNodes.push(node);
    }
    const known = nodes.length;
    this.settle();
    for (let i = known; i < nodes.length; i++) nodes[i].order = UNVISITED;
    let kept = 0;
    for (let i = 0; i < exports.length; i++) if (!exports[i].isDead) exports[kept++] = exports[i];
    if (kept < exports.length) exports.length = kept;
  }
}

const isPlain = (detail: DagDetail): boolean => {
  const memory = detail as DagNode["memory"];
  return !memory.isVolatile && memory.ordering === "none";
};

/** While a node is on the path, `UNVISITED - 1 - order` is the next operand to look at. */
const UNVISITED = -1;
const path: DagNode[] = [];

function appendInPostorder(start: DagNode, sorted: DagNode[]): void {
  if (start.order !== UNVISITED) return;
  let node: DagNode | undefined = start;
  start.order--;
  while (node !== undefined) {
    const next: number = UNVISITED - 1 - node.order;
    if (next === node.operandCount) {
      node.order = sorted.push(node) - 1;
      node.cachedHash = -1;
      node = path.pop();
      continue;
    }
    node.order--;
    const operand: DagNode = node.operandUse(next).value;
    if (operand.order === UNVISITED) {
      operand.order--;
      path.push(node);
      node = operand;
    } else if (operand.order < 0) {
      path.length = 0;
      throw new TypeError(`the DAG has a cycle through a ${operand.kind}`);
    }
  }
}
