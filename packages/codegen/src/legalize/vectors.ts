// Vectors of any shape. One whose lanes fit a vector register is widened or split to whole registers; any other is
// kept lane by lane. An operation that the machine lacks is expanded into others on vectors where that is possible,
// and otherwise done one lane at a time.
import { type DagKind, type DagNode, dagMemory, elementCount, type Type, types } from "@ordo/core";
import type { LoweringContext } from "../build/context.ts";
import { laneRange } from "../build/vector-intrinsics.ts";
import type { Lowered } from "../description/legality.ts";
import { spill } from "./accesses.ts";
import { expandLanewiseFloat } from "./floats.ts";
import { byHalves, concat, fromNarrow, halfOf, isWide, narrowPiecesOf } from "./halves.ts";
import { expandLanewise, hasLanewiseExpansion, highProductIn } from "./integer-operations.ts";
import { involvesMask, lowerMask } from "./masks.ts";
import { integersLike, laneOf, livesInVectors, mapLanes, piecesOf, wrap } from "./pieces.ts";
import { convertVector, expandHalfOrPair, isVectorConversion } from "./vector-conversions.ts";

/** Lowers a node that takes or gives a vector. */
export function lowerVector(context: LoweringContext, node: DagNode): Lowered {
  if (involvesMask(node)) return lowerMask(context, node) ?? scalarize(context, node);
  switch (node.kind) {
    case "undef":
    case "aggregate":
    case "splat":
    case "buildvector":
      return buildFromLanes(context, node);
    case "extractelement":
      return extractLane(context, node);
    case "insertelement":
      return insertLane(context, node);
    case "shufflevector":
      return shuffle(context, node);
    case "target":
    case "targeteffect":
    case "intrinsic":
    case "maskbits":
      return undefined;
    default:
      if (isVectorConversion(node.kind)) return convertVector(context, node) ?? scalarize(context, node);
      return expandHalfOrPair(context, node) ?? lowerLanewise(context, node) ?? scalarize(context, node);
  }
}

function scalarize(context: LoweringContext, node: DagNode): DagNode {
  const { dag } = context;
  const { kind, operands, flags } = node;
  const element = node.type.scalar;
  return mapLanes(context, node.type, (i) => {
    const lanes = operands.map((operand) => (operand.type.kind === "vector" ? laneOf(context, operand, i) : operand));
    const [a, b, c] = lanes;
    if (kind === "icmpmask") return dag.cast("sext", dag.icmp(node.predicate, a, b), element);
    if (kind === "fcmpmask") return dag.cast("sext", dag.fcmp(node.floatPredicate, a, b, flags), element);
    if (kind === "blend") return dag.select(dag.cast("trunc", a, types.i1), b, c);
    return isVectorConversion(kind) ? dag.cast(kind, a, element, flags) : dag.copy(node, lanes, element);
  });
}

const MAY_TRAP = new Set<DagKind>(["udiv", "sdiv", "urem", "srem"]);
const EXPANDED_IN_VECTORS = new Set<DagKind>(["select", "blend", "fneg", "fabs", "copysign", "minnum", "maxnum"]);

function lowerLanewise(context: LoweringContext, node: DagNode): Lowered {
  const { dag, table } = context;
  const { kind, type, operands } = node;
  if (!operands.every((operand) => operand.type.kind !== "vector" || livesInVectors(context, operand.type)))
    return undefined;
  if (!livesInVectors(context, type)) return undefined;
  const isHighProduct = kind === "umulhi" || kind === "smulhi";
  if (!table.isLegalType(type)) {
    const { piece, count } = table.shapeOf(type);
    const keyed = kind === "fcmpmask" ? operands[0].operand0.type : piece;
    const staysInVectors =
      table.has(kind, keyed) ||
      table.has(kind, table.vectorOf(keyed.scalar)!) ||
      hasLanewiseExpansion(kind) ||
      EXPANDED_IN_VECTORS.has(kind) ||
      isHighProduct;
    // The lanes past the end hold anything, so they must not be divided by.
    if (!staysInVectors || MAY_TRAP.has(kind) || kind === "math") return undefined;
    const pieceOf = (operand: DagNode, i: number): DagNode =>
      operand.type.kind === "vector" ? operand.operand(i) : operand;
    return wrap(
      context,
      type,
      laneRange(0, count).map((i) =>
        dag.copy(
          node,
          operands.map((operand) => pieceOf(operand, i)),
          piece,
        ),
      ),
    );
  }
  const [a, b, c] = operands;
  if (isWide(context, type) && table.has(kind, table.vectorOf((kind === "fcmpmask" ? a : node).type.scalar)!))
    return byHalves(context, node);
  const integers = integersLike(type);
  if (kind === "select")
    return dag.node("blend", type, dag.node("splat", integers, dag.cast("sext", a, integers.scalar)), b, c);
  if (kind === "blend") {
    const [ifSet, ifClear] = [b, c].map((arm) => dag.cast("bitcast", arm, integers));
    return dag.cast(
      "bitcast",
      dag.binary("or", dag.binary("and", a, ifSet), dag.binary("and", dag.not(a), ifClear)),
      type,
    );
  }
  if (isHighProduct && type.scalar.bits <= 16)
    return highProductIn(dag, kind, a, b, types.withScalar(type, types.int(2 * type.scalar.bits)));
  return type.scalar.kind === "float" ? expandLanewiseFloat(dag, node) : expandLanewise(dag, node);
}

/** A legal vector of integers that are wider than a register, seen as a vector of their limbs. */
function limbView({ table }: LoweringContext, type: Type): Type | undefined {
  if (type.scalar.kind !== "int" || type.scalar.bits <= table.word.bits) return undefined;
  return table.vectorOf(table.word, (elementCount(type) * type.scalar.bits) / table.word.bits);
}

function buildFromLanes(context: LoweringContext, node: DagNode): DagNode {
  const { dag, table } = context;
  const { type } = node;
  const lanes = laneRange(0, elementCount(type)).map((i) => dag.extractElement(node, i));
  const { form, piece, count } = table.shapeOf(type);
  if (form === "lanes") return wrap(context, type, lanes);
  if (form === "registers") {
    const padding = lanes.every((lane) => lane === lanes[0]) ? lanes[0] : dag.undef(type.scalar);
    const length = elementCount(piece);
    return wrap(
      context,
      type,
      laneRange(0, count).map((i) => mapLanes(context, piece, (j) => lanes[i * length + j] ?? padding)),
    );
  }
  const view = limbView(context, type);
  if (view !== undefined) return dag.cast("bitcast", dag.buildVector(view, lanes.flatMap(piecesOf)), type);
  if (isWide(context, type)) {
    const narrow = table.vectorOf(type.scalar)!;
    const [low, high] = [0, narrow.length].map((start) =>
      dag.buildVector(narrow, lanes.slice(start, start + narrow.length)),
    );
    return concat(context, low, high);
  }
  if (node.kind === "splat") return dag.nodeOf("buildvector", type, lanes);
  const insert = (vector: DagNode, lane: DagNode, i: number): DagNode =>
    lane.kind === "undef" ? vector : dag.node("insertelement", type, vector, lane, dag.int(types.i32, i));
  return lanes.reduce(insert, dag.undef(type));
}

/** The vector in memory, and the address there of the lane `index`, which is kept in range. */
function spillForLane(
  context: LoweringContext,
  vector: DagNode,
  index: DagNode,
): ReturnType<typeof spill> & { lane: DagNode } {
  const { dag } = context;
  const spilled = spill(context, vector);
  const last = elementCount(vector.type) - 1;
  const bounded = index.kind === "int" ? index : dag.binary((last & (last + 1)) === 0 ? "and" : "umin", index, last);
  const offset = dag.binary(
    "shl",
    dag.resize(bounded, dag.pointerType, "zext"),
    Math.log2(vector.type.scalar.bits / 8),
  );
  return { ...spilled, lane: dag.binary("add", spilled.address, offset) };
}

function extractLane(context: LoweringContext, node: DagNode): DagNode {
  const { dag, table } = context;
  const [vector, index] = node.operands;
  if (index.kind === "int") {
    if (index.value >= elementCount(vector.type)) return dag.undef(node.type);
    if (!table.isLegalType(vector.type)) return laneOf(context, vector, index.small);
    const half = elementCount(vector.type) / 2;
    if (isWide(context, vector.type))
      return dag.extractElement(halfOf(context, vector, Math.floor(index.small / half)), index.small % half);
    const view = limbView(context, vector.type);
    if (view !== undefined) {
      const { count } = table.shapeOf(node.type);
      const limbs = laneRange(index.small * count, count).map((i) =>
        dag.extractElement(dag.cast("bitcast", vector, view), i),
      );
      return wrap(context, node.type, limbs);
    }
  }
  if (!livesInVectors(context, vector.type)) {
    return vector.operands.reduce((chosen, lane, i) => dag.select(dag.icmp("eq", index, i), lane, chosen));
  }
  const { chain, lane } = spillForLane(context, vector, index);
  return dag.load(chain, lane, dagMemory(node.type, { align: node.type.bits / 8 }));
}

function insertLane(context: LoweringContext, node: DagNode): DagNode {
  const { dag, table } = context;
  const { type } = node;
  const [vector, element, index] = node.operands;
  const insert = (into: DagNode, value: DagNode, lane: number): DagNode =>
    dag.node("insertelement", into.type, into, value, dag.int(types.i32, lane));
  if (!livesInVectors(context, type)) {
    return wrap(
      context,
      type,
      vector.operands.map((lane, i) => dag.select(dag.icmp("eq", index, i), element, lane)),
    );
  }
  if (index.kind === "int" && !table.isLegalType(type)) {
    const length = elementCount(vector.operand0.type);
    const changed = Math.floor(index.small / length);
    return wrap(
      context,
      type,
      vector.operands.map((piece, i) => (i === changed ? insert(piece, element, index.small % length) : piece)),
    );
  }
  if (index.kind === "int" && isWide(context, type)) {
    const half = elementCount(type) / 2;
    const [low, high] = narrowPiecesOf(context, vector).map((piece, i) =>
      i === Math.floor(index.small / half) ? insert(piece, element, index.small % half) : piece,
    );
    return concat(context, low, high);
  }
  const view = index.kind === "int" ? limbView(context, type) : undefined;
  if (view !== undefined) {
    const limbs = element.operands;
    const inserted = limbs.reduce(
      (into, limb, i) => insert(into, limb, index.small * limbs.length + i),
      dag.cast("bitcast", vector, view),
    );
    return dag.cast("bitcast", inserted, type);
  }
  const { chain, address, align, lane } = spillForLane(context, vector, index);
  const stored = dag.store(chain, lane, element, dagMemory(element.type, { align: element.type.bits / 8 }));
  return dag.load(stored, address, dagMemory(type, { align }));
}

/** Each register of the result gathers its lanes from the registers of the operands, one more with each shuffle. */
function shuffle(context: LoweringContext, node: DagNode): DagNode {
  const { dag, table } = context;
  const { type, mask } = node;
  const [a, b] = node.operands;
  const length = elementCount(a.type);
  const isLackedByTarget = type === a.type && table.isLegalType(type);
  if (
    (isLackedByTarget && !isWide(context, type)) ||
    !livesInVectors(context, type) ||
    !livesInVectors(context, a.type)
  ) {
    return mapLanes(context, type, (i) =>
      mask[i] < 0 ? dag.undef(type.scalar) : laneOf(context, mask[i] < length ? a : b, mask[i] % length),
    );
  }
  const whole = table.shapeOf(type).piece;
  const staysWide = isWide(context, whole) && !isLackedByTarget && table.has("shufflevector", whole);
  if (staysWide && !isWide(context, table.shapeOf(a.type).piece)) {
    const joined = concat(context, piecesOf(a)[0], b.kind === "undef" ? undefined : piecesOf(b)[0]);
    const moved = mask.map((lane) => (lane < length ? lane : lane - length + elementCount(whole) / 2));
    return dag.shuffle(joined, dag.undef(whole), moved);
  }
  const piece = staysWide ? whole : table.vectorOf(type.scalar)!;
  const width = elementCount(piece);
  const sources = [a, b].map((source) => (staysWide ? piecesOf(source) : narrowPiecesOf(context, source)));
  const gather = (first: number): DagNode => {
    const lanes = laneRange(first, width).map((i) => mask[i] ?? -1);
    const origins = lanes.map((lane) =>
      lane < 0 ? undefined : sources[lane < length ? 0 : 1][Math.floor((lane % length) / width)],
    );
    const [head, ...rest] = [...new Set(origins)].filter((origin) => origin !== undefined);
    if (head === undefined) return dag.undef(piece);
    let gathered = head;
    let places = lanes.map((lane, i) => (origins[i] === head ? (lane % length) % width : -1));
    for (const origin of rest.length === 0 ? [dag.undef(piece)] : rest) {
      const merged = places.map((place, i) => (origins[i] === origin ? width + ((lanes[i] % length) % width) : place));
      gathered = dag.shuffle(gathered, origin, merged);
      places = merged.map((place, i) => (place < 0 ? -1 : i));
    }
    return gathered;
  };
  const gathered = laneRange(0, Math.ceil(mask.length / width)).map((i) => gather(i * width));
  return wrap(context, type, staysWide ? gathered : fromNarrow(context, type, gathered));
}
