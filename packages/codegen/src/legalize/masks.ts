// Vectors of `i1`, as lane masks. A comparison leaves lanes as wide as its operands', and they are resized only when a
// user needs another width, so that comparing and selecting at one width costs nothing extra.
import { type DagNode, elementCount, Flag, type Type, types } from "@ordo/core";
import type { LoweringContext } from "../build/context.ts";
import { BOOLEAN_EQUIVALENTS } from "./integer-operations.ts";
import { integersLike, livesInVectors, mapLanes, piecesOf, wrap } from "./pieces.ts";

const isMaskType = (type: Type): boolean => type.kind === "vector" && type.element === types.i1;

/** Whether the node gives a vector of `i1`, or has one as its first operand. */
export const involvesMask = (node: DagNode): boolean =>
  isMaskType(node.type) || (node.operandCount > 0 && isMaskType(node.operand0.type));

/** The lanes of a legalized vector of `i1`, as integers like those of `type`. */
function lanesAs({ dag }: LoweringContext, mask: DagNode, type: Type): DagNode {
  const lanes = mask.operand0;
  const wanted = types.withScalar(lanes.type, types.int(type.scalar.bits));
  return lanes.type.scalar.bits > wanted.scalar.bits
    ? dag.cast("trunc", lanes, wanted, Flag.NoSignedWrap)
    : dag.cast("sext", lanes, wanted);
}

/** The lanes of two, at the width of one that costs something to resize. */
function lanesOfBoth(context: LoweringContext, a: DagNode, b: DagNode): DagNode[] {
  const isFixed = piecesOf(a.operand0).every((piece) => piece.isConstant() || piece.kind === "undef");
  const { type } = (isFixed ? b : a).operand0;
  return [lanesAs(context, a, type), lanesAs(context, b, type)];
}

/** Lowers such a node. `undefined` asks for one lane at a time. */
export function lowerMask(context: LoweringContext, node: DagNode): DagNode | undefined {
  const { dag, table } = context;
  const { kind, type } = node;
  const [a, b, c] = node.operands;
  const asMask = (lanes: DagNode): DagNode => wrap(context, type, [lanes]);
  const logic = BOOLEAN_EQUIVALENTS[kind];
  if (logic !== undefined) {
    const [left, right] = lanesOfBoth(context, a, b);
    return asMask(dag.binary(logic, left, right));
  }
  switch (kind) {
    case "undef":
      return asMask(dag.int(table.shapeOf(type).piece, 0));
    case "aggregate":
    case "splat":
    case "buildvector": {
      const { piece } = table.shapeOf(type);
      const lane = (i: number): DagNode => dag.extractElement(node, i);
      return asMask(
        mapLanes(context, piece, (i) =>
          lane(i).kind === "undef" ? dag.int(piece.scalar, 0) : dag.cast("sext", lane(i), piece.scalar),
        ),
      );
    }
    case "icmp": {
      const [left, right] = isMaskType(a.type) ? lanesOfBoth(context, a, b) : [a, b];
      return asMask(dag.node("icmpmask", left.type, left, right, null, 0, node.predicate));
    }
    case "fcmp":
      return asMask(dag.node("fcmpmask", integersLike(a.type), a, b, null, node.flags, node.floatPredicate));
    case "trunc":
      return asMask(node.hasFlags(Flag.NoSignedWrap) ? a : dag.binary("sub", 0, dag.binary("and", a, 1)));
    case "sext":
    case "anyext":
      return lanesAs(context, a, type);
    case "zext":
      return dag.binary("and", lanesAs(context, a, type), 1);
    case "select": {
      if (!isMaskType(type))
        return livesInVectors(context, type) ? dag.node("blend", type, lanesAs(context, a, type), b, c) : undefined;
      if (isMaskType(a.type)) return dag.binary("or", dag.binary("and", a, b), dag.binary("and", dag.not(a), c));
      const [ifTrue, ifFalse] = lanesOfBoth(context, b, c);
      return asMask(dag.select(a, ifTrue, ifFalse));
    }
    case "extractelement":
      return dag.cast("trunc", dag.node(kind, a.operand0.type.scalar, a.operand0, b), type);
    case "insertelement": {
      const lanes = a.operand0;
      return asMask(dag.node(kind, lanes.type, lanes, dag.cast("sext", b, lanes.type.scalar), c));
    }
    case "shufflevector": {
      const [left, right] = lanesOfBoth(context, a, b);
      // Even a lane that may be anything must be all ones or zero.
      const defined = node.mask.map((lane, i) => (lane < 0 ? i % elementCount(a.type) : lane));
      return asMask(dag.shuffle(left, right, defined));
    }
    default:
      return undefined;
  }
}
