// Reductions, and the other intrinsics that work across the lanes of a vector.
import { type Dag, type DagKind, type DagNode, elementCount, type Type, types } from "@ordo/core";

/** `count` lane numbers from `start`. */
export const laneRange = (start: number, count: number): number[] => Array.from({ length: count }, (_, i) => start + i);

/** The lanes of a vector, one by one. */
export const lanesOf = (dag: Dag, vector: DagNode): DagNode[] =>
  laneRange(0, elementCount(vector.type)).map((lane) => dag.extractElement(vector, lane));

/** Combines all the lanes in any order: half with half while the length is even, and then one by one. */
export function reduceInAnyOrder(dag: Dag, vector: DagNode, combine: (a: DagNode, b: DagNode) => DagNode): DagNode {
  let rest = vector;
  for (let length = elementCount(rest.type); length % 2 === 0 && length > 2; length /= 2) {
    const half = (start: number): DagNode => dag.shuffle(rest, dag.undef(rest.type), laneRange(start, length / 2));
    rest = combine(half(0), half(length / 2));
  }
  return lanesOf(dag, rest).reduce((a, b) => combine(a, b));
}

const NEEDS_ALL: readonly DagKind[] = ["and", "mul", "umin", "smax"];

/** An integer reduction. One of `i1` lanes is a test of their bits. */
export function reduceIntegers(dag: Dag, kind: DagKind, vector: DagNode): DagNode {
  if (vector.type.scalar !== types.i1) return reduceInAnyOrder(dag, vector, (a, b) => dag.binary(kind, a, b));
  const bits = dag.cast("bitcast", vector, types.int(elementCount(vector.type)));
  if (kind === "add" || kind === "xor") return dag.cast("trunc", dag.unary("ctpop", bits), types.i1);
  return NEEDS_ALL.includes(kind) ? dag.icmp("eq", bits, -1) : dag.icmp("ne", bits, 0);
}

/** How many lanes are zero before the first that is not. */
export function countTrailingZeroLanes(dag: Dag, vector: DagNode, type: Type): DagNode {
  const isSet = vector.type.scalar === types.i1 ? vector : dag.icmp("ne", vector, 0);
  const bits = dag.cast("bitcast", isSet, types.int(elementCount(vector.type)));
  return dag.resize(dag.unary("cttz", bits), type, "zext");
}
