// Operations that x86 does in a way of its own, rewritten during legalization. Most concern `i64` on i386, which is a
// pair of registers to the rest of the back end but one value to SSE and the x87.
import type { Lowered } from "@ordo/codegen";
import { type Dag, type DagNode, dagMemory, types } from "@ordo/core";
import { PAIR_COMPARE_EXCHANGE } from "../select/atomics.ts";
import { FROM_PAIR, TO_PAIR } from "../select/x87.ts";

const { i1, i32, i64, double, x86_fp80 } = types;
const v4i32 = types.vector(i32, 4);
const v2f64 = types.vector(double, 2);

/** Of the narrow funnel shifts, only rotations are instructions. */
export function lowerRotation(node: DagNode): Lowered {
  return node.operand0 === node.operand1 ? node : undefined;
}

function pairOf(dag: Dag, node: DagNode): DagNode {
  return dag.nodeOf("parts", i64, [node, dag.result(node, 1, i32)]);
}

/** Lowers `sitofp` and `uitofp` of an `i64`. The x87 holds it exactly, so it is rounded only once. */
export function lowerPairToFloat(node: DagNode, dag: Dag): Lowered {
  const exact = dag.target(FROM_PAIR, x86_fp80, node.operand0.operands, node.kind === "uitofp" ? 1 : 0);
  return dag.cast("fptrunc", exact, node.type);
}

/** Lowers `fptosi` to an `i64`. */
export function lowerFloatToPair(node: DagNode, dag: Dag): Lowered {
  return pairOf(dag, dag.target(TO_PAIR, i32, [node.operand0]));
}

/** Stores an `i64` that is a lane of a vector without taking it apart. */
function lowerLaneStore(node: DagNode, dag: Dag): Lowered {
  const value = node.operand2;
  if (value.kind !== "parts" || value.operand0.kind !== "extractelement" || node.memory.type !== i64) return undefined;
  const [low, high] = value.operands;
  const [vector, { small: lane }] = low.operands;
  const isLane = high.kind === "extractelement" && high.operand0 === vector && high.operand1.small === lane + 1;
  if (!isLane || lane % 2 !== 0) return undefined;
  const whole = dag.extractElement(dag.cast("bitcast", vector, v2f64), lane / 2);
  return dag.store(node.operand0, node.operand1, whole, dagMemory(double, {}, node.memory));
}

/** Lowers an atomic `load`, `store` or `cmpxchg` of an `i64`. An aligned SSE move of eight bytes is atomic. */
export function lowerPairAccess(node: DagNode, dag: Dag): Lowered {
  const { memory } = node;
  if (memory.ordering === "none") return node.kind === "store" ? lowerLaneStore(node, dag) : undefined;
  const [chain, address, ...values] = node.operands;
  const halves = values.flatMap((value) => value.operands);
  if (node.kind === "cmpxchg") {
    const exchange = dag.nodeOf("targeteffect", i32, [chain, address, ...halves], 0, PAIR_COMPARE_EXCHANGE);
    return { results: [pairOf(dag, exchange), dag.result(exchange, 2, i1)], chain: exchange };
  }
  const whole = dagMemory(double, {}, memory);
  if (node.kind === "store") {
    const vector = dag.buildVector(v4i32, [...halves, dag.undef(i32), dag.undef(i32)]);
    return dag.store(chain, address, dag.extractElement(dag.cast("bitcast", vector, v2f64), 0), whole);
  }
  const load = dag.load(chain, address, whole);
  const vector = dag.cast("bitcast", dag.node("insertelement", v2f64, dag.undef(v2f64), load, dag.int(i32, 0)), v4i32);
  return {
    results: [
      dag.nodeOf(
        "parts",
        i64,
        [0, 1].map((lane) => dag.extractElement(vector, lane)),
      ),
    ],
    chain: load,
  };
}
