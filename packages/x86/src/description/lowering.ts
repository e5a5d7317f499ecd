// Operations that x86 does in a way of its own, rewritten during legalization. Most concern `i64` on i386, which is a
// pair of registers to the rest of the back end but one value to SSE and the x87.
import type { Lowered } from "@ordo/codegen";
import { type Dag, type DagNode, dagMemory, elementCount, types } from "@ordo/core";
import { FROM_PAIR, TO_PAIR } from "../select/x87.ts";

const { i32, i64, double, x86_fp80 } = types;
const v4i32 = types.vector(i32, 4);
const v4f32 = types.vector(types.float, 4);
const FROM_HALVES = "x86.vcvtph2ps";
const v2f64 = types.vector(double, 2);

/** Of the narrow funnel shifts, only rotations are instructions. */
export function lowerRotation(node: DagNode): Lowered {
  return node.operand0 === node.operand1 ? node : undefined;
}

function pairOf(dag: Dag, node: DagNode): DagNode {
  return dag.nodeOf("parts", types.int(2 * node.type.bits), [node, dag.result(node, 1, node.type)]);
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

/** Lowers `fpext` from a `half`, which is an integer by now, with F16C. */
export function lowerFromHalf(node: DagNode, dag: Dag): Lowered {
  const bits = dag.cast("bitcast", node.operand0, types.withScalar(node.operand0.type, types.i16));
  const halves = types.vector(types.i16, 8);
  if (node.type.kind === "vector") {
    const padded = [0, 1, 2, 3, 4, 5, 6, 7].map((lane) => (lane < elementCount(node.type) ? lane : -1));
    return dag.target(FROM_HALVES, node.type, [dag.shuffle(bits, dag.undef(bits.type), padded)]);
  }
  // The other lanes are zero, so that they raise no exception.
  const alone = dag.buildVector(v4i32, [dag.cast("zext", bits, i32), ...new Array(3).fill(dag.int(i32, 0))]);
  return dag.extractElement(dag.target(FROM_HALVES, v4f32, [dag.cast("bitcast", alone, halves)]), 0);
}

/** Lowers `fptrunc` of a `float` to a `half`, in the current rounding mode. */
export function lowerToHalf(node: DagNode, dag: Dag): Lowered {
  const floats = dag.node("splat", v4f32, node.operand0);
  const halves = dag.target("x86.vcvtps2ph.128", types.vector(types.i16, 8), [floats, dag.int(i32, 4)]);
  return dag.cast("bitcast", dag.extractElement(halves, 0), node.type);
}

/** Lowers an atomic `load` or `store` of an `i64`. An aligned SSE move of eight bytes is atomic. */
export function lowerPairAccess(node: DagNode, dag: Dag): Lowered {
  const { memory } = node;
  if (memory.ordering === "none") return node.kind === "store" ? lowerLaneStore(node, dag) : undefined;
  const [chain, address, ...values] = node.operands;
  const halves = values.flatMap((value) => value.operands);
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
