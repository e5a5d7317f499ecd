// Conversions between vectors. Where the lanes change width, each register is split into halves or paired with its
// neighbour, one doubling at a time.
import { type DagKind, type DagNode, elementCount, Flag, type Type, types } from "@ordo/core";
import type { LoweringContext } from "../build/context.ts";
import { floatOfInteger } from "../build/float-intrinsics.ts";
import { laneRange } from "../build/vector-intrinsics.ts";
import { byHalves, fromNarrow, inNarrow, isWide } from "./halves.ts";
import { livesInVectors, mapLanes, piecesOf, wrap } from "./pieces.ts";

/** For each conversion, the node that doubles or halves the width of its lanes. */
const STEPS: Partial<Record<DagKind, DagKind | null>> = {
  zext: "zexthalf",
  anyext: "zexthalf",
  sext: "sexthalf",
  trunc: "truncpair",
  fpext: "fpexthalf",
  fptrunc: "fptruncpair",
  sitofp: "sitofphalf",
  fptosi: "fptosipair",
  uitofp: null,
  fptoui: null,
};

/** Whether the kind converts lane by lane. */
export const isVectorConversion = (kind: DagKind): boolean => STEPS[kind] !== undefined;

/** Lowers a conversion within vector registers. `undefined` asks for one lane at a time. */
export function convertVector(context: LoweringContext, node: DagNode): DagNode | undefined {
  const { dag, table } = context;
  const { kind, type } = node;
  const source = node.operand0;
  if (!livesInVectors(context, type) || !livesInVectors(context, source.type)) return undefined;
  const pieces = piecesOf(source);
  const [from, to] = [source.type.scalar, type.scalar];
  if (from.kind === "int" && to.kind === "int") {
    return pieces.every((piece) => piece.isConstant() || piece.kind === "undef")
      ? undefined
      : resizeLanes(context, node, pieces);
  }
  const words = types.withScalar(type, types.i32);
  if (from.kind === "int" && from.bits < 32)
    return dag.cast("sitofp", dag.cast(kind === "sitofp" ? "sext" : "zext", source, words), type);
  if (to.kind === "int" && to.bits < 32) {
    // A value that does not fit is poison.
    return dag.cast(
      "trunc",
      dag.cast("fptosi", source, words),
      type,
      kind === "fptosi" ? Flag.NoSignedWrap : Flag.NoUnsignedWrap,
    );
  }
  if (kind === "uitofp" && node.hasFlags(Flag.NonNegative)) return dag.cast("sitofp", source, type);
  if (kind === "uitofp" && from === types.i32) {
    // Both halves convert exactly, so only their sum rounds.
    const high = dag.cast("sitofp", dag.binary("lshr", source, 16), type);
    const low = dag.cast("sitofp", dag.binary("and", source, 0xffff), type);
    return dag.binary("fadd", dag.binary("fmul", high, floatOfInteger(dag, type, 0x10000n)), low);
  }
  const { piece } = table.shapeOf(type);
  const narrow = table.vectorOf(to)!;
  if (from.bits === to.bits) {
    if (!table.has(kind, narrow, table.vectorOf(from))) return undefined;
    if (table.isLegalType(type)) return isWide(context, type) ? byHalves(context, node) : undefined;
    return wrap(
      context,
      type,
      pieces.map((each) => dag.cast(kind, each, piece, node.flags)),
    );
  }
  const step = STEPS[kind];
  const doubles = step?.endsWith("half") ? to.bits === 2 * from.bits : from.bits === 2 * to.bits;
  if (!step || !doubles || !table.has(step, narrow, table.vectorOf(from))) return undefined;
  return wrap(context, type, takeStep(context, kind, pieces, type, 0));
}

/** Converts `pieces` to those of `type`, whose lanes are twice or half as wide. */
function takeStep(
  context: LoweringContext,
  kind: DagKind,
  pieces: readonly DagNode[],
  type: Type,
  flags: number,
): DagNode[] {
  const { dag, table } = context;
  const step = STEPS[kind]!;
  const lanes = elementCount(type);
  const { piece } = table.shapeOf(type);
  const narrow = table.vectorOf(type.scalar)!;
  const inSteps = (from: readonly DagNode[], to: Type): DagNode[] =>
    laneRange(0, Math.ceil(lanes / elementCount(to))).map((i) =>
      step.endsWith("half")
        ? dag.node(step, to, from[i >> 1], null, null, 0, null, i & 1)
        : dag.node(step, to, from[2 * i], from[2 * i + 1] ?? from[2 * i], null, flags),
    );
  // Between the two sizes of register, the lanes stay as many and the conversion itself may be legal.
  const whole = kind === "anyext" ? "zext" : kind;
  const source = pieces[0].type;
  if (step.endsWith("half")) {
    if (piece !== narrow && table.has(whole, piece, table.vectorOf(source.scalar)))
      return inNarrow(context, pieces, lanes).map((each) => dag.node(whole, piece, each));
  } else if (isWide(context, source)) {
    if (piece !== narrow && table.has(step, piece, source)) return inSteps(pieces, piece);
    if (table.has(whole, narrow, source))
      return fromNarrow(
        context,
        type,
        pieces.map((each) => dag.node(whole, narrow, each)),
      );
  }
  return fromNarrow(context, type, inSteps(inNarrow(context, pieces, lanes), narrow));
}

function resizeLanes(context: LoweringContext, node: DagNode, source: DagNode[]): DagNode | undefined {
  const goal = node.type.scalar.bits;
  let pieces = source;
  for (let bits = source[0].type.scalar.bits; bits !== goal; ) {
    bits = bits < goal ? bits * 2 : bits / 2;
    if (context.table.vectorOf(types.int(bits)) === undefined) return undefined;
    // What fits the final width as unsigned fits every wider one as signed.
    const flags = bits > goal && node.hasFlags(Flag.NoUnsignedWrap) ? node.flags | Flag.NoSignedWrap : node.flags;
    pieces = takeStep(context, node.kind, pieces, types.withScalar(node.type, types.int(bits)), flags);
  }
  return wrap(context, node.type, pieces);
}

const CONVERSIONS_OF_STEPS: Partial<Record<DagKind, DagKind>> = {
  fpexthalf: "fpext",
  sitofphalf: "sitofp",
  fptruncpair: "fptrunc",
  fptosipair: "fptosi",
};

/** Expands a step that the machine lacks. Those on integers are shuffles. `undefined` means that it is no step. */
export function expandHalfOrPair(context: LoweringContext, node: DagNode): DagNode | undefined {
  const { dag, table } = context;
  const { kind, type } = node;
  const [a, b] = node.operands;
  const length = elementCount(type);
  const first = node.immediate * length;
  if (kind === "truncpair") {
    return dag.shuffle(
      dag.cast("bitcast", a, type),
      dag.cast("bitcast", b, type),
      laneRange(0, length).map((i) => 2 * i),
    );
  }
  if (kind === "zexthalf" || kind === "sexthalf") {
    const interleave = (high: DagNode): DagNode =>
      dag.cast(
        "bitcast",
        dag.shuffle(
          a,
          high,
          laneRange(first, length).flatMap((i) => [i, i + 2 * length]),
        ),
        type,
      );
    const zero = dag.int(a.type, 0);
    if (kind === "zexthalf") return interleave(zero);
    if (a.kind === "icmpmask" || a.kind === "fcmpmask") return interleave(a);
    if (type.scalar.bits < 64 && table.has("ashr", type)) return dag.binary("ashr", interleave(a), a.type.scalar.bits);
    return interleave(dag.node("icmpmask", a.type, zero, a, null, 0, "sgt"));
  }
  const conversion = CONVERSIONS_OF_STEPS[kind];
  if (conversion === undefined) return undefined;
  const lane = (i: number): DagNode =>
    b === undefined ? dag.extractElement(a, first + i) : dag.extractElement(2 * i < length ? a : b, i % (length / 2));
  return mapLanes(context, type, (i) => dag.cast(conversion, lane(i), type.scalar));
}
