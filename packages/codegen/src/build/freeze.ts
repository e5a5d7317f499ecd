// The DAG has no `freeze`. A register holds some value, so a node can be poison or undefined only through other nodes
// of its block. Freezing it withdraws the promises of everything that it is computed from, and computes it again with
// zero in place of whatever is undefined.
import { constants, type Dag, type DagNode, Flag } from "@ordo/core";

/** The frozen form of `node`. `frozen` remembers those of the block's nodes, which keeps the work linear. */
export function freeze(dag: Dag, node: DagNode, frozen: Map<DagNode, DagNode>): DagNode {
  const pending = [node];
  while (pending.length > 0) {
    const next = pending[pending.length - 1];
    const waiting = pending.length;
    if (next.isChained) frozen.set(next, next);
    if (!frozen.has(next)) {
      for (let i = 0; i < next.operandCount; i++) if (!frozen.has(next.operand(i))) pending.push(next.operand(i));
      if (pending.length > waiting) continue;
      next.flags &= ~Flag.PoisonGenerating;
      frozen.set(next, pin(dag, next, frozen));
    }
    pending.pop();
  }
  return frozen.get(node)!;
}

function pin(dag: Dag, node: DagNode, frozen: ReadonlyMap<DagNode, DagNode>): DagNode {
  if (node.kind === "undef") return dag.constant(constants.zero(node.type));
  if (node.kind === "aggregate" && node.constant.kind === "aggregate") {
    const zero = constants.zero(node.type.scalar);
    const lanes = node.constant.elements.map((lane) => (lane.kind === "undef" || lane.kind === "poison" ? zero : lane));
    return dag.constant(constants.aggregate(node.type, lanes));
  }
  const operands = node.operands.map((operand) => frozen.get(operand)!);
  if (node.kind === "shufflevector") {
    const known = node.mask.find((lane) => lane >= 0) ?? 0;
    const mask = node.mask.map((lane) => (lane < 0 ? known : lane));
    return dag.shuffle(operands[0], operands[1], mask);
  }
  if (operands.every((operand, i) => operand === node.operand(i))) return node;
  return node.kind === "result" ? dag.result(operands[0], node.immediate, node.type) : dag.copy(node, operands);
}
