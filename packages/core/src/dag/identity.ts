// When two nodes are the same node, and the table that finds out. There are two hashes. The table's key mixes the ids
// of the operands, so it changes only when the node itself does. The structural hash mixes their structural hashes and
// nothing that depends on what was made first, so ties that are broken by it ignore how the input was ordered.
import type { Constant, Type } from "../ir/index.ts";
import type { DagMemory } from "./details.ts";
import { DagTrait, KIND_TRAITS } from "./kinds.ts";
import type { DagDetail, DagNode } from "./node.ts";

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x2c1b3c6d) + 0x1b873593;
  return (product ^ (product >>> 15)) & 0x3fffffff;
}

function hashText(text: string): number {
  let hash = text.length;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  return hash;
}

function hashConstant(constant: Constant): number {
  switch (constant.kind) {
    case "int":
      return Number.isNaN(constant.small) ? Number(constant.value % 0x3fffffddn) : constant.small | 0;
    case "float":
      return Number(constant.bits % 0x3fffffddn);
    case "aggregate":
      return constant.elements.reduce((hash, element) => mix(hash, hashConstant(element)), 0);
    default:
      return 0;
  }
}

const hashType = (type: Type): number => (type.kind === "vector" ? type.length * 257 + type.element.bits : type.bits);

function hashDetail(node: DagNode): number {
  const { detail } = node;
  if (detail === null) return 0;
  if (typeof detail === "string") return hashText(detail);
  switch (node.kind) {
    case "int":
    case "float":
    case "aggregate":
      return hashConstant(node.constant);
    case "global":
      return hashText(node.global.name);
    case "shufflevector":
      return node.mask.reduce(mix, 0);
    case "load":
    case "store":
      return node.memory.size;
    default:
      return 0;
  }
}

function ownHash(node: DagNode): number {
  return mix(mix(node.kindIndex * 521 + hashType(node.type), node.immediate), hashDetail(node));
}

function hashOverOperands(node: DagNode): number {
  const count = node.operandCount;
  const unordered = node.kind === "tokenfactor" ? count : node.isCommutative ? 2 : 0;
  let sum = 0;
  for (let i = 0; i < unordered; i++) sum = (sum + node.operand(i).cachedHash) | 0;
  let hash = mix(ownHash(node), sum);
  for (let i = unordered; i < count; i++) hash = mix(hash, node.operand(i).cachedHash);
  return hash;
}

/** @internal Computes the structural hash of `node`, and first those that are not known below it. */
export function structuralHash(node: DagNode): number {
  const pending = [node];
  while (pending.length > 0) {
    const depth = pending.length;
    const next = pending[depth - 1];
    if (next.cachedHash < 0) {
      for (let i = 0; i < next.operandCount; i++) if (next.operand(i).cachedHash < 0) pending.push(next.operand(i));
      if (pending.length > depth) continue;
      next.cachedHash = hashOverOperands(next);
    }
    pending.pop();
  }
  return node.cachedHash;
}

/** The key of a node with these parts. Operands past the third are mixed in afterwards. */
function keyOfParts(
  kindIndex: number,
  type: Type,
  a: DagNode | null,
  b: DagNode | null,
  c: DagNode | null,
  detail: DagDetail,
  immediate: number,
): number {
  let key = (kindIndex * 521 + type.id * 67 + immediate) | 0;
  if (a !== null) {
    key ^= a.id << 8;
    if (b !== null) key = Math.imul(key, 0x2c1b3c6d) ^ b.id;
    if (c !== null) key = Math.imul(key, 0x2c1b3c6d) ^ c.id;
  } else if ((KIND_TRAITS[kindIndex] & DagTrait.NamesConstant) !== 0) key ^= (detail as Constant).id << 8;
  key = Math.imul(key ^ (key >> 16), 0x2c1b3c6d);
  return key ^ (key >> 15);
}

/** A node is hashed again whenever an operand changes, which for a very long vector would be quadratic. */
const MOST_SHARED_OPERANDS = 256;

/** @internal Whether a node may stand for every other that is like it. */
export function isShared(node: DagNode): boolean {
  if (node.operandCount > MOST_SHARED_OPERANDS) return false;
  return (KIND_TRAITS[node.kindIndex] & DagTrait.Unique) === 0 && (node.kind !== "load" || node.isSimpleAccess);
}

/** Whether `node`, which is shared, holds what amounts to `detail`. */
function hasDetail(node: DagNode, detail: DagDetail): boolean {
  if (node.detail === detail) return true;
  if (node.kind === "load") {
    const a = node.memory;
    const b = detail as DagMemory;
    return (
      a.type === b.type && a.addressSpace === b.addressSpace && (a.type === node.type || a.extension === b.extension)
    );
  }
  const list = node.detail;
  return Array.isArray(list) && list.every((item, i) => item === (detail as readonly unknown[])[i]);
}

function keyOf(node: DagNode): number {
  const { kindIndex, type, operand0, operand1, operand2, detail, immediate } = node;
  let key = keyOfParts(kindIndex, type, operand0, operand1, operand2, detail, immediate);
  for (let i = 3; i < node.operandCount; i++) key = mix(key, node.operand(i).id);
  return key;
}

const INITIAL_SLOTS = 256;
const GREATEST_BASE = 2 ** 30;

/**
 * @internal The shared nodes, by open addressing. Nothing is ever deleted: a probe compares what a node holds now, so
 * the entry of one that has died or changed does no harm, and growing the table drops it.
 */
export class NodeTable {
  /** A node's id plus `base`. Anything less is an empty slot, so raising `base` empties them all. */
  private slots: number[] = new Array(INITIAL_SLOTS).fill(0);
  private base = 1;
  /** One less than the number of slots that are in service. */
  private mask = INITIAL_SLOTS - 1;
  private used = 0;
  /** Where the last search that found nothing would have the node go. */
  private vacancy = 0;

  /** Forgets the nodes, whose ids are below `idLimit`. */
  clear(idLimit: number): void {
    this.base += idLimit;
    this.mask = INITIAL_SLOTS - 1;
    this.used = 0;
    if (this.base < GREATEST_BASE) return;
    this.slots.fill(0);
    this.base = 1;
  }

  /** The live node with these parts, if there is one. If not, {@link addMissing} can enter it. */
  find(
    nodes: readonly DagNode[],
    kindIndex: number,
    type: Type,
    a: DagNode | null,
    b: DagNode | null,
    c: DagNode | null,
    detail: DagDetail,
    immediate: number,
  ): DagNode | undefined {
    const { slots, base, mask } = this;
    let slot = keyOfParts(kindIndex, type, a, b, c, detail, immediate) & mask;
    let vacancy = -1;
    for (let id = slots[slot] - base; id >= 0; id = slots[slot] - base) {
      const known = nodes[id];
      // A node takes the place of a dead one, or one that dies and is made again would lengthen its probe each time.
      if (known.isDead) vacancy = slot;
      else if (known.kindIndex === kindIndex && known.operand0 === a && known.operand1 === b && known.operand2 === c) {
        const isAlike = known.type === type && known.immediate === immediate && known.moreUses === null;
        if (isAlike && hasDetail(known, detail)) return known;
      }
      slot = (slot + 1) & mask;
    }
    this.vacancy = vacancy < 0 ? slot : vacancy;
    return undefined;
  }

  /** Enters the node that the last search missed. It is among `nodes` by now. */
  addMissing(id: number, nodes: readonly DagNode[]): void {
    const { slots, base, vacancy } = this;
    const wasEmpty = slots[vacancy] < base;
    slots[vacancy] = id + base;
    if (wasEmpty && ++this.used * 2 > this.mask) this.grow(nodes);
  }

  /** Another live node that is like `node`. If there is none, `node` is entered under its present key. */
  findOrAdd(node: DagNode, nodes: readonly DagNode[]): DagNode | undefined {
    const { slots, base, mask } = this;
    let slot = keyOf(node) & mask;
    let vacancy = -1;
    for (; slots[slot] >= base; slot = (slot + 1) & mask) {
      const known = nodes[slots[slot] - base];
      if (known.isDead) vacancy = slot;
      else if (known !== node && areAlike(known, node)) return known;
    }
    this.vacancy = vacancy < 0 ? slot : vacancy;
    this.addMissing(node.id, nodes);
    return undefined;
  }

  private grow(nodes: readonly DagNode[]): void {
    this.clear(nodes.length);
    const size = Math.max(INITIAL_SLOTS, 2 ** (34 - Math.clz32(nodes.length)));
    if (size > this.slots.length) this.slots = new Array(size).fill(0);
    this.mask = size - 1;
    const { slots, base, mask } = this;
    for (let id = 0; id < nodes.length; id++) {
      if (nodes[id].isDead || !isShared(nodes[id])) continue;
      let slot = keyOf(nodes[id]) & mask;
      while (slots[slot] >= base) slot = (slot + 1) & mask;
      slots[slot] = id + base;
      this.used++;
    }
  }
}

function areAlike(a: DagNode, b: DagNode): boolean {
  if (a.kindIndex !== b.kindIndex || a.type !== b.type || a.immediate !== b.immediate) return false;
  if (a.operandCount !== b.operandCount || !hasDetail(a, b.detail)) return false;
  for (let i = 0; i < a.operandCount; i++) if (a.operand(i) !== b.operand(i)) return false;
  return true;
}
