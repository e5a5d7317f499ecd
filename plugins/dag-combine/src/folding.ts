/** Folds nodes whose operands have become constants, or whose bits are all known, and puts constants on the right. */
import {
  type Dag,
  type DagFacts,
  type DagNode,
  evaluateInteger,
  evaluateIntegerIntrinsic,
  isIntegerIntrinsic,
} from "@ordo/core";

function remake(dag: Dag, node: DagNode): DagNode | undefined {
  const { kind, flags } = node;
  const a = node.operand0;
  switch (kind) {
    case "add":
    case "sub":
    case "mul":
    case "and":
    case "or":
    case "xor":
    case "shl":
    case "lshr":
    case "ashr":
      return a.isConstant() || Math.abs(node.operand1.small) <= 1
        ? dag.binary(kind, a, node.operand1, flags)
        : undefined;
    case "udiv":
    case "sdiv":
    case "urem":
    case "srem": {
      if (a.kind !== "int" || node.operand1.kind !== "int") return undefined;
      const value = evaluateInteger(kind, a.type.bits, a.value, node.operand1.value);
      return typeof value === "bigint" ? dag.int(a.type, value) : undefined;
    }
    case "icmp":
      return a.kind === "int" ? dag.icmp(node.predicate, a, node.operand1, flags) : undefined;
    case "select":
      return a.kind === "int" || node.operand1 === node.operand2
        ? dag.select(a, node.operand1, node.operand2)
        : undefined;
    case "trunc":
    case "zext":
    case "sext":
      return a.kind === "int" ? dag.cast(kind, a, node.type) : undefined;
    case "anyext":
    case "bitcast":
      // Joining two casts could make one that the machine does not have.
      return a.kind === "int" || !dag.isLegalized ? dag.cast(kind, a, node.type) : undefined;
    default: {
      if (a.kind !== "int" || !isIntegerIntrinsic(kind)) return undefined;
      const { operands } = node;
      if (!operands.every((operand) => operand.kind === "int")) return undefined;
      return dag.int(
        a.type,
        evaluateIntegerIntrinsic(kind, a.type.bits, a.value, operands[1]?.value, operands[2]?.value),
      );
    }
  }
}

/** The kinds whose results commonly have known bits. Asking about any other is nearly always in vain. */
function tendsToKnowBits(node: DagNode): boolean {
  switch (node.kind) {
    case "and":
    case "or":
    case "shl":
    case "lshr":
    case "zext":
    case "select":
      return true;
    case "load":
      return node.memory.type !== node.type;
    default:
      return false;
  }
}

/** Whether the node may hide every unknown bit of its operands. */
function mayLoseAllBits(node: DagNode): boolean {
  const { kind } = node;
  if (kind === "result" || kind === "umulhi") return kind === "umulhi" || node.operand0.kind === "umullohi";
  const hidesBits = kind === "and" || kind === "lshr" || kind === "shl" || kind === "trunc" || kind === "icmp";
  return hidesBits && tendsToKnowBits(node.operand0);
}

export function fold(dag: Dag, facts: DagFacts, node: DagNode): DagNode | undefined {
  const remade = remake(dag, node);
  if (remade !== undefined && remade !== node) return remade;
  if (node.type.kind !== "int" || !mayLoseAllBits(node)) return undefined;
  const known = facts.knownBits(node);
  return known.isConstant && !known.hasConflict ? dag.int(node.type, known.one) : undefined;
}
