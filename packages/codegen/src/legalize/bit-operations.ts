// Counting, reversing and rotating bits with shifts and masks. Apart from the funnel shifts, these see only widths
// that are powers of two, as scalars or lanes.
import { allOnes, type Dag, type DagNode } from "@ordo/core";

/** The low `run` bits of every `2 * run`. */
const alternating = (width: number, run: number): bigint => allOnes(width) / ((1n << BigInt(run)) + 1n);

/** Adds up ever wider fields, and then the bytes. */
export function countOnes(dag: Dag, value: DagNode): DagNode {
  const width = value.type.scalar.bits;
  const field = (x: DagNode, shift: number, run: number): DagNode =>
    dag.binary("and", dag.binary("lshr", x, shift), alternating(width, run));
  const pairs = dag.binary("sub", value, field(value, 1, 1));
  const nibbles = dag.binary("add", field(pairs, 0, 2), field(pairs, 2, 2));
  let bytes = field(dag.binary("add", nibbles, dag.binary("lshr", nibbles, 4)), 0, 4);
  if (value.type.kind !== "vector" && dag.legality.isLegal("mul", value.type))
    bytes = dag.binary("mul", bytes, allOnes(width) / 255n);
  else for (let shift = 8; shift < width; shift *= 2) bytes = dag.binary("add", bytes, dag.binary("shl", bytes, shift));
  return dag.binary("lshr", bytes, width - 8);
}

/** Smears the highest one downwards, and counts what is left. */
export function countLeadingZeros(dag: Dag, value: DagNode): DagNode {
  let smeared = value;
  for (let shift = 1; shift < value.type.scalar.bits; shift *= 2)
    smeared = dag.binary("or", smeared, dag.binary("lshr", smeared, shift));
  return dag.unary("ctpop", dag.not(smeared));
}

/** Counts the ones that subtracting 1 leaves in place of the trailing zeros. */
export const countTrailingZeros = (dag: Dag, value: DagNode): DagNode =>
  dag.unary("ctpop", dag.binary("and", dag.not(value), dag.binary("add", value, -1)));

/** Exchanges neighbouring fields of each size from `least` up to, but not including, `limit`. */
export function exchangeFields(dag: Dag, value: DagNode, least: number, limit: number): DagNode {
  const width = value.type.scalar.bits;
  let result = value;
  for (let run = least; run < limit; run *= 2) {
    const mask = run * 2 === width ? -1 : alternating(width, run);
    const down = dag.binary("and", dag.binary("lshr", result, run), mask);
    result = dag.binary("or", dag.binary("shl", dag.binary("and", result, mask), run), down);
  }
  return result;
}

/** `fshl` or `fshr`, at any width. */
export function funnelShift(dag: Dag, node: DagNode, constantAmount: number): DagNode {
  const [high, low, amount] = node.operands;
  const width = node.type.scalar.bits;
  const isLeft = node.kind === "fshl";
  if (width === 1 || constantAmount % width === 0) return isLeft ? high : low;
  if (constantAmount > 0) {
    const left = isLeft ? constantAmount % width : width - (constantAmount % width);
    const other = isLeft ? "fshr" : "fshl";
    if (dag.legality.isLegal(other, node.type))
      return dag.node(other, node.type, high, low, dag.int(node.type, isLeft ? width - left : left));
    return dag.binary("or", dag.binary("shl", high, left), dag.binary("lshr", low, width - left));
  }
  const distance =
    (width & (width - 1)) === 0 ? dag.binary("and", amount, width - 1) : dag.binary("urem", amount, width);
  // Shifting by one and then by the rest never shifts by the whole width.
  const rest = dag.binary("sub", width - 1, distance);
  const upper = isLeft ? dag.binary("shl", high, distance) : dag.binary("shl", dag.binary("shl", high, 1), rest);
  const lower = isLeft ? dag.binary("lshr", dag.binary("lshr", low, 1), rest) : dag.binary("lshr", low, distance);
  return dag.binary("or", upper, lower);
}
