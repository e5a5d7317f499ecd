// Taking legalized values apart and putting them together, whether their type is legal or not.
import { type DagNode, elementCount, type Type, types } from "@ordo/core";
import type { LoweringContext } from "../build/context.ts";
import { laneRange } from "../build/vector-intrinsics.ts";

/** The pieces of a legalized value. One of a legal type is its own piece. */
export const piecesOf = (node: DagNode): DagNode[] => (node.kind === "parts" ? node.operands : [node]);

/** The value of `type` with these pieces. */
export function wrap({ dag, table }: LoweringContext, type: Type, pieces: readonly DagNode[]): DagNode {
  return table.isLegalType(type) ? pieces[0] : dag.nodeOf("parts", type, pieces);
}

/** Whether the type is a legal vector, or is held in such. */
export function livesInVectors({ table }: LoweringContext, type: Type): boolean {
  return table.shapeOf(type).piece.kind === "vector" && type.scalar !== types.i1;
}

/** One lane of a legalized vector. */
export function laneOf(context: LoweringContext, vector: DagNode, index: number): DagNode {
  const { dag, table } = context;
  const { form, piece } = table.shapeOf(vector.type);
  if (form === "lanes") return vector.operand(index);
  if (form === "mask") return dag.cast("trunc", laneOf(context, vector.operand0, index), types.i1);
  if (form === "legal") return dag.extractElement(vector, index);
  const length = elementCount(piece);
  return dag.extractElement(vector.operand(Math.floor(index / length)), index % length);
}

/** The vector of `type` whose lanes `make` gives. */
export function mapLanes({ dag }: LoweringContext, type: Type, make: (lane: number) => DagNode): DagNode {
  return dag.buildVector(type, laneRange(0, elementCount(type)).map(make));
}

/** Integers as wide as the lanes of `type`, in its shape. */
export const integersLike = (type: Type): Type => types.withScalar(type, types.int(type.scalar.bits));
