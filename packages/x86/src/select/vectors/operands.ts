// What the vector selectors share: instruction names by lane width, constants, and operands seen through bit casts.
import type { Register } from "@ordo/codegen";
import { constants, DagFacts, type DagNode, isZero, types } from "@ordo/core";
import { VECTOR_ONES, VECTOR_ZERO } from "../../machine/pseudos.ts";
import type { Code, Source } from "../code.ts";
import { floatSourceOf } from "../floats.ts";

const LANE_SUFFIXES: Readonly<Record<number, string>> = { 8: "b", 16: "w", 32: "d", 64: "q" };
const UNPACK_SUFFIXES: Readonly<Record<number, string>> = { 8: "bw", 16: "wd", 32: "dq", 64: "qdq" };

/** What is known of the bits of nodes. */
export const facts: DagFacts = new DagFacts();

/** The instruction `stem` for integer lanes of `bits`, such as `paddw`. */
export function forLanes(stem: string, bits: number): string {
  return stem + LANE_SUFFIXES[bits];
}

/** The instruction that interleaves the low or high halves of two vectors of integer lanes. */
export function unpack(isHigh: boolean, bits: number): string {
  return (isHigh ? "punpckh" : "punpckl") + UNPACK_SUFFIXES[bits];
}

/** The immediate of `pshufd` and its kin that picks these four lanes. A negative lane stays where it is. */
export function pick(...lanes: readonly number[]): number {
  return lanes.reduce((immediate, lane, i) => immediate | ((lane < 0 ? i : lane & 3) << (2 * i)), 0);
}

/** Whether `node` is a constant whose every lane is zero or may be. */
export function isZeroVector({ kind, constant }: DagNode): boolean {
  if (kind !== "aggregate" || constant.kind !== "aggregate") return false;
  return constant.elements.every((lane) => lane.kind === "undef" || lane.kind === "poison" || isZero(lane));
}

/** A vector of zeros. */
export function zeros(code: Code, target = code.freshVector()): Register {
  code.append(VECTOR_ZERO, [target]);
  return target;
}

/** A vector with every bit set. */
export function ones(code: Code, target = code.freshVector()): Register {
  code.append(VECTOR_ONES, [target]);
  return target;
}

/** The address of a vector of integer lanes, as many as there are values. */
export function pooledLanes(code: Code, values: readonly (number | bigint)[]): Source {
  const lane = types.int(128 / values.length);
  return code.pooled(
    constants.aggregate(
      types.vector(lane, values.length),
      values.map((value) => constants.int(lane, value)),
    ),
  );
}

/** The register of a vector. A bit cast changes nothing in it. */
export function vectorOf(code: Code, node: DagNode): Register {
  return code.use(node.kind === "bitcast" ? node.operand0 : node);
}

/** A vector as the second operand of an instruction. */
export function vectorSourceOf(code: Code, node: DagNode): Source {
  if (node.kind !== "bitcast") return floatSourceOf(code, node);
  return node.hasOneUse ? floatSourceOf(code, node.operand0) : code.use(node.operand0);
}

/** The lanes of `ifSet` where `mask` is all ones, and of `ifClear` where it is zero. */
export function blend(
  code: Code,
  mask: Register,
  ifSet: Register,
  ifClear: Source,
  target = code.freshVector(),
): Register {
  const chosen = code.sse("pand", ifSet, mask);
  return code.sse("por", code.sse("pandn", mask, ifClear), chosen, target);
}

/** All ones in the negative lanes of `value`. */
export function signMask(code: Code, bits: number, value: Register): Register {
  if (bits === 8) return code.sse("pcmpgtb", zeros(code), value);
  if (bits < 64) return code.sseShift(forLanes("psra", bits), value, bits - 1);
  return code.sseShift("psrad", code.sseUnary("pshufd", value, undefined, pick(1, 1, 3, 3)), 31);
}

/** How many of the highest bits are zero in every lane of `node`. */
export function leadingZeros(node: DagNode): number {
  return facts.knownBits(node).leadingZeros;
}
