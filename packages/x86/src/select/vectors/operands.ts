// What the rules for vectors share: suffixes by lane width, constants, and a few short sequences. An instruction on 256
// bits works on each half alone, so a constant of 128 bits is repeated for it, and the same sequence serves both sizes.
import type { Address } from "@ordo/codegen";
import { constants, DagFacts, type DagNode, isZero, type Type, types } from "@ordo/core";
import { VECTOR_ONES, VECTOR_ZERO } from "../../machine/pseudos.ts";
import type { Code } from "../code.ts";
import { imm, type Vector } from "../operands.ts";

/** The suffixes of instructions on lanes of 8, 16, 32 and 64 bits. */
export type Lane = "b" | "w" | "d" | "q";

/** What is known of the bits of nodes. */
export const facts: DagFacts = new DagFacts();

/** The suffix for lanes of so many bits, or for those of a node. Name the ones that the pattern allows, if not all. */
export function lane<Allowed extends Lane = Lane>(of: number | DagNode): NoInfer<Allowed> {
  return "bwdq"[28 - Math.clz32(typeof of === "number" ? of : of.type.scalar.bits)] as Allowed;
}

/** The width of the instructions on a type: 256 for a vector of that size, and otherwise 0. */
export function widthOfVector(type: Type): 0 | 256 {
  return type.kind === "vector" && type.length * type.element.bits === 256 ? 256 : 0;
}

/** The instruction that interleaves the low or high halves of two vectors of integer lanes. */
export function unpack(isHigh: boolean, bits: number) {
  return `punpck${isHigh ? "h" : "l"}${({ b: "bw", w: "wd", d: "dq", q: "qdq" } as const)[lane(bits)]}` as const;
}

/** The immediate of `pshufd` and its kin that picks these four lanes. A negative lane stays where it is. */
export function pick(...lanes: readonly number[]) {
  return imm(lanes.reduce((immediate, each, i) => immediate | ((each < 0 ? i : each & 3) << (2 * i)), 0));
}

/** Whether `node` is a constant whose every lane is zero or may be. */
export function isZeroVector({ kind, constant }: DagNode): boolean {
  if (kind !== "aggregate" || constant.kind !== "aggregate") return false;
  return constant.elements.every((each) => each.kind === "undef" || each.kind === "poison" || isZero(each));
}

/** A vector of zeros. */
export function zeros(code: Code): Vector {
  return code.produce(VECTOR_ZERO, code.freshVector());
}

/** A vector with every bit set. */
export function ones(code: Code): Vector {
  if (code.vectorWidth === 256 && !code.has("avx2")) return code.sse("movaps", pooledSplat(code, 32, -1));
  return code.produce(VECTOR_ONES, code.freshVector(), [], code.vectorWidth);
}

/** The address of a vector of these integers of `bits` bits. */
export function pooledVector(code: Code, bits: number, values: readonly (number | bigint)[]): Address {
  const type = types.int(bits);
  const lanes = values.map((value) => constants.int(type, value));
  return code.pooled(constants.aggregate(types.vector(type, lanes.length), lanes));
}

/** The address of a vector whose every 128 bits are these integers. */
export function pooledLanes(code: Code, values: readonly (number | bigint)[]): Address {
  return pooledVector(code, 128 / values.length, code.vectorWidth === 256 ? [...values, ...values] : values);
}

/** The address of a vector with `value` in each lane of `bits` bits. */
export function pooledSplat(code: Code, bits: number, value: number | bigint): Address {
  return pooledLanes(code, new Array(128 / bits).fill(value));
}

/** The lanes of `bits` bits of `ifSet` where `mask` is all ones, and of `ifClear` where it is zero. */
export function blend(
  code: Code,
  bits: number,
  mask: Vector,
  ifSet: Vector | DagNode,
  ifClear: Vector | DagNode,
): Vector {
  if (code.has("sse4.1")) return code.sse(bits >= 32 ? "blendvps" : "pblendvb", ifClear, ifSet, mask);
  const chosen = code.sse("pand", typeof ifSet === "number" ? ifSet : code.use(ifSet), mask);
  return code.sse("por", code.sse("pandn", mask, ifClear), chosen);
}

/** All ones in the negative lanes of `value`. */
export function signMask(code: Code, bits: number, value: Vector): Vector {
  if (bits === 8) return code.sse("pcmpgtb", zeros(code), value);
  if (bits < 64) return code.sse(`psra${lane<"w" | "d">(bits)}`, value, imm(bits - 1));
  if (code.has("sse4.2")) return code.sse("pcmpgtq", zeros(code), value);
  return code.sse("psrad", code.sse("pshufd", value, pick(1, 1, 3, 3)), imm(31));
}

/** How many of the highest bits are zero in every lane of `node`. */
export function leadingZeros(node: DagNode): number {
  return facts.knownBits(node).leadingZeros;
}
