// Conversions between vectors: widening a half, narrowing a pair, and between integers and floats.
import type { Register } from "@ordo/codegen";
import { type DagNode, Flag, smallSplatOf, types } from "@ordo/core";
import type { Code } from "../code.ts";
import { pooledSplat, powerOfTwoBits } from "../floats.ts";
import { facts, forLanes, leadingZeros, pick, signMask, unpack, vectorOf, vectorSourceOf, zeros } from "./operands.ts";

/** Selects `bitcast`. */
export function selectBitcast(code: Code, node: DagNode): void {
  code.copy(code.use(node.operand0), code.define(node));
}

/** Selects `zexthalf` and `sexthalf`. */
export function selectExtendHalf(code: Code, node: DagNode): void {
  const { bits } = node.operand0.type.scalar;
  const value = vectorOf(code, node.operand0);
  const stem = unpack(node.immediate === 1, bits);
  const target = code.define(node);
  if (node.kind === "zexthalf") code.sse(stem, value, zeros(code), target);
  else if (bits === 32) code.sse(stem, value, signMask(code, bits, value), target);
  else code.sseShift(forLanes("psra", 2 * bits), code.sse(stem, value, value), bits, target);
}

/** Selects `fpexthalf` and `sitofphalf`. */
export function selectHalfToDouble(code: Code, node: DagNode): void {
  const value = vectorOf(code, node.operand0);
  const half = node.immediate === 0 ? value : code.sseUnary("pshufd", value, undefined, pick(2, 3, 2, 3));
  code.sseUnary(node.kind === "fpexthalf" ? "cvtps2pd" : "cvtdq2pd", half, code.define(node));
}

/** Converts both operands of `node`. An `undef` takes the place of the other, whose work it then shares. */
function convertPair(node: DagNode, convert: (operand: DagNode) => Register): [Register, Register] {
  const [low, high] = node.operands;
  const first = convert(low);
  return [first, high.kind === "undef" || high === low ? first : convert(high)];
}

/** What `node` clamps, as signed, to the range from `least` to `most`; `undefined` if it does anything else. */
function unclamped(node: DagNode, least: number, most: number): DagNode | undefined {
  if (node.kind === "undef") return node;
  const inner = (at: DagNode | undefined, kind: string, bound: number): DagNode | undefined =>
    at?.kind === kind && smallSplatOf(at.operand1) === bound ? at.operand0 : undefined;
  const belowMost = inner(node, "smin", most) ?? (least === 0 ? inner(node, "umin", most) : undefined);
  return inner(belowMost, "smax", least) ?? inner(inner(node, "smax", least), "smin", most);
}

/** Whether every lane under `node`, through any `truncpair` of doublewords, is clamped to the range. */
function isClamped(node: DagNode, least: number, most: number): boolean {
  if (node.kind !== "truncpair" || node.type.scalar.bits > 16) return unclamped(node, least, most) !== undefined;
  return node.operands.every((operand) => isClamped(operand, least, most));
}

/** Narrows what {@link isClamped}, leaving the clamping to the saturation of `stem`. */
function packClamped(
  code: Code,
  node: DagNode,
  stem: string,
  range: readonly [number, number],
  target?: Register,
): Register {
  const pair = convertPair(node, (operand) => {
    const source = unclamped(operand, ...range);
    return source === undefined ? packClamped(code, operand, "packssdw", range) : vectorOf(code, source);
  });
  return code.sse(stem, ...pair, target);
}

/** The saturating instructions: the width of the result's lanes, and their range. */
const PACKS: readonly (readonly [stem: string, bits: number, least: number, most: number])[] = [
  ["packuswb", 8, 0, 255],
  ["packsswb", 8, -128, 127],
  ["packssdw", 16, -32768, 32767],
];

/** Selects `truncpair`. The packing instructions saturate, so each lane is first brought into their range. */
export function selectTruncatePair(code: Code, node: DagNode): void {
  const { bits } = node.type.scalar;
  const target = code.define(node);
  if (bits === 32) {
    code.sse("shufps", ...convertPair(node, (operand) => vectorOf(code, operand)), target, pick(0, 2, 0, 2));
    return;
  }
  const pack = PACKS.find(([, width, least, most]) => width === bits && isClamped(node, least, most));
  if (pack !== undefined) {
    packClamped(code, node, pack[0], [pack[2], pack[3]], target);
    return;
  }
  const fitsSigned = (operand: DagNode): boolean =>
    operand.kind === "undef" || node.hasFlags(Flag.NoSignedWrap) || facts.signBits(operand) > bits;
  const isSigned = bits === 16 || node.operands.every(fitsSigned);
  const pair = convertPair(node, (operand) => {
    const value = vectorOf(code, operand);
    if (isSigned) return fitsSigned(operand) ? value : code.sseShift("psrad", code.sseShift("pslld", value, 16), 16);
    const fits = node.hasFlags(Flag.NoUnsignedWrap) || leadingZeros(operand) >= 8;
    return fits ? value : code.sse("pand", value, pooledSplat(code, 16, 0xff));
  });
  code.sse(bits === 16 ? "packssdw" : isSigned ? "packsswb" : "packuswb", ...pair, target);
}

/** Selects `fptruncpair` and `fptosipair`. */
export function selectPairFromDouble(code: Code, node: DagNode): void {
  const stem = node.kind === "fptruncpair" ? "cvtpd2ps" : "cvttpd2dq";
  if (node.operand1.kind === "undef") code.sseUnary(stem, vectorSourceOf(code, node.operand0), code.define(node));
  else
    code.sse(
      "unpcklpd",
      ...convertPair(node, (operand) => code.sseUnary(stem, vectorSourceOf(code, operand))),
      code.define(node),
    );
}

/** Selects `sitofp` and `uitofp` of 32-bit lanes. */
export function selectToFloat(code: Code, node: DagNode): void {
  const operand = node.operand0;
  if (node.kind === "sitofp" || node.hasFlags(Flag.NonNegative) || leadingZeros(operand) > 0) {
    code.sseUnary("cvtdq2ps", vectorSourceOf(code, operand), code.define(node));
    return;
  }
  // Each half converts exactly, so only their sum rounds.
  const value = vectorOf(code, operand);
  const low = code.sseUnary("cvtdq2ps", code.sse("pand", value, pooledSplat(code, 32, 0xffff)));
  const high = code.sseUnary("cvtdq2ps", code.sseShift("psrld", value, 16));
  code.sse(
    "addps",
    code.sse("mulps", high, pooledSplat(code, 32, powerOfTwoBits(types.float, 16))),
    low,
    code.define(node),
  );
}

/** Selects `fptosi` and `fptoui` to 32-bit lanes, the second as for a scalar. */
export function selectToInteger(code: Code, node: DagNode): void {
  if (node.kind === "fptosi") {
    code.sseUnary("cvttps2dq", vectorSourceOf(code, node.operand0), code.define(node));
    return;
  }
  const value = vectorOf(code, node.operand0);
  const small = code.sseUnary("cvttps2dq", value);
  const rest = code.sseUnary(
    "cvttps2dq",
    code.sse("subps", value, pooledSplat(code, 32, powerOfTwoBits(types.float, 31))),
  );
  code.sse("por", code.sse("pand", rest, signMask(code, 32, small)), small, code.define(node));
}
