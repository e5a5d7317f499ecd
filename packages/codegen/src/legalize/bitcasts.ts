// Reinterprets bits between any two types of one size. It stays in registers where the machine can: piece by piece
// between vectors, through a lane between a vector and a scalar. Memory is the last resort.
import { constants, type Dag, type DagNode, dagMemory, elementCount, type Type, types } from "@ordo/core";
import type { LoweringContext } from "../build/context.ts";
import { laneRange } from "../build/vector-intrinsics.ts";
import { spill } from "./accesses.ts";
import { fromNarrow, narrowPiecesOf } from "./halves.ts";
import { laneOf, livesInVectors, mapLanes, piecesOf, wrap } from "./pieces.ts";

/** `source`, which has been legalized, as a `type`. */
export function lowerBitcast(context: LoweringContext, source: DagNode, type: Type): DagNode {
  const { dag, table } = context;
  const from = table.shapeOf(source.type).form;
  const to = table.shapeOf(type).form;
  const integer = types.int(context.layout.bitsOf(type));
  if (from === "soft") return dag.cast("bitcast", source.operand0, type);
  if (to === "soft") return wrap(context, type, [dag.cast("bitcast", source, integer)]);
  if (from === "mask" || from === "lanes") {
    if (to === "lanes" && elementCount(type) === elementCount(source.type)) {
      return wrap(
        context,
        type,
        source.operands.map((lane) => dag.cast("bitcast", lane, type.scalar)),
      );
    }
    if (from === "lanes" && type.kind === "vector" && type.length === elementCount(source.type))
      return dag.cast(
        "bitcast",
        regather(context, source) ??
          mapLanes(context, type, (i) => dag.cast("bitcast", source.operand(i), type.scalar)),
        type,
      );
    return dag.cast("bitcast", gatherMaskBits(context, source, integer) ?? packLanes(context, source, integer), type);
  }
  if (to === "lanes" && elementCount(type) === elementCount(source.type) && source.type.kind === "vector")
    return mapLanes(context, type, (i) => dag.cast("bitcast", laneOf(context, source, i), type.scalar));
  if (to === "mask" || to === "lanes") return unpackLanes(context, dag.cast("bitcast", source, integer), type);
  const moved = throughVectors(context, source, type);
  if (moved !== undefined) return moved;
  const { chain, address, align } = spill(context, source);
  return dag.load(chain, address, dagMemory(type, { align }));
}

/** The bits of floats that no register holds, as a vector, if they were all taken from one vector of integers. */
function regather({ dag }: LoweringContext, floats: DagNode): DagNode | undefined {
  const lanes = floats.operands.map((lane) =>
    lane.kind === "parts" && lane.operandCount === 1 ? lane.operand0 : floats,
  );
  const vector = lanes[0].operand0;
  if (!lanes.every((lane) => lane.kind === "extractelement" && lane.operand0 === vector)) return undefined;
  return dag.shuffle(
    vector,
    dag.undef(vector.type),
    lanes.map((lane) => lane.operand1.small),
  );
}

/** Past this many lanes, a vector is taken by halves, since a shift costs as much as its integer is wide. */
const MOST_SHIFTED_LANES = 64;

const lowerHalfOf = (count: number): number => 2 ** (31 - Math.clz32(count - 1));

function packLanes(context: LoweringContext, vector: DagNode, integer: Type, start = 0): DagNode {
  const { dag } = context;
  const lane = types.int(vector.type.scalar.bits);
  const count = integer.bits / lane.bits;
  const step = count > MOST_SHIFTED_LANES ? lowerHalfOf(count) : 1;
  const partAt = (i: number): DagNode =>
    step === 1
      ? dag.cast("bitcast", laneOf(context, vector, start + i), lane)
      : packLanes(context, vector, types.int(Math.min(step, count - i) * lane.bits), start + i);
  return laneRange(0, Math.ceil(count / step))
    .map((i) => dag.cast("zext", partAt(i * step), integer))
    .reduce((packed, bits, i) => dag.binary("or", packed, dag.binary("shl", bits, i * step * lane.bits)));
}

function splitBits(dag: Dag, bits: DagNode, laneBits: number): DagNode[] {
  const count = bits.type.bits / laneBits;
  const field = (start: number, length: number): DagNode =>
    dag.cast("trunc", dag.binary("lshr", bits, start * laneBits), types.int(length * laneBits));
  if (count <= MOST_SHIFTED_LANES) return laneRange(0, count).map((i) => field(i, 1));
  const half = lowerHalfOf(count);
  return [field(0, half), field(half, count - half)].flatMap((part) => splitBits(dag, part, laneBits));
}

function unpackLanes({ dag }: LoweringContext, bits: DagNode, type: Type): DagNode {
  return dag.buildVector(
    type,
    splitBits(dag, bits, type.scalar.bits).map((each) => dag.cast("bitcast", each, type.scalar)),
  );
}

function gatherMaskBits(context: LoweringContext, source: DagNode, integer: Type): DagNode | undefined {
  const { dag, table } = context;
  if (source.type.scalar !== types.i1 || !livesInVectors(context, source.operand0.type)) return undefined;
  const whole = piecesOf(source.operand0);
  const pieces = table.has("maskbits", whole[0].type) ? whole : narrowPiecesOf(context, source.operand0);
  if (!table.has("maskbits", pieces[0].type)) return undefined;
  const lanes = elementCount(pieces[0].type);
  return pieces
    .map((piece) => dag.resize(dag.node("maskbits", types.i32, piece), integer, "zext"))
    .reduce((packed, bits, i) => dag.binary("or", packed, dag.binary("shl", bits, i * lanes)));
}

/** The narrow vector registers that hold the bits of a value, if its type allows. */
function asVectors(context: LoweringContext, value: DagNode): DagNode[] | undefined {
  const { dag, table } = context;
  const pieces = piecesOf(value);
  if (value.type.kind === "vector") return narrowPiecesOf(context, value);
  const view = table.vectorOf(pieces[0].type);
  if (view === undefined) return undefined;
  return laneRange(0, Math.ceil(pieces.length / view.length)).map((i) => {
    const lanes = laneRange(i * view.length, view.length).map((lane) => pieces[lane] ?? dag.undef(view.element));
    if (lanes[1].kind !== "undef") return dag.buildVector(view, lanes);
    return dag.node("insertelement", view, dag.undef(view), lanes[0], dag.int(types.i32, 0));
  });
}

function throughVectors(context: LoweringContext, source: DagNode, type: Type): DagNode | undefined {
  const { dag, table } = context;
  const sourcePieces = piecesOf(source);
  if (type.kind === "float" && sourcePieces.every((piece) => piece.kind === "int")) {
    const bits = sourcePieces.reduceRight((high, { type, value }) => (high << BigInt(type.bits)) | value, 0n);
    return dag.constant(constants.floatFromBits(type, bits));
  }
  const { piece, count } = table.shapeOf(type);
  if (type.kind === "vector" && source.type.kind === "vector")
    return wrap(
      context,
      type,
      sourcePieces.map((each) => dag.cast("bitcast", each, piece)),
    );
  const view = table.vectorOf(piece.scalar);
  const vectors = view && asVectors(context, source)?.map((vector) => dag.cast("bitcast", vector, view));
  if (view === undefined || vectors === undefined) return undefined;
  if (type.kind === "vector") return wrap(context, type, fromNarrow(context, type, vectors));
  const scalars = laneRange(0, count).map((i) =>
    dag.extractElement(vectors[Math.floor(i / view.length)], i % view.length),
  );
  return wrap(context, type, scalars);
}
