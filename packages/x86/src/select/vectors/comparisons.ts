// Comparisons that give lane masks, and the choices made with them. SSE2 has only equality and signed "greater", and
// neither for 64 bits.
import type { Register } from "@ordo/codegen";
import { type DagNode, intPredicates, smallSplatOf } from "@ordo/core";
import { selectFloatExtremum } from "../choices.ts";
import type { Code } from "../code.ts";
import { compareToMask, emitSseBinary, floatSuffix, pooledSplat } from "../floats.ts";
import { blend, forLanes, isZeroVector, ones, pick, pooledLanes, vectorOf, vectorSourceOf, zeros } from "./operands.ts";

function equal(code: Code, bits: number, a: DagNode, b: DagNode, target?: Register): Register {
  if (bits < 64) return code.sse(forLanes("pcmpeq", bits), vectorOf(code, a), vectorSourceOf(code, b), target);
  const halves = code.sse("pcmpeqd", vectorOf(code, a), vectorSourceOf(code, b));
  return code.sse("pand", code.sseUnary("pshufd", halves, undefined, pick(1, 0, 3, 2)), halves, target);
}

/** Flipping the sign bits turns an unsigned comparison into a signed one. The low half of 64 bits is always unsigned. */
function greater(code: Code, bits: number, isSigned: boolean, a: Register, b: Register, target?: Register): Register {
  if (bits < 64 && isSigned) return code.sse(forLanes("pcmpgt", bits), a, b, target);
  const sign = 2 ** (Math.min(bits, 32) - 1);
  const [x, y] = [a, b].map((value) =>
    code.sse("pxor", value, isSigned ? pooledLanes(code, [sign, sign]) : pooledSplat(code, Math.min(bits, 32), sign)),
  );
  if (bits < 64) return code.sse(forLanes("pcmpgt", bits), x, y, target);
  const halves = code.sse("pcmpgtd", x, y);
  const highEqual = code.sseUnary("pshufd", code.sse("pcmpeqd", x, y), undefined, pick(1, 1, 3, 3));
  const lowDecides = code.sse("pand", highEqual, code.sseUnary("pshufd", halves, undefined, pick(0, 0, 2, 2)));
  return code.sse("por", code.sseUnary("pshufd", halves, undefined, pick(1, 1, 3, 3)), lowDecides, target);
}

/** Whether the instructions compute the opposite of a comparison more directly than the comparison itself. */
function isComputedInverted({ predicate }: DagNode, bits: number): boolean {
  if (predicate[0] === "u" && bits <= 16) return predicate[2] === "t";
  return predicate === "ne" || predicate[2] === "e";
}

/** The mask of the `icmpmask` `node`, or its complement if {@link isComputedInverted}. */
function compare(code: Code, node: DagNode, target?: Register): Register {
  const { bits } = node.type.scalar;
  const predicate = isComputedInverted(node, bits) ? intPredicates[node.predicate].inverse : node.predicate;
  const [lhs, rhs] = node.operands;
  if (predicate === "eq") return equal(code, bits, lhs, rhs, target);
  const [high, low] = (predicate[1] === "g" ? [lhs, rhs] : [rhs, lhs]).map((operand) => vectorOf(code, operand));
  if (predicate[2] === "t") return greater(code, bits, predicate[0] === "s", high, low, target);
  return code.sse(forLanes("pcmpeq", bits), code.sse(forLanes("psubus", bits), low, high), zeros(code), target);
}

/** Selects `icmpmask`. */
export function selectIntegerCompareMask(code: Code, node: DagNode): void {
  if (isComputedInverted(node, node.type.scalar.bits))
    code.sse("pxor", compare(code, node), ones(code), code.define(node));
  else compare(code, node, code.define(node));
}

/** Selects `fcmpmask`. */
export function selectFloatCompareMask(code: Code, node: DagNode): void {
  compareToMask(code, node, floatSuffix(node.operand0.type), code.define(node));
}

/** The operations that leave their first operand as it is when the second is zero. */
const UPDATE_STEMS: Readonly<Record<string, string>> = { add: "padd", sub: "psub" };

/** If `updated` is `kept` plus or minus something and has no other use, that something. */
function changeTo(kept: DagNode, updated: DagNode): DagNode | undefined {
  if (!(updated.kind in UPDATE_STEMS) || !updated.hasOneUse) return undefined;
  if (updated.operand0 === kept) return updated.operand1;
  return updated.isCommutative && updated.operand1 === kept ? updated.operand0 : undefined;
}

/** Selects a choice between `x` and `x + y` as `x + (mask & y)`. False for any other. */
function selectMaskedUpdate(code: Code, mask: Register, ifSet: DagNode, ifClear: DagNode, target: Register): boolean {
  const whereSet = changeTo(ifClear, ifSet);
  const change = whereSet ?? changeTo(ifSet, ifClear);
  if (change === undefined) return false;
  const [kept, updated] = whereSet === undefined ? [ifSet, ifClear] : [ifClear, ifSet];
  const masked = code.sse(whereSet === undefined ? "pandn" : "pand", mask, vectorSourceOf(code, change));
  code.sse(forLanes(UPDATE_STEMS[updated.kind], kept.type.scalar.bits), vectorOf(code, kept), masked, target);
  return true;
}

/** Selects `blend`. */
export function selectBlend(code: Code, node: DagNode): void {
  const condition = node.operand0;
  const isOnFloats = condition.kind === "fcmpmask" && condition.operand0.type === node.type;
  if (isOnFloats && selectFloatExtremum(code, node, floatSuffix(node.type))) return;
  const isInverted =
    condition.kind === "icmpmask" && condition.hasOneUse && isComputedInverted(condition, condition.type.scalar.bits);
  const mask = isInverted ? compare(code, condition) : vectorOf(code, condition);
  const ifSet = node.operand(isInverted ? 2 : 1);
  const ifClear = node.operand(isInverted ? 1 : 2);
  const target = code.define(node);
  if (selectMaskedUpdate(code, mask, ifSet, ifClear, target)) return;
  if (isZeroVector(ifClear)) code.sse("pand", mask, vectorSourceOf(code, ifSet), target);
  else if (isZeroVector(ifSet)) code.sse("pandn", mask, vectorSourceOf(code, ifClear), target);
  else if (smallSplatOf(ifSet) === -1) code.sse("por", mask, vectorSourceOf(code, ifClear), target);
  else blend(code, mask, vectorOf(code, ifSet), vectorSourceOf(code, ifClear), target);
}

/** Selects `umin`, `umax`, `smin` and `smax`. */
export function selectExtremum(code: Code, node: DagNode): void {
  const { kind } = node;
  const { bits } = node.type.scalar;
  const isSigned = kind[0] === "s";
  const isMinimum = kind.endsWith("min");
  if (bits === (isSigned ? 16 : 8)) {
    emitSseBinary(code, forLanes(`p${kind.slice(1)}${kind[0]}`, bits), node);
    return;
  }
  const [a, b] = node.operands.map((operand) => vectorOf(code, operand));
  const target = code.define(node);
  if (bits === 16) code.sse(isMinimum ? "psubw" : "paddw", isMinimum ? a : b, code.sse("psubusw", a, b), target);
  else blend(code, greater(code, bits, isSigned, a, b), isMinimum ? b : a, isMinimum ? a : b, target);
}

/** Selects `maskbits`. */
export function selectMaskBits(code: Code, node: DagNode): void {
  const { bits } = node.operand0.type.scalar;
  const mask = vectorOf(code, node.operand0);
  const stem = bits === 64 ? "movmskpd" : bits === 32 ? "movmskps" : "pmovmskb";
  code.emit(stem, "rx", 0, [code.define(node), bits === 16 ? code.sse("packsswb", mask, zeros(code)) : mask]);
}
