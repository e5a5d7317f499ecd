// Conversions between vectors: widening a half, narrowing a pair, and between integers and floats.
import type { Register } from "@ordo/codegen";
import { type DagNode, Flag, types } from "@ordo/core";
import type { Code } from "../code.ts";
import { pooledSplat, powerOfTwoBits } from "../floats.ts";
import { facts, forLanes, leadingZeros, pick, signMask, unpack, vectorOf, vectorSourceOf, zeros } from "./operands.ts";

/** Selects `bitcast`. */
export function selectBitcast(code: Code, node: DagNode): void {
  code.copy(code.use(node.operand(0)), code.define(node));
}

/** Selects `zexthalf` and `sexthalf`. */
export function selectExtendHalf(code: Code, node: DagNode): void {
  const { bits } = node.operand(0).type.scalar;
  const value = vectorOf(code, node.operand(0));
  const stem = unpack(node.immediate === 1, bits);
  const target = code.define(node);
  if (node.kind === "zexthalf") code.sse(stem, value, zeros(code), target);
  else if (bits === 32) code.sse(stem, value, signMask(code, bits, value), target);
  else code.sseShift(forLanes("psra", 2 * bits), code.sse(stem, value, value), bits, target);
}

/** Selects `fpexthalf` and `sitofphalf`. */
export function selectHalfToDouble(code: Code, node: DagNode): void {
  const value = vectorOf(code, node.operand(0));
  const half = node.immediate === 0 ? value : code.sseUnary("pshufd", value, undefined, pick(2, 3, 2, 3));
  code.sseUnary(node.kind === "fpexthalf" ? "cvtps2pd" : "cvtdq2pd", half, code.define(node));
}

/** Converts both operands of `node`. An `undef` takes the place of the other, whose work it then shares. */
function convertPair(node: DagNode, convert: (operand: DagNode) => Register): [Register, Register] {
  const [low, high] = node.operands;
  const first = convert(low);
  return [first, high.kind === "undef" || high === low ? first : convert(high)];
}

/** Selects `truncpair`. The packing instructions saturate, so each lane is first brought into their range. */
export function selectTruncatePair(code: Code, node: DagNode): void {
  const { bits } = node.type.scalar;
  const target = code.define(node);
  if (bits === 32) {
    code.sse("shufps", ...convertPair(node, (operand) => vectorOf(code, operand)), target, pick(0, 2, 0, 2));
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
  if (node.operand(1).kind === "undef") code.sseUnary(stem, vectorSourceOf(code, node.operand(0)), code.define(node));
  else
    code.sse(
      "unpcklpd",
      ...convertPair(node, (operand) => code.sseUnary(stem, vectorSourceOf(code, operand))),
      code.define(node),
    );
}

/** Selects `sitofp` and `uitofp` of 32-bit lanes. */
export function selectToFloat(code: Code, node: DagNode): void {
  const operand = node.operand(0);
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
    code.sseUnary("cvttps2dq", vectorSourceOf(code, node.operand(0)), code.define(node));
    return;
  }
  const value = vectorOf(code, node.operand(0));
  const small = code.sseUnary("cvttps2dq", value);
  const rest = code.sseUnary(
    "cvttps2dq",
    code.sse("subps", value, pooledSplat(code, 32, powerOfTwoBits(types.float, 31))),
  );
  code.sse("por", code.sse("pand", rest, signMask(code, 32, small)), small, code.define(node));
}
