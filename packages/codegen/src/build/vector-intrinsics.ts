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

/** The lanes of `a` and `b` in turn. */
export function interleave(dag: Dag, a: DagNode, b: DagNode): DagNode {
  const length = elementCount(a.type);
  return dag.shuffle(
    a,
    b,
    laneRange(0, length).flatMap((lane) => [lane, lane + length]),
  );
}

/** The even lanes, and the odd ones. */
export function deinterleave(dag: Dag, vector: DagNode): DagNode[] {
  const pairs = laneRange(0, elementCount(vector.type) / 2);
  return [0, 1].map((parity) =>
    dag.shuffle(
      vector,
      vector,
      pairs.map((pair) => 2 * pair + parity),
    ),
  );
}

/** Which lanes, counted from `base` without wrapping, are below `limit`. */
export function activeLanes(dag: Dag, base: DagNode, limit: DagNode, type: Type): DagNode {
  const count = dag.binary("usub.sat", limit, base);
  const isActive = (lane: number): DagNode =>
    lane < 2 ** count.type.bits ? dag.icmp("ugt", count, lane) : dag.bool(false);
  return dag.buildVector(type, laneRange(0, elementCount(type)).map(isActive));
}

/** The highest lane of `vector` that `mask` has, or else `fallback`. */
export function lastActiveLane(dag: Dag, vector: DagNode, mask: DagNode, fallback: DagNode): DagNode {
  return lanesOf(dag, vector).reduce(
    (chosen, lane, i) => dag.select(dag.extractElement(mask, i), lane, chosen),
    fallback,
  );
}
