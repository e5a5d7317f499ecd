// When two nodes are the same node, and the table that finds out. There are two hashes. The table's key mixes the ids
// of the operands, so it changes only when the node itself does. The structural hash mixes their structural hashes and
// nothing that depends on what was made first, so ties that are broken by it ignore how the input was ordered.
import type { Constant, Type } from "../ir/index.ts";
import type { DagMemory } from "./details.ts";
import { DagTrait } from "./kinds.ts";
import type { DagDetail, DagNode } from "./node.ts";

/** @internal */
export function mix(hash: number, value: number): number {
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
  return mix(mix(node.code * 521 + hashType(node.type), node.immediate), hashDetail(node));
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

/** @internal The part of a node's key that does not depend on its operands. */
export function leafKey(code: number, type: Type, immediate: number, detail: DagDetail): number {
  const identity = (code & DagTrait.NamesConstant) !== 0 ? Math.imul((detail as Constant).id, 7919) : 0;
  return mix(code * 521 + type.id, immediate ^ identity);
}

/** @internal Whether a node may stand for every other that is like it. */
export function isShared(node: DagNode): boolean {
  return (node.code & DagTrait.Unique) === 0 && (node.kind !== "load" || node.isSimpleAccess);
}

/** @internal Whether `node`, which is shared, holds what amounts to `detail`. */
export function hasDetail(node: DagNode, detail: DagDetail): boolean {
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
  let key = leafKey(node.code, node.type, node.immediate, node.detail);
  for (let i = 0; i < node.operandCount; i++) key = mix(key, node.operand(i).id);
  return key;
}

const INITIAL_SLOTS = 128;

/**
 * @internal The shared nodes, by open addressing. Nothing is ever deleted: a probe compares what a node holds now, so
 * the entry of one that has died or changed does no harm, and growing the table drops it.
 */
export class NodeTable {
  /** A node's id plus one, or zero. */
  private slots = new Int32Array(INITIAL_SLOTS);
  private used = 0;

  clear(): void {
    if (this.slots.length > 4 * INITIAL_SLOTS) this.slots = new Int32Array(INITIAL_SLOTS);
    else this.slots.fill(0);
    this.used = 0;
  }

  /** The id of the node `step` places along the probe for `key`, or -1 at its end. */
  probe(key: number, step: number): number {
    return this.slots[(key + step) & (this.slots.length - 1)] - 1;
  }

  add(key: number, node: DagNode, nodes: readonly DagNode[]): void {
    this.put(key, node.id, nodes);
    if (this.used * 2 <= this.slots.length) return;
    this.slots = new Int32Array(2 ** (34 - Math.clz32(nodes.length)));
    this.used = 0;
    for (const other of nodes) if (!other.isDead && isShared(other)) this.put(keyOf(other), other.id, nodes);
  }

  /** Another live node that is like `node`. If there is none, `node` is entered under its present key. */
  findOrAdd(node: DagNode, nodes: readonly DagNode[]): DagNode | undefined {
    const key = keyOf(node);
    for (let step = 0, id = this.probe(key, 0); id >= 0; id = this.probe(key, ++step)) {
      if (id !== node.id && areAlike(nodes[id], node)) return nodes[id];
    }
    this.add(key, node, nodes);
    return undefined;
  }

  /** It takes the place of a dead node, or one that dies and is made again would lengthen its probe each time. */
  private put(key: number, id: number, nodes: readonly DagNode[]): void {
    const { slots } = this;
    const mask = slots.length - 1;
    let slot = key & mask;
    while (slots[slot] !== 0 && !nodes[slots[slot] - 1].isDead) slot = (slot + 1) & mask;
    if (slots[slot] === 0) this.used++;
    slots[slot] = id + 1;
  }
}

function areAlike(a: DagNode, b: DagNode): boolean {
  if (a.isDead || a.code !== b.code || a.type !== b.type || a.immediate !== b.immediate) return false;
  if (a.operandCount !== b.operandCount || !hasDetail(a, b.detail)) return false;
  for (let i = 0; i < a.operandCount; i++) if (a.operand(i) !== b.operand(i)) return false;
  return true;
}
