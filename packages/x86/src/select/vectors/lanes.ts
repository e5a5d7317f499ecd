// Making vectors from scalars and from halves, and reading and writing single lanes.
import { type DagNode, smallSplatOf } from "@ordo/core";
import { addressOf, isFoldableLoad } from "../addresses.ts";
import type { Code } from "../code.ts";
import { scalar } from "../floats.ts";
import { load } from "../memory.ts";
import { type General, imm, type Vector } from "../operands.ts";
import { type Rules, rule } from "../rule.ts";
import { lane, ones, pick, unpack, zeros } from "./operands.ts";

/** A vector with `x` in its lowest lane. The others are zero if it is an integer or is loaded, and else anything. */
function inLowLane(code: Code, x: DagNode): Vector {
  const { bits, kind } = x.type;
  if (bits < 32 || !isFoldableLoad(code, x)) return kind === "int" ? code.toVector(bits, code.use(x)) : code.use(x);
  return code.op(
    kind === "int" ? (bits === 64 ? "movq" : "movd") : bits === 64 ? "movsd" : "movss",
    0,
    addressOf(code, x),
  );
}

function broadcast(code: Code, x: DagNode): Vector {
  return code.sse(`vpbroadcast${lane(x)}`, isFoldableLoad(code, x) ? addressOf(code, x) : inLowLane(code, x));
}

function splatByShuffles(code: Code, x: DagNode): Vector {
  const { bits, kind } = x.type;
  let value = inLowLane(code, x);
  if (bits === 8) value = code.sse("punpcklbw", value, value);
  if (bits <= 16) value = code.sse("pshuflw", value, imm(0));
  const lanes = bits === 64 ? pick(0, 1, 0, 1) : imm(0);
  return kind === "float" ? code.sse("shufps", value, value, lanes) : code.sse("pshufd", value, lanes);
}

/** Two bytes as the low 16 bits of a register. */
function joinBytes(code: Code, low: General | DagNode, high: General | DagNode): General {
  return code.op("or", 32, code.op("shl", 32, high, imm(8)), code.op("movzb", 32, low));
}

/** Replaces an integer lane, as SSE4.1 can at every width, and SSE2 for words. */
function insert(code: Code, into: Vector | DagNode, x: DagNode, index: number): Vector {
  return code.sse(`pinsr${lane(x)}`, into, x, imm(index));
}

function buildFromWords(code: Code, lanes: readonly DagNode[]): Vector | null {
  const perWord = lanes.length / 8;
  let vector: Vector | null = null;
  for (let index = 0; index < 8; index++) {
    const parts = lanes.slice(index * perWord, (index + 1) * perWord);
    if (parts.every(({ kind }) => kind === "undef")) continue;
    const [low, high] = parts.map((part) => (part.kind === "undef" ? code.integer(32, 0) : code.use(part)));
    const word = perWord === 1 ? low : joinBytes(code, low, high);
    vector = index === 0 ? code.toVector(32, word) : code.sse("pinsrw", vector ?? zeros(code), word, imm(index));
  }
  return vector;
}

function areAdjacentLoads(code: Code, low: DagNode, high: DagNode): boolean {
  if (!isFoldableLoad(code, low) || !isFoldableLoad(code, high)) return false;
  const [first, second] = [low.memory, high.memory];
  return first.pointer !== undefined && first.pointer === second.pointer && first.offset + first.size === second.offset;
}

/** The lanes in the low part of a vector, or `null` if all are `undef`. */
function buildByHalves(code: Code, lanes: readonly DagNode[]): Vector | null {
  if (lanes.every(({ kind }) => kind === "undef")) return null;
  const { kind, bits } = lanes[0].type.scalar;
  // Moving an integer in clears the other lanes.
  const isAlone = lanes.slice(1).every((each) => each.kind === "undef" || (kind === "int" && each.small === 0));
  if (isAlone) return lanes[0].kind === "undef" ? zeros(code) : inLowLane(code, lanes[0]);
  if (lanes.length === 2 && bits === 32 && areAdjacentLoads(code, lanes[0], lanes[1]))
    return code.sse("movq", addressOf(code, lanes[0]));
  const half = lanes.length / 2;
  const [low, high] = [lanes.slice(0, half), lanes.slice(half)].map((part) => buildByHalves(code, part));
  const stem = kind === "int" ? unpack(false, bits * half) : bits * half === 64 ? "unpcklpd" : "unpcklps";
  return high === null ? low : code.sse(stem, low ?? high, high);
}

function build(code: Code, lanes: readonly DagNode[]): Vector {
  if (lanes.length < 16 || !code.has("sse4.1"))
    return (lanes.length >= 8 ? buildFromWords(code, lanes) : buildByHalves(code, lanes)) ?? zeros(code);
  return lanes.reduce((vector, x, i) => (x.kind === "undef" ? vector : insert(code, vector, x, i)), zeros(code));
}

/** The lanes of a run of `insertelement`s, if it starts from `undef` or sets every lane. */
function insertedLanes(node: DagNode): DagNode[] | null {
  const lanes: DagNode[] = new Array(128 / node.type.scalar.bits).fill(null);
  let at = node;
  for (let steps = 0; at.kind === "insertelement" && (at === node || at.hasOneUse); steps++, at = at.operand0) {
    if (steps === lanes.length) return null;
    lanes[at.operand2.small] ??= at.operand1;
  }
  return at.kind !== "undef" && lanes.includes(null!) ? null : lanes.map((each) => each ?? at);
}

/** The one value in every lane of a run of `insertelement`s, or `null`. */
function repeatedLane(node: DagNode): DagNode | null {
  const lanes = insertedLanes(node);
  return lanes?.every((each) => each === lanes[0]) ? lanes[0] : null;
}

function buildFromInsertions(code: Code, node: DagNode): Vector | null {
  const repeated = repeatedLane(node);
  if (repeated !== null) return code.has("avx2") ? broadcast(code, repeated) : splatByShuffles(code, repeated);
  const lanes = insertedLanes(node);
  return lanes && build(code, lanes);
}

function insertByte(code: Code, vector: Vector, byte: General, index: number): Vector {
  const word = code.sse("pextrw", vector, imm(index >> 1));
  const joined =
    index % 2 === 1 ? joinBytes(code, word, byte) : joinBytes(code, byte, code.op("shr", 32, word, imm(8)));
  return code.sse("pinsrw", vector, joined, imm(index >> 1));
}

/** First beside the lane that shares its half, and then with the other half. */
function insertDoubleword(code: Code, vector: Vector, x: DagNode, index: number): Vector {
  const pair = code.sse("shufps", inLowLane(code, x), vector, pick(0, 0, index ^ 1, index ^ 1));
  if (index === 1) return code.sse("shufps", pair, vector, pick(2, 0, 2, 3));
  return code.sse("shufps", vector, pair, index === 2 ? pick(0, 1, 0, 2) : pick(0, 1, 2, 0));
}

/** `x` with the lane numbered `k`, of 32 or 64 bits, in its lowest. */
function laneToFront(code: Code, x: DagNode, { small: k }: DagNode): Vector {
  return code.sse("pshufd", code.use(x), x.type.scalar.bits === 64 ? pick(2, 3, 2, 3) : pick(k, k, k, k));
}

/** Single lanes are only ever those of 128 bits. */
// biome-ignore format: a rule reads best on one line
export const LANES: Rules = { on: ["any"], rules: {
  "zeros": rule("aggregate:zeros", (code) => zeros(code)),
  "ones": rule("aggregate", (_, { node }) => smallSplatOf(node) === -1, (code) => ones(code)),
  "vector-constant": rule("aggregate", (code, { node }) => load(code, node.type, code.pooled(node.constant), 32)),
  "build": rule("buildvector", (code, { node }) => build(code, node.operands)),

  "broadcast": rule("splat(x) if avx2", (code, { x }) => broadcast(code, x)),
  "broadcast-float": rule("splat(x@load:f32:foldable) if avx",
    (code, { x }) => code.sse("vbroadcastss", addressOf(code, x))),
  "broadcast-double": rule("splat:v256(x@load:f64:foldable)",
    (code, { x }) => code.sse("vbroadcastsd", addressOf(code, x))),
  "splat-in-halves": rule("splat:v256(x:float)", (code, { x }) => {
    const half = code.op("shufps", 0, code.use(x), code.use(x), x.type.bits === 64 ? pick(0, 1, 0, 1) : imm(0));
    return code.sse("vinsertf128", half, half, imm(1));
  }),
  "duplicate-double": rule("splat(x:f64) if sse3", (code, { x }) => code.sse("movddup", x)),
  "splat-byte": rule("splat(x:i8) if ssse3", (code, { x }) => code.sse("pshufb", inLowLane(code, x), zeros(code))),
  "splat": rule("splat(x)", (code, { x }) => splatByShuffles(code, x)),

  "low-half": rule("half:low(x)", (code, { x }) => code.use(x)),
  "high-half": rule("half(x)", (code, { x }) => code.sse("vextractf128", code.use(x), imm(1))),
  "widen": rule("concat(x, undef)", (code, { x }) => code.use(x)),
  "widen-with-zeros": rule("concat(x, aggregate:zeros)", (code, { x }) => code.op("movups", 0, x)),
  "broadcast-insertions": rule("concat(x@insertelement, x) if avx2", (_, { x }) => repeatedLane(x) !== null,
    (code, { x }) => broadcast(code, repeatedLane(x)!)),
  "replace-low-half": rule("concat(y, z@half(x))", (_, { z }) => z.immediate === 1,
    (code, { x, y }) => code.sse("blendps", code.use(x), code.use(y), imm(0x0f))),
  "replace-high-half": rule("concat(half:low(x), y)",
    (code, { x, y }) => code.sse("vinsertf128", code.use(x), y, imm(1))),
  "join-halves": rule("concat(x, y)", (code, { x, y }) => code.sse("vinsertf128", code.use(x), y, imm(1))),

  "first-float": rule("extractelement:float(x, 0)", (code, { x }) => code.use(x)),
  "extract-float": rule("extractelement:float(x, k)", (code, { x, k }) => laneToFront(code, x, k)),
  "first-integer": rule("extractelement(x, 0)", (code, { node, x }) => code.fromVector(node.type.bits, code.use(x))),
  "extract-word": rule("extractelement:i16(x, k)", (code, { x, k }) => code.sse("pextrw", x, imm(k.small))),
  "extract-sse4": rule("extractelement(x, k) if sse4.1",
    (code, { x, k }) => code.sse(`pextr${lane(x)}`, x, imm(k.small))),
  "extract-byte": rule("extractelement:i8(x, k)", (code, { x, k }) => {
    const word = code.sse("pextrw", x, imm(k.small >> 1));
    return k.small % 2 === 0 ? word : code.op("shr", 32, word, imm(8));
  }),
  "extract": rule("extractelement(x, k)",
    (code, { node, x, k }) => code.fromVector(node.type.bits, laneToFront(code, x, k))),

  "first-of-anything": rule("insertelement(undef, x, 0)", (code, { x }) => inLowLane(code, x)),
  "integer-among-zeros": rule("insertelement(aggregate:zeros, x:i32|i64, 0)", (code, { x }) => inLowLane(code, x)),
  "load-among-zeros": rule("insertelement(aggregate:zeros, x:float:foldable, 0)", (code, { x }) => inLowLane(code, x)),
  "build-from-insertions": rule("insertelement", (code, { node }) => buildFromInsertions(code, node)),
  "insert-word": rule("insertelement(y, x:i16, k)", (code, { x, y, k }) => insert(code, y, x, k.small)),
  "insert-sse4": rule("insertelement(y, x:integer, k) if sse4.1", (code, { x, y, k }) => insert(code, y, x, k.small)),
  "insert-float-sse4": rule("insertelement(y, x:f32, k) if sse4.1",
    (code, { x, y, k }) =>
      code.sse("insertps", y, isFoldableLoad(code, x) ? addressOf(code, x) : x, imm(k.small << 4))),
  "insert-byte": rule("insertelement(y, x:i8, k)",
    (code, { x, y, k }) => insertByte(code, code.use(y), code.use(x), k.small)),
  "load-into-half": rule("insertelement(y, x:i64|f64:foldable, k)",
    (code, { x, y, k }) => code.sse(k.small === 0 ? "movlps" : "movhps", y, addressOf(code, x))),
  "insert-first": rule("insertelement(y, x, 0)",
    (code, { x, y }) => code.sse(`mov${scalar(x)}`, y, inLowLane(code, x))),
  "insert-high-half": rule("insertelement(y, x:i64|f64)",
    (code, { x, y }) => code.sse("unpcklpd", y, inLowLane(code, x))),
  "insert-doubleword": rule("insertelement(y, x, k)",
    (code, { x, y, k }) => insertDoubleword(code, code.use(y), x, k.small)),
} };
