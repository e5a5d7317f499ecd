/**
 * Drops work on bits that nobody reads. A mask, a truncation, a shift or a narrow store demands only some bits of its
 * operand; that demand is pushed a few levels down, past operations that cannot change those bits. A node that others
 * use is skipped but never rebuilt, and no node is changed in place, so every known fact stays true.
 */
import { allOnes, bitLength, type Dag, type DagFacts, type DagNode } from "@ordo/core";

const MOST_DEPTH = 4;

const constantAmount = (shift: DagNode): number => {
  const { small } = shift.operand1;
  return small >= 0 && small < shift.type.bits ? small : -1;
};

class Demand {
  private readonly dag: Dag;
  private readonly facts: DagFacts;

  constructor(dag: Dag, facts: DagFacts) {
    this.dag = dag;
    this.facts = facts;
  }

  /** A node that equals `node` in the bits of `mask`. `isOwned` says that nothing else reaches it through its user. */
  simplified(node: DagNode, mask: bigint, depth: number, isOwned: boolean): DagNode {
    if (depth > MOST_DEPTH || node.operandCount === 0 || node.isChained) return node;
    const owns = isOwned && node.hasOneUse;
    const operand = this.equalOperand(node, mask);
    if (operand !== undefined) return this.simplified(operand, mask, depth + 1, owns);
    return owns ? this.rebuilt(node, mask, depth + 1) : node;
  }

  private equalOperand(node: DagNode, mask: bigint): DagNode | undefined {
    const { kind } = node;
    const { facts } = this;
    if (kind === "zext" || kind === "sext" || kind === "anyext") {
      const inner = node.operand0;
      const undoesTrunc = inner.kind === "trunc" && inner.operand0.type === node.type;
      return undoesTrunc && bitLength(mask) <= inner.type.bits ? inner.operand0 : undefined;
    }
    if (kind === "ashr" || kind === "lshr") {
      const inner = node.operand0;
      const undoesShift = inner.kind === "shl" && inner.operand1 === node.operand1 && constantAmount(node) >= 0;
      return undoesShift && bitLength(mask) <= node.type.bits - constantAmount(node) ? inner.operand0 : undefined;
    }
    if (kind !== "and" && kind !== "or" && kind !== "xor" && kind !== "add" && kind !== "sub") return undefined;
    const isSum = kind === "add" || kind === "sub";
    // Whole terms of a sum vanish only when high bits are dropped.
    if (isSum && bitLength(mask) === node.type.bits) return undefined;
    const relevant = isSum ? allOnes(bitLength(mask)) : mask;
    for (let kept = 0; kept < (kind === "sub" ? 1 : 2); kept++) {
      const dropped = node.operand(1 - kept);
      if (dropped.kind === "register") continue;
      const other = facts.knownBits(dropped);
      if (other.isUnknown) continue;
      const neutral = kind === "and" ? other.one | facts.zeros(node.operand(kept)) : other.zero;
      if ((relevant & ~neutral) === 0n) return node.operand(kept);
    }
    return undefined;
  }

  /** `node` over operands that are simplified for what it demands of them. Its flags no longer hold then. */
  rebuilt(node: DagNode, mask: bigint, depth: number): DagNode {
    const { dag } = this;
    const { kind, type } = node;
    switch (kind) {
      case "and":
        return this.binary(node, node.operand1.kind === "int" ? mask & node.operand1.value : mask, mask, depth);
      case "or":
      case "xor":
        return this.binary(node, mask, mask, depth);
      case "add":
      case "sub":
      case "mul":
        return this.binary(node, allOnes(bitLength(mask)), allOnes(bitLength(mask)), depth);
      case "shl":
      case "lshr":
      case "ashr":
        return constantAmount(node) < 0 ? node : this.shift(node, mask, depth);
      case "select": {
        const ifTrue = node.operand1;
        const isMask = ifTrue.kind === "int" && (ifTrue.value & mask) === mask && node.operand2.small === 0;
        return isMask && mask > 1n ? dag.cast("sext", node.operand0, type) : node;
      }
      case "trunc":
      case "anyext":
      case "zext":
      case "sext": {
        const source = node.operand0;
        const needsExtension = bitLength(mask) > source.type.bits;
        if (kind === "sext" && needsExtension) return node;
        const narrow = this.simplified(source, mask & allOnes(source.type.bits), depth, true);
        const isFree = kind === "trunc" || needsExtension || source.type.bits === 1 || source.kind === "load";
        const next = isFree ? kind : "anyext";
        return narrow === source && next === kind ? node : dag.node(next, type, narrow);
      }
      default:
        return node;
    }
  }

  private binary(node: DagNode, leftMask: bigint, rightMask: bigint, depth: number): DagNode {
    const left = this.simplified(node.operand0, leftMask, depth, true);
    const right = this.simplified(node.operand1, rightMask, depth, true);
    return left === node.operand0 && right === node.operand1 ? node : this.dag.binary(node.kind, left, right);
  }

  private shift(node: DagNode, mask: bigint, depth: number): DagNode {
    const { bits } = node.type;
    const amount = BigInt(constantAmount(node));
    const moved = node.kind === "shl" ? mask >> amount : mask << amount;
    const readsSign = node.kind === "ashr" && bitLength(moved) > bits;
    const kind = node.kind === "ashr" && !readsSign ? "lshr" : node.kind;
    const demanded = BigInt.asUintN(bits, moved) | (readsSign ? 1n << BigInt(bits - 1) : 0n);
    const source = this.simplified(node.operand0, demanded, depth, true);
    return source === node.operand0 && kind === node.kind ? node : this.dag.binary(kind, source, node.operand1);
  }
}

/** Returns what replaces the node, or the node itself if it was changed in place. */
export function simplifyDemandedBits(dag: Dag, facts: DagFacts, node: DagNode): DagNode | undefined {
  const { kind } = node;
  if (kind === "store") {
    const value = node.operand2;
    if (value.type.kind !== "int" || node.memory.type === value.type) return undefined;
    const simpler = new Demand(dag, facts).simplified(value, allOnes(node.memory.type.bits), 0, true);
    if (simpler === value) return undefined;
    dag.setOperand(node, 2, simpler);
    return node;
  }
  const source = node.operand0;
  if (node.type.kind !== "int" || source.operandCount === 0 || source.isChained) return undefined;
  // The bits that a right shift drops are still needed for carries, so it has nothing to say to arithmetic.
  const isRightShift = kind === "lshr" || kind === "ashr";
  if (isRightShift && (source.kind === "add" || source.kind === "sub" || source.kind === "mul")) return undefined;
  if (kind !== "trunc" && node.operand1.kind !== "int") return undefined;
  const simpler = new Demand(dag, facts).rebuilt(node, allOnes(node.type.bits), 0);
  return simpler === node ? undefined : simpler;
}
