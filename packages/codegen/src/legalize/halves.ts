// Machines whose vector registers come in two sizes. A vector that fits the narrow one is held there, and any other in
// wide ones. Whatever mixes the sizes, or is missing at the wide one, is done on narrow halves: `half` takes a wide
// register apart and `concat` joins one. The two cancel, so a run of such operations stays in halves.
import { constants, type DagNode, elementCount, type Type, types } from "@ordo/core";
import type { LoweringContext } from "../build/context.ts";
import { laneRange } from "../build/vector-intrinsics.ts";
import { piecesOf } from "./pieces.ts";

const halved = (type: Type): Type => types.vector(type.scalar, elementCount(type) / 2);

/** Whether `type` is a legal vector of the wide size. */
export function isWide({ table }: LoweringContext, type: Type): boolean {
  return type.kind === "vector" && type.length * type.element.bits > table.vectorBits && table.isLegalType(type);
}

/** The low (0) or high (1) half of a wide vector. */
export function halfOf(context: LoweringContext, vector: DagNode, which: number): DagNode {
  const { dag } = context;
  const { kind, constant, operand0 } = vector;
  const type = halved(vector.type);
  const length = elementCount(type);
  if (kind === "concat") return vector.operand(which);
  if (kind === "undef") return dag.undef(type);
  if (kind === "splat") return dag.node("splat", type, operand0);
  if (kind === "bitcast" && operand0.kind === "concat") return dag.cast("bitcast", operand0.operand(which), type);
  if (kind === "aggregate" && constant.kind === "aggregate")
    return dag.constant(constants.aggregate(type, constant.elements.slice(which * length, (which + 1) * length)));
  return dag.node("half", type, vector, null, null, 0, null, which);
}

/** The wide vector with these halves. */
export function concat({ dag }: LoweringContext, low: DagNode, high: DagNode = dag.undef(low.type)): DagNode {
  const type = types.vector(low.type.scalar, 2 * elementCount(low.type));
  const isWhole = low.kind === "half" && low.immediate === 0 && high.kind === "half" && high.immediate === 1;
  if (isWhole && low.operand0 === high.operand0) return low.operand0;
  if (![low, high].every((half) => half.kind === "aggregate" || half.kind === "undef"))
    return dag.node("concat", type, low, high);
  const lanes = [low, high].flatMap((half) =>
    laneRange(0, elementCount(low.type)).map((i) => dag.extractElement(half, i)),
  );
  return dag.buildVector(type, lanes);
}

/** The narrow registers that hold the first `lanes` lanes of these pieces. */
export function inNarrow(context: LoweringContext, pieces: readonly DagNode[], lanes: number): DagNode[] {
  const { type } = pieces[0];
  if (!isWide(context, type)) return [...pieces];
  return laneRange(0, Math.ceil((2 * lanes) / elementCount(type))).map((i) => halfOf(context, pieces[i >> 1], i & 1));
}

/** Those of a legalized vector. */
export const narrowPiecesOf = (context: LoweringContext, vector: DagNode): DagNode[] =>
  inNarrow(context, piecesOf(vector), elementCount(vector.type));

/** The pieces of a vector of `type`, from its narrow registers. */
export function fromNarrow(context: LoweringContext, type: Type, narrow: readonly DagNode[]): DagNode[] {
  const { piece, count } = context.table.shapeOf(type);
  if (!isWide(context, piece)) return [...narrow];
  return laneRange(0, count).map((i) => concat(context, narrow[2 * i], narrow[2 * i + 1]));
}

/** Does an operation that goes lane by lane on each half of its wide operands. */
export function byHalves(context: LoweringContext, node: DagNode): DagNode {
  const [low, high] = [0, 1].map((which) => {
    const operands = node.operands.map((each) => (each.type.kind === "vector" ? halfOf(context, each, which) : each));
    return context.dag.copy(node, operands, halved(node.type));
  });
  return concat(context, low, high);
}

/** Whether a shuffle of wide vectors only takes low halves, which are there already, and so is a `concat`. */
export function joinsLowHalves(context: LoweringContext, { type, mask }: DagNode): boolean {
  if (!isWide(context, type)) return false;
  const half = mask.length / 2;
  return [mask.slice(0, half), mask.slice(half)].every((lanes) =>
    [0, mask.length].some((start) => lanes.every((lane, i) => lane < 0 || lane === start + i)),
  );
}
