// Making vectors from scalars, and reading and writing single lanes.
import type { Register } from "@ordo/codegen";
import { type DagNode, smallSplatOf } from "@ordo/core";
import { addressOf, isFoldableLoad } from "../addresses.ts";
import type { Code } from "../code.ts";
import { zeroExtend } from "../extensions.ts";
import { emitLoad } from "../memory.ts";
import { isZeroVector, ones, pick, unpack, vectorOf, zeros } from "./operands.ts";

/** Selects `aggregate`. */
export function selectVectorConstant(code: Code, node: DagNode): void {
  if (isZeroVector(node)) zeros(code, code.define(node));
  else if (smallSplatOf(node) === -1) ones(code, code.define(node));
  else emitLoad(code, node.type, code.pooled(node.constant), 16, code.define(node));
}

/** A vector with `scalar` in its lowest lane, and anything in the others. */
function inLowLane(code: Code, scalar: DagNode, target?: Register): Register {
  const { bits, kind } = scalar.type;
  if (bits >= 32 && isFoldableLoad(code, scalar)) {
    const stem = kind === "int" ? (bits === 64 ? "movq" : "movd") : bits === 64 ? "movsd" : "movss";
    return code.sseUnary(stem, addressOf(code, scalar), target);
  }
  if (kind === "int") return code.toVector(Math.max(bits, 32), code.use(scalar), target);
  return code.copy(code.use(scalar), target ?? code.freshVector());
}

/** Selects `splat`. */
export function selectSplat(code: Code, node: DagNode): void {
  const { bits, kind } = node.type.scalar;
  let value = inLowLane(code, node.operand0);
  if (bits === 8) value = code.sse("punpcklbw", value, value);
  if (bits <= 16) value = code.sseUnary("pshuflw", value, undefined, 0);
  const lanes = bits === 64 ? pick(0, 1, 0, 1) : 0;
  if (kind === "float") code.sse("shufps", value, value, code.define(node), lanes);
  else code.sseUnary("pshufd", value, code.define(node), lanes);
}

/** Replaces the 16-bit lane numbered `index`. */
export function insertWord(
  code: Code,
  vector: Register,
  word: Register,
  index: number,
  target = code.freshVector(),
): Register {
  code.emit("pinsrw", "xri", 0, [target, vector, word], null, index);
  return target;
}

/** Reads the 16-bit lane numbered `index`. */
export function extractWord(code: Code, vector: Register, index: number, target = code.fresh(32)): Register {
  code.emit("pextrw", "rxi", 0, [target, vector], null, index);
  return target;
}

/** Two bytes as the low 16 bits of a register. */
function joinBytes(code: Code, low: Register, high: Register): Register {
  return code.binary("or", 32, code.withImmediate("shl", 32, high, 8), zeroExtend(code, 8, low, code.fresh(32)));
}

function buildFromWords(code: Code, lanes: readonly DagNode[]): Register {
  const perWord = lanes.length / 8;
  let vector = -1;
  for (let index = 0; index < 8; index++) {
    const parts = lanes.slice(index * perWord, (index + 1) * perWord);
    if (parts.every(({ kind }) => kind === "undef")) continue;
    const [low, high] = parts.map((part) => (part.kind === "undef" ? code.integer(32, 0) : code.use(part)));
    const word = perWord === 1 ? low : joinBytes(code, low, high);
    vector = index === 0 ? code.toVector(32, word) : insertWord(code, vector < 0 ? zeros(code) : vector, word, index);
  }
  return vector;
}

function areAdjacentLoads(code: Code, low: DagNode, high: DagNode): boolean {
  if (!isFoldableLoad(code, low) || !isFoldableLoad(code, high)) return false;
  const [first, second] = [low.memory, high.memory];
  return first.pointer !== undefined && first.pointer === second.pointer && first.offset + first.size === second.offset;
}

/** The lanes in the low part of a vector, or -1 if all are `undef`. */
function buildByHalves(code: Code, lanes: readonly DagNode[]): Register {
  if (lanes.every(({ kind }) => kind === "undef")) return -1;
  const { kind, bits } = lanes[0].type.scalar;
  // Moving an integer in clears the other lanes.
  const isAlone = lanes.slice(1).every((lane) => lane.kind === "undef" || (kind === "int" && lane.small === 0));
  if (isAlone && lanes[0].kind === "undef") return zeros(code);
  if (isAlone) return inLowLane(code, lanes[0]);
  if (lanes.length === 2 && bits === 32 && areAdjacentLoads(code, lanes[0], lanes[1])) {
    return code.sseUnary("movq", addressOf(code, lanes[0]));
  }
  const half = lanes.length / 2;
  const [low, high] = [lanes.slice(0, half), lanes.slice(half)].map((part) => buildByHalves(code, part));
  if (high < 0) return low;
  const stem = kind === "int" ? unpack(false, bits * half) : bits * half === 64 ? "unpcklpd" : "unpcklps";
  return code.sse(stem, low < 0 ? high : low, high);
}

function build(code: Code, lanes: readonly DagNode[], target: Register): void {
  const vector = lanes.length >= 8 ? buildFromWords(code, lanes) : buildByHalves(code, lanes);
  if (vector < 0) zeros(code, target);
  else code.copy(vector, target);
}

/** Selects `buildvector`. */
export function selectBuildVector(code: Code, node: DagNode): void {
  build(code, node.operands, code.define(node));
}

/** The lanes of a run of `insertelement`s that starts from `undef` or sets every lane; otherwise `undefined`. */
function insertedLanes(node: DagNode): DagNode[] | undefined {
  const lanes: DagNode[] = new Array(128 / node.type.scalar.bits).fill(null);
  let at = node;
  for (let steps = 0; at.kind === "insertelement" && (at === node || at.hasOneUse); steps++, at = at.operand0) {
    if (steps === lanes.length) return undefined;
    lanes[at.operand2.small] ??= at.operand1;
  }
  if (at.kind !== "undef" && lanes.includes(null!)) return undefined;
  return lanes.map((lane) => lane ?? at);
}

/** Selects `extractelement`. */
export function selectExtractElement(code: Code, node: DagNode): void {
  const { bits, kind } = node.type;
  const vector = vectorOf(code, node.operand0);
  const index = node.operand1.small;
  const target = code.define(node);
  const lanes = bits === 64 ? pick(2, 3, 2, 3) : pick(index, index, index, index);
  if (kind === "float") {
    if (index === 0) code.copy(vector, target);
    else code.sseUnary("pshufd", vector, target, lanes);
  } else if (index === 0) code.fromVector(Math.max(bits, 32), vector, target);
  else if (bits >= 32) code.fromVector(bits, code.sseUnary("pshufd", vector, undefined, lanes), target);
  else if (bits === 16) extractWord(code, vector, index, target);
  else if (index % 2 === 0) extractWord(code, vector, index >> 1, target);
  else code.withImmediate("shr", 32, extractWord(code, vector, index >> 1), 8, target);
}

function insertByte(code: Code, vector: Register, byte: Register, index: number, target: Register): void {
  const word = extractWord(code, vector, index >> 1);
  const joined =
    index % 2 === 1 ? joinBytes(code, word, byte) : joinBytes(code, byte, code.withImmediate("shr", 32, word, 8));
  insertWord(code, vector, joined, index >> 1, target);
}

/** Selects `insertelement`. */
export function selectInsertElement(code: Code, node: DagNode): void {
  const [into, element, { small: index }] = node.operands;
  const { bits } = element.type;
  const target = code.define(node);
  const clearsRest = bits >= 32 && (element.type.kind === "int" || isFoldableLoad(code, element));
  if (index === 0 && (into.kind === "undef" || (clearsRest && isZeroVector(into)))) {
    inLowLane(code, element, target);
    return;
  }
  const lanes = insertedLanes(node);
  if (lanes !== undefined) {
    build(code, lanes, target);
    return;
  }
  const vector = vectorOf(code, into);
  if (bits === 8) insertByte(code, vector, code.use(element), index, target);
  else if (bits === 16) insertWord(code, vector, code.use(element), index, target);
  else if (bits === 64 && isFoldableLoad(code, element)) {
    code.sse(index === 0 ? "movlps" : "movhps", vector, addressOf(code, element), target);
  } else if (index === 0) code.sse(bits === 64 ? "movsd" : "movss", vector, inLowLane(code, element), target);
  else if (bits === 64) code.sse("unpcklpd", vector, inLowLane(code, element), target);
  else {
    // First beside the lane that shares its half, and then with the other half.
    const pair = code.sse("shufps", inLowLane(code, element), vector, undefined, pick(0, 0, index ^ 1, index ^ 1));
    if (index === 1) code.sse("shufps", pair, vector, target, pick(2, 0, 2, 3));
    else code.sse("shufps", vector, pair, target, index === 2 ? pick(0, 1, 0, 2) : pick(0, 1, 2, 0));
  }
}
